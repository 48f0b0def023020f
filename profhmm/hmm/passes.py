"""Passes over pieces of sequences: scaled where that is exact, and in log space where it is not.

Piece n is symbols[starts[n]:starts[n + 1]]. Rows enter and leave in log space, so each piece
chooses for itself. `rows` is [FORWARD or BACKWARD, position, padded state], with a position more
than the longest piece; `factors` has a value for each position.
"""

import math

import numpy as np

from profhmm.hmm import logspace, scaled
from profhmm.hmm.tables import LANES, LOG, Tables
from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import FLUSH_DENORMALS, load, store, swap_float_mode

FORWARD, BACKWARD = range(2)


@inlined
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(source.size):
        target[i] = source[i]


@inlined
def _normalize(log_row: np.ndarray) -> float:
    largest = -np.inf
    for state in range(log_row.size):
        largest = max(largest, log_row[state])
    for state in range(log_row.size if largest > -np.inf else 0):
        log_row[state] -= largest
    return largest


@inlined
def _unscale(row: np.ndarray, log_row: np.ndarray) -> None:
    for state in range(row.size):
        log_row[state] = math.log(row[state]) if row[state] > 0 else -np.inf


@kernel
def advance(
    tables: Tables, symbols: np.ndarray, log_row: np.ndarray, rows: np.ndarray, factors: np.ndarray
) -> float:
    """Move a forward row from the first position to the last, less the offset that is returned."""
    mode = swap_float_mode(FLUSH_DENORMALS)
    forward = rows[FORWARD]
    offset = scaled.sweep(tables, symbols, log_row, forward, factors)
    if math.isnan(offset):
        _copy(log_row, forward[0])
        logspace.sweep(tables, symbols, forward)
        _copy(forward[symbols.size - 1], log_row)
        offset = 0.0
    else:
        _unscale(forward[symbols.size - 1], log_row)
    swap_float_mode(mode)
    return offset + _normalize(log_row)


@kernel
def log_likelihoods(
    tables: Tables,
    symbols: np.ndarray,
    starts: np.ndarray,
    log_entry: np.ndarray,
    rows: np.ndarray,
    factors: np.ndarray,
    results: np.ndarray,
) -> None:
    log_row = rows[BACKWARD, 0]
    for n in range(results.size):
        piece = symbols[starts[n] : starts[n + 1]]
        results[n] = 0.0
        if piece.size:
            _copy(log_entry, log_row)
            results[n] = advance(tables, piece, log_row, rows, factors)
            results[n] += logspace.log_dot(log_row, tables.emissions[LOG, piece[-1]])


@inlined
def _decode_piece(
    tables: Tables,
    backward_tables: Tables,
    piece: np.ndarray,
    ends: np.ndarray,
    rows: np.ndarray,
    factors: np.ndarray,
    transition_counts: np.ndarray,
) -> float:
    """Leaves posteriors in the forward rows and the first backward row in log space."""
    forward, backward, spare = rows[FORWARD], rows[BACKWARD], rows[FORWARD, -1]
    offset = scaled.sweep(tables, piece, ends[FORWARD], forward, factors)
    if not math.isnan(offset):
        offset = scaled.sweep(backward_tables, piece, ends[BACKWARD], backward, factors)
    if not math.isnan(offset) and scaled.decode(
        tables, piece, forward, backward, factors, transition_counts, spare
    ):
        _unscale(backward[0], backward[0])
        return offset + _normalize(backward[0])
    _copy(ends[FORWARD], forward[0])
    _copy(ends[BACKWARD], backward[piece.size - 1])
    logspace.sweep(tables, piece, forward)
    logspace.sweep(backward_tables, piece, backward)
    logspace.decode(tables, piece, forward, backward, transition_counts)
    return _normalize(backward[0])


@kernel
def expect(
    tables: Tables,
    backward_tables: Tables,
    symbols: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    begins_sequence: bool,
    rows: np.ndarray,
    factors: np.ndarray,
    counts: tuple[np.ndarray, np.ndarray, np.ndarray],
    results: np.ndarray,
) -> None:
    """Add the expected counts of the pieces, which lie between the two rows of `ends`.

    `counts` are laid out like the tables. A piece that does not begin its sequence shares its first
    position with the piece before, which counts it. An impossible piece spoils the counts.
    """
    mode = swap_float_mode(FLUSH_DENORMALS)
    start_counts, transition_counts, emission_counts = counts
    posteriors, width, spare = rows[FORWARD], start_counts.size, rows[BACKWARD, -1]
    for n in range(results.size):
        piece = symbols[starts[n] : starts[n + 1]]
        results[n] = 0.0
        if piece.size == 0:
            continue
        offset = _decode_piece(
            tables, backward_tables, piece, ends, rows, factors, transition_counts
        )
        for state in range(width):
            spare[state] = ends[FORWARD, state] + tables.emissions[LOG, piece[0], state]
            start_counts[state] += posteriors[0, state] if begins_sequence else 0.0
        results[n] = offset + logspace.log_dot(spare, rows[BACKWARD, 0])
        for t in range(0 if begins_sequence else 1, piece.size):
            for at in range(0, width, LANES):
                cell = piece[t] * width + at
                total = load(emission_counts, cell) + load(posteriors, t * width + at)
                store(emission_counts, cell, total)
    swap_float_mode(mode)
