"""The recurrences of `logspace` on vectors of scaled probabilities.

A row whose values have all become small is multiplied by a power of two, which is exact. Scaling
cannot save a state that falls far behind the others, though it may be the only one to explain
later symbols. A sweep then gives up, before it has lost a digit, and log space takes over.
"""

import math

import numpy as np

from profhmm.hmm.tables import LANES, PROBABILITY, Tables
from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import any_lane, lane_sum, load, select, splat, store, vmax

_SMALL = 2.0**-100
# The product of a forward value, a backward value and a safe probability is still a normal number.
_FLOOR = 2.0**-400


@inlined
def _scale(log_row: np.ndarray, row: np.ndarray) -> bool:
    in_range = True
    for state in range(row.size):
        row[state] = math.exp(log_row[state]) if log_row[state] > -np.inf else 0.0
        in_range &= row[state] >= _FLOOR or log_row[state] == -np.inf
    return in_range


@kernel
def sweep(
    tables: Tables,
    symbols: np.ndarray,
    log_entry: np.ndarray,
    rows: np.ndarray,
    factors: np.ndarray,
) -> float:
    """Like `logspace.sweep`, from a row whose largest value is about 1.

    factors[t] is what row t was rescaled by. Returns the log of the factor that unscales the final
    row, or NaN if values ran out of range.
    """
    starts, sources = tables.starts, tables.sources
    weights, emissions = tables.weights[PROBABILITY], tables.emissions[PROBABILITY]
    width, step = log_entry.size, tables.step
    first = 0 if step > 0 else symbols.size - 1
    for state in range(width):
        rows[first, state] = _FLOOR if state < tables.states else 0.0
    last_floor = load(rows[first], width - LANES)  # padding is zero by right
    if not _scale(log_entry, rows[first]):
        return np.nan
    zero, rescalings = splat(0.0), 0
    exact = zero if tables.zeros_are_exact else splat(-1.0)
    for t in range(first, first + step * (symbols.size - 1), step):
        here, there, symbol = np.uint64(t), (t + step) * width, np.uint64(symbols[t])
        largest, tile = zero, starts[0]
        for block in range(1, starts.size):
            total = zero
            while tile < starts[block]:
                source = sources[tile]
                edges = splat(emissions[symbol, source]) * load(weights, np.int64(tile) * LANES)
                total += splat(rows[here, source]) * edges
                tile += np.uint64(1)
            store(rows, there + (block - 1) * LANES, total)
            largest = vmax(largest, total)
            floor = splat(_FLOOR) if block + 1 < starts.size else last_floor
            if any_lane(select(total > exact, total, floor) < floor):
                return np.nan
        factors[np.uint64(t + step)] = 1.0
        if not any_lane(largest > splat(_SMALL)):
            factors[t + step] = 1 / _SMALL
            rescalings += 1
            for at in range(there, there + width, LANES):
                store(rows, at, load(rows, at) * splat(1 / _SMALL))
    return rescalings * math.log(_SMALL)


@kernel
def decode(
    tables: Tables,
    symbols: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    backward_factors: np.ndarray,
    transition_counts: np.ndarray,
    arrivals: np.ndarray,
) -> bool:
    """Like `logspace.decode`; `arrivals` is a spare row.

    False, with nothing counted, if the last symbol runs out of range: no sweep has seen that.
    """
    starts, sources = tables.starts, tables.sources
    weights, emissions = tables.weights[PROBABILITY], tables.emissions[PROBABILITY]
    width, last = arrivals.size, symbols.size - 1
    for t in range(last, -1, -1):
        here, emission, row = t * width, symbols[t] * width, forward[t]
        total = splat(0.0)
        for at in range(0, width, LANES):
            emitted = load(row, at) * load(emissions, emission + at)
            store(row, at, emitted)
            total += emitted * load(backward, here + at)
        likelihood = lane_sum(total)
        if t == last and likelihood < _FLOOR:
            return False
        inverse = splat(1 / likelihood)
        for at in range(0, width if t < last else 0, LANES):
            rest = load(arrivals, at) * splat(backward_factors[t]) * inverse
            block = np.uint64(at) // np.uint64(LANES)
            for tile in range(starts[block], starts[block + np.uint64(1)]):
                edges = np.int64(tile) * LANES
                uses = splat(row[sources[tile]]) * rest * load(weights, edges)
                store(transition_counts, edges, load(transition_counts, edges) + uses)
        for at in range(0, width, LANES):
            store(arrivals, at, load(backward, here + at) * load(emissions, emission + at))
            store(row, at, load(row, at) * inverse * load(backward, here + at))
    return True
