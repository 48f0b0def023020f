"""Split a region into domains, and measure its composition bias, by sampling paths.

A path is drawn backwards through the Forward matrix. One random number serves a whole run of match
or flank states: what is left of it after each choice is again uniform. The generator restarts for
each region, so a result depends on nothing else in the search.
"""

import math
from typing import NamedTuple

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import (
    FLUSH_DENORMALS,
    aligned_empty,
    lane_sum,
    load,
    reshaped,
    swap_float_mode,
)
from profhmm.profile.logspace import AFTER, BEFORE, BEGIN, BETWEEN, END
from profhmm.profile.model import INSERT, MATCH
from profhmm.profile.scaled import FLANK_COLUMNS, SCALE
from profhmm.profile.scores import Flanks, multi_hit
from profhmm.profile.stripes import (
    EMISSIONS,
    ENTRY,
    EXIT,
    EXTEND_DELETE,
    OPEN_DELETE,
    OPEN_INSERT,
    STEP,
    Stripes,
)
from profhmm.search.clusters import (
    DOMAIN_COLUMNS,
    FIRST,
    FIRST_NODE,
    LAST,
    LAST_NODE,
    SAMPLE,
    SAMPLES,
    cluster_domains,
)
from profhmm.search.forward import run_forward, state_buffer
from profhmm.search.viterbi import Pairs


class Envelopes(NamedTuple):
    """Envelope n is residues[starts[n]:stops[n]], in region regions[n]."""

    regions: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    corrections: np.ndarray  # nats that its composition explains


class _Workspace(NamedTuple):
    state: np.ndarray
    cells: np.ndarray
    flanks: np.ndarray
    nodes: np.ndarray  # [node, channel] of the table, with emission odds inverted
    places: np.ndarray  # [node]: where it lies in a plane of the matrix
    odds_sums: np.ndarray  # [node, residue], over the nodes up to this one
    odds: np.ndarray  # [residue], over the states of one sampled domain
    changes: np.ndarray  # [row, residue] in the samples' summed excess odds
    corrections: np.ndarray  # [row], over the rows up to this one
    random: np.ndarray
    domains: np.ndarray
    scratch: np.ndarray
    clusters: np.ndarray


