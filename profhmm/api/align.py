"""Sequences aligned to a profile."""

from profhmm.api.inputs.families import family_sequences, one_profile, residues_for
from profhmm.api.inputs.sequences import Sequences
from profhmm.core.alignments import Alignment
from profhmm.core.threads import Progress, no_progress
from profhmm.formats.alignments import output_format, write_alignment
from profhmm.formats.files import FilePath, check_distinct, open_outputs
from profhmm.profile.align import accurate_paths, viterbi_paths
from profhmm.profile.layout import AlignmentLayout, Paths
from profhmm.profile.model import Profile
from profhmm.profile.scores import configure


def laid_out(
    profile: FilePath | Profile,
    sequences: Sequences,
    output: FilePath | None,
    outformat: str | None,
    trim: bool,
    viterbi: bool,
    cpu: int | None,
    progress: Progress,
) -> AlignmentLayout:
    """`align` without ever holding all the padded rows."""
    outformat = output_format(outformat, output, "stockholm")
    check_distinct([output], [profile, sequences])
    with open_outputs(output) as (out,):
        model, block = one_profile(profile), family_sequences(sequences)
        scores, residues = configure([model]), residues_for(model, block)
        if viterbi:
            paths = viterbi_paths(scores, residues, block.starts, cpu, progress)
        else:
            paths, _ = accurate_paths(scores, residues, block.starts, cpu, progress)
        if outformat != "stockholm":
            paths = Paths(paths.states)
        layout = AlignmentLayout(model.length, block, paths, trim=trim, cpu=cpu)
        if out:
            write_alignment(out.buffer, layout, outformat, cpu)
    return layout


def align(
    profile: FilePath | Profile,
    sequences: Sequences,
    *,
    output: FilePath | None = None,
    outformat: str | None = None,
    trim: bool = False,
    viterbi: bool = False,
    cpu: int | None = None,
    progress: Progress = no_progress,
) -> Alignment:
    """The sequences aligned to the profile, also written to `output` if that is given.

    Each takes the path of maximum expected accuracy, or with `viterbi` the likeliest path. `trim`
    leaves out the residues before and after the domain. Posterior probabilities come with
    expected-accuracy alignments in Stockholm, the only format that holds them. It is the default
    unless `outformat` or the name of `output` says otherwise.
    """
    return laid_out(profile, sequences, output, outformat, trim, viterbi, cpu, progress).alignment()
