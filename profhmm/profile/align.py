"""Align whole sequences to a profile, one domain each."""

from itertools import pairwise

import numpy as np

from profhmm.core.errors import InputError
from profhmm.core.sequences import SequenceBlock
from profhmm.core.threads import Progress, no_progress, ordered_map
from profhmm.native.kernel import kernel
from profhmm.native.text import put_bytes
from profhmm.profile.best_path import best_path, viterbi_table
from profhmm.profile.decode import Decoded, Stretches, decode
from profhmm.profile.layout import Paths
from profhmm.profile.scores import ProfileScores
from profhmm.profile.stripes import stripe_odds

MAX_CELLS_PER_SEQUENCE = 4_000_000_000  # residues x nodes
_FEWEST_BATCH_CELLS, _MOST_BATCH_CELLS, _BATCHES = 1 << 22, 1 << 25, 128
_MOST_NATS_PER_MATCH = 10  # twice what a rare residue can score
_LONGEST_WHOLE = 10_000  # residues; a longer sequence is decoded around its Viterbi path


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
    cells = min(max(int(starts[-1]) * nodes // _BATCHES, _FEWEST_BATCH_CELLS), _MOST_BATCH_CELLS)
    firsts = np.flatnonzero(np.diff(starts[:-1] * nodes // cells, prepend=-1))
    return [slice(*ends) for ends in pairwise([*firsts.tolist(), starts.size - 1])]


def _window(scores: ProfileScores, residues: np.ndarray) -> tuple[int, int]:
    """The stretch of a long sequence that holds its best domain, with room on both sides."""
    inside = np.flatnonzero(best_path(viterbi_table(scores), residues))
    first, last = (int(inside[0]), int(inside[-1])) if inside.size else (0, 0)
    room = len(scores.entry) // 2
    return max(first - room, 0), min(last + room, residues.size)


@kernel
def _scatter(
    found: Decoded, firsts: np.ndarray, states: np.ndarray, confidence: np.ndarray
) -> None:
    """Copy the path of each stretch to where its residues are."""
    for n in range(firsts.size):
        own = slice(found.path_starts[n], found.path_starts[n + 1])
        put_bytes(states, firsts[n], found.paths[own])
        put_bytes(confidence, firsts[n], found.confidence[own])


def accurate_paths(
    scores: ProfileScores,
    residues: np.ndarray,
    starts: np.ndarray,
    cpu: int | None,
    progress: Progress = no_progress,
) -> tuple[Paths, np.ndarray]:
    """Maximum-expected-accuracy paths, and Forward scores in nats.

    Sequence n is residues[starts[n]:starts[n + 1]].
    """
    stripes, lengths = stripe_odds(scores), np.diff(starts)
    states, confidence = np.empty(residues.size, np.int32), np.empty(residues.size, np.float32)
    nats = np.full(lengths.size, -np.inf)
    # Copies of the domain can send decoding to log space, whose tables hold every cell.
    is_long = lengths > max(_LONGEST_WHOLE, 4 * len(scores.entry))

    def fill(n: np.ndarray, firsts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Decode a stretch of each of these sequences, and count its matches."""
        found = decode(scores, stripes, residues, Stretches(0 * n, firsts, ends, lengths[n]))
        nats[n], bounds = found.scores, found.path_starts
        _scatter(found, firsts, states, confidence)
        return np.add.reduceat(found.paths > 0, bounds[:-1], dtype=np.int32)

    def fill_batch(batch: slice) -> float:
        n = batch.start + np.flatnonzero(lengths[batch])
        whole = n[~is_long[n]]
        matches = fill(whole, starts[whole], starts[whole + 1])
        # Among equal copies each residue is likelier in a flank, so the path would take none.
        tied = whole[nats[whole] > _MOST_NATS_PER_MATCH * matches]
        for one in [*n[is_long[n]], *tied]:
            own = slice(starts[one], starts[one + 1])
            states[own], confidence[own] = 0, 1
            first, end = _window(scores, residues[own])
            fill(np.array([one]), np.array([own.start + first]), np.array([own.start + end]))
        return batch.stop / lengths.size

    for done in ordered_map(fill_batch, batches(starts, len(scores.entry)), cpu):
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
    table, states = viterbi_table(scores), np.zeros(residues.size, np.int32)

    def fill(batch: slice) -> float:
        for first, end in pairwise(starts[batch.start : batch.stop + 1].tolist()):
            states[first:end] = best_path(table, residues[first:end])
        return batch.stop / (starts.size - 1)

    for done in ordered_map(fill, batches(starts, len(scores.entry)), cpu):
        progress(done)
    return Paths(states)
