import itertools
import pickle
import tracemalloc

import numpy as np
import pytest
from Bio.Seq import Seq
from numpy.testing import assert_allclose, assert_array_equal

from profhmm import HMM, InputError, OptionError

WEATHER = (0.6, 0.4), ((0.7, 0.3), (0.4, 0.6)), ((0.1, 0.4, 0.5), (0.6, 0.3, 0.1))


def random_model(random, states, symbols, density=1.0, sharpness=1.0):
    def rows(count, size):
        values = random.random((count, size)) ** sharpness * (
            random.random((count, size)) < density
        )
        values[np.arange(count), random.integers(size, size=count)] += 0.1
        return values / values.sum(axis=1, keepdims=True)

    return HMM(rows(1, states)[0], rows(states, states), rows(states, symbols))


def log(values):
    with np.errstate(divide="ignore"):
        return np.log(values)


def test_worked_example():
    model = HMM(*WEATHER)
    rows = [(0.30, 0.04), (0.0904, 0.0342), (0.007696, 0.028584)]
    assert_allclose(np.exp(model.log_forward([2, 1, 0])), rows, rtol=1e-12)
    assert np.exp(model.log_likelihood([2, 1, 0])) == pytest.approx(0.03628, rel=1e-12)
    path, score = model.viterbi([2, 1, 0])
    assert path.tolist() == [0, 0, 1]
    assert np.exp(score) == pytest.approx(0.6 * 0.5 * 0.7 * 0.4 * 0.3 * 0.6)


@pytest.mark.parametrize("seed", range(20))
def test_against_every_path(seed):
    random = np.random.default_rng(seed)
    states, length = random.integers(1, 5), random.integers(1, 6)
    model = random_model(random, states, 3, density=0.7)
    x = model.sample(length, seed=seed)[0]
    paths = np.array(list(itertools.product(range(states), repeat=length)))
    joint = model.start[paths[:, 0]] * model.emissions[paths, x].prod(axis=1)
    joint *= model.transitions[paths[:, :-1], paths[:, 1:]].prod(axis=1)
    weights = joint / joint.sum()
    posteriors = np.tensordot(weights, np.eye(states)[paths], 1)
    uses = np.zeros((states, states))
    np.add.at(uses, (paths[:, :-1], paths[:, 1:]), weights[:, None])

    assert model.log_likelihood(x) == pytest.approx(np.log(joint.sum()))
    both = np.exp(model.log_forward(x) + model.log_backward(x))
    assert_allclose(both, posteriors * joint.sum(), atol=1e-14)
    assert_allclose(model.posteriors(x), posteriors, atol=1e-12)
    assert_allclose(model.expected_transitions(x), uses, atol=1e-12)
    path, score = model.viterbi(x)
    assert score == pytest.approx(np.log(joint.max()))
    assert joint[(paths == path).all(axis=1)] == pytest.approx(joint.max())


@pytest.mark.parametrize("sharpness", [1, 30, 500])
@pytest.mark.parametrize(("states", "density"), [(2, 1), (5, 0.5), (8, 1), (19, 0.1), (33, 1)])
def test_scaled_passes_agree_with_log_space(states, density, sharpness):
    random = np.random.default_rng(states + sharpness)
    model = random_model(random, states, 4, density, sharpness)
    # Symbols that the model did not choose take the rows far out of the scaled range.
    x = random.integers(4, size=9000) if density == 1 else model.sample(9000, seed=1)[0]
    forward, backward = model.log_forward(x), model.log_backward(x)
    total = np.logaddexp.reduce(forward[-1])
    assert model.log_likelihood(x) == pytest.approx(total, rel=1e-11)
    assert_allclose(model.posteriors(x), np.exp(forward + backward - total), atol=1e-6)
    rest = backward[1:] + log(model.emissions.T[x[1:]]) - total
    uses = np.exp(forward[:-1, :, None] + log(model.transitions) + rest[:, None]).sum(axis=0)
    assert_allclose(model.expected_transitions(x), uses, rtol=1e-6, atol=1e-9)
    path, score = model.viterbi(x)
    steps = log(model.transitions[path[:-1], path[1:]]).sum() + log(model.emissions[path, x]).sum()
    assert score == pytest.approx(steps + log(model.start[path[0]]), rel=1e-11)


