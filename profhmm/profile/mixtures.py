"""Posterior means under a mixture of Dirichlet densities (Sjolander et al. 1996).

The time goes into log-gamma functions, so a vector holds one residue of several nodes.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from profhmm.core.arrays import offsets
from profhmm.native.kernel import inlined, kernel
from profhmm.native.logarithms import vector_log, vector_log_gamma
from profhmm.native.vector import DOUBLE_LANES, load, splat, store

_WEIGHT_TOLERANCE = 0.01  # sequences


class Mixture(NamedTuple):
    alphas: np.ndarray  # [component, residue]
    totals: np.ndarray  # [component] of the alphas
    log_factors: np.ndarray  # [component]: its weight over the beta function of its alphas

    @classmethod
    def of(cls, weights: np.ndarray, alphas: np.ndarray) -> "Mixture":
        log_betas = [sum(map(math.lgamma, row)) - math.lgamma(sum(row)) for row in alphas.tolist()]
        return cls(alphas, alphas.sum(axis=1), np.log(weights) - log_betas)


class _Workspace(NamedTuple):
    counts: np.ndarray  # [residue, lane] of the nodes at hand
    added: np.ndarray  # [residue, lane]
    shares: np.ndarray  # [component, lane]


def _workspace(mixture: Mixture) -> _Workspace:
    components, residues = mixture.alphas.shape
    counts, added = np.empty((2, residues, DOUBLE_LANES))
    return _Workspace(counts, added, np.empty((components, DOUBLE_LANES)))


@kernel
def _fit_block(counts: np.ndarray, scale: float, mixture: Mixture, work: _Workspace) -> int:
    """Fill the workspace from the first nodes of `counts`, and return how many they are."""
    (components, residues), nodes = mixture.alphas.shape, min(len(counts), DOUBLE_LANES)
    for lane in range(DOUBLE_LANES):
        for a in range(residues):
            work.counts[a, lane] = counts[min(lane, nodes - 1), a] * scale
    seen = splat(0.0)
    for a in range(residues):
        seen += load(work.counts[a], 0)
    # A component's share is its posterior probability, over the total that it would be divided by.
    for q in range(components):
        log_share = splat(mixture.log_factors[q])
        log_share = log_share - vector_log_gamma(seen + splat(mixture.totals[q] + 1))
        for a in range(residues):
            log_share += vector_log_gamma(load(work.counts[a], 0) + splat(mixture.alphas[q, a]))
        store(work.shares[q], 0, log_share)
    for lane in range(DOUBLE_LANES):
        best = -math.inf
        for q in range(components):
            best = max(best, work.shares[q, lane])
        for q in range(components):
            work.shares[q, lane] = math.exp(work.shares[q, lane] - best)
    norm = splat(0.0)
    for q in range(components):
        norm += load(work.shares[q], 0)
    for a in range(residues):
        added = splat(0.0)
        for q in range(components):
            added += load(work.shares[q], 0) * splat(mixture.alphas[q, a])
        store(work.added[a], 0, added / norm)
    return nodes


@kernel
def _pseudocounts(
    counts: np.ndarray, mixture: Mixture, work: _Workspace, added: np.ndarray
) -> None:
    for first in range(0, len(counts), DOUBLE_LANES):
        for lane in range(_fit_block(counts[first:], 1.0, mixture, work)):
            for a in range(counts.shape[1]):
                added[first + lane, a] = work.added[a, lane]


def pseudocounts(counts: np.ndarray, mixture: Mixture) -> np.ndarray:
    """What the prior adds to [node, residue] counts: its components, by how well each fits."""
    added = np.empty(counts.shape)
    _pseudocounts(np.ascontiguousarray(counts, np.float64), mixture, _workspace(mixture), added)
    return added


@inlined
def _mean_bits(
    counts: np.ndarray, scale: float, mixture: Mixture, null: np.ndarray, work: _Workspace
) -> float:
    """The mean relative entropy of the posterior means."""
    sum_of_nodes = 0.0
    for first in range(0, len(counts), DOUBLE_LANES):
        nodes = _fit_block(counts[first:], scale, mixture, work)
        total = nats = splat(0.0)
        for a in range(null.size):
            both = load(work.counts[a], 0) + load(work.added[a], 0)
            total += both
            nats += both * vector_log(both * splat(1 / null[a]))
        store(work.shares, 0, nats / total - vector_log(total))
        for lane in range(nodes):
            sum_of_nodes += work.shares[0, lane]
    return sum_of_nodes / len(counts) / math.log(2)


@kernel
def _bisect(
    counts: np.ndarray,
    starts: np.ndarray,
    targets: np.ndarray,
    mixture: Mixture,
    null: np.ndarray,
    work: _Workspace,
    weights: np.ndarray,
) -> None:
    for n in range(weights.size):
        own, low, high, middle = counts[starts[n] : starts[n + 1]], 0.0, weights[n], weights[n]
        while True:
            if _mean_bits(own, middle / weights[n], mixture, null, work) > targets[n]:
                high = middle
            else:
                low = middle
            middle = (low + high) / 2
            if high - low < _WEIGHT_TOLERANCE:
                break
        weights[n] = middle


def weights_for_entropy(
    counts: Sequence[np.ndarray],
    weights: Sequence[float],
    targets: Sequence[float],
    mixture: Mixture,
    null: np.ndarray,
) -> list[float]:
    """For each table of [node, residue] counts: the weight, up to the one it has, at which its
    posterior means hold its target of bits per node over the `null` probabilities."""
    joined, starts = np.ascontiguousarray(np.concatenate(counts)), offsets(list(map(len, counts)))
    found = np.array(weights, np.float64)
    _bisect(
        joined, starts, np.array(targets, np.float64), mixture, null, _workspace(mixture), found
    )
    return found.tolist()
