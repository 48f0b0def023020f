"""Split a region into domains, and measure its composition bias, from sampled paths.

The generator restarts for each region, so a result depends on nothing else in the search.
"""

import math
from typing import NamedTuple

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import FLUSH_DENORMALS, aligned_empty, reshaped, swap_float_mode
from profhmm.profile.scaled import FLANK_COLUMNS
from profhmm.profile.scores import ProfileScores, multi_hit
from profhmm.profile.stripes import Stripes
from profhmm.search.domains.clusters import DOMAIN_COLUMNS, SAMPLES, cluster_domains
from profhmm.search.domains.paths import Draws, Nodes, RowCache, draw_paths, unstripe
from profhmm.search.filters.forward import run_forward, state_buffer
from profhmm.search.pairs import Pairs


class Pieces(NamedTuple):
    """Envelope n is residues[starts[n]:stops[n]], in region regions[n]."""

    regions: np.ndarray
    starts: np.ndarray
    stops: np.ndarray
    corrections: np.ndarray  # nats that its composition explains


class _Workspace(NamedTuple):
    state: np.ndarray
    cells: np.ndarray
    flanks: np.ndarray
    channels: np.ndarray
    places: np.ndarray
    odds_sums: np.ndarray
    cache: RowCache
    draws: Draws
    corrections: np.ndarray  # [row], over the rows up to this one
    scratch: np.ndarray
    clusters: np.ndarray


@inlined
def _sum_corrections(
    residues: np.ndarray, averaging: np.ndarray, draws: Draws, corrections: np.ndarray
) -> None:
    """Leaves the odds and their changes zero."""
    for i in range(1, residues.size + 2):
        excess, weights = 0.0, averaging[residues[min(i, residues.size) - 1]]
        for residue in range(draws.odds.size):
            draws.odds[residue] += draws.changes[i, residue]
            draws.changes[i, residue] = 0
            excess += weights[residue] * draws.odds[residue]
        corrections[i] = corrections[i - 1] + math.log(max(1 + excess / SAMPLES, 1e-30))
    for residue in range(draws.odds.size):
        draws.odds[residue] = 0


@kernel
def _split(
    scores: ProfileScores,
    stripes: Stripes,
    residues: np.ndarray,
    regions: Pairs,
    target_lengths: np.ndarray,
    averaging: np.ndarray,
    work: _Workspace,
    corrections: np.ndarray,
    out: Pieces,
) -> int:
    mode, count = swap_float_mode(FLUSH_DENORMALS), 0
    for n in range(corrections.size):
        p, start = regions.profiles[n], regions.starts[n]
        table = stripes.table[stripes.starts[p] : stripes.starts[p + 1]]
        region, model = residues[start : regions.stops[n]], multi_hit(target_lengths[n])
        matrix = reshaped(work.cells, (region.size, 2, len(table), table.shape[2]))
        run_forward(table, region, model, work.state, matrix, work.flanks)
        low, high = scores.starts[p], scores.starts[p + 1]
        transitions, exits = scores.transitions[low:high], scores.exit[low:high]
        nodes = Nodes(work.channels, work.places, work.odds_sums, transitions, exits)
        if n == 0 or p != regions.profiles[n - 1]:
            unstripe(table, nodes)
        cells = reshaped(matrix, (region.size, 2, len(table) * table.shape[2]))
        drawn = draw_paths(cells, work.flanks, region, model, nodes, work.cache, work.draws)
        _sum_corrections(region, averaging, work.draws, work.corrections)
        corrections[n], clusters = work.corrections[region.size], work.clusters[: region.size]
        found = cluster_domains(work.draws.domains[:drawn], region.size, work.scratch, clusters)
        for cluster in range(found):
            first, last = clusters[cluster, 0], clusters[cluster, 1]
            out.regions[count] = n
            out.starts[count], out.stops[count] = start + first - 1, start + last
            out.corrections[count] = work.corrections[last] - work.corrections[first - 1]
            count += 1
    swap_float_mode(mode)
    return count


def split_regions(
    scores: ProfileScores,
    stripes: Stripes,
    residues: np.ndarray,
    regions: Pairs,
    target_lengths: np.ndarray,
    averaging: np.ndarray,
) -> tuple[Pieces, np.ndarray]:
    """The envelopes in order, and the nats that each whole region's composition explains.

    `averaging` [code, residue] gives a code's odds as a mean of residues' odds.
    """
    lengths, (_, channels, lanes) = regions.stops - regions.starts, stripes.table.shape
    room, rows = lengths.sum(), lengths.max(initial=0) + 2
    nodes, size = stripes.lengths.max() + 1, averaging.shape[1]
    cells = lanes * (lengths * np.diff(stripes.starts)[regions.profiles]).max(initial=0)
    work = _Workspace(
        state_buffer(stripes),
        aligned_empty(2 * cells, stripes.table.dtype),
        np.empty((rows, FLANK_COLUMNS)),
        np.empty((nodes, channels), stripes.table.dtype),
        np.empty(nodes, np.uint32),
        np.zeros((nodes, size)),
        RowCache(np.empty((rows, 2), np.int64), np.empty(3 * cells + 20 * rows)),
        Draws(
            np.empty((SAMPLES * rows, DOMAIN_COLUMNS), np.int32),
            np.zeros(size),
            np.zeros((rows, size)),
        ),
        np.zeros(rows),
        np.empty(rows + SAMPLES, np.int32),
        np.empty((rows, 3), np.int64),
    )
    out = Pieces(*(np.empty(room, dtype) for dtype in (np.int64, np.int64, np.int64, float)))
    corrections = np.empty(lengths.size)
    count = _split(
        scores, stripes, residues, regions, target_lengths, averaging, work, corrections, out
    )
    return Pieces(*(column[:count] for column in out)), corrections
