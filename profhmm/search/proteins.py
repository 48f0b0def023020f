"""Search whole targets, and score them and their domains as hmmsearch does."""

import math

import numpy as np

from profhmm.profile.scores import LN2, null_score
from profhmm.search.domains.envelopes import (
    CORRECTION,
    FIRST_MATCH,
    LAST_MATCH,
    Aligned,
    Envelopes,
    align_envelopes,
    find_envelopes,
)
from profhmm.search.filters.cascade import filter_bars, filter_pairs, seed_pairs
from profhmm.search.filters.forward import forward_scores
from profhmm.search.group import ProfileGroup
from profhmm.search.pairs import Pairs
from profhmm.search.results.findings import DOMAIN, HIT, Findings, gather
from profhmm.search.settings import Settings
from profhmm.search.targets import Slice

_BIAS_PRIOR = math.log(1 / 256)  # that a domain owes its score to its composition
_SUM_MARGIN = 3.0  # bits by which its domains' sum may lift a target over its Forward score


def _bias(corrections: np.ndarray, settings: Settings) -> np.ndarray:
    return np.logaddexp(0, _BIAS_PRIOR + corrections) * settings.correct_bias


def _score(
    pairs: Pairs, envelopes: Envelopes, aligned: Aligned, settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """Hits for all pairs and domains for all envelopes, with their scores in bits."""
    owners, stretches, forward = envelopes.pairs, envelopes.stretches, envelopes.forward
    count = forward.size
    lengths, spans = pairs.stops - pairs.starts, stretches.stops - stretches.starts
    null, loop = null_score(lengths), -np.log1p(3 / lengths)
    lone = np.isnan(envelopes.corrections)
    corrections = np.where(lone, aligned.summary[:, CORRECTION], envelopes.corrections)
    corrections *= settings.correct_bias
    domains = np.zeros(owners.size, DOMAIN)
    domains["bias"] = _bias(corrections, settings) / LN2
    outside = (lengths[owners] - spans) * loop[owners]
    domains["score"] = (aligned.decoded.scores + outside - null[owners]) / LN2 - domains["bias"]

    def total(values: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        return np.bincount(owners[chosen], values[chosen], count)

    # A target scores the better of: all paths, less all bias; its convincing domains, less theirs.
    whole_bias = _bias(envelopes.sampled_corrections + total(corrections, lone), settings)
    convincing = aligned.decoded.scores > corrections
    covered, parts_bias = total(spans, convincing), _bias(total(corrections, convincing), settings)
    parts = total(aligned.decoded.scores, convincing) + (lengths - covered) * loop - parts_bias
    by_parts = (covered > 0) & (parts > forward - whole_bias)
    hits = np.zeros(count, HIT)
    hits["score"] = (np.where(by_parts, parts, forward - whole_bias) - null) / LN2
    hits["bias"] = np.where(by_parts, parts_bias, whole_bias) / LN2
    return hits, domains


def _count_domains(hits: np.ndarray, envelopes: Envelopes) -> None:
    owners, stretches, regions = envelopes.pairs, envelopes.stretches, envelopes.regions
    overlaps = (owners[1:] == owners[:-1]) & (stretches.starts[1:] < stretches.stops[:-1])
    hits["expected"], hits["domains"] = envelopes.expected, np.bincount(owners, None, hits.size)
    hits["regions"] = np.bincount(regions.pairs, None, hits.size)
    hits["clustered"] = np.bincount(regions.pairs, regions.several, hits.size)
    hits["overlaps"] = np.bincount(owners[1:], overlaps, hits.size)


def _mark_repeated(domains: np.ndarray, owners: np.ndarray, aligned: Aligned) -> None:
    """Overlapping envelopes may give the same alignment; only the best of them is reported."""
    ends = (aligned.summary[:, [FIRST_MATCH, LAST_MATCH]] + aligned.stretches.starts[:, None]).T
    order = np.lexsort((-domains["score"], *ends, owners))
    same = (np.diff(ends[:, order]) == 0).all(axis=0) & (np.diff(owners[order]) == 0)
    domains["repeated"][order[1:]] = same


def search_proteins(
    group: ProfileGroup,
    piece: Slice,
    least_bits: np.ndarray,
    settings: Settings,
) -> Findings | None:
    """The hits in a slice that score at least their profile's `least_bits`."""
    targets = piece.targets
    residues, bars = targets.residues, filter_bars(group, settings.filters)
    seeds = seed_pairs(group, piece, bars)
    pairs, needed = filter_pairs(group, residues, *seeds, bars)
    model, null = group.mode(settings.glocal), null_score(pairs.stops - pairs.starts)
    if settings.glocal and needed.size:
        passed = forward_scores(group.local.odds, residues, pairs) >= needed
        pairs, null, needed = pairs.take(passed), null[passed], np.full(passed.sum(), -np.inf)
        least_bits = np.maximum(
            least_bits, model.calibration.forward_location
        )  # below it the P-value is 1
    needed = np.maximum(needed, null + LN2 * (least_bits[pairs.profiles] - _SUM_MARGIN))
    if not (envelopes := find_envelopes(model, residues, pairs, needed)):
        return None
    stretches, owners = envelopes.stretches, envelopes.pairs
    aligned = align_envelopes(model, residues, stretches)
    hits, domains = _score(pairs, envelopes, aligned, settings)
    hits["p_value"] = model.p_values(hits["score"], pairs.profiles)
    domains["p_value"] = model.p_values(domains["score"], stretches.profiles)
    _count_domains(hits, envelopes)
    _mark_repeated(domains, owners, aligned)
    kept = (hits["domains"] > 0) & (hits["score"] >= least_bits[pairs.profiles])
    chosen = np.flatnonzero(kept[owners])
    return gather(group, targets, hits[kept], domains[chosen], aligned, chosen, settings.alignments)
