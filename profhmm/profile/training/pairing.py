"""Pair the columns of two alignments, for the largest expected number of right pairs.

A pair HMM sums over all pairings. Its states are a pair of columns, and a gap: a run of columns of
one side alone. Backward is Forward on both sides reversed.
"""

import math

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import (
    DOUBLE_LANES,
    FLUSH_DENORMALS,
    Vec,
    aligned_empty,
    aligned_zeros,
    lane_max,
    lane_sum,
    load,
    running_max,
    shift,
    splat,
    store,
    swap_float_mode,
    vmax,
)

# The rows of a side's weights, each [column], as odds: a gap begins or ends with this column; a gap
# holds it; the other side's gap comes after it; the first pair has it; the last pair has it.
GAP_EDGE, IN_GAP, GAP_AFTER, STARTS, ENDS = range(5)
_PAIRED, _ROW_GAP, _COLUMN_GAP, _ONWARD = range(4)
_RESCALE_ABOVE = 1e50
_LEAST_POSTERIOR = 1e-3  # columns that are less likely to be a pair stay apart


@inlined
def _accumulate(added: Vec, factors: Vec, before: float) -> Vec:
    """total[j] = total[j - 1] * factors[j] + added[j], where total[-1] is `before`."""
    zero, one = splat(0.0), splat(1.0)
    added, factors = added + shift(added, 1, zero) * factors, factors * shift(factors, 1, one)
    if DOUBLE_LANES > 2:
        added, factors = added + shift(added, 2, zero) * factors, factors * shift(factors, 2, one)
    if DOUBLE_LANES > 4:
        added, factors = added + shift(added, 4, zero) * factors, factors * shift(factors, 4, one)
    return added + splat(before) * factors


@kernel
def _sweep(
    cells: np.ndarray, a: np.ndarray, b: np.ndarray, state: np.ndarray, log_scales: np.ndarray
) -> float:
    """Replace each pair's odds by the weight of all ways up to it, itself left out.

    Row i is held over exp(log_scales[i]). Returns the log of the weight of all pairings.
    """
    mode = swap_float_mode(FLUSH_DENORMALS)
    zero, log_scale, total = splat(0.0), 0.0, -math.inf
    for i in range(len(cells)):
        row, log_scales[i] = cells[i], log_scale
        start, gap_after = splat(a[STARTS, i] * math.exp(-log_scale)), splat(a[GAP_AFTER, i])
        edge, in_gap = splat(a[GAP_EDGE, i]), splat(a[IN_GAP, i])
        diagonal = opening = largest = ending = zero
        column_gap_before = 0.0
        for j in range(0, row.size, DOUBLE_LANES):
            above = load(state[_ONWARD], j)
            arriving, diagonal = shift(above, 1, diagonal) + start * load(b[STARTS], j), above
            paired = arriving * load(row, j)
            opened = load(state[_PAIRED], j) * edge * load(b[GAP_AFTER], j)
            row_gap = (opened + load(state[_ROW_GAP], j)) * in_gap
            opened, opening = shift(paired, 1, opening) * gap_after, paired
            edges, held = load(b[GAP_EDGE], j), load(b[IN_GAP], j)
            column_gap = _accumulate(opened * edges * held, held, column_gap_before)
            store(row, j, arriving)
            store(state[_PAIRED], j, paired)
            store(state[_ROW_GAP], j, row_gap)
            store(state[_COLUMN_GAP], j, column_gap)
            store(state[_ONWARD], j, paired + row_gap * edge + column_gap * edges)
            column_gap_before = state[_COLUMN_GAP, j + DOUBLE_LANES - 1]
            largest, ending = vmax(largest, paired), ending + paired * load(b[ENDS], j)
        ended = math.log(lane_sum(ending) * a[ENDS, i] + 1e-300) + log_scale
        total = max(total, ended) + math.log1p(math.exp(-abs(total - ended)))
        top = lane_max(largest)
        if top > _RESCALE_ABOVE:
            log_scale += math.log(top)
            for at in range(0, state.size, DOUBLE_LANES):
                store(state, at, load(state, at) * splat(1 / top))
    swap_float_mode(mode)
    return total


@kernel
def _best_pairs(posteriors: np.ndarray, a_places: np.ndarray, b_places: np.ndarray) -> int:
    """Number the columns of both sides from the last one back. `posteriors` is overwritten."""
    sums, zero = posteriors, splat(0.0)
    for i in range(len(sums)):
        diagonal = left = zero
        for j in range(0, sums.shape[1], DOUBLE_LANES):
            above = load(sums[i - 1], j) if i else zero
            paired = shift(above, 1, diagonal) + load(sums[i], j) - splat(_LEAST_POSTERIOR)
            best, diagonal = vmax(paired, above), above
            store(sums[i], j, vmax(running_max(best), left))
            left = vmax(left, splat(lane_max(best)))
    i, j, place = a_places.size - 1, b_places.size - 1, 0
    while i >= 0 or j >= 0:
        a_alone = j < 0 or (i >= 0 and sums[i, j] == (sums[i - 1, j] if i else 0))
        b_alone = not a_alone and (i < 0 or sums[i, j] == (sums[i, j - 1] if j else 0))
        if not b_alone:
            a_places[i] = place
            i -= 1
        if not a_alone:
            b_places[j] = place
            j -= 1
        place += 1
    return place


def _padded(values: np.ndarray) -> np.ndarray:
    rows, width = values.shape
    padded = aligned_empty((rows, width + -width % DOUBLE_LANES), np.float64)
    padded[:, :width], padded[:, width:] = values, 0
    return padded


def _reversed(side: np.ndarray) -> np.ndarray:
    turned = side[[GAP_EDGE, IN_GAP, GAP_AFTER, ENDS, STARTS], ::-1]
    turned[GAP_AFTER, :-1] = turned[GAP_AFTER, 1:]
    return turned


def _forward(
    odds: np.ndarray, a: np.ndarray, b: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    cells, log_scales = _padded(odds), np.empty(len(odds))
    state = aligned_zeros((4, cells.shape[1]), np.float64)
    return cells, log_scales, _sweep(cells, _padded(a), _padded(b), state, log_scales)


def pair_posteriors(odds: np.ndarray, a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """[column of a, column of b], padded to whole vectors, from their odds as pairs."""
    ahead, scales, total = _forward(odds, a, b)
    behind, scales_behind, _ = _forward(odds[::-1, ::-1], _reversed(a), _reversed(b))
    cells = ahead[:, : odds.shape[1]]
    cells *= odds
    cells *= behind[::-1, odds.shape[1] - 1 :: -1]
    # The cap matters only where values ran out of range, and the result is still a pairing.
    cells *= np.exp(np.minimum(scales + scales_behind[::-1] - total, 400))[:, None]
    ahead[:, odds.shape[1] :] = 0
    return ahead


def pair_columns(odds: np.ndarray, a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where the columns of each side go in the merged alignment."""
    a_places, b_places = (np.empty(size, np.int64) for size in odds.shape)
    last = _best_pairs(pair_posteriors(odds, a, b), a_places, b_places) - 1
    return last - a_places, last - b_places
