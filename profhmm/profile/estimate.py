"""From counts to probabilities: entropy weighting, then the priors."""

import math

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.profile.counts import Counts
from profhmm.profile.model import (
    DELETE_TO_DELETE,
    DELETE_TO_MATCH,
    INSERT_TO_MATCH,
    MATCH_TO_DELETE,
    Profile,
    background,
)
from profhmm.profile.priors import default_prior, posterior_means

_AMINO_BITS_PER_NODE, _NUCLEIC_BITS_PER_NODE = 0.59, 0.62
LEAST_TOTAL_BITS = 45.0  # enough for a short profile to stand out in a large database
_COUNT_TOLERANCE = 0.01


def relative_entropies(match: np.ndarray, alphabet: Alphabet) -> np.ndarray:
    """[node] bits, from [node, residue] probabilities."""
    return (match * np.log2(np.maximum(match, 1e-300) / background(alphabet))).sum(axis=1)


def target_entropy(
    alphabet: Alphabet, length: int, ere: float | None = None, esigma: float = LEAST_TOTAL_BITS
) -> float:
    """Bits per node: `ere`, or what it takes to pay for local entry and have `esigma` left."""
    if ere is None:
        ere = _NUCLEIC_BITS_PER_NODE if alphabet.is_nucleic else _AMINO_BITS_PER_NODE
    return max(ere, (esigma + math.log2(length * (length + 1) / 2)) / length)


def effective_count(
    counts: Counts, alphabet: Alphabet, sequences: float, target: float | None = None
) -> float:
    """The number of sequences that `counts` should weigh for a mean of `target` bits per node.

    A profile that says less finds more distant members. `counts` now weigh `sequences`.
    """
    if target is None:
        target = target_entropy(alphabet, len(counts.match) - 1)
    mixture = default_prior(alphabet).match

    def says_too_much(count: float) -> bool:
        match = posterior_means(counts.match[1:] * (count / sequences), mixture)
        return bool(relative_entropies(match, alphabet).mean() > target)

    if not says_too_much(sequences):
        return float(sequences)
    low, high = 0.0, float(sequences)
    while high - low >= _COUNT_TOLERANCE:
        middle = (low + high) / 2
        low, high = (low, middle) if says_too_much(middle) else (middle, high)
    return (low + high) / 2


def normalised_transitions(transitions: np.ndarray) -> np.ndarray:
    """[node, 7] probabilities in proportion to the given ones, with no D0 and no delete past M."""
    result = transitions.astype(np.float64)
    result[-1, MATCH_TO_DELETE] = 0
    result[[0, -1], DELETE_TO_MATCH], result[[0, -1], DELETE_TO_DELETE] = 1, 0
    for state in np.split(result, [INSERT_TO_MATCH, DELETE_TO_MATCH], axis=1):
        state /= state.sum(axis=1, keepdims=True)
    return result


def estimate_profile(name: str, alphabet: Alphabet, counts: Counts) -> Profile:
    """The posterior mean probabilities under the default priors."""
    prior = default_prior(alphabet)
    insert = counts.insert + prior.insert
    return Profile(
        name,
        alphabet,
        posterior_means(counts.match, prior.match),
        insert / insert.sum(axis=1, keepdims=True),
        normalised_transitions(counts.transitions + prior.transitions),
    )
