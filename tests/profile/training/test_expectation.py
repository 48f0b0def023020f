from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
from numpy.testing import assert_allclose

from profhmm.core.alphabets import AMINO, DNA
from profhmm.core.arrays import offsets
from profhmm.profile.estimate import normalised_transitions
from profhmm.profile.model import Profile, background
from profhmm.profile.scores import null_score
from profhmm.profile.stripes import stripe_odds
from profhmm.profile.training.expectation import FRAGMENT_SHARE, expected_counts, training_scores
from profhmm.profile.training.tally import tally, tally_in_log_space

STEPS = ["MM", "MI", "MD", "IM", "II", "DM", "DD"]


def random_profile(random, nodes, alphabet=DNA, concentration=0.5):
    match = random.dirichlet(np.full(alphabet.size, concentration), nodes + 1) + 1e-6
    transitions = normalised_transitions(random.random((nodes + 1, 7)) * [5, 1, 1, 1, 1, 1, 1])
    return Profile("random", alphabet, match / match.sum(axis=1)[:, None], match, transitions)


def every_path(profile, x):
    """(weight, transitions taken, (node, residue) emitted) of each path of the training model."""
    nodes, t, fragment = profile.length, profile.transitions, FRAGMENT_SHARE / profile.length
    odds, loop = profile.match / background(profile.alphabet), x.size / (x.size + 2)

    def visit(state, k, i, weight, steps, emitted):
        if state != "D":
            if i == x.size:
                return
            if state == "M":
                weight, emitted = weight * odds[k, x[i]], [*emitted, (k, x[i])]
            i += 1
        if state != "I" and emitted:
            ending = (1 if k == nodes else fragment) * loop ** (x.size - i) * (1 - loop)
            yield weight * ending, steps, emitted
        for column, (source, target) in enumerate(STEPS):
            if source == state and k < nodes:
                taken = weight * t[k, column], [*steps, (k, column)]
                yield from visit(target, k + (target != "I"), i, *taken, emitted)

    for i in range(x.size):
        flank = loop**i * (1 - loop)
        yield from visit("M", 1, i, flank * t[0, 0], [(0, 0)], [])
        yield from visit("D", 1, i, flank * t[0, 2], [(0, 2)], [])
        for k in range(1, nodes + 1):
            yield from visit("M", k, i, flank * fragment, [], [])


@pytest.mark.parametrize("nodes", [1, 2, 3, 5])
@pytest.mark.parametrize("length", [1, 2, 5])
def test_counts_against_every_path(nodes, length):
    random = np.random.default_rng(10 * nodes + length)
    profile, x = random_profile(random, nodes), random.integers(4, size=length, dtype=np.uint8)
    total, transitions, match = 0, np.zeros((nodes + 1, 7)), np.zeros((nodes + 1, 4))
    for weight, steps, emitted in every_path(profile, x):
        total += weight
        for table, cells in (transitions, steps), (match, emitted):
            for cell in cells:
                table[cell] += weight
    found, counts = expected_counts(profile, x, offsets([length]), np.array([3.0]), 1)
    assert found + null_score(np.array(length)) == pytest.approx(np.log(total), abs=1e-5)
    assert_allclose(counts.transitions, 3 * transitions / total, atol=1e-5)
    assert_allclose(counts.match, 3 * match / total, atol=1e-5)


def assert_agrees_with_log_space(profile, sequences, weights):
    scores = training_scores(profile)
    table, starts = stripe_odds(scores).table, offsets([x.size for x in sequences])
    found, total = tally(scores, table, np.concatenate(sequences), starts, weights)
    nats, tallies = zip(*(tally_in_log_space(scores, x) for x in sequences), strict=True)
    assert_allclose(found, nats, rtol=1e-6, atol=1e-4)
    assert_allclose(total, np.tensordot(weights, tallies, 1), rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("nodes", [1, 7, 8, 9, 40, 130])
def test_vector_tally_agrees_with_log_space(nodes):
    random = np.random.default_rng(nodes)
    profile = random_profile(random, nodes, AMINO, 0.1)
    sequences = [random.integers(AMINO.stop, size=n, dtype=np.uint8) for n in (1, 32, 33, 64, 150)]
    consensus = profile.match[1:].argmax(axis=1).astype(np.uint8)  # its rows are rescaled
    sequences += [consensus, np.insert(consensus, nodes // 2 + 1, [AMINO.stop, 0, 0])]
    assert_agrees_with_log_space(profile, sequences, random.random(len(sequences)))


def test_two_strong_copies_go_to_log_space(monkeypatch):
    spy = Mock(wraps=tally_in_log_space)
    monkeypatch.setattr("profhmm.profile.training.tally.tally_in_log_space", spy)
    profile = random_profile(np.random.default_rng(0), 400, AMINO, 0.001)
    firm = normalised_transitions(np.tile([1, 1e-3, 1e-3, 1, 1e-3, 1, 1e-3], (401, 1)))
    consensus = profile.match[1:].argmax(axis=1).astype(np.uint8)
    sequences = [np.append(consensus[:-20], consensus), consensus]
    assert_agrees_with_log_space(replace(profile, transitions=firm), sequences, np.ones(2))
    assert spy.call_count == 1
