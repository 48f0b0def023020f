"""Multi-hit Viterbi scores in 16-bit integers, with gaps or without.

As in HMMER's filters, flank loops cost nothing here and 3 nats are charged at the end instead.
"""

import math
from typing import NamedTuple

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import (
    WORD_LANES,
    Vec,
    add_saturated,
    aligned_empty,
    any_lane,
    lane_bits,
    lane_max,
    load,
    lowest_bit,
    shift,
    splat,
    store,
    vmax,
)
from profhmm.profile.scores import ProfileScores
from profhmm.profile.stripes import (
    CARRY_DELETE,
    DELETE_FLOOR,
    EMISSIONS,
    ENTRY,
    EXTEND_DELETE,
    EXTEND_INSERT,
    OPEN_DELETE,
    OPEN_INSERT,
    STEP,
    Stripes,
    fold_transitions,
    stripe,
)
from profhmm.search.pairs import Pairs

UNITS_PER_NAT = 500 / math.log(2)
_LOWEST, _HIGHEST = -32768, 32767
_BASE = 12000  # the word that stands for a score of 0
CEILING = _HIGHEST - _BASE


def _words(nats: np.ndarray) -> np.ndarray:
    nats *= UNITS_PER_NAT
    return np.clip(np.rint(nats, out=nats), _LOWEST, _HIGHEST, out=nats).astype(np.int16)


def stripe_words(scores: ProfileScores) -> Stripes:
    folded = np.log(np.maximum(fold_transitions(scores, WORD_LANES), 1e-30), dtype=np.float32)
    emissions = _words(scores.emissions + folded[:, STEP, None])
    folded[scores.starts[:-1], DELETE_FLOOR] = np.inf
    return stripe(scores.starts, _words(folded), emissions)


@inlined
def _channel(table: np.ndarray, at: int, channel: int) -> Vec:
    return load(table, at + channel * WORD_LANES)


@inlined
def _gapped_row(
    table: np.ndarray, code: int, begin: Vec, carry: Vec, top: Vec, state: np.ndarray
) -> tuple[Vec, Vec]:
    """The recurrence of `stripes` with max for sum and sum for product."""
    lowest = splat(np.int16(_LOWEST))
    width, stride = len(table) * WORD_LANES, table.shape[1] * WORD_LANES
    last = (len(table) - 1) * stride
    carried = add_saturated(carry, _channel(table, last, CARRY_DELETE))
    diagonal = shift(vmax(load(state, 2 * (width - WORD_LANES)), carried), 1, lowest)
    delete, at = lowest, 0
    for cell in range(0, 2 * width, 2 * WORD_LANES):
        match = vmax(diagonal, add_saturated(begin, _channel(table, at, ENTRY)))
        match = add_saturated(match, _channel(table, at, EMISSIONS + code))
        top = vmax(top, match)
        diagonal = vmax(load(state, cell), add_saturated(carry, _channel(table, at, CARRY_DELETE)))
        insert = load(state, cell + WORD_LANES)
        store(state, cell, vmax(vmax(match, insert), delete))
        insert = add_saturated(insert, _channel(table, at, EXTEND_INSERT))
        insert = vmax(insert, add_saturated(match, _channel(table, at, OPEN_INSERT)))
        store(state, cell + WORD_LANES, insert)
        delete = add_saturated(delete, _channel(table, at, EXTEND_DELETE))
        delete = vmax(delete, add_saturated(match, _channel(table, at, OPEN_DELETE)))
        at += stride
    # Few deletes are still worth following after a whole lane.
    across = add_saturated(
        _channel(table, last, CARRY_DELETE), _channel(table, last, EXTEND_DELETE)
    )
    floor = add_saturated(begin, _channel(table, 0, DELETE_FLOOR))
    carry = shift(delete, 1, lowest)
    while True:
        further = shift(add_saturated(carry, across), 1, lowest)
        if not any_lane(further > vmax(carry, floor)):
            return carry, top
        carry = vmax(carry, further)


@inlined
def _ungapped_row(table: np.ndarray, code: int, begin: Vec, top: Vec, state: np.ndarray) -> Vec:
    width, at = len(table) * WORD_LANES, 0
    diagonal = shift(load(state, width - WORD_LANES), 1, begin)
    for cell in range(0, width, WORD_LANES):
        match = add_saturated(vmax(diagonal, begin), _channel(table, at, code))
        top, diagonal = vmax(top, match), load(state, cell)
        store(state, cell, match)
        at += table.shape[1] * WORD_LANES
    return top


