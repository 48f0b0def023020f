"""From the state paths of sequences to a multiple alignment."""

from typing import NamedTuple

import numpy as np

from profhmm.core.alignments import CELLS_PER_TASK, Alignment, check_size, map_rows, row_slices
from profhmm.core.arrays import offsets
from profhmm.core.sequences import SequenceBlock
from profhmm.native.kernel import inlined, kernel
from profhmm.native.text import put_bytes

_PAD, _DELETION, _STOP, _MATCH_MARK, _ZERO = b".-*x0"
_LOWER_CASE = 0x20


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
            if path[np.uintp(at)] > 0:
                at += 1
                continue
            end, slot = _run_end(path, at), _slot(path, at, widths.size - 1)
            widths[slot] = max(widths[slot], end - at)
            at = end


@kernel
def _place(
    states: np.ndarray,
    starts: np.ndarray,
    slot_starts: np.ndarray,
    trim: bool,
    blank: np.ndarray,
    matched: np.ndarray,
    unmatched: np.ndarray,
    rows: np.ndarray,
) -> None:
    """Write a character for each residue. Inserts hug both of their neighbours, as in HMMER."""
    nodes = slot_starts.size - 2
    for n in range(len(rows)):
        first = starts[n]
        path, row, at = states[first : starts[n + 1]], rows[n], 0
        put_bytes(row, 0, blank)
        while at < path.size:
            state = path[np.uintp(at)]
            if state > 0:
                row[np.uintp(slot_starts[np.uintp(state)] - 1)] = matched[np.uintp(first + at)]
                at += 1
                continue
            end, slot = _run_end(path, at), _slot(path, at, nodes)
            left = 0 if slot == 0 else end - at if slot == nodes else (end - at) // 2
            for i in range(at, at if trim and state == 0 else end):
                to_left, to_right = slot_starts[slot] + i - at, slot_starts[slot + 1] - 1 + i - end
                row[to_left if i - at < left else to_right] = unmatched[first + i]
            at = end


@kernel
def _mark(confidence: np.ndarray, marks: np.ndarray) -> None:
    """A digit for each probability, or `*` from 0.95."""
    for i in range(confidence.size):
        tenths = max(np.int32(confidence[i] * 10 + 0.5), np.int32(0))
        marks[i] = _ZERO + tenths if tenths < 10 else _STOP


def _marks(confidence: np.ndarray) -> np.ndarray:
    marks = np.empty(confidence.size, np.uint8)
    _mark(confidence, marks)
    return marks


@kernel
def _add_confidence(states: np.ndarray, confidence: np.ndarray, sums: np.ndarray) -> None:
    """`sums` is [node, 2]: the confidence of its matches, and their number."""
    for i in range(states.size):
        node = np.uintp(max(states[i], 0))
        sums[node, 0] += confidence[i]
        sums[node, 1] += 1


class AlignmentLayout:
    """Sequences aligned by their paths through a profile of so many nodes.

    Rows are made on demand, since padding makes them many times the size of the sequences. They
    have RF annotation, and PP annotation if the paths have a confidence. Inserts are in lower case.
    `trim` leaves out the flanks.
    """

    def __init__(
        self,
        nodes: int,
        sequences: SequenceBlock,
        paths: Paths,
        *,
        name: str = "",
        trim: bool = False,
        cpu: int | None = 1,
    ) -> None:
        self._nodes, self._sequences, self._paths = nodes, sequences, paths
        self._name, self._trim = name, trim
        titles = sequences.titles(np.arange(len(sequences)))
        self.names, self.descriptions = ([title[part] for title in titles] for part in range(2))
        shape = len(sequences), -(-sequences.letters.size // max(len(sequences), 1))
        widths, sums = zip(*map_rows(self._survey, shape, cpu), strict=True)
        slots = np.max(widths, axis=0)
        if trim:
            slots[[0, nodes]] = 0
        self._slot_starts = offsets(slots + 1)  # each slot is followed by the next node's column
        self.width = int(self._slot_starts[-1] - 1)
        check_size(sequences.source, len(sequences), self.width)
        self._reference, self._consensus = self._line(_MATCH_MARK).tobytes().decode(), ""
        if paths.confidence is not None:
            totals, used = np.sum(sums, axis=0)[1:].T
            means = _marks((totals / np.maximum(used, 1)).astype(np.float32))
            self._consensus = self._line(np.where(used, means, _PAD)).tobytes().decode()

    def _starts(self, rows: slice) -> np.ndarray:
        first, stop, _ = rows.indices(len(self._sequences))
        return self._sequences.starts[first : stop + 1]

    def _survey(self, rows: slice) -> tuple[np.ndarray, np.ndarray]:
        """The longest run of unmatched residues after each node, and the sums of confidence."""
        (states, confidence), starts = self._paths, self._starts(rows)
        widths, sums = np.zeros(self._nodes + 1, np.int64), np.zeros((self._nodes + 1, 2))
        _widest_runs(states, starts, widths)
        if confidence is not None:
            own = slice(starts[0], starts[-1])
            _add_confidence(states[own], confidence[own], sums)
        return widths, sums

    def _line(self, at_matches: int | np.ndarray) -> np.ndarray:
        characters = np.full(self.width, _PAD, np.uint8)
        characters[self._slot_starts[1:-1] - 1] = at_matches
        return characters

    def part(self, rows: slice) -> Alignment:
        starts = self._starts(rows)
        own = slice(starts[0], starts[-1])
        states, starts = self._paths.states[own], starts - starts[0]

        def matrix(at_matches: int, matched: np.ndarray, unmatched: np.ndarray) -> np.ndarray:
            out = np.empty((starts.size - 1, self.width), np.uint8)
            slots, trim, blank = self._slot_starts, self._trim, self._line(at_matches)
            for run in row_slices(out.shape, CELLS_PER_TASK):
                _place(
                    states, starts[run.start :], slots, trim, blank, matched, unmatched, out[run]
                )
            return out

        lower = self._sequences.letters[own] | _LOWER_CASE
        upper = lower & ~((lower >> 1) & _LOWER_CASE)  # `*` lacks the bit that letters have
        alignment = Alignment(
            matrix(_DELETION, upper, lower),
            self.names[rows],
            self.descriptions[rows],
            name=self._name,
            reference=self._reference,
            posterior_consensus=self._consensus,
            source=self._sequences.source,
        )
        if self._paths.confidence is not None:
            marks = _marks(self._paths.confidence[own])
            alignment.posteriors = matrix(_PAD, marks, marks)
        return alignment

    def alignment(self) -> Alignment:
        return self.part(slice(None))
