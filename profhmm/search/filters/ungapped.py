"""The first filter: the best ungapped segment of every profile on every target.

Scores are HMMER's, rounded to thirds of a bit, so the same pairs pass. The profiles are laid end to
end and cut into lanes of `depth` nodes. One pass holds `depth` registers, so a step along a
diagonal is a move to the next register, and short profiles fill them as well as long ones do.
"""

import math
from typing import NamedTuple

import numpy as np

from profhmm.core.arrays import offsets
from profhmm.native.bank import bank_of, fold_max, slide_and_add
from profhmm.native.kernel import kernel
from profhmm.native.vector import (
    BYTE_LANES,
    add_saturated,
    aligned_empty,
    lane_bits,
    load,
    lowest_bit,
    shift,
    splat,
    store,
    vmax,
)
from profhmm.profile.scores import ProfileScores

THIRDS_PER_NAT = 3 / math.log(2)
FLOOR = -128  # saturation here is the local alignment's restart
_SPACER = 2  # nodes of the lowest score, which end any segment between two profiles
_DEPTHS = (4, 14, 20) if BYTE_LANES == 64 else (4, 12)  # the last is what the registers hold
_ROW_OVERHEAD = 3  # in registers' worth of work
_BATCH_RESIDUES = 2048  # a pass's table is read once for this many, and stays in the cache


class UngappedTable(NamedTuple):
    scores: np.ndarray  # [pass, code, register, lane]
    owners: np.ndarray  # [pass * lane]: the profile


def in_thirds(scores: ProfileScores) -> np.ndarray:
    thirds = scores.emissions * np.float32(THIRDS_PER_NAT)
    return np.clip(np.rint(thirds, out=thirds), FLOOR, 127, out=thirds).astype(np.int8)


@kernel
def _lay_out(
    thirds: np.ndarray, rows: np.ndarray, first_lanes: np.ndarray, out: np.ndarray
) -> None:
    depth = out.shape[2]
    for p in range(rows.size - 1):
        lane, register = first_lanes[p], 0
        for row in range(rows[p] + 1, rows[p + 1]):
            for code in range(thirds.shape[1]):
                out[lane // BYTE_LANES, code, register, lane % BYTE_LANES] = thirds[row, code]
            register += 1
            if register == depth:
                lane, register = lane + 1, 0


def _passes(lanes: np.ndarray) -> int:
    return -(-int(lanes.sum()) // BYTE_LANES)


def ungapped_table(thirds: np.ndarray, rows: np.ndarray) -> UngappedTable:
    nodes = np.diff(rows) - 1 + _SPACER
    layouts = [(depth, -(-nodes // depth)) for depth in _DEPTHS]
    depth, lanes = min(layouts, key=lambda one: _passes(one[1]) * (one[0] + _ROW_OVERHEAD))
    scores = aligned_empty((_passes(lanes), thirds.shape[1], depth, BYTE_LANES), np.int8)
    scores.fill(FLOOR)
    _lay_out(thirds, rows, offsets(lanes), scores)
    owners = np.repeat(np.arange(lanes.size), lanes)
    return UngappedTable(scores, np.pad(owners, (0, -owners.size % BYTE_LANES)))


@kernel
def _scan(
    table: UngappedTable,
    registers: tuple[int, ...],
    residues: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    resumes: np.ndarray,
    lane_bars: np.ndarray,
    target_bars: np.ndarray,
    carry: np.ndarray,
    best: np.ndarray,
) -> None:
    floor, tops = splat(np.int8(FLOOR)), carry[-BYTE_LANES:]
    code_stride = len(registers) * BYTE_LANES
    first = 0
    while first < starts.size:
        stop, rows = first + 1, stops[first] - starts[first]
        while stop < starts.size:
            if rows + stops[stop] - starts[stop] > _BATCH_RESIDUES and not resumes[stop]:
                break
            stop, rows = stop + 1, rows + stops[stop] - starts[stop]
        for i in range(rows):
            store(carry, i * BYTE_LANES, floor)
        for number in range(len(table.scores)):
            scores, bars = table.scores[number], load(lane_bars, number * BYTE_LANES)
            row, entering, at = bank_of(floor, registers), floor, 0
            for target in range(first, stop):
                if not resumes[target]:
                    row, entering = bank_of(floor, registers), floor
                top = floor, floor
                for i in range(starts[target], stops[target]):
                    row = slide_and_add(row, entering, scores, residues[np.uintp(i)] * code_stride)
                    # The last lane of this pass leads on to the first lane of the next.
                    entering = shift(row[-1], 1, load(carry, at))
                    store(carry, at, row[-1])
                    at += BYTE_LANES
                    top = fold_max(top, row)
                highest = vmax(top[0], top[1])
                passing = lane_bits(highest >= add_saturated(bars, splat(target_bars[target])))
                store(tops, 0, highest)
                while passing:
                    lane = lowest_bit(passing)
                    passing &= passing - 1
                    owner = table.owners[number * BYTE_LANES + lane]
                    best[owner, target] = max(best[owner, target], tops[lane] - FLOOR)
        first = stop


def best_segments(
    table: UngappedTable,
    residues: np.ndarray,
    starts: np.ndarray,
    stops: np.ndarray,
    profile_bars: np.ndarray,
    target_bars: np.ndarray,
    resumes: np.ndarray | None = None,
) -> np.ndarray:
    """[profile, target]: the best segment in thirds of a bit, up to 255.

    A score below the sum of the profile's and the target's bar may be given as 0. A target that
    `resumes` is the next part of the one before, so its segments may begin in that.
    """
    resumes = np.zeros(starts.size, np.bool_) if resumes is None else resumes
    rows_before = offsets(stops - starts)
    longest = np.diff(rows_before[np.append(~resumes, True)]).max(initial=0) + _BATCH_RESIDUES
    best = np.zeros((profile_bars.size, target_bars.size), np.uint8)
    _scan(
        table,
        (0,) * table.scores.shape[2],
        residues,
        starts,
        stops,
        resumes,
        np.clip(np.floor(profile_bars) + FLOOR, FLOOR, 127).astype(np.int8)[table.owners],
        np.clip(np.floor(target_bars), FLOOR, 127).astype(np.int8),
        aligned_empty((longest + 1) * BYTE_LANES, np.int8),
        best,
    )
    return best
