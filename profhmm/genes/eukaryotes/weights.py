"""Weights of the score's parts that make the annotated parses likeliest (a conditional field)."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from profhmm.core.arrays import offsets
from profhmm.core.threads import ordered_map
from profhmm.genes.eukaryotes.graph import Graph
from profhmm.genes.eukaryotes.model import HMM_WEIGHTS
from profhmm.genes.eukaryotes.parts import Part
from profhmm.native.kernel import kernel

_NAMES = list(HMM_WEIGHTS)
_STIFFNESS = 5.0  # of the Gaussian prior around the HMM's own weights
_MAX_STEPS, _TOLERANCE = 150, 0.01  # nats


class _Parts(NamedTuple):
    """Part n is _NAMES[names[n]], with the entries starts[n]:starts[n + 1] of the last two."""

    names: np.ndarray
    starts: np.ndarray
    edges: np.ndarray
    values: np.ndarray


@kernel
def _add_scores(parts: _Parts, weights: np.ndarray, scores: np.ndarray) -> None:
    for part, name in enumerate(parts.names):
        weight = weights[name]
        for entry in range(np.uint64(parts.starts[part]), np.uint64(parts.starts[part + 1])):
            scores[parts.edges[entry]] += parts.values[entry] * weight


@kernel
def _add_gradient(parts: _Parts, errors: np.ndarray, gradient: np.ndarray) -> None:
    for part, name in enumerate(parts.names):
        total = gradient[name]
        for entry in range(np.uint64(parts.starts[part]), np.uint64(parts.starts[part + 1])):
            total += parts.values[entry] * errors[parts.edges[entry]]
        gradient[name] = total


class Example:
    """A graph with its true path, and the parts of its edges' scores."""

    def __init__(self, graph: Graph, parts: Iterator[Part], truth: np.ndarray) -> None:
        edge_of = graph.by_step(np.arange(graph.steps.size, dtype=np.uint32))
        names, edges, values = [], [], []
        for name, steps, by_step in parts:
            names.append(_NAMES.index(name))
            edges.append(edge_of.take(steps))
            values.append(np.full(steps.size, by_step, np.float32))
        starts = offsets([part.size for part in edges])
        self.parts = _Parts(np.array(names), starts, np.concatenate(edges), np.concatenate(values))
        self.lattice, self.truth = graph.lattice, truth[graph.steps].astype(float)
        # A guess at the diagonal of the Hessian.
        self.curvatures = np.zeros(len(_NAMES))
        squares = self.parts._replace(values=np.minimum(self.parts.values**2, 100))
        _add_gradient(squares, self.truth, self.curvatures)

    def loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log of the true path's posterior, and its gradient."""
        scores, gradient = np.zeros(self.truth.size), np.zeros(weights.size)
        _add_scores(self.parts, weights, scores)
        found = self.lattice._replace(weights=scores).posteriors()
        _add_gradient(self.parts, found.edges - self.truth, gradient)
        return found.forward[-1] - np.einsum("e,e", scores, self.truth), gradient


def _minimise(
    function: Callable[[np.ndarray], tuple[float, np.ndarray]],
    point: np.ndarray,
    scales: np.ndarray,
) -> np.ndarray:
    """BFGS, from a diagonal guess at the inverse Hessian."""
    inverse = np.diag(scales)
    value, gradient = function(point)
    for _ in range(_MAX_STEPS):
        step = -inverse @ gradient
        if -step @ gradient < _TOLERANCE:
            break
        while (trial := function(point + step))[0] > value + 1e-4 * step @ gradient + 1e-6:
            step /= 3
        change = trial[1] - gradient
        point = point + step
        value, gradient = trial
        if (curvature := step @ change) > 0:
            turn = np.eye(point.size) - np.outer(step, change) / curvature
            inverse = turn @ inverse @ turn.T + np.outer(step, step) / curvature
    return point


def fit_weights(examples: list[Example], cpu: int | None) -> dict[str, float]:
    start = np.array(list(HMM_WEIGHTS.values()))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        values, gradients = zip(*ordered_map(lambda x: x.loss(weights), examples, cpu), strict=True)
        pull = _STIFFNESS * (weights - start)
        return sum(values) + pull @ (weights - start) / 2, sum(gradients) + pull

    curvatures = np.sum([example.curvatures for example in examples], axis=0)
    scales = 1 / (_STIFFNESS + 0.05 * curvatures)
    return dict(zip(_NAMES, _minimise(loss, start, scales).tolist(), strict=True))