@pytest.mark.parametrize("length", [500, 20_000])
def test_a_state_far_behind_is_not_lost(length):
    model = HMM([0.5, 0.5], np.eye(2), [[1, 0], [0.01, 0.99]])
    x = [0] * length + [1]
    assert model.log_likelihood(x) == pytest.approx(np.log(0.5 * 0.99) + length * np.log(0.01))
    assert_allclose(model.posteriors(x)[:, 1], 1)
    assert_allclose(model.expected_transitions(x), [[0, 0], [0, length]])


def test_underflow_in_one_step_is_not_taken_for_zero():
    model = HMM([1, 0], [[1, 1e-200], [0, 1]], [[1e-200, 1, 0], [0, 0, 1]])
    assert model.log_likelihood([0, 2]) == pytest.approx(-400 * np.log(10))
    assert_allclose(model.posteriors([0, 2]), np.eye(2))


@pytest.mark.parametrize("padding", [0, 10_000])
def test_impossible_sequence(padding):
    model = HMM([1, 0], [[0.5, 0.5], [0, 1]], np.eye(2))
    x = [0] * padding + [0, 1, 0] + [0] * padding
    assert model.log_likelihood(x) == -np.inf
    path, score = model.viterbi(x)
    assert (path.size, score) == (0, -np.inf)
    assert not np.isnan(model.log_forward(x) + model.log_backward(x)).any()
    with pytest.raises(InputError, match="cannot emit"):
        model.posteriors(x)
    with pytest.raises(InputError, match="sequence 1: the model cannot emit"):
        model.fit([[0, 1], x])


def test_empty_sequence():
    model = HMM(*WEATHER)
    assert model.log_likelihood([]) == 0
    assert model.viterbi([])[0].size == 0
    assert model.posteriors([]).shape == model.log_forward([]).shape == (0, 2)
    assert model.log_likelihoods([]).size == len(model.viterbi_paths([])) == 0


def test_likelihood_needs_no_table():
    model = HMM([0.5, 0.5], np.full((2, 2), 0.5), [[0.1, 0.9], [0.3, 0.7]])
    x = np.zeros(10**7, np.uint8)
    model.log_likelihood(x[:10_000])
    tracemalloc.start()
    assert model.log_likelihood(x) == pytest.approx(x.size * np.log(0.2), rel=1e-11)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2e6


@pytest.mark.parametrize("cpu", [1, 2])
def test_batches_give_the_single_results(cpu, monkeypatch):
    monkeypatch.setattr("profhmm.hmm.labels._SEQUENCES_PER_RUN", 4)
    random = np.random.default_rng(3)
    model = random_model(random, 40, 5)
    lengths = [0, 1, 5000, 3000, *random.integers(0, 300, 200), 2000, 0]
    sequences = [random.integers(5, size=n, dtype=np.uint8) for n in lengths]
    singles = [model.log_likelihood(x) for x in sequences]
    assert model.log_likelihoods(sequences, cpu=cpu).tolist() == singles
    for x, (path, score) in zip(sequences, model.viterbi_paths(sequences, cpu=cpu), strict=True):
        assert_array_equal(path, model.viterbi(x)[0])
        assert score == model.viterbi(x)[1]


def test_every_spelling_of_a_sequence():
    model = pickle.loads(pickle.dumps(HMM(*WEATHER, symbols="ACG")))
    indices = np.array([2, 1, 0])
    spellings = ["GCA", Seq("GCA"), ["G", "C", "A"], np.array(["G", "C", "A"]), (2, 1, 0)]
    spellings += [indices[:, None], indices.astype(np.uint8), np.arange(3)[::-1], iter(indices)]
    assert {model.log_likelihood(x) for x in spellings} == {model.log_likelihood(indices)}


