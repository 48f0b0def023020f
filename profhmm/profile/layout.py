"""From the state paths of sequences to a multiple alignment."""

from typing import NamedTuple

import numpy as np

from profhmm.core.alignments import Alignment, check_size, row_slices
from profhmm.core.sequences import SequenceBlock, offsets
from profhmm.native.kernel import inlined, kernel

_PAD, _DELETION, _STOP, _MATCH_MARK = b".-*x"
_LOWER_CASE = 0x20
_CONFIDENCE_MARKS = np.frombuffer(b"0123456789*", np.uint8)


class Paths(NamedTuple):
    """A value for each residue of some sequences, laid end to end."""

    states: np.ndarray  # int32: k in match state k, -k in insert state k, 0 in a flank
    confidence: np.ndarray | None = None  # float32: the posterior probability of that state


@inlined
def _run_end(states: np.ndarray, at: int) -> int:
    end = at + 1
    while end < states.size and states[end] == states[at]:
        end += 1
    return end


@inlined
def _slot(states: np.ndarray, at: int, nodes: int) -> int:
    """The node after which a run of unmatched residues goes; the flanks go after 0 and M."""
    return -states[at] if states[at] else 0 if at == 0 else nodes


@kernel
def _widest_runs(states: np.ndarray, starts: np.ndarray, widths: np.ndarray) -> None:
    for n in range(starts.size - 1):
        path, at = states[starts[n] : starts[n + 1]], 0
        while at < path.size:
            end = _run_end(path, at)
            if path[at] <= 0:
                slot = _slot(path, at, widths.size - 1)
                widths[slot] = max(widths[slot], end - at)
            at = end


@kernel
def _place(
    states: np.ndarray,
    starts: np.ndarray,
    slot_starts: np.ndarray,
    trim: bool,
    matched: np.ndarray,
    unmatched: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Write a character for each residue. Inserts hug both of their neighbours, as in HMMER."""
    nodes = slot_starts.size - 2
    for n in range(len(rows)):
        first = starts[n]
        path, row, at = states[first : starts[n + 1]], rows[n], 0
        while at < path.size:
            if path[at] > 0:
                row[slot_starts[path[at]] - 1] = matched[first + at]
                at += 1
                continue
            end, slot = _run_end(path, at), _slot(path, at, nodes)
            left = 0 if slot == 0 else end - at if slot == nodes else (end - at) // 2
            for i in range(at, at if trim and path[at] == 0 else end):
                to_left, to_right = slot_starts[slot] + i - at, slot_starts[slot + 1] - 1 + i - end
                row[to_left if i - at < left else to_right] = unmatched[first + i]
            at = end


@kernel
def _mark(states: np.ndarray, confidence: np.ndarray, marks: np.ndarray, sums: np.ndarray) -> None:
    """A character for each confidence, and [node, 2] the sum and number of those of its matches."""
    for i in range(states.size):
        marks[i] = _CONFIDENCE_MARKS[min(max(int(confidence[i] * 10 + 0.5), 0), 10)]
        sums[max(states[i], 0), 0] += confidence[i]
        sums[max(states[i], 0), 1] += 1


def alignment_from_paths(
    nodes: int, sequences: SequenceBlock, paths: Paths, *, trim: bool = False
) -> Alignment:
    """The sequences aligned by their paths through a profile of so many nodes.

    It has RF annotation, and PP annotation if the paths have a confidence. Inserts are in lower
    case. `trim` leaves out the flanks.
    """
    states, starts = paths.states, sequences.starts
    widths = np.zeros(nodes + 1, np.int64)
    _widest_runs(states, starts, widths)
    if trim:
        widths[[0, nodes]] = 0
    slot_starts = offsets(widths + 1)  # each slot is followed by the next node's column
    match_columns, width = slot_starts[1:-1] - 1, int(slot_starts[-1] - 1)
    check_size(sequences.source, len(sequences), width)

    def line(at_matches: int | np.ndarray) -> np.ndarray:
        characters = np.full(width, _PAD, np.uint8)
        characters[match_columns] = at_matches
        return characters

    def matrix(blank: np.ndarray, matched: np.ndarray, unmatched: np.ndarray) -> np.ndarray:
        rows = np.empty((len(sequences), width), np.uint8)
        for part in row_slices(rows):
            rows[part] = blank
            _place(states, starts[part.start :], slot_starts, trim, matched, unmatched, rows[part])
        return rows

    lower = sequences.letters | _LOWER_CASE
    upper = np.where(lower == _STOP, lower, lower ^ _LOWER_CASE)
    headers = [sequences.name_and_description(index) for index in range(len(sequences))]
    alignment = Alignment(
        matrix(line(_DELETION), upper, lower),
        [name for name, _ in headers],
        [description for _, description in headers],
        reference=line(_MATCH_MARK).tobytes().decode(),
        source=sequences.source,
    )
    if paths.confidence is not None:
        marks, sums = np.empty_like(lower), np.zeros((nodes + 1, 2))
        _mark(states, paths.confidence, marks, sums)
        alignment.posteriors = matrix(line(_PAD), marks, marks)
        (totals, used), consensus = sums[1:].T, np.empty(nodes, np.uint8)
        means = (totals / np.maximum(used, 1)).astype(np.float32)
        _mark(np.zeros(nodes, np.int32), means, consensus, np.zeros((1, 2)))
        alignment.posterior_consensus = line(np.where(used, consensus, _PAD)).tobytes().decode()
    return alignment
