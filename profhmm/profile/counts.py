"""From the rows of an alignment to weighted counts of emissions and transitions."""

from typing import NamedTuple

import numpy as np

from profhmm.core.alignments import sum_rows
from profhmm.core.alphabets import Alphabet
from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import BYTE_LANES, lane_bits, load, lowest_bit
from profhmm.profile.model import DELETE, INSERT, MATCH

_STATES = 3
_TRANSITIONS = (  # in the order of Profile.transitions
    (MATCH, MATCH),
    (MATCH, INSERT),
    (MATCH, DELETE),
    (INSERT, MATCH),
    (INSERT, INSERT),
    (DELETE, MATCH),
    (DELETE, DELETE),
)


class Counts(NamedTuple):
    """Observed or expected counts, shaped as the probabilities of a Profile."""

    match: np.ndarray
    insert: np.ndarray
    transitions: np.ndarray

    def scaled(self, factor: float) -> "Counts":
        return Counts(factor * self.match, factor * self.insert, factor * self.transitions)


class _Columns(NamedTuple):
    nodes: np.ndarray  # the last node up to each column
    is_match: np.ndarray
    unseen_codes: np.ndarray  # a path has a step in a column if its code is below this


class _Path(NamedTuple):
    """A value for each step."""

    states: np.ndarray
    nodes: np.ndarray
    codes: np.ndarray


@inlined
def _append_step(path: _Path, steps: int, state: int, node: int, code: int) -> int:
    """Plan 7 cannot go between insert and delete, so such a pair becomes one match."""
    if steps and state + path.states[steps - 1] == INSERT + DELETE:
        steps -= 1
        code = path.codes[steps] if state == DELETE else code
        state = MATCH
    at = np.uintp(steps)
    path.states[at], path.nodes[at], path.codes[at] = state, node, code
    return steps + 1


@inlined
def _steps_at(row: np.ndarray, unseen_codes: np.ndarray, first: int, end: int) -> int:
    """A bit for each column with a step, of a vector's worth. Most are only padding."""
    if first + BYTE_LANES <= end:
        return lane_bits(load(row, first) < load(unseen_codes, first))
    bits = 0
    for lane in range(end - first):
        bits |= (1 if row[first + lane] < unseen_codes[first + lane] else 0) << lane
    return bits


@inlined
def _trace(row: np.ndarray, start: int, end: int, columns: _Columns, gap: int, path: _Path) -> int:
    """The path through the columns start..end-1. Returns its number of steps."""
    steps = 0
    if start == 0:
        steps = _append_step(path, steps, MATCH, 0, gap)  # the begin state
    for first in range(start, end, BYTE_LANES):
        bits = _steps_at(row, columns.unseen_codes, first, end)
        while bits:
            column = np.uintp(first + lowest_bit(bits))
            bits &= bits - 1
            code = row[column]
            state = (DELETE if code == gap else MATCH) if columns.is_match[column] else INSERT
            steps = _append_step(path, steps, state, columns.nodes[column], code)
    if end == row.size:
        steps = _append_step(path, steps, MATCH, 0, gap)  # the end state
    return steps


@kernel
def _count(
    codes: np.ndarray,
    spans: np.ndarray,
    weights: np.ndarray,
    columns: _Columns,
    gap: int,
    path: _Path,
    counts: np.ndarray,
) -> None:
    """`counts` is [node, state, code or, after the codes, the next state]."""
    for n in range(len(codes)):
        steps, weight = _trace(codes[n], spans[n, 0], spans[n, 1], columns, gap, path), weights[n]
        # A fragment counts from its first match state up to its last, as in HMMER.
        first, last = 0, steps - 1
        while first < last and path.states[first] != MATCH:
            first += 1
        while last > first and path.states[last] != MATCH:
            last -= 1
        for step in range(first, last):
            at, following = np.uintp(step), np.uintp(step + 1)
            own = counts[path.nodes[at], path.states[at]]
            own[path.codes[at]] += weight
            own[np.uintp(gap + 1 + path.states[following])] += weight


@kernel
def _sort_counts(counts: np.ndarray, shares: np.ndarray, out: Counts) -> None:
    codes, residues = shares.shape
    for node in range(len(counts)):
        for state, emissions in ((MATCH, out.match), (INSERT, out.insert)):
            for residue in range(residues):
                emissions[node, residue] = counts[node, state, residue]
            for code in range(residues, codes):
                if counts[node, state, code]:
                    for residue in range(residues):
                        share = shares[code, residue]
                        emissions[node, residue] += counts[node, state, code] * share
        for transition in range(len(_TRANSITIONS)):
            state, following = _TRANSITIONS[transition]
            out.transitions[node, transition] = counts[node, state, codes + following]


def count_alignment(
    codes: np.ndarray,
    alphabet: Alphabet,
    spans: np.ndarray,
    weights: np.ndarray,
    is_match: np.ndarray,
    cpu: int | None = 1,
) -> Counts:
    """Count the path that each row takes through the match columns, within its span."""
    gap, longest = alphabet.gap, is_match.size + 2
    columns = _Columns(is_match.cumsum(), is_match, is_match + np.uint8(gap))
    nodes = int(columns.nodes[-1]) + 1

    def counts_of(rows: slice) -> np.ndarray:
        counts = np.zeros((nodes, _STATES, len(alphabet.symbols) + _STATES))
        path = _Path(*np.empty((3, longest), np.uint32))
        _count(codes[rows], spans[rows], weights[rows], columns, gap, path, counts)
        return counts

    match, insert = np.empty((2, nodes, alphabet.size))
    out = Counts(match, insert, np.empty((nodes, len(_TRANSITIONS))))
    _sort_counts(sum_rows(counts_of, codes, cpu), alphabet.even_shares, out)
    return out
