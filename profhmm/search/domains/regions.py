"""The stretches of a target that hold domains, from multi-hit posteriors.

The thresholds are HMMER's, so that its envelopes and scores are ours.
"""

from typing import NamedTuple

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import FLUSH_DENORMALS, reshaped, swap_float_mode
from profhmm.profile.logspace import AFTER, BEFORE, BEGIN, BETWEEN, END
from profhmm.profile.scaled import FLANK_COLUMNS, STATE_PLANES, backward_rows
from profhmm.profile.scores import multi_hit
from profhmm.profile.stripes import Stripes
from profhmm.search.domains.clusters import SHORTEST_DOMAIN
from profhmm.search.filters.forward import run_forward, state_buffer
from profhmm.search.pairs import Pairs

_OPENS_REGION = 0.25  # probability of being inside a domain
_BOUNDS_REGION = 0.10
_SECOND_DOMAIN = 0.20  # expected domains both ending before and beginning after some residue
# A region with several domains is sampled from a whole matrix, so a larger one is cut in pieces.
_MAX_CELLS, _MAX_ROWS = 1 << 23, 20_000


class Regions(NamedTuple):
    """Region n is residues[starts[n]:stops[n]], in the target of pair pairs[n]."""

    pairs: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    several: np.ndarray  # whether it seems to hold more than one domain


@inlined
def _holds_several(begun: np.ndarray, ended: np.ndarray, first: int, last: int) -> bool:
    for i in range(first, last + 1):
        if min(ended[i] - ended[first - 1], begun[last] - begun[i - 1]) >= _SECOND_DOMAIN:
            return True
    return False


@inlined
def _piece_end(ended: np.ndarray, first: int, last: int, max_rows: int) -> int:
    """The likeliest end of a domain towards the limit, or past it if none ends before."""
    if last - first < max_rows:
        return last
    start = first + max_rows // 2
    while start < last and ended[start] - ended[first - 1] < 0.9:
        start += 1
    stop = min(last, start + max_rows // 2)
    if ended[stop] - ended[start - 1] < 0.05:
        return start
    best = start
    for i in range(start, stop):
        if ended[i] - ended[i - 1] > ended[best] - ended[best - 1]:
            best = i
    return best


@kernel
def _find(
    stripes: Stripes,
    residues: np.ndarray,
    pairs: Pairs,
    needed: np.ndarray,
    buffer: np.ndarray,
    rows: np.ndarray,
    sums: np.ndarray,
    forward: np.ndarray,
    expected: np.ndarray,
    out: Regions,
) -> int:
    mode = swap_float_mode(FLUSH_DENORMALS)
    no_matrix, flanks, posteriors = reshaped(buffer, (0, 0, 0, 0)), rows[0], rows[1]
    begun, ended, count, one = sums[0], sums[1], 0, int(np.intp(1))
    for n in range(expected.size):
        p, target = pairs.profiles[n], residues[pairs.starts[n] : pairs.stops[n]]
        table, model = (
            stripes.table[stripes.starts[p] : stripes.starts[p + 1]],
            multi_hit(target.size),
        )
        forward[n] = run_forward(table, target, model, buffer, no_matrix, flanks)
        if not needed[n] <= forward[n] > -np.inf:
            continue
        state = reshaped(buffer, (STATE_PLANES, len(table), table.shape[2]))
        backward_rows(
            table, target, one, target.size, model, state, no_matrix, flanks, posteriors, rows[1, 0]
        )
        max_rows = min(_MAX_ROWS, _MAX_CELLS // stripes.lengths[p])
        first, opened = 0, False
        for i in range(1, target.size + 1):
            row = posteriors[i]
            begun[i], ended[i] = begun[i - 1] + row[BEGIN], ended[i - 1] + row[END]
            inside = 1 - row[BEFORE] - row[BETWEEN] - row[AFTER]
            if not opened:
                if first == 0 or inside - row[BEGIN] < _BOUNDS_REGION:
                    first = i
                opened = inside >= _OPENS_REGION
            elif inside - row[END] < _BOUNDS_REGION:
                while first <= i:
                    several = stripes.lengths[p] >= SHORTEST_DOMAIN and _holds_several(
                        begun, ended, first, i
                    )
                    last = _piece_end(ended, first, i, max_rows) if several else i
                    out.pairs[count], out.several[count] = n, several and last - first < max_rows
                    out.starts[count] = pairs.starts[n] + first - 1
                    out.stops[count] = pairs.starts[n] + last
                    first, count = last + 1, count + 1
                first, opened = 0, False
        expected[n] = begun[target.size]
    swap_float_mode(mode)
    return count


def find_regions(
    stripes: Stripes, residues: np.ndarray, pairs: Pairs, needed: np.ndarray
) -> tuple[Regions, np.ndarray, np.ndarray]:
    """The regions in order, and each pair's Forward score and expected number of domains.

    A pair whose Forward score is below the nats `needed` has neither regions nor domains.
    """
    lengths = pairs.stops - pairs.starts
    room, longest = lengths.sum(), lengths.max() + 1
    out = Regions(*(np.empty(room, dtype) for dtype in (np.int64, np.int64, np.int64, np.bool_)))
    rows, sums = np.empty((2, longest, FLANK_COLUMNS)), np.zeros((2, longest))
    forward, expected = np.zeros((2, lengths.size))
    buffer = state_buffer(stripes)
    count = _find(stripes, residues, pairs, needed, buffer, rows, sums, forward, expected, out)
    return Regions(*(column[:count] for column in out)), forward, expected
