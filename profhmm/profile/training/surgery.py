"""Choose a profile's nodes: columns that many sequences fill, between ends that say something."""

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.profile.columns import column_tally, residue_spans
from profhmm.profile.counts import count_alignment
from profhmm.profile.estimate import effective_count, estimate_profile, target_entropy
from profhmm.profile.layout import AlignmentLayout, Paths
from profhmm.profile.mixtures import pseudocounts
from profhmm.profile.model import Profile, background
from profhmm.profile.priors import default_prior
from profhmm.profile.training.baum_welch import Iterate
from profhmm.profile.training.domains import Domains
from profhmm.profile.weights import position_based_weights

# Shares of the rows that reach across a column. The gap between them lets the nodes settle.
_SHARE_TO_ADD, _SHARE_TO_KEEP = 0.5, 0.3
# What aligning unrelated residues yields in a column: bits for each sequence, and bits among all.
_CHANCE_BITS_EACH, _CHANCE_BITS_SHARED = 0.1, 2.5
_WEAK_COLUMNS = 12  # so few at an end are no sign of a flank
_LEAST_BITS = 5  # of a stretch that stands out


def _full_columns(
    codes: np.ndarray, alphabet: Alphabet, weights: np.ndarray, share: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """The columns that are full enough for a node, and [column, residue] counts of all."""
    tally = column_tally(codes, alphabet, residue_spans(codes, alphabet)[0], weights)
    filled = tally[:, : alphabet.gap].sum(axis=1) * (1 + 1e-9)  # a tie is enough
    # The second bar keeps the overhang of a few rows from making nodes.
    is_full = filled >= np.maximum(share * tally.sum(axis=1), _SHARE_TO_KEEP * filled.max())
    return np.flatnonzero(is_full), tally[:, : alphabet.size]


def _evidence(counts: np.ndarray, alphabet: Alphabet) -> np.ndarray:
    """[column] bits: the scores of its residues, each by the counts of the others."""
    added = pseudocounts(counts, default_prior(alphabet).match)
    totals = np.maximum(counts.sum(axis=1) - 1, 0) + added.sum(axis=1)
    others = (np.maximum(counts - 1, 0) + added) / totals[:, None]
    return (counts * np.log2(others / background(alphabet))).sum(axis=1)


def _conserved_stretch(counts: np.ndarray, alphabet: Alphabet, weight: float) -> slice:
    """The columns that are left when flanks of unrelated residues are trimmed off."""
    chance = _CHANCE_BITS_EACH + _CHANCE_BITS_SHARED / weight
    allowance = _WEAK_COLUMNS * chance
    sums = np.append(0, np.cumsum(_evidence(counts, alphabet) / weight - chance))
    at_start, at_end = sums[:-1].copy(), sums[1:].copy()
    at_start[0] -= allowance
    at_end[-1] += allowance
    gains = at_end - np.minimum.accumulate(at_start)
    if gains.max() < allowance + _LEAST_BITS:
        return slice(None)
    end = int(gains.argmax()) + 1
    return slice(int(at_start[:end].argmin()), end)


def _estimate(
    codes: np.ndarray,
    alphabet: Alphabet,
    weights: np.ndarray,
    columns: np.ndarray,
    ere: float | None,
) -> Profile:
    is_match = np.isin(np.arange(codes.shape[1]), columns)
    counts = count_alignment(codes, alphabet, residue_spans(codes, alphabet)[0], weights, is_match)
    total, target = weights.sum(), target_entropy(alphabet, columns.size, ere)
    scale = effective_count(counts, alphabet, total, target) / total
    return estimate_profile("", alphabet, counts.scaled(scale))


def first_profile(codes: np.ndarray, alphabet: Alphabet, ere: float | None) -> Profile:
    """From the [row, column] codes of a first alignment."""
    weights = position_based_weights(codes, alphabet)
    columns, _ = _full_columns(codes, alphabet, weights, _SHARE_TO_KEEP)
    return _estimate(codes, alphabet, weights, columns, ere)


def with_new_nodes(
    trained: Iterate, domains: Domains, ere: float | None, grow_ends: bool
) -> tuple[Profile, int]:
    """Full insert columns become nodes, empty nodes go, and the ends grow or shrink.

    Returns the profile, and the number of nodes that came or went.
    """
    profile, alphabet, weights = trained.profile, trained.profile.alphabet, domains.weights
    alignment = AlignmentLayout(profile.length, domains.block, Paths(domains.states)).alignment()
    codes, is_node = alignment.encode(alphabet), np.asarray(alignment.reference_columns)
    shares = np.where(is_node, _SHARE_TO_KEEP, _SHARE_TO_ADD)
    if not grow_ends:
        first, last = np.flatnonzero(is_node)[[0, -1]]
        shares[:first] = shares[last + 1 :] = 2  # more than any column holds
    columns, counts = _full_columns(codes, alphabet, weights, shares)
    # Best paths make even unrelated residues look alike; expected counts hardly do.
    counts[is_node] = trained.counts.match[1:]
    if columns.size == 0:
        return profile, 0
    columns = columns[_conserved_stretch(counts[columns], alphabet, weights.sum())]
    changes = np.setxor1d(columns, np.flatnonzero(is_node)).size
    return _estimate(codes, alphabet, weights, columns, ere) if changes else profile, changes
