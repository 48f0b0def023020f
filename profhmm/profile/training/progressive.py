"""A first alignment of a bounded number of sequences, merged in pairs along a guide tree."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.profile.model import background, background_shares
from profhmm.profile.single import substitution_probabilities
from profhmm.profile.training.guide_tree import merge_order, sequence_distances
from profhmm.profile.training.pairing import (
    ENDS,
    GAP_AFTER,
    GAP_EDGE,
    IN_GAP,
    STARTS,
    pair_columns,
)

_LOOP_RESIDUES = "DEGKNPQRS"  # common on the surface of proteins, where gaps are
_LOOP_WINDOW = np.full(5, 1 / 5)
_LOOP_BONUS = 2.0  # nats between a gap among these residues and one among the others
_SMOOTHING = 0.8  # the share of a single residue that goes to those that substitute for it
_SMOOTHING_KINDS = 4.0  # and half as much when columns hold so many more kinds of residue
_SIZE_POWER = 0.6  # a cluster weighs less than its members, who are alike
_OCCUPANCY_POWER = 0.8
_LEAST_OCCUPANCY = 0.02  # emptier columns are dropped, which bounds the width
# Nats, for full columns: gaps inside, and at an end.
_OPEN, _EXTEND, _OPEN_END, _EXTEND_END = 4.3, 0.2, 3.0, 0.06


class _Cluster(NamedTuple):
    codes: np.ndarray  # [row, column]
    members: list[int]
    residues: np.ndarray  # [column, residue]: the share of the cluster's weight
    coverage: np.ndarray  # [column]: the share of the rows that have begun and not ended


def _end_weights(filled: np.ndarray) -> np.ndarray:
    skipped = np.cumsum(filled) - filled
    return np.exp(-_OPEN_END * np.minimum(skipped, 1) - _EXTEND_END * skipped)


class _Merger:
    def __init__(self, alphabet: Alphabet) -> None:
        self._alphabet = alphabet
        self._background = background(alphabet)
        self._substitutions = substitution_probabilities(alphabet)[: alphabet.size]
        in_loops = np.array([residue in _LOOP_RESIDUES for residue in alphabet.residues])
        self._loop_bonus = (in_loops - 0.5) * (0 if alphabet.is_nucleic else _LOOP_BONUS)
        self._shares = background_shares(alphabet)

    def leaf(self, index: int, codes: np.ndarray) -> _Cluster:
        return _Cluster(codes[None], [index], self._shares[codes], np.ones(codes.size))

    def _side(self, cluster: _Cluster) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The columns' emissions, how much say each has in a pair, and their weights in gaps."""
        filled = cluster.residues.sum(axis=1)
        seen = cluster.residues / filled[:, None]
        occupancy = np.minimum(filled / np.maximum(cluster.coverage, 0.5), 1)
        kinds = np.exp(-(cluster.residues * np.log(seen + 1e-9)).sum() / filled.sum())
        smoothing = _SMOOTHING / (1 + (kinds - 1) / _SMOOTHING_KINDS * occupancy[:, None])
        emissions = seen + smoothing * (seen @ self._substitutions - seen)

        bonus = np.convolve(seen @ self._loop_bonus, _LOOP_WINDOW)[2:-2]
        weights = np.ones((5, filled.size))
        weights[GAP_EDGE] = np.exp((bonus - _OPEN) / 2 * occupancy)
        weights[IN_GAP] = np.exp(-_EXTEND * occupancy)
        weights[GAP_AFTER, :-1] = np.exp((bonus[:-1] + bonus[1:]) / 2)
        weights[STARTS] = _end_weights(filled)
        weights[ENDS, ::-1] = _end_weights(filled[::-1])
        return emissions, (occupancy**_OCCUPANCY_POWER).astype(np.float32), weights

    def merge(self, a: _Cluster, b: _Cluster) -> _Cluster:
        (a_emits, a_say, a_weights), (b_emits, b_say, b_weights) = self._side(a), self._side(b)
        odds = a_emits.astype(np.float32) @ (b_emits / self._background).T.astype(np.float32)
        np.log(odds, out=odds)
        odds *= a_say[:, None]
        odds *= b_say
        places = pair_columns(np.exp(odds, out=odds), a_weights, b_weights)

        width, rows = 1 + max(own[-1] for own in places), len(a.members)
        codes = np.full((rows + len(b.members), width), self._alphabet.gap, np.uint8)
        codes[:rows, places[0]], codes[rows:, places[1]] = a.codes, b.codes
        sizes = np.array([rows, len(b.members)]) ** _SIZE_POWER
        residues, coverage = np.zeros((width, self._alphabet.size)), np.zeros(width)
        for cluster, own, share in zip((a, b), places, sizes / sizes.sum(), strict=True):
            residues[own] += share * cluster.residues
            coverage += share * np.interp(np.arange(width), own, cluster.coverage, 0, 0)
        filled = residues.sum(axis=1)
        kept = filled >= _LEAST_OCCUPANCY * filled.max()
        return _Cluster(codes[:, kept], a.members + b.members, residues[kept], coverage[kept])


def progressive_alignment(
    residues: np.ndarray, starts: np.ndarray, alphabet: Alphabet
) -> np.ndarray:
    """[sequence, column] codes. Residues in nearly empty columns are left out."""
    merger = _Merger(alphabet)
    clusters = {
        index: merger.leaf(index, residues[first:end])
        for index, (first, end) in enumerate(pairwise(starts))
    }
    for a, b in merge_order(sequence_distances(residues, starts)):
        clusters[a] = merger.merge(clusters[a], clusters.pop(b))
    (root,) = clusters.values()
    return np.ascontiguousarray(root.codes[np.argsort(root.members)])
