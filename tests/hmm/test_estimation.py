import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from profhmm import HMM, InputError, OptionError

TRUTH = HMM([0.5, 0.5], [[0.95, 0.05], [0.1, 0.9]], [[0.8, 0.1, 0.1], [0.1, 0.2, 0.7]])
GUESS = HMM([0.5, 0.5], [[0.6, 0.4], [0.4, 0.6]], [[0.4, 0.3, 0.3], [0.3, 0.3, 0.4]])


@pytest.fixture(scope="module")
def sequences():
    return [TRUTH.sample(500, seed=seed)[0] for seed in range(40)]


def test_recovers_the_model(sequences):
    fitted = GUESS.fit(sequences, max_iterations=500)
    assert_allclose(fitted.transitions, TRUTH.transitions, atol=0.02)
    assert_allclose(fitted.emissions, TRUTH.emissions, atol=0.02)
    gains = np.diff(fitted.history)
    assert gains[:-1].min() >= 1e-4 > gains[-1] > -1e-8
    assert fitted.history[0] == pytest.approx(GUESS.log_likelihoods(sequences).sum())
    assert 0 < fitted.log_likelihoods(sequences).sum() - fitted.history[-1] < 1e-3


def test_threads_change_nothing():
    random = np.random.default_rng(0)
    model = HMM(np.full(64, 1 / 64), random.dirichlet(np.ones(64), 64), np.full((64, 2), 0.5))
    data = random.integers(2, size=(200, 100))
    one, two = (model.fit(data, max_iterations=2, cpu=cpu) for cpu in (1, 2))
    assert_array_equal(one.transitions, two.transitions)
    assert one.history == two.history


def test_zeros_stay_and_unvisited_states_keep_their_rows():
    model = HMM([1, 0, 0], [[0.5, 0.5, 0], [0, 1, 0], [0.2, 0.3, 0.5]], np.full((3, 2), 0.5))
    fitted = model.fit([[0, 0, 1, 1], [0, 1]])
    assert_array_equal(fitted.transitions[2], model.transitions[2])
    assert_array_equal(fitted.emissions[2], model.emissions[2])
    for result in fitted, model.fit([[0, 0, 1, 1]], pseudocounts=1, restarts=3):
        assert not result.transitions[model.transitions == 0].any()
        assert_array_equal(result.start, model.start)


def test_pseudocounts():
    model = HMM([1], [[1]], [[0.5, 0.5]])
    assert_allclose(model.fit([[0, 0]], pseudocounts=1).emissions, [[0.75, 0.25]])
    assert_allclose(
        model.fit([[0, 0]], pseudocounts={"emissions": [0, 6]}).emissions, [[0.25, 0.75]]
    )


def test_fixed_parts_and_entries(sequences):
    fitted = GUESS.fit(sequences, fixed="transitions", restarts=1)
    assert_array_equal(fitted.transitions, GUESS.transitions)
    assert fitted.history[-1] > GUESS.log_likelihoods(sequences).sum() + 100
    fitted = GUESS.fit(sequences, fixed={"emissions": [False, True, False]})
    assert_array_equal(fitted.emissions[:, 1], 0.3)
    assert fitted.emissions[0, 0] > 0.6
    assert np.diff(fitted.history).min() > -1e-8


def test_restarts_leave_a_saddle_and_repeat(sequences):
    flat = HMM([0.5, 0.5], np.full((2, 2), 0.5), np.full((2, 3), 1 / 3))
    first, again, other = (flat.fit(sequences, restarts=2, seed=seed) for seed in (1, 1, 2))
    assert first.history[-1] > flat.fit(sequences).history[-1] + 1000
    assert first.history == again.history != other.history


def test_from_paths():
    model = HMM.from_paths(["HHT", "T"], ["ffl", "l"], states="flx", symbols="HT")
    assert_allclose(model.start, [0.5, 0.5, 0])
    assert_allclose(model.transitions, [[0.5, 0.5, 0], [1 / 3] * 3, [1 / 3] * 3])
    assert_allclose(model.emissions, [[1, 0], [0, 1], [0.5, 0.5]])
    smooth = HMM.from_paths(["HH"], ["ff"], states="f", symbols="HT", pseudocounts=1)
    assert_allclose(smooth.emissions, [[0.75, 0.25]])
    with pytest.raises(InputError, match="sequence 0 has 2 symbols and its path 1 states"):
        HMM.from_paths(["HH"], ["f"], states="f", symbols="HT")
    with pytest.raises(InputError, match="sequence 0: unknown state 'q'"):
        HMM.from_paths(["H"], ["q"], states="f", symbols="HT")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"max_iterations": -1}, "max_iterations is -1"),
        ({"restarts": 1.5}, "restarts is 1.5"),
        ({"pseudocounts": -1}, "0 or more"),
        ({"pseudocounts": {"start": [1, 2, 3]}}, r"shape \(2,\)"),
        ({"fixed": ["emission"]}, "fixed names 'emission'"),
        ({"cpu": -1}, "cpu is -1"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(OptionError, match=message):
        GUESS.fit([[0, 1]], **options)


@pytest.mark.parametrize("data", [[], [[]], [0, 1, 2], "012"])
def test_bad_training_data(data):
    with pytest.raises(InputError, match="sequence"):
        GUESS.fit(data)
