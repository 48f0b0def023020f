"""Any discrete hidden Markov model."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from profhmm.core.errors import InputError, OptionError
from profhmm.formats.files import FilePath, InputFile, open_output
from profhmm.formats.hmm_json import read_hmm, write_hmm
from profhmm.hmm import estimation
from profhmm.hmm.inference import Batch, Inference
from profhmm.hmm.labels import Labels
from profhmm.hmm.parameters import Parameters, as_parameters, check_probabilities
from profhmm.hmm.passes import BACKWARD, FORWARD
from profhmm.hmm.sampling import Sampler

# Indices or names, in a list or an array, or a string of one-letter names.
Observations = Iterable[int] | Iterable[str] | np.ndarray
Seed = int | np.random.Generator | None


def _check_count(name: str, value: Any) -> None:
    if not isinstance(value, int | np.integer) or value < 0:
        raise OptionError(f"{name} is {value!r}; expected a whole number, 0 or more")


def _per_part(
    option: str, values: Mapping[str, Any], states: int, symbols: int, dtype: type
) -> Parameters:
    """Each value broadcast to the shape of the part that its key names; zeros for the others."""
    shapes = {"start": (states,), "transitions": (states, states), "emissions": (states, symbols)}
    for part in values.keys() - shapes.keys():
        raise OptionError(f"{option} names {part!r}; expected start, transitions or emissions")
    arrays = []
    for part, shape in shapes.items():
        try:
            array: np.ndarray = np.asarray(values.get(part, 0), dtype)
            arrays.append(np.broadcast_to(array, shape))
        except (TypeError, ValueError):
            raise OptionError(f"{option} of {part}: expected one value or shape {shape}") from None
        if not (np.isfinite(array) & (array >= 0)).all():
            raise OptionError(f"{option} of {part}: expected finite numbers, 0 or more")
    return Parameters(*arrays)


def _pseudocounts(values: float | Mapping[str, ArrayLike], states: int, symbols: int) -> Parameters:
    by_part = values if isinstance(values, Mapping) else dict.fromkeys(Parameters._fields, values)
    return _per_part("pseudocounts", by_part, states, symbols, float)


def _viterbi_result(path: np.ndarray, score: float) -> tuple[np.ndarray, float]:
    return (path if score > -np.inf else path[:0]), score


class HMM:
    """A hidden Markov model with discrete symbols. It never changes; `fit` returns a new one.

    `start` is [state], `transitions` is [from, to] and `emissions` is [state, symbol], all
    probabilities. `states` and `symbols` are optional names. Logarithms are natural.
    """

    def __init__(
        self,
        start: ArrayLike,
        transitions: ArrayLike,
        emissions: ArrayLike,
        *,
        states: Iterable[str] | None = None,
        symbols: Iterable[str] | None = None,
    ) -> None:
        self._parameters = as_parameters(start, transitions, emissions)
        self._states = Labels("state", self.emissions.shape[0], states)
        self._symbols = Labels("symbol", self.emissions.shape[1], symbols)
        check_probabilities(self._parameters, self.states)
        # The log-likelihood of the training data before each step of `fit`.
        self.history: tuple[float, ...] = ()

    @property
    def start(self) -> np.ndarray:
        return self._parameters.start

    @property
    def transitions(self) -> np.ndarray:
        return self._parameters.transitions

    @property
    def emissions(self) -> np.ndarray:
        return self._parameters.emissions

    @property
    def states(self) -> tuple[str, ...] | None:
        return self._states.names

    @property
    def symbols(self) -> tuple[str, ...] | None:
        return self._symbols.names

    def __repr__(self) -> str:
        return f"<HMM with {self._states.count} states and {self._symbols.count} symbols>"

    @cached_property
    def _inference(self) -> Inference:
        return Inference(self._parameters)

    @cached_property
    def _sampler(self) -> Sampler:
        return Sampler(self._parameters)

    def _batches(self, sequences: Iterable[Observations]) -> Iterator[Batch]:
        for run in self._symbols.encode_in_runs(sequences):
            yield from self._inference.batches(run)

    def log_likelihood(self, sequence: Observations) -> float:
        """log P(sequence), which is -inf if the model cannot emit it."""
        return self._inference.log_likelihoods(Batch.of(self._symbols.encode(sequence))).item()

    def log_likelihoods(
        self, sequences: Iterable[Observations], *, cpu: int | None = None
    ) -> np.ndarray:
        """`log_likelihood` of each sequence."""
        return self._inference.all_log_likelihoods(self._batches(sequences), cpu)

    def viterbi(self, sequence: Observations) -> tuple[np.ndarray, float]:
        """The likeliest state indices and log P(sequence, path); no states and -inf if none."""
        path, score = self._inference.best_paths(Batch.of(self._symbols.encode(sequence)))
        return _viterbi_result(path, score.item())

    def viterbi_paths(
        self, sequences: Iterable[Observations], *, cpu: int | None = None
    ) -> list[tuple[np.ndarray, float]]:
        """`viterbi` of each sequence."""
        results = self._inference.all_best_paths(self._batches(sequences), cpu)
        return [_viterbi_result(path, score) for path, score in results]

    def log_forward(self, sequence: Observations) -> np.ndarray:
        """[t, state]: log P(sequence[: t + 1], state at t)."""
        return self._inference.log_table(self._symbols.encode(sequence), FORWARD)

    def log_backward(self, sequence: Observations) -> np.ndarray:
        """[t, state]: log P(sequence[t + 1 :] | state at t)."""
        return self._inference.log_table(self._symbols.encode(sequence), BACKWARD)

    def posteriors(self, sequence: Observations) -> np.ndarray:
        """[t, state]: P(state at t | sequence)."""
        return self._inference.posteriors(self._symbols.encode(sequence))

    def expected_transitions(self, sequence: Observations) -> np.ndarray:
        """[from, to]: how often each transition is expected to be taken, given the sequence."""
        batch = Batch.of(self._symbols.encode(sequence))
        return self._inference.expected_counts([batch], 1)[1].transitions

    def sample(self, length: int, *, seed: Seed = None) -> tuple[np.ndarray, np.ndarray]:
        """Random symbol indices, and the indices of the states that emitted them."""
        _check_count("length", length)
        return self._sampler.sample(length, np.random.default_rng(seed))

    def fit(
        self,
        sequences: Iterable[Observations],
        *,
        max_iterations: int = 100,
        tolerance: float = 1e-4,
        pseudocounts: float | Mapping[str, ArrayLike] = 0.0,
        fixed: str | Iterable[str] | Mapping[str, ArrayLike] = (),
        restarts: int = 0,
        seed: Seed = 0,
        cpu: int | None = None,
    ) -> "HMM":
        """A new model, trained by Baum-Welch from this one. Zeros stay zero.

        It stops when a step gains less than `tolerance` nats. `pseudocounts` is one number, or a
        number or array for each of "start", "transitions" and "emissions". `fixed` names the parts
        that keep their values, or maps them to masks of the entries that do. `restarts` more runs
        begin at random models, and the best run wins.
        """
        _check_count("max_iterations", max_iterations)
        _check_count("restarts", restarts)
        encoded = self._symbols.encode_all(sequences)
        if not any(sequence.size for sequence in encoded):
            raise InputError("there are no symbols to train on; give at least one sequence")
        if not isinstance(fixed, Mapping):
            fixed = dict.fromkeys([fixed] if isinstance(fixed, str) else fixed, True)
        states, symbols = self.emissions.shape
        masks = _per_part("fixed", fixed, states, symbols, bool)
        free = [(part > 0) & ~mask for part, mask in zip(self._parameters, masks, strict=True)]
        priors = _pseudocounts(pseudocounts, states, symbols)
        training = estimation.BaumWelch(Parameters(*free), priors, max_iterations, tolerance, cpu)
        random = np.random.default_rng(seed)
        parameters, history = training.fit(self._inference, encoded, restarts, random)
        model = HMM(*parameters, states=self.states, symbols=self.symbols)
        model.history = tuple(history)
        return model

    @classmethod
    def from_paths(
        cls,
        sequences: Iterable[Observations],
        paths: Iterable[Observations],
        *,
        states: int | Sequence[str],
        symbols: int | Sequence[str],
        pseudocounts: float | Mapping[str, ArrayLike] = 0.0,
    ) -> "HMM":
        """The model estimated from sequences whose state paths are known.

        `states` and `symbols` are names or a count. A row that nothing counts towards is uniform.
        """
        hidden, seen = Labels.of("state", states), Labels.of("symbol", symbols)
        encoded, labelled = seen.encode_all(sequences), hidden.encode_all(paths)
        if len(encoded) != len(labelled):
            raise InputError(f"{len(encoded)} sequences have {len(labelled)} paths; give one each")
        for index, (sequence, path) in enumerate(zip(encoded, labelled, strict=True)):
            if sequence.size != path.size:
                raise InputError(
                    f"sequence {index} has {sequence.size} symbols and its path {path.size} states;"
                    " give a state for each symbol"
                )
        priors = _pseudocounts(pseudocounts, hidden.count, seen.count)
        parameters = estimation.from_paths(encoded, labelled, hidden.count, seen.count, priors)
        return cls(*parameters, states=hidden.names, symbols=seen.names)

    def save(self, path: FilePath) -> None:
        """Write the probabilities and names as JSON."""
        with open_output(path) as out:
            write_hmm(out, self)

    @classmethod
    def load(cls, path: FilePath) -> "HMM":
        """The model that `save` wrote."""
        with InputFile(path) as file:
            fields = read_hmm(file)
        try:
            return cls(**fields)
        except InputError as error:
            raise InputError(f"{file.name}: {error}") from None
