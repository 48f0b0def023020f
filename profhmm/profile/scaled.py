"""Forward and Backward on striped probabilities, rescaled now and then to stay in range.

`table` is one profile's part of a Stripes table, float32 or float64. Both kernels work on a range
of rows and keep their place in `state`, so that a long sequence can be done in blocks. Callers
flush denormals.

    state  [STATE_PLANES, segment, lane]
    matrix [row - first, MATCH or INSERT, segment, lane], or empty to keep no cells
    flanks [row, BEFORE..SCALE], float64; row 0 is before the first residue
"""

import math

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import (
    Vec,
    any_lane,
    lane_count,
    lane_max,
    lane_sum,
    load,
    shift,
    splat,
    store,
    vmax,
)
from profhmm.profile.logspace import AFTER, BEFORE, BEGIN, BETWEEN, END
from profhmm.profile.scores import Flanks
from profhmm.profile.stripes import (
    CARRY_DELETE,
    EMISSIONS,
    ENTRY,
    EXIT,
    EXTEND_DELETE,
    EXTEND_INSERT,
    OPEN_DELETE,
    OPEN_INSERT,
)

SCALE = END + 1  # the factor by which Forward multiplied a row after recording it
FLANK_COLUMNS = SCALE + 1
STATE_PLANES = 3  # two values for each node, then the deletes that cross between lanes
_RESCALE_ABOVE = 2.0**32


@inlined
def _all_lanes(table: np.ndarray, value: float) -> Vec:
    return splat(table.dtype.type(value))


@inlined
def _whole_lane(table: np.ndarray, lanes: int) -> Vec:
    """The factor on a delete that passes through all nodes of a lane."""
    last = (len(table) - 1) * table.shape[1] * lanes
    return load(table, last + CARRY_DELETE * lanes) * load(table, last + EXTEND_DELETE * lanes)


@inlined
def _rescale(state: np.ndarray, planes: int, factor: float) -> None:
    by = _all_lanes(state, factor)
    for at in range(0, planes * state.shape[1] * lane_count(by), lane_count(by)):
        store(state, at, load(state, at) * by)


@inlined
def clear(state: np.ndarray, value: float = 0.0) -> None:
    filler = _all_lanes(state, value)
    for at in range(0, state.size, lane_count(filler)):
        store(state, at, filler)


@inlined
def copy(source: np.ndarray, destination: np.ndarray) -> None:
    for at in range(0, source.size, lane_count(load(source, 0))):
        store(destination, at, load(source, at))


@inlined
def start_forward(model: Flanks, state: np.ndarray, flanks: np.ndarray) -> None:
    clear(state)
    flanks[0, BETWEEN] = flanks[0, AFTER] = flanks[0, END] = 0.0
    flanks[0, BEFORE] = flanks[0, SCALE] = 1.0
    flanks[0, BEGIN] = 1 - model.loop


@kernel
def forward_rows(
    table: np.ndarray,
    residues: np.ndarray,
    first: int,
    last: int,
    model: Flanks,
    state: np.ndarray,
    matrix: np.ndarray,
    flanks: np.ndarray,
) -> None:
    """Fill rows first..last, which emit residues[first - 1]..residues[last - 1]."""
    zero = _all_lanes(table, 0)
    lanes = lane_count(zero)
    width, stride = len(table) * lanes, table.shape[1] * lanes
    last_carry = load(table, (len(table) - 1) * stride + CARRY_DELETE * lanes)
    across_1 = shift(_whole_lane(table, lanes), 1, zero)
    across_2 = across_1 * shift(across_1, 1, zero)
    across_4 = across_2 * shift(across_2, 2, zero)
    across_8 = across_4 * shift(across_4, 4, zero)
    carry, keep = load(state, 2 * width), matrix.size > 0
    scale = flanks[first - 1, SCALE]
    before, between = flanks[first - 1, BEFORE] * scale, flanks[first - 1, BETWEEN] * scale
    after = flanks[first - 1, AFTER] * scale
    for i in range(first, last + 1):
        begin = _all_lanes(table, (before + between) * (1 - model.loop))
        odds = (EMISSIONS + residues[np.uintp(i - 1)]) * lanes
        diagonal = shift(load(state, width - lanes) + carry * last_carry, 1, zero)
        delete = ends = largest = zero
        at, out = 0, (i - first) * 2 * width
        for cell in range(0, width, lanes):
            match = (diagonal + begin * load(table, at + ENTRY * lanes)) * load(table, at + odds)
            # The row above lacks the deletes that came from lower lanes; add them on the way.
            diagonal = load(state, cell) + carry * load(table, at + CARRY_DELETE * lanes)
            insert = load(state, width + cell)
            store(state, cell, match + insert + delete)
            extended = insert * load(table, at + EXTEND_INSERT * lanes)
            store(state, width + cell, match * load(table, at + OPEN_INSERT * lanes) + extended)
            opened = match * load(table, at + OPEN_DELETE * lanes)
            delete = delete * load(table, at + EXTEND_DELETE * lanes) + opened
            ends += match * load(table, at + EXIT * lanes)
            largest = vmax(largest, match)
            if keep:
                store(matrix, out + cell, match)
                store(matrix, out + width + cell, insert)
            at += stride
        carry = shift(delete, 1, zero)
        carry += shift(carry, 1, zero) * across_1
        if lanes > 2:
            carry += shift(carry, 2, zero) * across_2
        if lanes > 4:
            carry += shift(carry, 4, zero) * across_4
        if lanes > 8:
            carry += shift(carry, 8, zero) * across_8
        end = np.float64(lane_sum(ends))
        before *= model.loop
        between = between * model.loop + end * model.repeat
        after = after * model.loop + end * (1 - model.repeat)
        row = flanks[np.uintp(i)]
        row[BEFORE], row[BETWEEN], row[AFTER], row[END] = before, between, after, end
        row[BEGIN], row[SCALE] = (before + between) * (1 - model.loop), 1.0
        if any_lane(largest > _all_lanes(table, _RESCALE_ABOVE)):
            row[SCALE] = scale = table.dtype.type(1 / lane_max(largest))
            _rescale(state, 2, scale)
            carry *= _all_lanes(table, scale)
            before, between, after = before * scale, between * scale, after * scale
    store(state, 2 * width, carry)


