"""Search strands of any length with nucleotide profiles, and score each locus as nhmmer does."""

import numpy as np

from profhmm.profile.decode import Stretches, decode
from profhmm.profile.model import background
from profhmm.profile.scores import null_score
from profhmm.search.domains import (
    FIRST_MATCH,
    FIRST_NODE,
    LAST_MATCH,
    LAST_NODE,
    align_envelopes,
    find_envelopes,
)
from profhmm.search.filters import filter_bars, filter_pairs
from profhmm.search.findings import DOMAIN, HIT, Aligned, Findings, gather
from profhmm.search.group import LN2, ProfileGroup
from profhmm.search.settings import Settings
from profhmm.search.targets import Targets
from profhmm.search.windows import seed_windows

_ENVELOPE_MARGIN = 20  # residues on either side of the alignment
_SHORTEST_ALIGNMENT = 8
_BACKGROUND_SHARE = 0.25  # of the null model for a locus; the rest is the locus's own composition


def _composition_scores(
    group: ProfileGroup, residues: np.ndarray, envelopes: Stretches
) -> np.ndarray:
    """[envelope, code]: nats by which its own null model favours each code."""
    alphabet = group.alphabet
    bounds = zip(envelopes.starts.tolist(), envelopes.stops.tolist(), strict=True)
    counts = np.array([np.bincount(residues[a:b], None, len(alphabet.symbols)) for a, b in bounds])
    shares = alphabet.meanings / np.maximum(alphabet.meanings.sum(axis=1, keepdims=True), 1)
    counts = (counts[:, :, None] * shares).sum(axis=1) + 1e-9
    composition = counts / counts.sum(axis=1, keepdims=True)
    odds = _BACKGROUND_SHARE + (1 - _BACKGROUND_SHARE) * composition / background(alphabet)
    return (np.log(odds)[:, None, :] * shares).sum(axis=2)


def _align(
    group: ProfileGroup, residues: np.ndarray, envelopes: Stretches, settings: Settings
) -> Aligned:
    """Each envelope is aligned as a target of its own length, against a null model of its own."""
    envelopes = envelopes._replace(target_lengths=envelopes.stops - envelopes.starts)
    model = group.glocal if settings.glocal else group.local
    if settings.correct_bias:
        envelopes = envelopes._replace(shifts=-_composition_scores(group, residues, envelopes))
    found = align_envelopes(model.scores, model.odds, group.alphabet, residues, envelopes)
    return Aligned(envelopes, *found)


def _trimmed(aligned: Aligned) -> Stretches:
    envelopes, summary = aligned.stretches, aligned.summary.astype(np.int64)
    starts = envelopes.starts + np.maximum(summary[:, FIRST_MATCH] - _ENVELOPE_MARGIN, 0)
    stops = envelopes.starts + summary[:, LAST_MATCH] + 1 + _ENVELOPE_MARGIN
    stops = np.minimum(envelopes.stops, stops)
    return Stretches(envelopes.profiles, starts, stops, stops - starts)


def _distinct(aligned: Aligned, bits: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """Of neighbours that are the same alignment in all but its edges, the better."""
    summary, kept = aligned.summary, list[int]()
    firsts, lasts = (
        aligned.stretches.starts + summary[:, end] for end in (FIRST_MATCH, LAST_MATCH)
    )
    for b in chosen.tolist():
        a = kept[-1] if kept else b
        shared = min(lasts[a], lasts[b]) - max(firsts[a], firsts[b]) + 1
        shorter = min(lasts[a] - firsts[a], lasts[b] - firsts[b]) + 1
        near = min(abs(firsts[a] - firsts[b]), abs(lasts[a] - lasts[b])) <= 3
        nodes = summary[[a, b], LAST_NODE].min() - summary[[a, b], FIRST_NODE].max()
        same_profile = aligned.stretches.profiles[a] == aligned.stretches.profiles[b]
        if a == b or not (same_profile and nodes >= 0 and (near or shared >= 0.95 * shorter)):
            kept.append(b)
        elif bits[b] > bits[a]:
            kept[-1] = b
    return np.array(kept, np.int64)


def search_loci(
    group: ProfileGroup,
    targets: Targets,
    span: tuple[int, int],
    least_bits: np.ndarray,
    settings: Settings,
) -> Findings | None:
    """The loci that start in a range of the residues and score their profile's `least_bits`."""
    residues, bars = targets.residues, filter_bars(group, settings.filters)
    windows, _ = filter_pairs(group, residues, *seed_windows(group, targets, span, bars), bars)
    if windows.profiles.size == 0:
        return None
    envelopes = find_envelopes(
        group.scores, group.odds, group.alphabet, residues, windows
    ).stretches
    envelopes = envelopes.take((span[0] <= envelopes.starts) & (envelopes.starts < span[1]))
    if envelopes.profiles.size == 0:
        return None
    envelopes = _trimmed(_align(group, residues, envelopes, settings))
    aligned = _align(group, residues, envelopes, settings)
    model = group.glocal if settings.glocal else group.local
    plain = aligned.decoded.scores
    if settings.correct_bias:
        plain = decode(model.scores, model.odds, residues, envelopes).scores
    nats = np.minimum(aligned.decoded.scores, plain)

    # Score the locus as if it were found in a window of the profile's longest hit.
    spans, window = envelopes.target_lengths, group.max_lengths[envelopes.profiles]
    matched = aligned.summary[:, LAST_MATCH] - aligned.summary[:, FIRST_MATCH] + 1
    padded = np.maximum(window, spans)
    own_flanks = 2 * np.log(2 / (spans + 2)) - (spans - matched) * np.log1p(2 / spans)
    window_flanks = 2 * np.log(2 / (window + 2)) - (padded - matched) * np.log1p(2 / window)
    bits = (nats - own_flanks + window_flanks - null_score(padded)) / LN2
    hopeful = (matched >= _SHORTEST_ALIGNMENT) & (bits >= least_bits[envelopes.profiles])
    chosen = _distinct(aligned, bits, np.flatnonzero(hopeful))
    if settings.glocal:
        aligned.summary[:, FIRST_NODE] = 1
        aligned.summary[:, LAST_NODE] = group.lengths[envelopes.profiles]

    hits, domains = np.ones(chosen.size, HIT), np.zeros(chosen.size, DOMAIN)
    hits["clustered"] = hits["overlaps"] = 0
    for records in (hits, domains):
        records["score"], records["bias"] = bits[chosen], (plain - nats)[chosen] / LN2
        records["p_value"] = model.p_values(bits[chosen], envelopes.profiles[chosen])
    return gather(group, targets, hits, domains, aligned, chosen, settings.alignments)
