"""Weights of the score's parts that make the annotated parses likeliest (a conditional field)."""

from collections.abc import Callable, Iterator

import numpy as np

from profhmm.core.threads import ordered_map
from profhmm.genes.eukaryotes.graph import Graph
from profhmm.genes.eukaryotes.model import HMM_WEIGHTS
from profhmm.genes.eukaryotes.parts import Part
from profhmm.native.kernel import kernel

_NAMES = list(HMM_WEIGHTS)
_STIFFNESS = 5.0  # of the Gaussian prior around the HMM's own weights
_MAX_STEPS, _TOLERANCE = 150, 0.01  # nats


@kernel
def _multiply(
    rows: np.ndarray, columns: np.ndarray, values: np.ndarray, vector: np.ndarray, out: np.ndarray
) -> None:
    for index in range(values.size):
        out[rows[index]] += values[index] * vector[columns[index]]


class Example:
    """A graph with its true path, and the parts of its edges as a sparse matrix."""

    def __init__(self, graph: Graph, parts: Iterator[Part], truth: np.ndarray) -> None:
        edge_of = graph.by_step(np.arange(graph.steps.size, dtype=np.uint32))
        entries = [
            (
                edge_of[steps],
                np.full(steps.size, _NAMES.index(name), np.uint32),
                np.broadcast_to(values, steps.shape).astype(np.float32),
            )
            for name, steps, values in parts
        ]
        self.edges, self.names, self.values = map(np.concatenate, zip(*entries, strict=True))
        self.lattice, self.truth = graph.lattice, truth[graph.steps].astype(float)

    def loss(self, weights: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log of the true path's posterior, and its gradient."""
        scores, gradient = np.zeros(self.truth.size), np.zeros(weights.size)
        _multiply(self.edges, self.names, self.values, weights, scores)
        found = self.lattice._replace(weights=scores).posteriors()
        _multiply(self.names, self.edges, self.values, found.edges - self.truth, gradient)
        return found.forward[-1] - np.einsum("e,e", scores, self.truth), gradient

    def curvatures(self) -> np.ndarray:
        return np.bincount(
            self.names, self.truth[self.edges] * np.minimum(self.values**2, 100), len(_NAMES)
        )


def _minimise(
    function: Callable[[np.ndarray], tuple[float, np.ndarray]],
    point: np.ndarray,
    scales: np.ndarray,
) -> np.ndarray:
    """BFGS, from a diagonal guess at the inverse Hessian."""
    inverse, (value, gradient) = np.diag(scales), function(point)
    for _ in range(_MAX_STEPS):
        step = -inverse @ gradient
        if -step @ gradient < _TOLERANCE:
            break
        while (trial := function(point + step))[0] > value + 1e-4 * step @ gradient + 1e-6:
            step /= 3
        change = trial[1] - gradient
        point, (value, gradient) = point + step, trial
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

    scales = 1 / (
        _STIFFNESS + 0.05 * np.sum([example.curvatures() for example in examples], axis=0)
    )
    return dict(zip(_NAMES, _minimise(loss, start, scales).tolist(), strict=True))
