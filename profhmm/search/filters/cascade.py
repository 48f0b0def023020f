"""The cascade of filters: ungapped, composition bias, Viterbi, Forward (Eddy 2011)."""

import math
from typing import NamedTuple

import numpy as np

from profhmm.profile.scores import LN2, null_score
from profhmm.search.filters.ungapped import best_segments
from profhmm.search.group import ProfileGroup
from profhmm.search.pairs import Pairs
from profhmm.search.settings import Filters
from profhmm.search.targets import Slice

_PROTEIN_P_VALUES = (0.02, 1e-3, 1e-5)
_SEEDED_P_VALUES = (0.005, 1e-4, 1e-5)
_NODES_WORTH_SEEDING = 2048  # fewer are scanned in full in less time than an index takes
_NUCLEOTIDE_P_VALUES = (0.02, 3e-3, 3e-5)


class Bars(NamedTuple):
    """Nats over the null model that each profile needs."""

    ungapped: np.ndarray
    skip_viterbi: np.ndarray  # an ungapped score this high passes the Viterbi filter too
    viterbi: np.ndarray
    forward: np.ndarray
    bias: bool
    seeded: bool


def filter_bars(group: ProfileGroup, filters: Filters) -> Bars:
    stats = group.local.calibration
    usual = _SEEDED_P_VALUES if filters.seeded else _PROTEIN_P_VALUES
    usual = _NUCLEOTIDE_P_VALUES if group.alphabet.is_nucleic else usual
    first, second, third = (p or default for p, default in zip(filters, usual, strict=False))

    def bar(p_value: float, location: np.ndarray, gumbel: bool = True) -> np.ndarray:
        if p_value >= 1:
            return np.full_like(location, -np.inf)
        tail = -math.log1p(-p_value) if gumbel else p_value
        return LN2 * (location - math.log(tail) / stats.slope)

    return Bars(
        bar(first, stats.ungapped_location),
        bar(second, stats.ungapped_location),
        bar(second, stats.viterbi_location),
        bar(third, stats.forward_location, gumbel=False),
        filters.bias,
        filters.seeded,
    )


def seed_pairs(group: ProfileGroup, piece: Slice, bars: Bars) -> tuple[Pairs, np.ndarray]:
    """Compare all profiles with all targets: the pairs that pass, and their best segments."""
    residues, starts = piece.targets.residues, piece.starts
    lengths = np.diff(starts)
    if bars.seeded and group.lengths.sum() >= _NODES_WORTH_SEEDING:
        segments = group.seeded_segments(piece.words, residues, starts)
    else:
        lowest = group.segment_bars(bars.ungapped, lengths)
        segments = best_segments(group.ungapped, residues, starts[:-1], starts[1:], *lowest)
    unfiltered = np.isinf(bars.ungapped).all()
    found = np.flatnonzero((segments >= 0) & (lengths > 0) if unfiltered else segments > 0)
    profiles, targets = np.divmod(found, lengths.size)
    pairs, segments = (
        Pairs(profiles, starts[targets], starts[targets + 1]),
        segments[profiles, targets],
    )
    needed = null_score(lengths)[targets] + bars.ungapped[profiles]
    passed = np.flatnonzero(group.ungapped_scores(residues, pairs, segments, needed) >= needed)
    return pairs.take(passed), segments[passed]


def filter_pairs(
    group: ProfileGroup, residues: np.ndarray, pairs: Pairs, segments: np.ndarray, bars: Bars
) -> tuple[Pairs, np.ndarray]:
    """The pairs that pass the bias and Viterbi filters, and the Forward score that each needs.

    That last filter is a step of `find_regions`, which goes on from its rows.
    """
    nulls = null_score(pairs.stops - pairs.starts)
    if bars.bias:
        nulls += group.bias_scores(residues, pairs)
    needed = nulls + bars.ungapped[pairs.profiles]
    ample = nulls + bars.skip_viterbi[pairs.profiles]
    ungapped = group.ungapped_scores(residues, pairs, segments, np.maximum(needed, ample))
    passed = ungapped >= needed
    if (unsure := np.flatnonzero(passed & (ungapped < ample))).size:
        needed = (nulls + bars.viterbi[pairs.profiles])[unsure]
        passed[unsure] = group.viterbi_scores(residues, pairs.take(unsure), needed) >= needed
    return pairs.take(passed), (nulls + bars.forward[pairs.profiles])[passed]
