"""The layout of profiles for vector kernels.

A profile of M nodes has S = ceil(M / lanes) segments, and node k sits in segment (k - 1) % S, lane
(k - 1) // S (Farrar 2007). The next node is then in the next register, bar one shift to a row.

The transitions are folded so that a row takes fewer operations. With t the transitions of node k,
insert and delete values are held times t[I->M] / t[M->M] and t[D->M] / t[M->M], and node k + 1's
emission odds carry t[M->M]. For residue i the Forward recurrence becomes

    match[i, k]      = (all[i - 1, k - 1] + begin[i - 1] * ENTRY) * odds
    insert[i + 1, k] = match[i, k] * OPEN_INSERT + insert[i, k] * EXTEND_INSERT
    delete[i, k + 1] = match[i, k] * OPEN_DELETE + delete[i, k] * EXTEND_DELETE
    all[i, k]        = match[i, k] + insert[i, k] + delete[i, k]
    end[i]           = the sum over k of match[i, k] * EXIT
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from profhmm.core.arrays import offsets
from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import VECTOR_BYTES, aligned_empty
from profhmm.profile.model import (
    DELETE_TO_DELETE,
    DELETE_TO_MATCH,
    INSERT_TO_INSERT,
    INSERT_TO_MATCH,
    MATCH_TO_DELETE,
    MATCH_TO_INSERT,
    MATCH_TO_MATCH,
)
from profhmm.profile.scores import ProfileScores

# The channels of a segment.
(
    ENTRY,
    OPEN_INSERT,
    EXTEND_INSERT,
    OPEN_DELETE,
    EXTEND_DELETE,
    CARRY_DELETE,  # the product of EXTEND_DELETE over the earlier nodes of the lane
    EXIT,  # includes ending after deletes
    STEP,  # the match-to-match probability that the emission odds carry
    DELETE_FLOOR,  # a delete below begin * this is on no best path
    EMISSIONS,  # then one channel for each residue code
) = range(10)

_SMALLEST_DIVISOR = 1e-9


class Stripes(NamedTuple):
    """Profile p is table[starts[p]:starts[p + 1]]."""

    table: np.ndarray  # [segment, channel, lane]
    starts: np.ndarray
    lengths: np.ndarray  # nodes


@inlined
def _step(transitions: np.ndarray, row: int) -> float:
    return max(transitions[row, MATCH_TO_MATCH], _SMALLEST_DIVISOR)


@inlined
def _delete_unit(transitions: np.ndarray, row: int) -> float:
    return max(transitions[row, DELETE_TO_MATCH], _SMALLEST_DIVISOR) / _step(transitions, row)


@kernel
def _fold(scores: ProfileScores, lanes: int, folded: np.ndarray) -> None:
    t = scores.transitions
    for p in range(scores.starts.size - 1):
        first, last = scores.starts[p] + 1, scores.starts[p + 1] - 1
        exit_by_delete = 0.0
        for row in range(last, first - 1, -1):
            node = folded[row]
            node[STEP] = _step(t, row - 1) if row > first else 1.0
            node[ENTRY] = scores.entry[row] / node[STEP]
            may_end = scores.exit[row]
            node[EXIT] = may_end + t[row, MATCH_TO_DELETE] * exit_by_delete
            exit_by_delete = may_end + t[row, DELETE_TO_DELETE] * exit_by_delete
            node[DELETE_FLOOR] = 1e30
            if row == last:
                continue
            node[OPEN_INSERT] = t[row, MATCH_TO_INSERT] * t[row, INSERT_TO_MATCH] / _step(t, row)
            node[EXTEND_INSERT] = t[row, INSERT_TO_INSERT]
            unit = _delete_unit(t, row + 1) if row + 1 < last else 0.0
            node[OPEN_DELETE] = t[row, MATCH_TO_DELETE] * unit
            node[EXTEND_DELETE] = t[row, DELETE_TO_DELETE] * unit / _delete_unit(t, row)
            further = folded[row + 1, DELETE_FLOOR] / max(node[EXTEND_DELETE], 1e-30)
            node[DELETE_FLOOR] = min(folded[row + 1, ENTRY], further)
        segments = (last - first) // lanes + 1
        for lane_start in range(first, last + 1, segments):
            carry = 1.0
            for row in range(lane_start, min(lane_start + segments, last + 1)):
                folded[row, CARRY_DELETE] = carry
                carry *= folded[row, EXTEND_DELETE]


def fold_transitions(scores: ProfileScores, lanes: int) -> np.ndarray:
    """[row, channel] up to EMISSIONS, as probabilities. The rows of node 0 are zero."""
    folded = np.zeros((len(scores.entry), EMISSIONS))
    _fold(scores, lanes, folded)
    return folded


@kernel
def _interleave(values: np.ndarray, rows: np.ndarray, stripes: Stripes, first_channel: int) -> None:
    table = stripes.table
    for p in range(stripes.lengths.size):
        segments = stripes.starts[p + 1] - stripes.starts[p]
        for segment in range(segments):
            out = table[stripes.starts[p] + segment, first_channel:]
            for lane in range(table.shape[2]):
                node = lane * segments + segment + 1
                source = values[rows[p] + (node if node <= stripes.lengths[p] else 0)]
                for channel in range(source.size):
                    out[channel, lane] = source[channel]


def stripe(rows: np.ndarray, *parts: np.ndarray) -> Stripes:
    """Stripe [row, channel] arrays, side by side. Node 0's row fills the spare lanes.

    `rows` is ProfileScores.starts.
    """
    lanes, lengths = VECTOR_BYTES // parts[0].itemsize, np.diff(rows) - 1
    starts = offsets(-(-lengths // lanes))
    channels = offsets([part.shape[1] for part in parts])
    table = aligned_empty((starts[-1], channels[-1], lanes), parts[0].dtype)
    stripes = Stripes(table, starts, lengths)
    for part, first_channel in zip(parts, channels, strict=False):
        _interleave(part, rows, stripes, first_channel)
    return stripes


def stripe_odds(scores: ProfileScores, dtype: DTypeLike = np.float32) -> Stripes:
    """The tables of Forward and Backward. Glocal paths need the range of float64."""
    dtype = np.dtype(dtype)
    with np.errstate(under="ignore"):
        folded = fold_transitions(scores, VECTOR_BYTES // dtype.itemsize).astype(dtype)
        odds = np.exp(scores.emissions, dtype=dtype)
    odds *= folded[:, STEP, None]
    return stripe(scores.starts, folded, odds)
