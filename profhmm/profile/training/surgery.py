"""Choose a profile's columns: those that most sequences fill, between ends that say something."""

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.profile.model import background
from profhmm.profile.priors import default_prior, pseudocounts
from profhmm.profile.weights import column_tally, residue_spans

_SHARE_TO_KEEP = 0.3
_SHARE_TO_ADD = 0.5  # as `build`'s symfrac, among the rows that reach across the column
_SHARE_OF_FULLEST = 0.35  # so that the overhang of a few rows makes no columns
_LEAST_BITS = 5
_CHANCE_BITS, _CHANCE_BITS_IN_ALL = 0.1, 2.5  # aligning unrelated flanks can yield this much
_WEAK_COLUMNS = 12  # a few weak columns at an end are no sign of a flank


def column_counts(
    codes: np.ndarray, alphabet: Alphabet, weights: np.ndarray, is_node: np.ndarray | bool
) -> tuple[np.ndarray, np.ndarray]:
    """[column, residue] weighted counts, and [column] whether it is full enough for a node."""
    tally = column_tally(codes, alphabet, residue_spans(codes, alphabet)[0], weights)
    filled = tally[:, : alphabet.gap].sum(axis=1)
    is_full = filled >= (np.where(is_node, _SHARE_TO_KEEP, _SHARE_TO_ADD) - 1e-9) * tally.sum(
        axis=1
    )
    return tally[:, : alphabet.size], is_full & (
        filled >= np.minimum(np.where(is_node, _SHARE_TO_KEEP, 1), _SHARE_OF_FULLEST) * filled.max()
    )


def _evidence(counts: np.ndarray, alphabet: Alphabet) -> np.ndarray:
    """[column] bits: the scores of its residues, each by the counts of the others."""
    added = pseudocounts(counts, default_prior(alphabet).match)
    totals = np.maximum(counts.sum(axis=1) - 1, 0) + added.sum(axis=1)
    others = (np.maximum(counts - 1, 0) + added) / totals[:, None]
    return (counts * np.log2(others / background(alphabet))).sum(axis=1)


def conserved_stretch(counts: np.ndarray, alphabet: Alphabet, weight: float) -> slice:
    """The columns that are left when flanks of unrelated residues are trimmed off."""
    chance = _CHANCE_BITS + _CHANCE_BITS_IN_ALL / weight
    allowance = _WEAK_COLUMNS * chance
    sums = np.append(0, np.cumsum(_evidence(counts, alphabet) / weight - chance))
    at_start, at_end = sums[:-1].copy(), sums[1:].copy()
    at_start[0] -= allowance
    at_end[-1] += allowance
    gains = at_end - np.minimum.accumulate(at_start)
    if gains.max() < allowance + _LEAST_BITS:  # nothing stands out
        return slice(None)
    end = int(gains.argmax()) + 1
    return slice(int(at_start[:end].argmin()), end)
