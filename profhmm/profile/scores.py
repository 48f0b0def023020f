"""Profiles configured for comparison with sequences: emission scores, entries and flanks."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from profhmm.core.arrays import offsets
from profhmm.native.kernel import kernel
from profhmm.profile.model import (
    DELETE_TO_DELETE,
    DELETE_TO_MATCH,
    MATCH_TO_DELETE,
    Profile,
    background,
    background_shares,
    match_occupancy,
)

LN2 = math.log(2)  # nats in a bit
IMPOSSIBLE = -1000.0  # nats; finite, so that it can be averaged and rounded
_CACHED_ROWS = 64


class ProfileScores(NamedTuple):
    """Profiles end to end. Profile p has rows starts[p]..starts[p + 1] - 1, one for each node 0..M.

    Insert states and flanks emit at the background frequencies, so they score 0.
    """

    starts: np.ndarray
    emissions: np.ndarray  # [row, code] of match states, nats over the background
    transitions: np.ndarray  # [row, 7] probabilities
    entry: np.ndarray  # [row] probability that a domain's first match state is this one
    exit: np.ndarray  # [row] weight of ending the domain at this node's match or delete state

    def only(self, profile: int) -> "ProfileScores":
        rows = slice(self.starts[profile], self.starts[profile + 1])
        parts = self.emissions[rows], self.transitions[rows], self.entry[rows], self.exit[rows]
        return ProfileScores(offsets([len(parts[0])]), *parts)


class Flanks(NamedTuple):
    """Probabilities of the states before (N), between (J) and after (C) the domains."""

    loop: float  # that a flank emits another residue
    repeat: float  # that another domain follows a domain


@kernel
def multi_hit(length: int) -> Flanks:
    """Any number of domains in a target of this length."""
    return Flanks(length / (length + 3), 0.5)


@kernel
def single_hit(length: int) -> Flanks:
    return Flanks(length / (length + 2), 0.0)


def null_score(lengths: np.ndarray) -> np.ndarray:
    """Nats: the null model's probability of a target's length."""
    return -lengths * np.log1p(1 / np.maximum(lengths, 1)) - np.log1p(lengths)


def _local_entry(transitions: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Each stretch of nodes is as likely as its first match state is occupied."""
    occupancy = np.empty(len(transitions))
    match_occupancy(transitions, starts, occupancy)
    rows = np.diff(starts)
    stretches = np.repeat(starts[1:], rows) - np.arange(len(transitions))
    total = np.add.reduceat(occupancy * stretches, starts[:-1])
    return occupancy / np.repeat(np.maximum(total, 1e-300), rows)


def glocal_entry(transitions: np.ndarray) -> np.ndarray:
    """The way to the first match state leads through the delete states before it."""
    skip = transitions[0, MATCH_TO_DELETE]
    deleted = np.cumprod([skip, *transitions[1:-2, DELETE_TO_DELETE]])
    return np.array([0, 1 - skip, *(deleted * transitions[1:-1, DELETE_TO_MATCH])])


def configure(profiles: Sequence[Profile], glocal: bool = False) -> ProfileScores:
    """The scores of profiles that share an alphabet. A glocal domain spans the whole profile."""
    alphabet = profiles[0].alphabet
    starts = offsets([len(profile.match) for profile in profiles])
    frequencies = background(alphabet)
    odds = np.concatenate([profile.match for profile in profiles], dtype=np.float32)
    odds /= frequencies.astype(np.float32)
    with np.errstate(divide="ignore"):
        plain = np.maximum(np.log(odds, out=odds), IMPOSSIBLE, out=odds)
    # An ambiguity code scores the mean of its residues, weighted by their frequencies.
    weights = background_shares(alphabet)[: alphabet.stop]
    emissions = np.empty((len(plain), len(alphabet.symbols)), np.float32)
    _spread(plain, np.ascontiguousarray(weights[alphabet.size :], np.float32), emissions)
    emissions[starts[:-1]] = IMPOSSIBLE
    transitions = np.concatenate([profile.transitions for profile in profiles], dtype=np.float64)
    exits = np.ones(len(transitions))
    if glocal:
        exits[:], exits[starts[1:] - 1] = 0, 1
        entry = np.concatenate([glocal_entry(profile.transitions) for profile in profiles])
    else:
        entry = _local_entry(transitions, starts)
    return ProfileScores(starts, emissions, transitions, entry, exits)


@kernel
def _spread(plain: np.ndarray, weights: np.ndarray, emissions: np.ndarray) -> None:
    """Scores of all codes from those of the plain residues. `*` and the gap match nothing."""
    size = plain.shape[1]
    for first in range(0, len(plain), _CACHED_ROWS):
        given, all_codes = plain[first : first + _CACHED_ROWS], emissions[first:]
        for row in range(len(given)):
            for residue in range(size):
                all_codes[row, residue] = given[row, residue]
            for code in range(size, emissions.shape[1]):
                all_codes[row, code] = 0 if code < size + len(weights) else IMPOSSIBLE
        for code in range(len(weights)):
            means = all_codes[:, size + code]
            for residue in range(size):
                weight = weights[code, residue]
                for row in range(len(given) if weight > 0 else 0):
                    means[row] += weight * given[row, residue]
