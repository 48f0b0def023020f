"""Length distributions, estimated in bins that widen with length."""

import numpy as np


def widening_edges(shortest: int, longest: int, bins: int) -> np.ndarray:
    """Bin n holds the lengths edges[n]:edges[n + 1]. One more bin holds all longer ones."""
    return np.unique(np.geomspace(shortest, longest, bins + 1).round().astype(np.int64))


def bin_of(edges: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return np.maximum(np.searchsorted(edges, lengths, side="right") - 1, 0)


def bin_counts(edges: np.ndarray, lengths: np.ndarray, weights: np.ndarray | None) -> np.ndarray:
    return np.bincount(bin_of(edges, lengths), weights, edges.size).astype(float)


def length_probabilities(edges: np.ndarray, bins: np.ndarray, tail_mean: float) -> np.ndarray:
    """P(length) for 0..edges[-1], smooth between bins. A geometric tail follows."""
    centres = np.append((edges[:-1] + edges[1:] - 1) / 2, edges[-1])
    densities = bins / np.append(np.diff(edges), tail_mean)
    curve = np.exp(np.interp(np.arange(edges[-1] + 1), centres, np.log(densities)))
    curve[: edges[0]] = 0
    return curve / at_least(curve, tail_mean)[0]


def at_least(probabilities: np.ndarray, tail_mean: float) -> np.ndarray:
    """The sum from each length on, the geometric tail included."""
    tail = probabilities[-1] / np.expm1(1 / tail_mean)
    return np.cumsum(probabilities[::-1])[::-1] + tail