@inlined
def forward_score(model: Flanks, flanks: np.ndarray, length: int) -> float:
    """Nats, once Forward has filled rows 1..length."""
    score = math.log(flanks[length, AFTER] * (1 - model.loop))
    for i in range(length):
        if flanks[i, SCALE] != 1:
            score -= math.log(flanks[i, SCALE])
    return score


@kernel
def backward_rows(
    table: np.ndarray,
    residues: np.ndarray,
    first: int,
    last: int,
    model: Flanks,
    state: np.ndarray,
    matrix: np.ndarray,
    flanks: np.ndarray,
    posteriors: np.ndarray,
    outside: np.ndarray,
) -> None:
    """Go back over rows last..first and turn Forward's cells in `matrix` into posteriors.

    Values take Forward's scale, divided by its total, so a product of the two is a probability.
    `posteriors` [row, BEFORE..END] gets those of each flank emitting residue i, and of a domain
    beginning and ending there. `outside` [BEFORE..BEGIN] is the flanks' part of the state.
    """
    zero = _all_lanes(table, 0)
    lanes = lane_count(zero)
    width, stride = len(table) * lanes, table.shape[1] * lanes
    last_carry = load(table, (len(table) - 1) * stride + CARRY_DELETE * lanes)
    across_1 = shift(_whole_lane(table, lanes), -1, zero)
    across_2 = across_1 * shift(across_1, -1, zero)
    across_4 = across_2 * shift(across_2, -2, zero)
    across_8 = across_4 * shift(across_4, -4, zero)
    if last == residues.size:
        clear(state)
        outside[BEFORE] = outside[BETWEEN] = outside[BEGIN] = 0.0
        outside[AFTER] = 1 / (flanks[last, AFTER] * flanks[last, SCALE] * model.loop)
    before, between, after, begin = (
        outside[BEFORE],
        outside[BETWEEN],
        outside[AFTER],
        outside[BEGIN],
    )
    delete, keep = load(state, 2 * width), matrix.size > 0
    for i in range(last, first - 1, -1):
        scale = flanks[np.uintp(i), SCALE]
        if scale != 1:
            _rescale(state, 2, scale)
            delete *= _all_lanes(table, scale)
        before = (before * model.loop + begin * (1 - model.loop)) * scale
        between = (between * model.loop + begin * (1 - model.loop)) * scale
        after *= model.loop * scale
        end = between * model.repeat + after * (1 - model.repeat)
        ending = _all_lanes(table, end)
        odds = (EMISSIONS + residues[np.uintp(i - 1)]) * lanes
        diagonal = shift(load(state, 0), -1, zero)
        begins = deletes = emitted = zero
        at, out = len(table) * stride, (i - first) * 2 * width
        for cell in range(width - lanes, -1, -lanes):
            at -= stride
            below = load(state, width + cell)
            match = diagonal + below * load(table, at + OPEN_INSERT * lanes)
            match += delete * load(table, at + OPEN_DELETE * lanes)
            match += ending * load(table, at + EXIT * lanes)
            insert = diagonal + below * load(table, at + EXTEND_INSERT * lanes)
            delete = diagonal + delete * load(table, at + EXTEND_DELETE * lanes)
            # Sum the next row's deletes now, so that it starts with what crosses the lanes.
            deletes += emitted * load(table, at + CARRY_DELETE * lanes)
            emitted = match * load(table, at + odds)
            begins += emitted * load(table, at + ENTRY * lanes)
            diagonal = load(state, cell)
            store(state, cell, emitted)
            store(state, width + cell, insert)
            if keep:
                store(matrix, out + cell, load(matrix, out + cell) * match)
                store(matrix, out + width + cell, load(matrix, out + width + cell) * insert)
        delete = shift(deletes + shift(emitted, -1, zero) * last_carry, -1, zero)
        delete += shift(delete, -1, zero) * across_1
        if lanes > 2:
            delete += shift(delete, -2, zero) * across_2
        if lanes > 4:
            delete += shift(delete, -4, zero) * across_4
        if lanes > 8:
            delete += shift(delete, -8, zero) * across_8
        begin = np.float64(lane_sum(begins))
        above, row = flanks[np.uintp(i - 1)], posteriors[np.uintp(i)]
        looped = above[SCALE] * model.loop
        row[BEFORE], row[BETWEEN] = (
            above[BEFORE] * looped * before,
            above[BETWEEN] * looped * between,
        )
        row[AFTER], row[END] = above[AFTER] * looped * after, flanks[np.uintp(i), END] * end
        row[BEGIN] = above[BEGIN] * above[SCALE] * begin
    store(state, 2 * width, delete)
    outside[BEFORE], outside[BETWEEN], outside[AFTER], outside[BEGIN] = (
        before,
        between,
        after,
        begin,
    )


@inlined
def stayed_in_range(posteriors: np.ndarray) -> bool:
    """Whether Backward found Forward's total: residue 1 is in a flank or begins a domain."""
    return abs(posteriors[1, BEFORE] + posteriors[1, BEGIN] - 1) < 0.01
