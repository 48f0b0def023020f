"""From counts to probabilities: entropy weighting, then the priors."""

import math
from collections.abc import Sequence

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.native.kernel import kernel
from profhmm.profile.counts import Counts
from profhmm.profile.mixtures import pseudocounts, weights_for_entropy
from profhmm.profile.model import (
    DELETE_TO_DELETE,
    DELETE_TO_MATCH,
    INSERT_TO_MATCH,
    MATCH_TO_DELETE,
    MATCH_TO_MATCH,
    Profile,
    background,
)
from profhmm.profile.priors import default_prior

_AMINO_BITS_PER_NODE, _NUCLEIC_BITS_PER_NODE = 0.59, 0.62
LEAST_TOTAL_BITS = 45.0  # enough for a short profile to stand out in a large database
_STATE_STARTS = (MATCH_TO_MATCH, INSERT_TO_MATCH, DELETE_TO_MATCH, 7)  # among the transitions


def relative_entropies(match: np.ndarray, alphabet: Alphabet) -> np.ndarray:
    """[node] bits, from [node, residue] probabilities."""
    return (match * np.log2(np.maximum(match, 1e-300) / background(alphabet))).sum(axis=1)


def masked_nodes(mask: str) -> list[int]:
    """Those that MM annotation tells to score nothing."""
    return [node for node, mark in enumerate(mask, 1) if mark == "m"]


def target_entropy(
    alphabet: Alphabet, length: int, ere: float | None = None, esigma: float = LEAST_TOTAL_BITS
) -> float:
    """Bits per node: `ere`, or what it takes to pay for local entry and have `esigma` left."""
    if ere is None:
        ere = _NUCLEIC_BITS_PER_NODE if alphabet.is_nucleic else _AMINO_BITS_PER_NODE
    return max(ere, (esigma + math.log2(length * (length + 1) / 2)) / length)


def effective_counts(
    counts: Sequence[Counts],
    alphabet: Alphabet,
    sequences: Sequence[float],
    targets: Sequence[float],
) -> list[float]:
    """The number of sequences that each family's counts should weigh for its target of bits per
    node. A profile that says less finds more distant members. The counts now weigh `sequences`."""
    matches, mixture = [own.match[1:] for own in counts], default_prior(alphabet).match
    return weights_for_entropy(matches, sequences, targets, mixture, background(alphabet))


def effective_count(counts: Counts, alphabet: Alphabet, sequences: float, target: float) -> float:
    return effective_counts([counts], alphabet, [sequences], [target])[0]


@kernel
def _normalise(values: np.ndarray, first: int, stop: int) -> None:
    """Make these columns sum to 1 in each row."""
    for row in range(len(values)):
        total = 0.0
        for column in range(first, stop):
            total += values[row, column]
        for column in range(first, stop):
            values[row, column] /= total


@kernel
def _normalise_transitions(t: np.ndarray) -> None:
    t[-1, MATCH_TO_DELETE] = 0
    t[0, DELETE_TO_MATCH] = t[-1, DELETE_TO_MATCH] = 1
    t[0, DELETE_TO_DELETE] = t[-1, DELETE_TO_DELETE] = 0
    for state in range(len(_STATE_STARTS) - 1):
        _normalise(t, _STATE_STARTS[state], _STATE_STARTS[state + 1])


def normalised_transitions(transitions: np.ndarray) -> np.ndarray:
    """[node, 7] probabilities in proportion to the given ones, with no D0 and no delete past M."""
    result = np.array(transitions, np.float64, order="C")
    _normalise_transitions(result)
    return result


def estimate_profile(name: str, alphabet: Alphabet, counts: Counts) -> Profile:
    """The posterior mean probabilities under the default priors."""
    prior = default_prior(alphabet)
    match = counts.match + pseudocounts(counts.match, prior.match)
    insert = counts.insert + prior.insert
    for emissions in match, insert:
        _normalise(emissions, 0, alphabet.size)
    transitions = normalised_transitions(counts.transitions + prior.transitions)
    return Profile(name, alphabet, match, insert, transitions)
