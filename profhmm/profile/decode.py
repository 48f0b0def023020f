"""Score and align stretches of sequence that hold one domain each."""

import math
from typing import NamedTuple

import numpy as np

from profhmm.core.arrays import offsets
from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import (
    FLUSH_DENORMALS,
    aligned_empty,
    lane_count,
    lane_sum,
    load,
    reshaped,
    select,
    splat,
    store,
    swap_float_mode,
)
from profhmm.profile import logspace
from profhmm.profile.accuracy import TRACE_START, accuracy_rows, trace_rows
from profhmm.profile.model import DELETE, MATCH
from profhmm.profile.scaled import (
    FLANK_COLUMNS,
    STATE_PLANES,
    backward_rows,
    clear,
    copy,
    forward_rows,
    forward_score,
    start_forward,
    stayed_in_range,
)
from profhmm.profile.scores import ProfileScores, single_hit
from profhmm.profile.stripes import EMISSIONS, STEP, Stripes

MATRIX_CELLS = 1 << 23  # a larger matrix is computed in blocks, from checkpoints
_FORWARD, _BACKWARD, _ACCURACY = range(3)


class Stretches(NamedTuple):
    """Stretch n is residues[starts[n]:stops[n]] against profile profiles[n]."""

    profiles: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    target_lengths: np.ndarray  # of the whole sequence, which sets the flanks' probabilities
    shifts: np.ndarray = np.empty((0, 0))  # [stretch, code] nats added to match scores, if any

    def take(self, chosen: np.ndarray) -> "Stretches":
        return Stretches(*(column[chosen] for column in self if len(column)))


class Decoded(NamedTuple):
    """The residues of stretch n are path_starts[n]..path_starts[n + 1] - 1 of the last two."""

    scores: np.ndarray  # single-hit Forward, nats
    mean_odds: np.ndarray  # [stretch, code]: emission odds averaged over the states in use
    path_starts: np.ndarray
    paths: np.ndarray  # as in `accuracy`
    confidence: np.ndarray  # the posterior probability of each residue's state


class _Workspace(NamedTuple):
    cells: np.ndarray  # [posteriors or sums, flat matrix]
    states: np.ndarray  # flat: the working states, the match states' use, and checkpoints
    flanks: np.ndarray  # [_FORWARD.._ACCURACY, row, column]
    outside: np.ndarray  # [block, column]
    table: np.ndarray  # flat: one profile's, with shifted odds


@inlined
def _shift_odds(table: np.ndarray, shifts: np.ndarray, out: np.ndarray) -> None:
    copy(table, out)
    for code in range(shifts.size):
        factor = splat(table.dtype.type(math.exp(shifts[code])))
        for segment in range(len(table)):
            odds = out[segment, EMISSIONS + code]
            store(odds, 0, load(odds, 0) * factor)


@inlined
def _add_use(matrix: np.ndarray, rows: int, use: np.ndarray) -> None:
    for row in range(rows):
        matches = matrix[row, MATCH]
        for at in range(0, use.size, lane_count(load(use, 0))):
            store(use, at, load(use, at) + load(matches, at))


@inlined
def _mean_odds(table: np.ndarray, use: np.ndarray, length: int, out: np.ndarray) -> None:
    """States other than match states have odds of 1."""
    for code in range(out.size):
        out[code] = 1.0
    for segment in range(len(table)):
        share, step = load(use[segment], 0), load(table[segment, STEP], 0)
        others = lane_sum(share)
        weight = select(step > step - step, share / step, step)
        for code in range(out.size):
            odds = load(table[segment, EMISSIONS + code], 0)
            out[code] += (lane_sum(weight * odds) - others) / length


