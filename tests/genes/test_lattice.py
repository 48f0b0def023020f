import numpy as np
import pytest

from profhmm.core.arrays import offsets
from profhmm.genes.lattice import Lattice


def random_lattice(rng, size=9):
    """Some nodes cannot be reached, and some edges are impossible."""
    sources = [rng.integers(0, max(node, 1), rng.integers(4) * (node > 0)) for node in range(size)]
    sources[-1] = np.arange(size - 1)
    weights = rng.normal(0, 3, sum(map(len, sources)))
    weights[: -size + 1][rng.random(weights.size - size + 1) < 0.1] = -np.inf
    first_edge = offsets(list(map(len, sources)))
    return Lattice(first_edge, np.concatenate(sources).astype(np.int32), weights)


def all_paths(lattice, node):
    if node == 0:
        yield []
    for edge in range(*lattice.first_edge[node : node + 2]):
        yield from ([*path, edge] for path in all_paths(lattice, lattice.sources[edge]))


@pytest.mark.parametrize("seed", range(20))
def test_every_algorithm_matches_enumeration(seed):
    lattice = random_lattice(np.random.default_rng(seed))
    paths = list(all_paths(lattice, lattice.size - 1))
    scores = np.array([lattice.weights[path].sum() for path in paths])
    total = np.logaddexp.reduce(scores)
    edges, nodes = np.zeros(lattice.sources.size), np.zeros(lattice.size)
    near_best = {lattice.size - 1}
    for path, score in zip(paths, scores, strict=True):
        edges[path] += np.exp(score - total)
        nodes[[*lattice.sources[path], -1]] += np.exp(score - total)
        if score > scores.max() - 2:
            near_best.update(lattice.sources[path])
    found = lattice.posteriors()
    assert found.forward[-1] == pytest.approx(total)
    assert found.edges == pytest.approx(edges, abs=1e-10)
    assert found.nodes == pytest.approx(nodes, abs=1e-10)
    assert list(np.flatnonzero(lattice.viterbi())) == paths[scores.argmax()]
    assert set(np.flatnonzero(lattice.near_best(2))) == near_best
