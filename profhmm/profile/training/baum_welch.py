"""One round of Baum-Welch, in which the nodes, the weights and the prior are fixed.

`build` adds pseudocounts that depend on which components of a Dirichlet mixture fit a column. A
round takes them from its first expected counts. Its log prior is then the sum of pseudocount x
log(probability), whose maximum with the counts is `build`'s estimate, so the objective never falls.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from profhmm.profile.counts import Counts
from profhmm.profile.estimate import effective_count, masked_nodes, normalised_transitions
from profhmm.profile.mixtures import pseudocounts
from profhmm.profile.model import Profile, background
from profhmm.profile.priors import default_prior
from profhmm.profile.training.expectation import expected_counts


class Family(NamedTuple):
    """Sequence n is residues[starts[n]:starts[n + 1]]; none is empty."""

    residues: np.ndarray
    starts: np.ndarray
    weights: np.ndarray


class Iterate(NamedTuple):
    profile: Profile
    counts: Counts  # expected under this profile, by the family's weights
    log_likelihood: float  # nats over the null model; the weights sum to the effective count
    log_prior: float  # nats, less a constant


def iterates(
    profile: Profile, family: Family, target_bits: float, cpu: int | None
) -> Iterator[Iterate]:
    """The given profile and then, without end, its successors."""
    alphabet, prior = profile.alphabet, default_prior(profile.alphabet)
    likelihoods, counts = expected_counts(profile, *family, cpu)
    effective = effective_count(counts, alphabet, family.weights.sum(), target_bits)
    scale = effective / family.weights.sum()
    added_match = pseudocounts(counts.match * scale, prior.match)
    is_possible = normalised_transitions(np.ones_like(profile.transitions)) > 0
    added_transitions = prior.transitions * is_possible
    masked = masked_nodes(profile.mask)
    while True:
        log_prior = (added_match * np.log(np.maximum(profile.match, 1e-300)))[1:].sum()
        log_prior += (added_transitions * np.log(np.maximum(profile.transitions, 1e-300))).sum()
        log_likelihood = scale * (family.weights * likelihoods).sum()
        yield Iterate(profile, counts, float(log_likelihood), float(log_prior))
        match = counts.match * scale + added_match
        match[masked] = background(alphabet)
        profile = replace(
            profile,
            match=match / match.sum(axis=1, keepdims=True),
            transitions=normalised_transitions(counts.transitions * scale + added_transitions),
            effective_count=effective,
        )
        likelihoods, counts = expected_counts(profile, *family, cpu)