class _Job(NamedTuple):
    stripes: Stripes
    gapped: bool
    residues: np.ndarray
    pairs: Pairs
    entering: np.ndarray
    repeat: int
    enough: np.ndarray


class _Run(NamedTuple):
    """One pair's registers between rows."""

    rows: int  # 0 once its score is enough
    carry: Vec
    top: Vec
    begin: Vec
    notable: Vec  # an end up to this neither settles the pair nor starts a better next domain


@inlined
def _start(job: _Job, n: int, segments: int, state: np.ndarray) -> _Run:
    lowest = splat(np.int16(_LOWEST))
    for cell in range(2 * segments):
        store(state, cell * WORD_LANES, lowest)
    begin, notable = _BASE + job.entering[n], _BASE + min(-job.repeat, job.enough[n] - 1)
    rows = job.pairs.stops[n] - job.pairs.starts[n]
    return _Run(rows, lowest, lowest, splat(np.int16(begin)), splat(np.int16(notable)))


@inlined
def _advance(job: _Job, n: int, table: np.ndarray, code: int, run: _Run, state: np.ndarray) -> _Run:
    rows, carry, top, begin, notable = run
    if job.gapped:
        carry, top = _gapped_row(table, code, begin, carry, top, state)
    else:
        top = _ungapped_row(table, code, begin, top, state)
    if any_lane(top > notable):
        end = lane_max(top)
        rows = 0 if end - _BASE >= job.enough[n] else rows
        begin, notable = splat(np.int16(end + job.repeat + job.entering[n])), splat(end)
    return _Run(rows, carry, top, begin, notable)


@inlined
def _finish(run: _Run, segments: int) -> tuple[int, int]:
    end = lane_max(run.top)
    return end - _BASE, lowest_bit(lane_bits(run.top == splat(end))) * segments + 1


@kernel
def _best_ends(
    job: _Job, order: np.ndarray, states: np.ndarray, ends: np.ndarray, nodes: np.ndarray
) -> None:
    """A row waits on its own chain of deletes, so two pairs take turns to keep the core busy."""
    (table, starts, _), state_a, state_b = job.stripes, states[0], states[1]
    for place in range(0, order.size, 2):
        m, n = order[place], order[min(place + 1, order.size - 1)]
        p, q = job.pairs.profiles[m], job.pairs.profiles[n]
        table_a, table_b = table[starts[p] : starts[p + 1]], table[starts[q] : starts[q + 1]]
        target_a, target_b = (
            job.residues[job.pairs.starts[m] :],
            job.residues[job.pairs.starts[n] :],
        )
        a, b, i = _start(job, m, len(table_a), state_a), _start(job, n, len(table_b), state_b), 0
        while i < max(a.rows, b.rows):
            if i < a.rows:
                a = _advance(job, m, table_a, target_a[np.uintp(i)], a, state_a)
            if i < b.rows and n != m:
                b = _advance(job, n, table_b, target_b[np.uintp(i)], b, state_b)
            i += 1
        ends[n], nodes[n] = _finish(b, len(table_b))
        ends[m], nodes[m] = _finish(a, len(table_a))


def best_ends(
    stripes: Stripes,
    gapped: bool,
    residues: np.ndarray,
    pairs: Pairs,
    entering: np.ndarray,
    repeat: int,
    enough: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """The best score up to the end of the last domain, and the first node of that end's lane.

    Each domain scores `entering` and each but the first `repeat` too. A pair's work stops once its
    score is `enough`.
    """
    ends, nodes = np.empty((2, pairs.profiles.size), np.int64)
    states = aligned_empty((2, 2 * np.diff(stripes.starts).max() * WORD_LANES), np.int16)
    enough = np.ceil(np.clip(enough, _LOWEST, CEILING)).astype(np.int64)
    order = np.argsort(pairs.profiles << 40 | pairs.stops - pairs.starts)
    job = _Job(stripes, gapped, residues, pairs, entering, repeat, enough)
    _best_ends(job, order, states, ends, nodes)
    return ends, nodes