@inlined
def _uniform(random: np.ndarray) -> float:
    """Knuth's 64-bit congruential generator."""
    random[0] = random[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return np.int64(random[0] >> np.uint64(11)) * 2.0**-53


@inlined
def _unstripe(table: np.ndarray, length: int, work: _Workspace) -> None:
    for k in range(1, length + 1):
        lane, segment = divmod(k - 1, len(table))
        work.places[k], node = segment * table.shape[2] + lane, work.nodes[k]
        for channel in range(node.size):
            node[channel] = table[segment, channel, lane]
        for residue in range(work.odds.size):
            odds = node[EMISSIONS + residue] / node[STEP]
            work.odds_sums[k, residue] = work.odds_sums[k - 1, residue] + odds
        for channel in range(EMISSIONS, node.size):
            node[channel] = 1 / node[channel]


@inlined
def _draw_end(flank: int, i: int, model: Flanks, work: _Workspace) -> int:
    """The row where the domain before this flank ended."""
    share = model.repeat if flank == BETWEEN else 1 - model.repeat
    roll = _uniform(work.random) * work.flanks[i, flank]
    while i > 1:
        roll -= work.flanks[np.uintp(i), END] * share
        if roll < 0:
            break
        i -= 1
        roll *= 1 / (model.loop * work.flanks[np.uintp(i), SCALE])
    return i


@inlined
def _draw_last_node(table: np.ndarray, matches: np.ndarray, length: int, roll: float) -> int:
    for segment in range(len(table)):
        share = lane_sum(load(matches[segment], 0) * load(table[segment, EXIT], 0))
        if roll >= share:
            roll -= share
            continue
        for lane in range(table.shape[2]):
            roll -= matches[segment, lane] * table[segment, EXIT, lane]
            if roll < 0:
                return lane * len(table) + segment + 1
    return length  # only by rounding


@inlined
def _add_odds(work: _Workspace, first_node: int, last_node: int, times: int) -> None:
    high, low = work.odds_sums[last_node], work.odds_sums[first_node - 1]
    for residue in range(work.odds.size):
        work.odds[residue] += times * (high[residue] - low[residue])


@inlined
def _draw_domain(
    cells: np.ndarray, residues: np.ndarray, i: int, k: int, work: _Workspace
) -> tuple[int, int]:
    """From a domain's last match state to its first. `cells` is [row - 1, state, place]."""
    nodes, places, flanks = work.nodes, work.places, work.flanks
    while True:
        run_end, roll = k, _uniform(work.random) * cells[i - 1, MATCH, places[k]]
        while i > 1 and k > 1:
            row, node = np.uintp(i - 1), np.uintp(k)
            roll *= nodes[node, np.uintp(EMISSIONS + residues[row])] / flanks[row, SCALE]
            matched = cells[np.uintp(i - 2), MATCH, places[np.uintp(k - 1)]]
            if not roll < matched:
                roll -= matched
                break
            i, k = i - 1, k - 1
        _add_odds(work, k, run_end, 1)
        if i == 1 or k == 1:
            return i, k
        roll -= flanks[i - 1, BEGIN] * nodes[k, ENTRY]
        if roll < 0:
            return i, k
        roll -= cells[i - 2, INSERT, places[k - 1]]
        if roll < 0:
            i, k, inserted = i - 1, k - 1, 0
            while True:
                roll = (
                    _uniform(work.random) * cells[i - 1, INSERT, places[k]] / flanks[i - 1, SCALE]
                )
                i, inserted = i - 1, inserted + 1
                if i == 1 or roll <= cells[i - 1, MATCH, places[k]] * nodes[k, OPEN_INSERT]:
                    break
            # HMMER counts an inserted residue towards the composition of its node's match state.
            _add_odds(work, k, k, inserted)
            continue
        source, deleting = k - 2, 1.0
        while source > 0:
            roll -= cells[i - 2, MATCH, places[source]] * nodes[source, OPEN_DELETE] * deleting
            if roll < 0:
                break
            source, deleting = source - 1, deleting * nodes[source, EXTEND_DELETE]
        if source == 0:  # only by rounding
            return i, k
        i, k = i - 1, source


@inlined
def _draw_paths(
    table: np.ndarray,
    length: int,
    matrix: np.ndarray,
    residues: np.ndarray,
    model: Flanks,
    work: _Workspace,
) -> int:
    """Fill work.domains and work.changes; returns the number of domains."""
    cells, count = reshaped(matrix, (len(matrix), 2, matrix[0, 0].size)), 0
    for sample in range(SAMPLES):
        flank, i = AFTER, residues.size
        while i > 0:
            last = _draw_end(flank, i, model, work)
            roll = _uniform(work.random) * work.flanks[last, END]
            last_node = _draw_last_node(table, matrix[last - 1, MATCH], length, roll)
            first, first_node = _draw_domain(cells, residues, last, last_node, work)
            domain, count = work.domains[count], count + 1
            domain[SAMPLE], domain[FIRST], domain[LAST] = sample, first, last
            domain[FIRST_NODE], domain[LAST_NODE] = first_node, last_node
            per_residue = 1 / (last - first + 1)
            for residue in range(work.odds.size):
                excess, work.odds[residue] = work.odds[residue] * per_residue - 1, 0
                work.changes[first + 1, residue] += excess  # HMMER leaves out the first residue
                work.changes[last + 1, residue] -= excess
            flank, i = BETWEEN, first - 1
            before, between = work.flanks[i, BEFORE], work.flanks[i, BETWEEN]
            if _uniform(work.random) * (before + between) < before:
                break
    return count


@inlined
def _sum_corrections(residues: np.ndarray, averaging: np.ndarray, work: _Workspace) -> None:
    """Leaves work.changes zero."""
    for i in range(1, residues.size + 2):
        excess, weights = 0.0, averaging[residues[min(i, residues.size) - 1]]
        for residue in range(work.odds.size):
            work.odds[residue] += work.changes[i, residue]
            work.changes[i, residue] = 0
            excess += weights[residue] * work.odds[residue]
        work.corrections[i] = work.corrections[i - 1] + math.log(max(1 + excess / SAMPLES, 1e-30))
    for residue in range(work.odds.size):
        work.odds[residue] = 0


@kernel
def _split(
    stripes: Stripes,
    residues: np.ndarray,
    regions: Pairs,
    target_lengths: np.ndarray,
    averaging: np.ndarray,
    work: _Workspace,
    corrections: np.ndarray,
    out: Envelopes,
) -> int:
    mode, count = swap_float_mode(FLUSH_DENORMALS), 0
    for n in range(corrections.size):
        p, start = regions.profiles[n], regions.starts[n]
        table = stripes.table[stripes.starts[p] : stripes.starts[p + 1]]
        region, model = residues[start : regions.stops[n]], multi_hit(target_lengths[n])
        matrix = reshaped(work.cells, (region.size, 2, len(table), table.shape[2]))
        run_forward(table, region, model, work.state, matrix, work.flanks)
        if n == 0 or p != regions.profiles[n - 1]:
            _unstripe(table, stripes.lengths[p], work)
        work.random[0] = 42
        drawn = _draw_paths(table, stripes.lengths[p], matrix, region, model, work)
        _sum_corrections(region, averaging, work)
        corrections[n], clusters = work.corrections[region.size], work.clusters[: region.size]
        for cluster in range(
            cluster_domains(work.domains[:drawn], region.size, work.scratch, clusters)
        ):
            first, last = clusters[cluster, 0], clusters[cluster, 1]
            out.regions[count], out.starts[count], out.stops[count] = (
                n,
                start + first - 1,
                start + last,
            )
            out.corrections[count] = work.corrections[last] - work.corrections[first - 1]
            count += 1
    swap_float_mode(mode)
    return count


def split_regions(
    stripes: Stripes,
    residues: np.ndarray,
    regions: Pairs,
    target_lengths: np.ndarray,
    averaging: np.ndarray,
) -> tuple[Envelopes, np.ndarray]:
    """The envelopes in order, and the nats that each whole region's composition explains.

    `averaging` [code, residue] gives a code's odds as a mean of residues' odds.
    """
    lengths, (_, channels, lanes) = regions.stops - regions.starts, stripes.table.shape
    room, rows = lengths.sum(), lengths.max(initial=0) + 2
    nodes, size = stripes.lengths.max() + 1, averaging.shape[1]
    cells = 2 * lanes * (lengths * np.diff(stripes.starts)[regions.profiles]).max(initial=0)
    work = _Workspace(
        state_buffer(stripes),
        aligned_empty(cells, stripes.table.dtype),
        np.empty((rows, FLANK_COLUMNS)),
        np.empty((nodes, channels)),
        np.empty(nodes, np.uint32),
        np.zeros((nodes, size)),
        np.zeros(size),
        np.zeros((rows, size)),
        np.zeros(rows),
        np.zeros(1, np.uint64),
        np.empty((SAMPLES * rows, DOMAIN_COLUMNS), np.int32),
        np.empty(rows + SAMPLES, np.int32),
        np.empty((rows, 3), np.int64),
    )
    out = Envelopes(*(np.empty(room, dtype) for dtype in (np.int64, np.int64, np.int64, float)))
    corrections = np.empty(lengths.size)
    count = _split(stripes, residues, regions, target_lengths, averaging, work, corrections, out)
    return Envelopes(*(column[:count] for column in out)), corrections
