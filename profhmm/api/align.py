"""Sequences aligned to a profile."""

import logging
import os
from itertools import islice

import numpy as np

from profhmm.api.inputs import Sequences, read_sequences
from profhmm.core.alignments import Alignment
from profhmm.core.alphabets import Alphabet, guess_alphabet
from profhmm.core.errors import InputError, OptionError
from profhmm.core.sequences import SequenceBlock
from profhmm.core.threads import Progress, no_progress
from profhmm.formats.alignments import output_format, write_alignment
from profhmm.formats.files import FilePath, InputFile, check_distinct, open_outputs
from profhmm.formats.hmmer import read_profiles
from profhmm.profile.align import accurate_paths, check_cells, viterbi_paths
from profhmm.profile.layout import Paths, alignment_from_paths
from profhmm.profile.model import Profile
from profhmm.profile.scores import configure

_LOG = logging.getLogger("profhmm")


def one_profile(source: FilePath | Profile | list[Profile]) -> Profile:
    if isinstance(source, list) and len(source) == 1:  # as `build` gives it
        source = source[0]
    if isinstance(source, Profile):
        return source
    if not isinstance(source, str | os.PathLike):
        raise OptionError(f"expected a path or one Profile, got {type(source).__name__}")
    with InputFile(source) as file:
        first, *others = islice(read_profiles(file), 2)
    if others:
        raise InputError(
            f"{file.name}: it holds several profiles ({first.name}, {others[0].name}, ...); "
            "give a file with one"
        )
    return first


def family_sequences(sequences: Sequences) -> SequenceBlock:
    """All the sequences, of which some have residues."""
    block = read_sequences(sequences)
    if block.letters.size == 0:
        raise InputError(f"{block.source}: there are no residues; give a FASTA file with sequences")
    return block


def residues_for(
    profile: Profile, block: SequenceBlock, stated: Alphabet | None = None
) -> np.ndarray:
    """The residue codes of sequences that are to be aligned to the profile."""
    found, wanted = stated or guess_alphabet(block.letters), profile.alphabet
    if found is None:
        _LOG.info("%s: too short to tell its alphabet, so taken as %s", block.source, wanted)
    elif found.is_nucleic != wanted.is_nucleic:
        raise InputError(
            f"{block.source}: the sequences are {found} but profile {profile.name} is {wanted}; "
            f"give {wanted} sequences"
        )
    check_cells(block, profile.length)
    return block.encode(wanted)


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
    outformat = output_format(outformat, output, "stockholm")
    check_distinct([output], [profile, sequences])
    with open_outputs(output) as (out,):
        model, block = one_profile(profile), family_sequences(sequences)
        job = configure([model]), residues_for(model, block), block.starts, cpu, progress
        paths = viterbi_paths(*job) if viterbi else accurate_paths(*job)[0]
        if outformat != "stockholm":
            paths = Paths(paths.states)
        alignment = alignment_from_paths(model.length, block, paths, trim=trim)
        if out:
            write_alignment(out, alignment, outformat)
    return alignment
