"""Parameters from data: by counting along known paths, or by Baum-Welch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from profhmm.hmm.inference import Batch, Inference
from profhmm.hmm.parameters import Parameters, normalized


def from_paths(
    sequences: Sequence[np.ndarray],
    paths: Sequence[np.ndarray],
    states: int,
    symbols: int,
    pseudocounts: Parameters,
) -> Parameters:
    """Observed frequencies. A row with no counts is uniform."""
    counts = Parameters(np.zeros(states), np.zeros((states, states)), np.zeros((states, symbols)))
    for sequence, path in zip(sequences, paths, strict=True):
        counts.start[path[:1]] += 1
        np.add.at(counts.transitions, (path[:-1], path[1:]), 1.0)
        np.add.at(counts.emissions, (path, sequence), 1.0)
    start, transitions, emissions = (
        normalized(seen + prior, 1 / seen.shape[-1])
        for seen, prior in zip(counts, pseudocounts, strict=True)
    )
    return Parameters(start, transitions, emissions)


def _refill(old: np.ndarray, free: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Share the probability that each row's free entries hold in proportion to their counts."""
    held = old.sum(axis=-1, where=~free, keepdims=True)
    shares = normalized(counts * free, np.nan)
    return np.where(free & ~np.isnan(shares), shares * np.maximum(1 - held, 0), old)


@dataclass(frozen=True)
class BaumWelch:
    """Maximises the log-likelihood plus the sum of pseudocount * log(parameter)."""

    free: Parameters  # which entries may change
    pseudocounts: Parameters
    max_iterations: int
    tolerance: float  # nats
    cpu: int | None

    def _log_prior(self, parameters: Parameters) -> float:
        total = 0.0
        for values, free, pseudocounts in zip(
            parameters, self.free, self.pseudocounts, strict=True
        ):
            if pseudocounts.any():
                logs = np.log(values, out=np.zeros(values.shape), where=free & (values > 0))
                total += float((pseudocounts * logs).sum())
        return total

    def _climb(self, inference: Inference, batches: list[Batch]) -> tuple[Inference, list[float]]:
        history: list[float] = []
        objective = -np.inf
        for _ in range(self.max_iterations):
            parameters, before = inference.parameters, objective
            likelihood, counts = inference.expected_counts(batches, self.cpu)
            history.append(likelihood)
            objective = likelihood + self._log_prior(parameters)
            counts = Parameters(*map(np.add, counts, self.pseudocounts))
            inference = Inference(Parameters(*map(_refill, parameters, self.free, counts)))
            if objective - before < self.tolerance:
                break
        return inference, history

    def fit(
        self,
        inference: Inference,
        sequences: Sequence[np.ndarray],
        restarts: int,
        random: np.random.Generator,
    ) -> tuple[Parameters, list[float]]:
        """The best of the climbs from this model and from random ones, and its history."""

        def origins() -> Iterator[Inference]:
            yield inference
            for _ in range(restarts):
                # Normalised exponentials are uniform on the simplex.
                draws = [random.exponential(size=part.shape) for part in inference.parameters]
                yield Inference(Parameters(*map(_refill, inference.parameters, self.free, draws)))

        def objective(climb: tuple[Inference, list[float]]) -> float:
            likelihood = climb[0].all_log_likelihoods(batches, self.cpu).sum()
            return likelihood + self._log_prior(climb[0].parameters)

        batches = inference.batches(sequences)
        climbs = (self._climb(origin, batches) for origin in origins())
        best, history = max(climbs, key=objective) if restarts else next(climbs)
        return best.parameters, history
