"""The log-space kernels against every path of tiny models."""

from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from profhmm.core.alphabets import DNA
from profhmm.profile import logspace
from profhmm.profile.model import DELETE, INSERT, MATCH
from profhmm.profile.scores import Flanks, configure
from tests.helpers import random_profile


def all_paths(profile, residues, flanks, glocal):
    """(odds, visited cells) of each path. It knows the model alone, not the configuration."""
    t, nodes = profile.transitions, profile.length
    occupancy = [0, 1 - t[0, 2]]
    for k in range(1, nodes):
        occupancy.append(occupancy[k] * (1 - t[k, 2]) + (1 - occupancy[k]) * t[k, 5])
    stretches = sum(occupancy[k] * (nodes - k + 1) for k in range(1, nodes + 1))

    def flank(i, is_last):
        if i < len(residues):
            yield from scaled(flanks.loop, flank(i + 1, is_last))
        if is_last:
            yield from [(1 - flanks.loop, ())] * (i == len(residues))
        elif glocal:
            yield from scaled((1 - flanks.loop) * (1 - t[0, 2]), enter(i, 1, MATCH, False))
            yield from scaled((1 - flanks.loop) * t[0, 2], enter(i, 1, DELETE, False))
        else:
            for k in range(1, nodes + 1):
                entry = (1 - flanks.loop) * occupancy[k] / stretches
                yield from scaled(entry, enter(i, k, MATCH, False))

    def enter(i, k, state, emitted):
        if state != DELETE and i == len(residues):
            return
        odds = profile.match[k, residues[i]] * 4 if state == MATCH else 1
        i, emitted = i + (state != DELETE), emitted or state == MATCH
        cell = [(i, k, state)] * (state != DELETE)
        if emitted and state != INSERT and (k == nodes or not glocal):
            yield from scaled(odds * flanks.repeat, flank(i, False), cell)
            yield from scaled(odds * (1 - flanks.repeat), flank(i, True), cell)
        moves = {
            MATCH: [(0, 1, MATCH), (1, 0, INSERT), (2, 1, DELETE)],
            INSERT: [(3, 1, MATCH), (4, 0, INSERT)],
            DELETE: [(5, 1, MATCH), (6, 1, DELETE)],
        }
        for column, step, following in moves[state] * (k < nodes):
            yield from scaled(odds * t[k, column], enter(i, k + step, following, emitted), cell)

    def scaled(factor, paths, cells=()):
        return ((factor * odds, (*cells, *rest)) for odds, rest in paths) if factor else ()

    return list(flank(0, False))


@pytest.mark.parametrize("glocal", [False, True])
@pytest.mark.parametrize("repeat", [0.0, 0.5])
@pytest.mark.parametrize(("nodes", "length"), [(1, 3), (2, 4), (3, 4), (4, 1), (4, 3)])
def test_against_enumeration(nodes, length, repeat, glocal):
    profile, flanks = random_profile(nodes, nodes + length, DNA), Flanks(0.6, repeat)
    residues = np.random.default_rng(length).integers(0, 4, length).astype(np.uint8)
    paths = all_paths(profile, residues, flanks, glocal)
    total, problem = (
        sum(odds for odds, _ in paths),
        (configure([profile], glocal), residues, flanks),
    )
    assert logspace.forward(*problem).score == pytest.approx(np.log(total), abs=1e-5)
    assert logspace.backward(*problem).score == pytest.approx(np.log(total), abs=1e-5)
    assert logspace.viterbi(*problem).score == pytest.approx(np.log(max(paths)[0]), abs=1e-5)
    visits = defaultdict(float)
    for odds, cells in paths:
        for cell in cells:
            visits[cell] += odds / total
    found = logspace.posteriors(*problem)
    for cell in product(range(1, length + 1), range(1, nodes + 1), (MATCH, INSERT)):
        assert found.cells[cell] == pytest.approx(visits[cell], abs=1e-5)
    emitted = found.cells[1:, :, :DELETE].sum(axis=(1, 2)) + found.flanks[1:, :3].sum(axis=1)
    np.testing.assert_allclose(emitted, 1, atol=1e-5)


def test_the_probabilities_of_all_sequences_sum_to_one():
    profile = random_profile(2, 5, DNA, weights=(50, 1, 9, 50, 1, 5, 5))
    scores, flanks = configure([profile]), Flanks(0.02, 0.02)
    total = sum(
        np.exp(logspace.forward(scores, np.array(residues, np.uint8), flanks).score) / 4**length
        for length in range(1, 6)
        for residues in product(range(4), repeat=length)
    )
    assert total == pytest.approx(1, abs=1e-3)
