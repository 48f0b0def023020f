"""Forward and backward in log space, which defines the answers. Scores are in nats.

A row leaves out its own position's emission: P(x[:t], state at t) going forward, and
P(x[t + 1:] | state at t) going backward. That makes the two recurrences one, run on transposed
transitions and reversed symbols.
"""

import math

import numpy as np

from profhmm.hmm.tables import LANES, LOG, Tables
from profhmm.native.kernel import inlined, kernel


@inlined
def log_dot(a: np.ndarray, b: np.ndarray) -> float:
    """log of the sum of exp(a + b)."""
    largest, total = -np.inf, 0.0
    for i in range(a.size):
        largest = max(largest, a[i] + b[i])
    if largest == -np.inf:
        return largest
    for i in range(a.size):
        total += math.exp(a[i] + b[i] - largest)
    return largest + math.log(total)


@kernel
def sweep(tables: Tables, symbols: np.ndarray, rows: np.ndarray) -> None:
    """Fill rows[t] from the first row in the tables' direction, which the caller sets."""
    starts, sources, weights = tables.starts, tables.sources, tables.weights[LOG]
    step = tables.step
    first = 0 if step > 0 else symbols.size - 1
    for t in range(first, first + step * (symbols.size - 1), step):
        row, emissions = rows[t], tables.emissions[LOG, symbols[t]]
        for state in range(tables.states):
            block, lane = state // LANES, state % LANES
            largest, total = -np.inf, 0.0  # the sum so far is total * exp(largest)
            for tile in range(starts[block], starts[block + 1]):
                term = row[sources[tile]] + emissions[sources[tile]] + weights[tile, lane]
                if term > largest:
                    largest, total = term, (total * math.exp(largest - term) + 1 if total else 1.0)
                elif term > largest - 40:  # smaller terms are below the last digit
                    total += math.exp(term - largest)
            rows[t + step, state] = largest + math.log(total) if total > 1 else largest
        for state in range(tables.states, row.size):
            rows[t + step, state] = -np.inf


@kernel
def decode(
    tables: Tables,
    symbols: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    transition_counts: np.ndarray,
) -> None:
    """Turn `forward` into posteriors, and add the expected uses of each edge to the tiles."""
    starts, sources, weights = tables.starts, tables.sources, tables.weights[LOG]
    for t in range(symbols.size):
        row = forward[t]
        for state in range(row.size):
            row[state] += tables.emissions[LOG, symbols[t], state]
        total = log_dot(row, backward[t])
        for state in range(tables.states if t + 1 < symbols.size else 0):
            block, lane = state // LANES, state % LANES
            rest = tables.emissions[LOG, symbols[t + 1], state] + backward[t + 1, state] - total
            for tile in range(starts[block], starts[block + 1]):
                if weights[tile, lane] > -np.inf:
                    path = row[sources[tile]] + weights[tile, lane] + rest
                    transition_counts[tile, lane] += math.exp(path)
        for state in range(row.size):
            row[state] = math.exp(row[state] + backward[t, state] - total)
