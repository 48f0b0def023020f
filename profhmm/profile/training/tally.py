"""How often a sequence is expected to use each part of a profile.

A tally is [channel, node]. It holds what can be read off the match and insert cells; the uses of
the delete states follow from it, because as many paths leave a state as enter it.
"""

from typing import NamedTuple

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import (
    FLUSH_DENORMALS,
    Vec,
    aligned_empty,
    aligned_zeros,
    lane_count,
    load,
    shift,
    splat,
    store,
    swap_float_mode,
)
from profhmm.profile import logspace
from profhmm.profile.logspace import BEGIN, END
from profhmm.profile.model import INSERT, MATCH, MATCH_TO_INSERT, MATCH_TO_MATCH
from profhmm.profile.scaled import (
    FLANK_COLUMNS,
    SCALE,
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
from profhmm.profile.stripes import (
    EMISSIONS,
    ENTRY,
    EXIT,
    OPEN_INSERT,
    fold_transitions,
    stripe_odds,
)

# Of match state k: it is the first, or the last, that a path uses; the path goes on to match state
# k + 1, or to insert state k. Then the residues of insert state k, and a channel for each code.
FIRST, LAST, CONTINUED, OPENED, INSERTED, EMITTED = range(6)
_BLOCK_ROWS = 32  # the cells of a block stay in the cache


class _Workspace(NamedTuple):
    checkpoints: np.ndarray  # [block, plane, segment, lane]; the last is Backward's state
    forward: np.ndarray  # [row of the block, MATCH or INSERT, segment, lane]
    backward: np.ndarray  # likewise, and then the row below the block
    flanks: np.ndarray
    posteriors: np.ndarray
    outside: np.ndarray
    own: np.ndarray  # [segment, channel, lane]: the tally of one sequence


@inlined
def _channel(segment: np.ndarray, channel: int | np.int64) -> Vec:
    return load(segment, channel * lane_count(load(segment, 0)))


@inlined
def _add(segment: np.ndarray, channel: int | np.int64, amount: Vec) -> None:
    store(segment, channel * lane_count(amount), _channel(segment, channel) + amount)


@inlined
def _tally_rows(
    table: np.ndarray, residues: np.ndarray, first: int, last: int, work: _Workspace
) -> None:
    ahead, behind, flanks, real = work.forward, work.backward, work.flanks, table.dtype.type
    zero = splat(real(0))
    lanes = lane_count(zero)
    plane = len(table) * lanes
    for i in range(first, last + 1):
        begin = splat(real(flanks[i - 1, BEGIN] * flanks[i - 1, SCALE]))
        end = splat(real(work.posteriors[i, END] / max(flanks[i, END], 1e-300)))
        scale, row = splat(real(flanks[i, SCALE])), (i - first) * 2 * plane
        code, next_code = np.int64(residues[i - 1]), np.int64(residues[min(i, residues.size - 1)])
        odds, next_odds = EMISSIONS + code, EMISSIONS + next_code
        onward = shift(load(behind, row + 2 * plane) * _channel(table[0], next_odds), -1, zero)
        for segment in range(len(table) - 1, -1, -1):
            at = row + segment * lanes
            node, own = table[np.uintp(segment)], work.own[np.uintp(segment)]
            match, rest = load(ahead, at), load(behind, at)
            _add(own, EMITTED + code, match * rest)
            _add(own, INSERTED, load(ahead, at + plane) * load(behind, at + plane))
            _add(own, FIRST, begin * _channel(node, ENTRY) * _channel(node, odds) * rest)
            _add(own, LAST, match * _channel(node, EXIT) * end)
            match *= scale
            _add(own, CONTINUED, match * onward)
            _add(own, OPENED, match * _channel(node, OPEN_INSERT) * load(behind, at + 3 * plane))
            onward = load(behind, at + 2 * plane) * _channel(node, next_odds)


@inlined
def _tally_one(table: np.ndarray, residues: np.ndarray, work: _Workspace) -> float:
    """The Forward score, or NaN if it ran out of range. Forward is redone a block at a time."""
    length, states, flanks, behind = residues.size, work.checkpoints, work.flanks, work.backward
    model, blocks = single_hit(length), (length - 1) // _BLOCK_ROWS + 1
    start_forward(model, states[0], flanks)
    for block in range(1, blocks):
        copy(states[block - 1], states[block])
        first, last = (block - 1) * _BLOCK_ROWS + 1, block * _BLOCK_ROWS
        forward_rows(table, residues, first, last, model, states[block], behind[:0], flanks)
    state, posteriors = states[-1], work.posteriors
    clear(work.own)
    clear(behind[0])
    for block in range(blocks - 1, -1, -1):
        first, last = block * _BLOCK_ROWS + 1, min(length, (block + 1) * _BLOCK_ROWS)
        forward_rows(table, residues, first, last, model, states[block], work.forward, flanks)
        copy(behind[0], behind[last - first + 1])
        clear(behind[: last - first + 1], 1.0)  # Backward multiplies its cells into these
        backward_rows(
            table, residues, first, last, model, state, behind, flanks, posteriors, work.outside
        )
        _tally_rows(table, residues, first, last, work)
    return forward_score(model, flanks, length) if stayed_in_range(posteriors) else np.nan


@kernel
def _tally_all(
    table: np.ndarray,
    residues: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
    work: _Workspace,
    total: np.ndarray,
    scores: np.ndarray,
) -> None:
    mode = swap_float_mode(FLUSH_DENORMALS)
    for n in range(weights.size):
        scores[n] = _tally_one(table, residues[starts[n] : starts[n + 1]], work)
        weight = splat(table.dtype.type(weights[n]))
        for at in range(0, total.size if np.isfinite(scores[n]) else 0, lane_count(weight)):
            store(total, at, load(total, at) + load(work.own, at) * weight)
    swap_float_mode(mode)


def tally_in_log_space(scores: ProfileScores, residues: np.ndarray) -> tuple[float, np.ndarray]:
    """The definition of one sequence's score and tally."""
    flanks = single_hit(residues.size)
    ahead, behind = (run(scores, residues, flanks) for run in (logspace.forward, logspace.backward))
    tally = np.zeros((EMITTED + scores.emissions.shape[1], len(scores.entry)))
    if ahead.score == -np.inf:
        return ahead.score, tally
    with np.errstate(divide="ignore"):
        transitions, entry = np.log(scores.transitions), np.log(scores.entry)
        exits = np.log(fold_transitions(scores, 1)[:, EXIT])

    def uses(logs: np.ndarray) -> np.ndarray:
        return np.exp(logs - ahead.score).sum(axis=0)

    match, rest = ahead.cells[1:, :, MATCH], behind.cells[1:, :, MATCH]
    onward = rest + scores.emissions.T[residues]
    tally[FIRST] = uses(ahead.flanks[:-1, BEGIN, None] + entry + onward)
    tally[LAST] = uses(match + exits + behind.flanks[1:, END, None])
    tally[CONTINUED, :-1] = uses(
        match[:-1, :-1] + transitions[:-1, MATCH_TO_MATCH] + onward[1:, 1:]
    )
    tally[OPENED] = uses(match[:-1] + transitions[:, MATCH_TO_INSERT] + behind.cells[2:, :, INSERT])
    tally[INSERTED] = uses(ahead.cells[:, :, INSERT] + behind.cells[:, :, INSERT])
    np.add.at(tally[EMITTED:], residues, np.exp(match + rest - ahead.score))
    return ahead.score, tally


def tally(
    scores: ProfileScores,
    table: np.ndarray,
    residues: np.ndarray,
    starts: np.ndarray,
    weights: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The Forward scores of sequences, none empty, and their weighted tally.

    `table` holds the stripes of `scores`. A sequence that runs out of its range is done again in
    double precision, and failing that in log space.
    """
    (segments, _, lanes), dtype, longest = table.shape, table.dtype, int(np.diff(starts).max())
    shape = (segments, EMITTED + scores.emissions.shape[1], lanes)
    work = _Workspace(
        aligned_empty((longest // _BLOCK_ROWS + 2, STATE_PLANES, segments, lanes), dtype),
        aligned_empty((_BLOCK_ROWS, 2, segments, lanes), dtype),
        aligned_empty((_BLOCK_ROWS + 1, 2, segments, lanes), dtype),
        np.empty((longest + 1, FLANK_COLUMNS)),
        np.empty((longest + 1, FLANK_COLUMNS)),
        np.empty(FLANK_COLUMNS),
        aligned_empty(shape, dtype),
    )
    striped, found = aligned_zeros(shape, dtype), np.empty(weights.size)
    _tally_all(table, residues, starts, weights, work, striped, found)
    total = np.zeros((shape[1], len(scores.entry)))
    total[:, 1:] = striped.transpose(1, 2, 0).reshape(shape[1], -1)[:, : total.shape[1] - 1]
    for n in np.flatnonzero(~np.isfinite(found)):
        if dtype == np.float32:
            wider = stripe_odds(scores, np.float64).table
            (found[n],), own = tally(scores, wider, residues, starts[n : n + 2], np.ones(1))
        else:
            found[n], own = tally_in_log_space(scores, residues[starts[n] : starts[n + 1]])
        total += weights[n] * own
    return found, total
