"""Align whole sequences to a profile, one domain each."""

from itertools import pairwise

import numpy as np

from profhmm.core.errors import InputError
from profhmm.core.sequences import SequenceBlock
from profhmm.core.threads import Progress, no_progress, ordered_map
from profhmm.profile.decode import Stretches, decode
from profhmm.profile.layout import Paths
from profhmm.profile.scores import ProfileScores
from profhmm.profile.stripes import stripe_odds

MAX_CELLS_PER_SEQUENCE = 4_000_000_000  # residues x nodes
_CELLS_PER_BATCH = 1 << 22


def check_cells(sequences: SequenceBlock, nodes: int) -> None:
    longest = int(sequences.lengths.argmax())
    if (length := int(sequences.lengths[longest])) * nodes > MAX_CELLS_PER_SEQUENCE:
        raise InputError(
            f"{sequences.source}, record {sequences.name(longest)}: {length:,} residues x "
            f"{nodes:,} nodes exceed the limit of {MAX_CELLS_PER_SEQUENCE:,}; "
            "cut out the domain first, with `profhmm search`"
        )


def batches(starts: np.ndarray, nodes: int) -> list[slice]:
    """Runs of sequences for one thread to take at a time. They do not depend on the threads."""
    firsts = np.flatnonzero(np.diff(starts[:-1] * nodes // _CELLS_PER_BATCH, prepend=-1))
    return [slice(*ends) for ends in pairwise([*firsts.tolist(), starts.size - 1])]


def accurate_paths(
    scores: ProfileScores,
    residues: np.ndarray,
    starts: np.ndarray,
    cpu: int | None,
    progress: Progress = no_progress,
) -> tuple[Paths, np.ndarray]:
    """The maximum-expected-accuracy paths of the sequences residues[starts[n]:starts[n + 1]], and
    their Forward scores in nats."""
    nats = np.full(starts.size - 1, -np.inf)
    stripes, lengths = stripe_odds(scores), np.diff(starts)
    states, confidence = np.zeros(residues.size, np.int32), np.zeros(residues.size, np.float32)

    def fill(batch: slice) -> float:
        n = batch.start + np.flatnonzero(lengths[batch])
        stretches = Stretches(np.zeros_like(n), starts[n], starts[n + 1], lengths[n])
        found = decode(scores, stripes, residues, stretches)
        own = slice(starts[batch.start], starts[batch.stop])
        states[own], confidence[own], nats[n] = found.paths, found.confidence, found.scores
        return batch.stop / lengths.size

    for done in ordered_map(fill, batches(starts, len(scores.entry)), cpu):
        progress(done)
    return Paths(states, confidence), nats


def viterbi_paths(
    scores: ProfileScores,
    residues: np.ndarray,
    starts: np.ndarray,
    cpu: int | None,
    progress: Progress = no_progress,
) -> Paths:
    """The likeliest paths, in local mode."""
    from profhmm.profile.best_path import best_path, viterbi_table

    table, states = viterbi_table(scores), np.zeros(residues.size, np.int32)

    def fill(batch: slice) -> float:
        for first, end in pairwise(starts[batch.start : batch.stop + 1].tolist()):
            states[first:end] = best_path(table, residues[first:end])
        return batch.stop / (starts.size - 1)

    for done in ordered_map(fill, batches(starts, len(scores.entry)), cpu):
        progress(done)
    return Paths(states)