@pytest.mark.parametrize(
    ("sequence", "message"),
    [
        ("ACT", "unknown symbol 'T' at position 2; expected one of 'A', 'C', 'G'"),
        ("Aé", "unknown symbol 'é' at position 1"),
        ([0, 3], "unknown symbol 3 at position 1"),
        ([0, 2**70], f"unknown symbol {2**70} at position 1"),
        (np.array([-1]), "unknown symbol -1 at position 0"),
        ([0, 0.5], "unknown symbol 0.5 at position 1"),
        (np.zeros((2, 2), int), r"shape \(2, 2\)"),
        (1, "expected a sequence"),
    ],
)
def test_unknown_symbols_are_named(sequence, message):
    with pytest.raises(InputError, match=message):
        HMM(*WEATHER, symbols="ACG").log_likelihood(sequence)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"start": [0.5, 0.4]}, "start sums to 0.9"),
        ({"transitions": [[1, 0], [0.5, 0.6]]}, r"transitions row 1 \(state 'dry'\) sums to 1.1"),
        ({"emissions": [[1.5, -0.5], [1, 0]]}, "emissions row 0 .* holds 1.5"),
        ({"emissions": [[np.nan, 1], [1, 0]]}, "emissions row 0 .* holds nan"),
        ({"transitions": np.eye(3)}, r"transitions has shape \(3, 3\); expected \(2, 2\)"),
        ({"emissions": [[1], [0.5, 0.5]]}, "emissions: expected equally long rows"),
        ({"states": ["wet", "wet"]}, "'wet' is given twice"),
        ({"symbols": "AC"}, "expected 3 strings"),
        ({"start": np.ones(20_001)}, "the limit is 20,000"),
    ],
)
def test_bad_models_are_explained(change, message):
    fields = dict(zip(["start", "transitions", "emissions"], WEATHER, strict=True))
    with pytest.raises(InputError, match=message):
        HMM(**fields | {"states": ["wet", "dry"]} | change)


def test_samples_follow_the_model():
    model = HMM([0, 1], [[0.7, 0.3], [0.4, 0.6]], [[0, 0.5, 0.5], [0.6, 0.4, 0]])
    symbols, path = model.sample(200_000, seed=1)
    assert_array_equal(symbols, model.sample(200_000, seed=1)[0])
    found = HMM.from_paths([symbols], [path], states=2, symbols=3)
    assert_array_equal(found.start, model.start)
    assert_allclose(found.transitions, model.transitions, rtol=0.02)
    assert_allclose(found.emissions, model.emissions, rtol=0.02)
    with pytest.raises(OptionError, match="length is -1"):
        model.sample(-1)


@pytest.mark.parametrize("states", [2, 8, 64])
def test_agrees_with_hmmlearn(states):
    peers = pytest.importorskip("hmmlearn.hmm")
    random = np.random.default_rng(states)
    model = random_model(random, states, 6)
    sequences = [model.sample(n, seed=n)[0] for n in (1, 50, 300, 9000)]
    data = np.concatenate(sequences)[:, None], [x.size for x in sequences]
    peer = peers.CategoricalHMM(states, n_iter=1, init_params="", implementation="scaling")
    peer.startprob_, peer.transmat_ = model.start.copy(), model.transitions.copy()
    peer.emissionprob_ = model.emissions.copy()
    assert model.log_likelihoods(sequences).sum() == pytest.approx(peer.score(*data), rel=1e-10)
    scores = [score for _, score in model.viterbi_paths(sequences)]
    assert sum(scores) == pytest.approx(peer.decode(*data)[0], rel=1e-10)
    fitted, peer = model.fit(sequences, max_iterations=1), peer.fit(*data)
    assert_allclose(fitted.start, peer.startprob_, rtol=1e-10)
    assert_allclose(fitted.transitions, peer.transmat_, rtol=1e-10)
    assert_allclose(fitted.emissions, peer.emissionprob_, rtol=1e-10)
