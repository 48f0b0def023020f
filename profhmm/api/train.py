"""Profiles from unaligned sequences."""

import os
from dataclasses import dataclass, field
from functools import cached_property

from profhmm.api.inputs.alignments import check_name_and_alphabet, default_name, likelier_alphabet
from profhmm.api.inputs.families import family_sequences, one_profile, residues_for
from profhmm.api.inputs.sequences import Sequences
from profhmm.core.alignments import Alignment
from profhmm.core.alphabets import ALPHABETS, Alphabet, guess_alphabet
from profhmm.core.errors import OptionError
from profhmm.core.messages import log
from profhmm.core.sequences import SequenceBlock
from profhmm.core.threads import Progress, no_progress
from profhmm.formats.alignments import output_format, write_alignment
from profhmm.formats.files import FilePath, check_distinct, open_outputs
from profhmm.formats.history import write_history
from profhmm.formats.profiles.writer import write_profile
from profhmm.profile.align import accurate_paths
from profhmm.profile.layout import AlignmentLayout, Paths
from profhmm.profile.model import Profile
from profhmm.profile.training.expectation import training_scores
from profhmm.profile.training.schedule import Step, Trainer, TrainSettings
from profhmm.search.calibration import calibrate


@dataclass(frozen=True)
class Training:
    """What `train` found."""

    profile: Profile
    history: list[Step] = field(repr=False)
    _sequences: SequenceBlock = field(repr=False)
    _cpu: int | None = field(repr=False)

    @cached_property
    def _layout(self) -> AlignmentLayout:
        profile, block = self.profile, self._sequences
        residues = block.encode(profile.alphabet)
        paths, _ = accurate_paths(training_scores(profile), residues, block.starts, self._cpu)
        return AlignmentLayout(
            profile.length, block, Paths(paths.states), name=profile.name, cpu=self._cpu
        )

    @cached_property
    def alignment(self) -> Alignment:
        """All the sequences, aligned to the profile under the model of training."""
        return self._layout.alignment()


def _alphabet_of(block: SequenceBlock) -> Alphabet:
    return guess_alphabet(block.letters) or likelier_alphabet(
        set(block.letters.tobytes().upper()), block.source
    )


def train(
    sequences: Sequences,
    *,
    init: FilePath | Profile | None = None,
    output: FilePath | None = None,
    alignment: FilePath | None = None,
    outformat: str | None = None,
    history: FilePath | None = None,
    name: str | None = None,
    alphabet: str | None = None,
    keep_length: bool = False,
    max_iterations: int = TrainSettings.max_iterations,
    tolerance: float = TrainSettings.tolerance,
    ere: float | None = None,
    seed: int = TrainSettings.seed,
    cpu: int | None = None,
    progress: Progress = no_progress,
) -> Training:
    """A calibrated profile of the sequences, refined from `init` or learned from nothing.

    `output`, `alignment` and `history` name files for the parts of the result. `keep_length` keeps
    the nodes of `init`. The last round of Baum-Welch ends after `max_iterations`, or when one gains
    less than `tolerance` nats per sequence and node. `alphabet` and `ere` are those of
    `build`, and `seed` picks the samples of a large family.
    """
    settings = TrainSettings(keep_length, max_iterations, tolerance, ere, seed)
    outformat = output_format(outformat, alignment, "afa")
    check_name_and_alphabet(name, alphabet)
    if keep_length and init is None:
        raise OptionError("there is no length to keep without a profile; give one with --init")
    paths = [path if isinstance(path, str | os.PathLike) else None for path in (sequences, init)]
    check_distinct([output, alignment, history], paths)

    with open_outputs(output, alignment, history) as (out, alignment_out, history_out):
        initial = None if init is None else one_profile(init)
        block, stated = family_sequences(sequences), ALPHABETS.get(alphabet or "")
        if initial:
            residues_for(initial, block, stated)
        chosen = initial.alphabet if initial else stated or _alphabet_of(block)
        trainer = Trainer(block, chosen, settings, cpu, progress)
        profile = trainer.train(initial)
        profile.name = name or (initial.name if initial else default_name(paths[0] or "-"))
        result = Training(calibrate(profile), trainer.history, block, cpu)
        if out:
            write_profile(out, result.profile)
        if alignment_out:
            write_alignment(alignment_out.buffer, result._layout, outformat, cpu)
        if history_out:
            write_history(history_out, result.history)
    if initial and initial.cutoffs:
        log.info(
            "the cutoffs of %s do not apply to the retrained profile, which has none", initial.name
        )
    return result
