"""From the rows of an alignment to weighted counts of emissions and transitions."""

from typing import NamedTuple

import numpy as np

from profhmm.core.alignments import row_slices
from profhmm.core.alphabets import Alphabet
from profhmm.native.kernel import inlined, kernel
from profhmm.profile.model import (
    DELETE,
    DELETE_TO_DELETE,
    DELETE_TO_MATCH,
    INSERT,
    INSERT_TO_INSERT,
    INSERT_TO_MATCH,
    MATCH,
    MATCH_TO_DELETE,
    MATCH_TO_INSERT,
    MATCH_TO_MATCH,
)
from profhmm.profile.weights import column_fill, residue_spans

_STATE, _NODE, _CODE = range(3)  # the fields of a step of a path
_TRANSITION = np.zeros((3, 3), np.int64)  # [from, to]
_TRANSITION[MATCH] = MATCH_TO_MATCH, MATCH_TO_INSERT, MATCH_TO_DELETE
_TRANSITION[INSERT, [MATCH, INSERT]] = INSERT_TO_MATCH, INSERT_TO_INSERT
_TRANSITION[DELETE, [MATCH, DELETE]] = DELETE_TO_MATCH, DELETE_TO_DELETE


class Counts(NamedTuple):
    """Observed or expected counts, shaped as the probabilities of a Profile."""

    match: np.ndarray
    insert: np.ndarray
    transitions: np.ndarray

    def scaled(self, factor: float) -> "Counts":
        return Counts(*(factor * counts for counts in self))


def observed_spans(codes: np.ndarray, alphabet: Alphabet, fragthresh: float = 0.5) -> np.ndarray:
    """[row, 2]: the columns start..end-1 that each row has a say in.

    A row with residues in at most `fragthresh` of the columns is a fragment: the gaps at its ends
    are missing data, not deletions.
    """
    spans, lengths = residue_spans(codes, alphabet)
    spans[lengths > fragthresh * codes.shape[1]] = 0, codes.shape[1]
    return spans


def occupied_columns(
    codes: np.ndarray,
    alphabet: Alphabet,
    spans: np.ndarray,
    weights: np.ndarray,
    symfrac: float = 0.5,
) -> np.ndarray:
    """[column]: whether residues hold at least `symfrac` of its weight."""
    residues, gaps = column_fill(codes, alphabet, spans, weights)
    # The margin lets an exact tie count as one whatever the rounding of the weights.
    return (residues > 0) & (residues >= (symfrac - 1e-9) * (residues + gaps))


@inlined
def _append_step(path: np.ndarray, steps: int, state: int, node: int, code: int) -> int:
    """Plan 7 cannot go between insert and delete, so such a pair becomes one match."""
    before = path[steps - 1, _STATE] if steps else MATCH
    if before == DELETE and state == INSERT:
        steps, state = steps - 1, MATCH
    elif before == INSERT and state == DELETE:
        steps, state, code = steps - 1, MATCH, path[steps - 1, _CODE]
    path[steps, _STATE], path[steps, _NODE], path[steps, _CODE] = state, node, code
    return steps + 1


@kernel
def _count(
    codes: np.ndarray,
    spans: np.ndarray,
    weights: np.ndarray,
    is_match: np.ndarray,
    nodes: np.ndarray,
    gap: int,
    path: np.ndarray,
    emissions: np.ndarray,
    transitions: np.ndarray,
) -> None:
    """`nodes[column]` is the last node up to it; `emissions` is [state, node, code]."""
    width = codes.shape[1]
    for row in range(len(codes)):
        start, end = spans[row, 0], spans[row, 1]
        steps = 0
        if start == 0:
            steps = _append_step(path, steps, MATCH, 0, gap)  # the begin state
        for column in range(start, end):
            code = codes[row, column]
            if is_match[column]:
                state = DELETE if code == gap else MATCH
                steps = _append_step(path, steps, state, nodes[column], code)
            elif code != gap:
                steps = _append_step(path, steps, INSERT, nodes[column], code)
        if end == width:
            steps = _append_step(path, steps, MATCH, 0, gap)  # the end state
        # A fragment counts from its first match state up to its last, as in HMMER.
        first, last = 0, steps - 1
        while first < last and path[first, _STATE] != MATCH:
            first += 1
        while last > first and path[last, _STATE] != MATCH:
            last -= 1
        for step in range(first, last):
            state, node = path[step, _STATE], path[step, _NODE]
            emissions[state, node, path[step, _CODE]] += weights[row]
            transitions[node, _TRANSITION[state, path[step + 1, _STATE]]] += weights[row]


def count_alignment(
    codes: np.ndarray,
    alphabet: Alphabet,
    spans: np.ndarray,
    weights: np.ndarray,
    is_match: np.ndarray,
) -> Counts:
    """Count the path that each row takes through the match columns."""
    nodes = np.cumsum(is_match)
    emissions = np.zeros((3, nodes[-1] + 1, len(alphabet.symbols)))
    transitions = np.zeros((nodes[-1] + 1, 7))
    path = np.empty((codes.shape[1] + 2, 3), np.int64)
    for rows in row_slices(codes):
        part = codes[rows], spans[rows], weights[rows]
        _count(*part, is_match, nodes, alphabet.gap, path, emissions, transitions)
    # An ambiguity code shares its count among its residues; `*` and the gap have none.
    shares = alphabet.meanings / np.maximum(alphabet.meanings.sum(axis=1, keepdims=True), 1)
    return Counts(emissions[MATCH] @ shares, emissions[INSERT] @ shares, transitions)