@kernel
def _decode_one(
    table: np.ndarray,
    nodes: int,
    residues: np.ndarray,
    target_length: int,
    block_rows: int,
    work: _Workspace,
    mean_odds: np.ndarray,
    path: np.ndarray,
    confidence: np.ndarray,
) -> float:
    segments, lanes, length = len(table), table.shape[2], residues.size
    blocks, size = -(-length // block_rows), STATE_PLANES * segments * lanes
    shape = (min(length, block_rows), 2, segments, lanes)
    matrix, sums = reshaped(work.cells[0], shape), reshaped(work.cells[1], shape)
    states = reshaped(work.states, (blocks + 1, 3, STATE_PLANES, segments, lanes))
    state, use = states[blocks], reshaped(work.states[(blocks + 1) * 3 * size :], (segments, lanes))
    flanks, posteriors, best_flanks = work.flanks[0], work.flanks[1], work.flanks[2]
    model, outside = single_hit(target_length), work.outside[blocks]
    start_forward(model, states[0, _FORWARD], flanks)
    clear(states[0, _ACCURACY], -np.inf)
    clear(use)
    place = TRACE_START
    # Each sweep leaves the checkpoints that the next needs; those past either end land in the
    # working state, unread. One block needs the last sweep alone.
    for sweep in range(0 if blocks > 1 else 3, 4):
        for step in range(blocks):
            block = blocks - 1 - step if sweep % 2 else step
            first, last = block * block_rows + 1, min(length, (block + 1) * block_rows)
            copy(states[block], state)
            forward_rows(table, residues, first, last, model, state[_FORWARD], matrix, flanks)
            if sweep == 0:
                copy(state[_FORWARD], states[block + 1, _FORWARD])
                continue
            for column in range(outside.size):
                outside[column] = work.outside[block, column]
            behind = state[_BACKWARD]
            backward_rows(
                table, residues, first, last, model, behind, matrix, flanks, posteriors, outside
            )
            if sweep == 1:
                copy(behind, states[block - 1, _BACKWARD])
                for column in range(outside.size):
                    work.outside[block - 1, column] = outside[column]
                continue
            accuracy_rows(matrix, posteriors, first, last, state[_ACCURACY], sums, best_flanks)
            if sweep == 2:
                copy(state[_ACCURACY], states[block + 1, _ACCURACY])
                continue
            if not stayed_in_range(posteriors):
                return np.nan
            _add_use(matrix, last - first + 1, use)
            place = trace_rows(
                matrix, posteriors, first, last, sums, best_flanks, nodes, place, path, confidence
            )
    _mean_odds(table, use, length, mean_odds)
    return forward_score(model, flanks, length)


@kernel
def _decode_all(
    stripes: Stripes,
    residues: np.ndarray,
    stretches: Stretches,
    block_rows: np.ndarray,
    work: _Workspace,
    out: Decoded,
) -> None:
    mode = swap_float_mode(FLUSH_DENORMALS)
    for n in range(stretches.starts.size):
        p, first, stop = stretches.profiles[n], out.path_starts[n], out.path_starts[n + 1]
        table = stripes.table[stripes.starts[p] : stripes.starts[p + 1]]
        if stretches.shifts.size:
            shifted = reshaped(work.table, table.shape)
            _shift_odds(table, stretches.shifts[n], shifted)
            table = shifted
        out.scores[n] = _decode_one(
            table,
            stripes.lengths[p],
            residues[stretches.starts[n] : stretches.stops[n]],
            stretches.target_lengths[n],
            block_rows[n],
            work,
            out.mean_odds[n],
            out.paths[first:stop],
            out.confidence[first:stop],
        )
    swap_float_mode(mode)


def decode(
    scores: ProfileScores,
    stripes: Stripes,
    residues: np.ndarray,
    stretches: Stretches,
    matrix_cells: int = MATRIX_CELLS,
) -> Decoded:
    """Forward score and maximum-expected-accuracy path of each stretch. None may be empty."""
    lengths, (_, channels, lanes) = stretches.stops - stretches.starts, stripes.table.shape
    path_starts = offsets(lengths)
    out = Decoded(
        np.empty(lengths.size),
        np.ones((lengths.size, channels - EMISSIONS)),
        path_starts,
        np.zeros(path_starts[-1], np.int32),
        np.zeros(path_starts[-1], np.float32),
    )
    if lengths.size == 0:
        return out
    widths = np.diff(stripes.starts)[stretches.profiles] * lanes
    block_rows = np.clip(matrix_cells // widths, np.sqrt(lengths).astype(np.int64), lengths)
    blocks, dtype = -(-lengths // block_rows), stripes.table.dtype
    work = _Workspace(
        aligned_empty((2, 2 * (block_rows * widths).max()), dtype),
        aligned_empty((((blocks + 1) * 3 * STATE_PLANES + 1) * widths).max(), dtype),
        np.empty((3, lengths.max() + 1, FLANK_COLUMNS)),
        np.zeros((blocks.max() + 1, FLANK_COLUMNS)),
        aligned_empty(widths.max() * channels, dtype),
    )
    _decode_all(stripes, residues, stretches, block_rows, work, out)
    for n in np.flatnonzero(np.isnan(out.scores)).tolist():
        _decode_in_log_space(scores, stripes, residues, stretches, n, out)
    return out


def _decode_in_log_space(
    scores: ProfileScores,
    stripes: Stripes,
    residues: np.ndarray,
    stretches: Stretches,
    n: int,
    out: Decoded,
) -> None:
    """For a stretch whose paths differ by more than a float's range, as two strong copies do."""
    single = scores.only(stretches.profiles[n])
    if stretches.shifts.size:
        single = single._replace(
            emissions=single.emissions + stretches.shifts[n].astype(np.float32)
        )
    stretch = residues[stretches.starts[n] : stretches.stops[n]]
    found = logspace.posteriors(single, stretch, single_hit(stretches.target_lengths[n]))
    out.scores[n] = found.score
    use = found.cells[:, :, MATCH].sum(axis=0)
    out.mean_odds[n] = 1 + use @ np.expm1(single.emissions) / stretch.size
    nodes, lanes, length = len(single.entry) - 1, stripes.table.shape[2], stretch.size
    segments = -(-nodes // lanes)
    padded = np.zeros((length, lanes * segments, 2), stripes.table.dtype)
    padded[:, :nodes] = found.cells[1:, 1:, :DELETE]
    matrix = padded.reshape(length, lanes, segments, 2).transpose(0, 3, 2, 1).copy()
    state = np.full((STATE_PLANES, segments, lanes), -np.inf, matrix.dtype)
    sums, best_flanks = np.empty_like(matrix), np.empty_like(found.flanks)
    accuracy_rows(matrix, found.flanks, 1, length, state, sums, best_flanks)
    own = slice(*out.path_starts[n : n + 2])
    path, confidence = out.paths[own], out.confidence[own]
    trace_rows(
        matrix, found.flanks, 1, length, sums, best_flanks, nodes, TRACE_START, path, confidence
    )
