"""The likeliest single-domain path: Viterbi with a traceback, on vectors of consecutive nodes.

A run of deletes is the one dependency within a row. With `deleted[k]` the summed scores of the
delete-to-delete steps before node k, it becomes a running maximum over the earlier nodes.
"""

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import (
    DOUBLE_LANES,
    Vec,
    aligned_zeros,
    convert,
    lane_max,
    load,
    running_max,
    select,
    shift,
    splat,
    store,
    vmax,
)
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
from profhmm.profile.scores import IMPOSSIBLE, ProfileScores, single_hit

_ENTRY, _DELETED, _EMISSIONS = range(7, 10)  # rows of the table, after the transitions
_ONWARD, _INSERTED, _BEST_END, _BEST_ROW = range(4)  # rows of the state
# A cell's pointer: the state that leads on to the next match, in two bits, and these flags.
_ENTERED, _INSERT_EXTENDS, _DELETE_EXTENDS = 4, 8, 16
_CELLS_PER_CALL = 1 << 26


def viterbi_table(scores: ProfileScores) -> np.ndarray:
    """[channel, node - 1] nats, of one profile in local mode."""
    nodes = len(scores.entry) - 1
    with np.errstate(divide="ignore"):
        logs = np.log(np.column_stack([scores.transitions, scores.entry])[1:])
    deleted = np.cumsum(np.append(0, np.maximum(logs[:-1, DELETE_TO_DELETE], IMPOSSIBLE)))
    channels = np.column_stack([logs, deleted, scores.emissions[1:]]).T
    table = aligned_zeros((len(channels), nodes + -nodes % DOUBLE_LANES), np.float64)
    table[:, :nodes], table[_EMISSIONS:, nodes:] = channels, -np.inf
    table[DELETE_TO_DELETE, :nodes] = np.maximum(logs[:, DELETE_TO_DELETE], IMPOSSIBLE)
    return table


@inlined
def _flag(mask: Vec, value: int) -> Vec:
    return select(mask, splat(np.int64(value)), splat(np.int64(0)))


@kernel
def _fill(
    table: np.ndarray,
    residues: np.ndarray,
    first: int,
    last: int,
    state: np.ndarray,
    pointers: np.ndarray,
) -> None:
    """Rows first..last - 1. Both flanks score their loop for each residue, which is divided out."""
    width, nothing = table.shape[1], splat(-np.inf)
    gain = splat(-np.log(single_hit(residues.size).loop))
    for i in range(first, last):
        emissions, diagonal, opened_before = table[_EMISSIONS + residues[i]], nothing, nothing
        for k in range(0, width, DOUBLE_LANES):
            above, entry = load(state[_ONWARD], k), load(table[_ENTRY], k)
            onward, diagonal = shift(above, 1, diagonal), above
            pointer = _flag(entry > onward, _ENTERED)
            match = vmax(entry, onward) + load(emissions, k) + gain
            insert = load(state[_INSERTED], k) + gain

            deleted = load(table[_DELETED], k)
            opened = match + load(table[MATCH_TO_DELETE], k)
            opened = opened - deleted - load(table[DELETE_TO_DELETE], k)
            best_opened = running_max(opened)
            earlier = shift(vmax(best_opened, opened_before), 1, opened_before)
            opened_before = vmax(opened_before, splat(lane_max(opened)))
            pointer = pointer | _flag(earlier > opened, _DELETE_EXTENDS)

            from_match = match + load(table[MATCH_TO_MATCH], k)
            from_insert = insert + load(table[INSERT_TO_MATCH], k)
            from_delete = earlier + deleted + load(table[DELETE_TO_MATCH], k)
            onward, source = vmax(from_match, from_insert), _flag(from_insert > from_match, INSERT)
            pointer = pointer | select(from_delete > onward, splat(np.int64(DELETE)), source)
            store(state[_ONWARD], k, vmax(onward, from_delete))

            begun = match + load(table[MATCH_TO_INSERT], k)
            extended = insert + load(table[INSERT_TO_INSERT], k)
            store(state[_INSERTED], k, vmax(begun, extended))
            pointer = pointer | _flag(extended > begun, _INSERT_EXTENDS)
            store(pointers, i * width + k, convert(pointer, np.uint8))

            best, row = load(state[_BEST_END], k), load(state[_BEST_ROW], k)
            store(state[_BEST_END], k, vmax(best, match))
            store(state[_BEST_ROW], k, select(match > best, splat(np.float64(i)), row))


@kernel
def _trace(pointers: np.ndarray, i: int, k: int, path: np.ndarray) -> None:
    """From residue i in match state k + 1."""
    state = MATCH
    while True:
        if state == MATCH:
            path[i] = k + 1
            if pointers[i, k] & _ENTERED or i == 0 or k == 0:
                return
            i, k = i - 1, k - 1
            state = pointers[i, k] & 3
        elif state == INSERT:
            path[i] = -(k + 1)
            i -= 1
            state = INSERT if pointers[i, k] & _INSERT_EXTENDS else MATCH
        else:
            k -= 1
            state = DELETE if pointers[i, k] & _DELETE_EXTENDS else MATCH


def best_path(table: np.ndarray, residues: np.ndarray) -> np.ndarray:
    """The state of each residue, as in `Paths`."""
    width, path = table.shape[1], np.zeros(residues.size, np.int32)
    state, pointers = np.full((4, width), -np.inf), np.empty((residues.size, width), np.uint8)
    rows = max(1, _CELLS_PER_CALL // width)
    for first in range(0, residues.size, rows):
        _fill(table, residues, first, min(first + rows, residues.size), state, pointers)
    node = int(state[_BEST_END].argmax())
    if state[_BEST_END, node] > -np.inf:
        _trace(pointers, int(state[_BEST_ROW, node]), node, path)
    return path
