"""The likeliest path, in log space. Ties go to the lower state."""

import numpy as np

from profhmm.hmm.tables import LANES, LOG, Tables
from profhmm.native.kernel import kernel
from profhmm.native.vector import convert, load, select, splat, store, vmax


@kernel
def advance(tables: Tables, symbols: np.ndarray, rows: np.ndarray, pointers: np.ndarray) -> None:
    """Move rows[0], which leaves out its emission, from the first position to the last.

    pointers[t * states + j] is the best state at t before j; LANES more entries are overwritten.
    """
    starts, sources = tables.starts, tables.sources
    weights, emissions = tables.weights[LOG], tables.emissions[LOG]
    width, last = rows.shape[1], symbols.size - 1
    for t in range(last):
        here, there, symbol = np.uint64(t & 1), (~t & 1) * width, np.uint64(symbols[t])
        tile = starts[0]
        for block in range(starts.size - 1):
            best, best_source = splat(-np.inf), splat(np.int64(0))
            while tile < starts[block + 1]:
                source = sources[tile]
                edges = splat(emissions[symbol, source]) + load(weights, np.int64(tile) * LANES)
                score = splat(rows[here, source]) + edges
                best_source = select(score > best, splat(np.int64(source)), best_source)
                best = vmax(score, best)
                tile += np.uint64(1)
            store(rows, there + block * LANES, best)
            store(pointers, t * tables.states + block * LANES, convert(best_source, np.uint16))
    for state in range(width):
        rows[0, state] = rows[last & 1, state]


@kernel
def trace_back(pointers: np.ndarray, states: int, path: np.ndarray) -> None:
    """Fill a path from its last state."""
    state = path[-1]
    for t in range(path.size - 2, -1, -1):
        state = pointers[t * states + state]
        path[t] = state


@kernel
def best_paths(
    tables: Tables,
    symbols: np.ndarray,
    starts: np.ndarray,
    log_entry: np.ndarray,
    rows: np.ndarray,
    pointers: np.ndarray,
    paths: np.ndarray,
    results: np.ndarray,
) -> None:
    """The path and log-probability of each piece symbols[starts[n]:starts[n + 1]]."""
    for n in range(results.size):
        piece, path = symbols[starts[n] : starts[n + 1]], paths[starts[n] : starts[n + 1]]
        results[n] = 0.0
        if piece.size == 0:
            continue
        for state in range(log_entry.size):
            rows[0, state] = log_entry[state]
        advance(tables, piece, rows, pointers)
        path[-1], results[n] = 0, -np.inf
        for state in range(tables.states):
            score = rows[0, state] + tables.emissions[LOG, piece[-1], state]
            if score > results[n]:
                path[-1], results[n] = state, score
        trace_back(pointers, tables.states, path)
