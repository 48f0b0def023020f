"""Viterbi and forward-backward for an HMM with explicit durations, unrolled over a sequence.

A node is a state at a place in the sequence. An edge holds the transition, the duration and the
emissions of one step, as log-odds in nats against intergenic DNA. Edges lead from lower nodes to
higher ones, and a parse of the sequence is a path from the first node to the last.
"""

from typing import NamedTuple

import numpy as np

from profhmm.genes.ranks import KeySet, rank
from profhmm.native.kernel import kernel

_NEGLIGIBLE = -30.0  # nats below the largest term of a sum


@kernel
def _viterbi(
    first_edge: np.ndarray,
    sources: np.ndarray,
    weights: np.ndarray,
    best: np.ndarray,
    choices: np.ndarray,
) -> None:
    best[0] = 0.0
    for node in range(1, best.size):
        top, choice = -np.inf, 0
        for edge in range(first_edge[node], first_edge[node + 1]):
            score = best[sources[edge]] + weights[edge]
            choice = edge if score > top else choice
            top = score if score > top else top
        best[node], choices[node] = top, choice


@kernel
def _trace_back(sources: np.ndarray, choices: np.ndarray, taken: np.ndarray) -> None:
    node = choices.size - 1
    while node > 0:
        taken[choices[node]] = True
        node = sources[choices[node]]


@kernel
def _regrets(
    first_edge: np.ndarray,
    sources: np.ndarray,
    weights: np.ndarray,
    best: np.ndarray,
    limit: float,
    regrets: np.ndarray,
) -> None:
    regrets[-1] = 0.0
    for node in range(best.size - 1, 0, -1):
        if regrets[node] < limit:
            for edge in range(first_edge[node], first_edge[node + 1]):
                source = sources[edge]
                regret = regrets[node] + best[node] - best[source] - weights[edge]
                regrets[source] = min(regrets[source], regret)


@kernel
def _forward_backward(
    first_edge: np.ndarray,
    sources: np.ndarray,
    weights: np.ndarray,
    forward: np.ndarray,
    node_posteriors: np.ndarray,
    edge_posteriors: np.ndarray,
) -> None:
    """The backward pass shares each node's posterior among its edges as the forward sum did."""
    forward[0] = 0.0
    for node in range(1, forward.size):
        top, total = -np.inf, 0.0
        for edge in range(first_edge[node], first_edge[node + 1]):
            top = max(top, forward[sources[edge]] + weights[edge])
        for edge in range(first_edge[node], first_edge[node + 1]):
            below = forward[sources[edge]] + weights[edge] - top
            edge_posteriors[edge] = np.exp(below) if below > _NEGLIGIBLE else 0.0
            total += edge_posteriors[edge]
        forward[node] = top + np.log(total)
        share = 1.0 / max(total, 1.0)
        for edge in range(first_edge[node], first_edge[node + 1]):
            edge_posteriors[edge] *= share
    node_posteriors[-1] = 1.0
    for node in range(forward.size - 1, 0, -1):
        posterior = node_posteriors[node] if node_posteriors[node] > 1e-30 else 0.0
        for edge in range(first_edge[node], first_edge[node + 1]):
            edge_posteriors[edge] *= posterior
            node_posteriors[sources[edge]] += edge_posteriors[edge]


@kernel
def _sort_edges(
    sources: np.ndarray,
    targets: np.ndarray,
    keys: KeySet,
    first_edge: np.ndarray,
    nodes: np.ndarray,
    order: np.ndarray,
) -> None:
    """A counting sort by target. `first_edge` has one spare place, and serves as the counter."""
    for target in targets:
        first_edge[rank(keys, target) + 2] += 1
    for node in range(1, first_edge.size):
        first_edge[node] += first_edge[node - 1]
    for given in range(targets.size):
        counter = rank(keys, targets[given]) + 1
        edge = first_edge[counter]
        nodes[edge], order[edge] = rank(keys, sources[given]), given
        first_edge[counter] += 1


class Posteriors(NamedTuple):
    forward: np.ndarray  # [node]: log-odds of all paths that reach it
    nodes: np.ndarray
    edges: np.ndarray


class Lattice(NamedTuple):
    """The edges into node n are first_edge[n]:first_edge[n + 1]."""

    first_edge: np.ndarray  # int64
    sources: np.ndarray  # int32
    weights: np.ndarray  # float64

    @classmethod
    def between(cls, sources: np.ndarray, targets: np.ndarray) -> tuple["Lattice", np.ndarray]:
        """The lattice of edges between increasing keys, and where each of its edges was given."""
        keys = KeySet.of(targets.max() + 1, sources, targets)
        first_edge = np.zeros(keys.size + 2, np.int64)
        nodes, order = np.empty(sources.size, np.int32), np.empty(sources.size, np.int64)
        _sort_edges(sources, targets, keys, first_edge, nodes, order)
        return cls(first_edge[:-1], nodes, np.zeros(order.size)), order

    @property
    def size(self) -> int:
        return self.first_edge.size - 1

    def _best(self) -> tuple[np.ndarray, np.ndarray]:
        best, choices = np.empty(self.size), np.zeros(self.size, np.int64)
        _viterbi(*self, best, choices)
        return best, choices

    def viterbi(self) -> np.ndarray:
        """[edge]: whether the best path takes it."""
        taken = np.zeros(self.sources.size, np.bool_)
        _trace_back(self.sources, self._best()[1], taken)
        return taken

    def near_best(self, margin: float) -> np.ndarray:
        """[node]: whether a path through it scores within `margin` nats of the best."""
        regrets = np.full(self.size, np.inf)
        _regrets(*self, self._best()[0], float(margin), regrets)
        return regrets < margin

    def posteriors(self) -> Posteriors:
        found = Posteriors(np.empty(self.size), np.zeros(self.size), np.empty(self.sources.size))
        _forward_backward(*self, *found)
        return found
