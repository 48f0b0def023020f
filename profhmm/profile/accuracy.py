"""The single-domain path with the largest expected number of rightly placed residues.

A path has one number for each residue: k in match state k, -k in insert state k, 0 in a flank.
Nodes that it skips are deleted. Arrays are laid out as in `scaled`.
"""

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import lane_count, lane_max, load, shift, splat, store, vmax
from profhmm.profile.logspace import AFTER, BEFORE, END
from profhmm.profile.model import INSERT, MATCH

_IN_AFTER, _LEFT_MATCH, _LEFT_INSERT, _IN_BEFORE = range(4)
TRACE_START = (_IN_AFTER, 0, 0.0, 0.0)


@kernel
def accuracy_rows(
    matrix: np.ndarray,
    posteriors: np.ndarray,
    first: int,
    last: int,
    state: np.ndarray,
    best: np.ndarray,
    best_flanks: np.ndarray,
) -> None:
    """Fill `best` with the largest sum of posteriors of a path to each cell of rows first..last.

    `state` starts as all -inf.
    """
    nothing = splat(matrix.dtype.type(-np.inf))
    lanes = lane_count(nothing)
    width = matrix.shape[2] * lanes
    carry = load(state, 2 * width)
    if first == 1:
        best_flanks[0, BEFORE], best_flanks[0, AFTER] = 0.0, -np.inf
    for i in range(first, last + 1):
        begin = splat(matrix.dtype.type(best_flanks[i - 1, BEFORE]))
        diagonal = shift(vmax(load(state, width - lanes), carry), 1, nothing)
        delete, at = nothing, (i - first) * 2 * width
        for cell in range(0, width, lanes):
            match = vmax(diagonal, begin) + load(matrix, at + cell)
            insert = load(state, width + cell) + load(matrix, at + width + cell)
            diagonal = vmax(load(state, cell), carry)
            delete = vmax(delete, match)
            store(state, cell, vmax(delete, insert))
            store(state, width + cell, vmax(match, insert))
            store(best, at + cell, match)
            store(best, at + width + cell, insert)
        carry = shift(delete, 1, nothing)
        carry = vmax(carry, shift(carry, 1, nothing))
        if lanes > 2:
            carry = vmax(carry, shift(carry, 2, nothing))
        if lanes > 4:
            carry = vmax(carry, shift(carry, 4, nothing))
        if lanes > 8:
            carry = vmax(carry, shift(carry, 8, nothing))
        row, end = best_flanks[i], np.float64(lane_max(delete))
        row[BEFORE], row[END] = best_flanks[i - 1, BEFORE] + posteriors[i, BEFORE], end
        row[AFTER] = max(best_flanks[i - 1, AFTER] + posteriors[i, AFTER], end)
    store(state, 2 * width, carry)


@inlined
def at_node(plane: np.ndarray, node: int) -> float:
    """A node's value in a [segment, lane] array."""
    lane = np.uint32(node - 1) // np.uint32(len(plane))
    return plane[node - 1 - lane * len(plane), lane]


@inlined
def _best_node(plane: np.ndarray, last_node: int) -> int:
    """The first node up to `last_node` with the largest value."""
    node, segment, lane, best, top = 1, 0, 0, 1, plane[0, 0]
    while node < last_node:
        node, segment = node + 1, segment + 1
        if segment == len(plane):
            segment, lane = 0, lane + 1
        if plane[segment, lane] > top:
            best, top = node, plane[segment, lane]
    return best


@kernel
def trace_rows(
    matrix: np.ndarray,
    posteriors: np.ndarray,
    first: int,
    last: int,
    best: np.ndarray,
    best_flanks: np.ndarray,
    nodes: int,
    place: tuple[int, int, float, float],
    path: np.ndarray,
    confidence: np.ndarray,
) -> tuple[int, int, float, float]:
    """Trace back through rows last..first, from TRACE_START or the place that a later block gave.

    A place is the state of the row below, its node, its sum and its posterior.
    """
    where, node, total, gain = place
    real = matrix.dtype.type
    for i in range(last, first - 1, -1):
        sums, state = best[i - first], MATCH
        if where == _IN_AFTER and best_flanks[i, AFTER] == best_flanks[i, END]:
            where, node = _LEFT_MATCH, _best_node(sums[MATCH], nodes)
        elif where == _LEFT_INSERT:
            state = INSERT if at_node(sums[INSERT], node) > at_node(sums[MATCH], node) else MATCH
        elif where == _LEFT_MATCH:
            node -= 1
            if node > 0 and at_node(sums[MATCH], node) + real(gain) == total:
                state = MATCH
            elif node > 0 and at_node(sums[INSERT], node) + real(gain) == total:
                state = INSERT
            elif node < 2 or real(best_flanks[i, BEFORE]) + real(gain) == total:
                where = _IN_BEFORE
            else:
                node = _best_node(sums[MATCH], node - 1)
        if where in (_IN_AFTER, _IN_BEFORE):
            path[i - 1] = 0
            confidence[i - 1] = posteriors[i, AFTER if where == _IN_AFTER else BEFORE]
        else:
            where = _LEFT_MATCH if state == MATCH else _LEFT_INSERT
            total = np.float64(at_node(sums[state], node))
            gain = np.float64(at_node(matrix[i - first, state], node))
            path[i - 1], confidence[i - 1] = (node if state == MATCH else -node), gain
    return where, node, total, gain
