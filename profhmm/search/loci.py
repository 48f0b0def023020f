"""Search strands of any length with nucleotide profiles, and score each locus as nhmmer does."""

import numpy as np

from profhmm.profile.decode import Stretches
from profhmm.profile.model import background
from profhmm.profile.scores import LN2, null_score
from profhmm.search.domains.envelopes import (
    FIRST_MATCH,
    FIRST_NODE,
    LAST_MATCH,
    LAST_NODE,
    Aligned,
    align_envelopes,
    find_envelopes,
)
from profhmm.search.filters.cascade import filter_bars
from profhmm.search.filters.forward import forward_scores
from profhmm.search.filters.windows import passing_windows
from profhmm.search.group import ProfileGroup
from profhmm.search.pairs import Pairs
from profhmm.search.results.findings import DOMAIN, HIT, Findings, gather
from profhmm.search.settings import Settings
from profhmm.search.targets import Slice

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
    shares = alphabet.even_shares
    counts = (counts[:, :, None] * shares).sum(axis=1) + 1e-9
    composition = counts / counts.sum(axis=1, keepdims=True)
    odds = _BACKGROUND_SHARE + (1 - _BACKGROUND_SHARE) * composition / background(alphabet)
    return (np.log(odds)[:, None, :] * shares).sum(axis=2)


def _align(
    group: ProfileGroup, residues: np.ndarray, envelopes: Stretches, settings: Settings
) -> Aligned:
    """Each envelope is aligned as a target of its own length, against a null model of its own."""
    envelopes = envelopes._replace(target_lengths=envelopes.stops - envelopes.starts)
    if settings.correct_bias:
        envelopes = envelopes._replace(shifts=-_composition_scores(group, residues, envelopes))
    return align_envelopes(group.mode(settings.glocal), residues, envelopes)


def _align_trimmed(
    group: ProfileGroup, residues: np.ndarray, envelopes: Stretches, settings: Settings
) -> Aligned:
    """An envelope that reaches far past its alignment is cut back and aligned again."""
    aligned = _align(group, residues, envelopes, settings)
    first, last = aligned.summary[:, [FIRST_MATCH, LAST_MATCH]].astype(np.int64).T
    starts = envelopes.starts + np.maximum(first - _ENVELOPE_MARGIN, 0)
    stops = np.minimum(envelopes.stops, envelopes.starts + last + 1 + _ENVELOPE_MARGIN)
    if (stops - starts == aligned.stretches.target_lengths).all():
        return aligned
    return _align(group, residues, envelopes._replace(starts=starts, stops=stops), settings)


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
    piece: Slice,
    least_bits: np.ndarray,
    settings: Settings,
) -> Findings | None:
    """The loci that start in a slice and score their profile's `least_bits`."""
    targets = piece.targets
    residues, bars = targets.residues, filter_bars(group, settings.filters)
    windows, needed = passing_windows(group, piece, bars)
    if not (found := find_envelopes(group.local, residues, windows, needed)):
        return None
    envelopes = found.stretches
    envelopes = envelopes.take((piece.start <= envelopes.starts) & (envelopes.starts < piece.stop))
    if envelopes.profiles.size == 0:
        return None
    aligned, model = (
        _align_trimmed(group, residues, envelopes, settings),
        group.mode(settings.glocal),
    )
    envelopes = aligned.stretches
    plain = forward_scores(model.odds, residues, Pairs(*envelopes[:3]), one_domain=True)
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

    hits, domains = np.ones(chosen.size, HIT), np.zeros(chosen.size, DOMAIN)
    hits["clustered"] = hits["overlaps"] = 0
    for records in (hits, domains):
        records["score"], records["bias"] = bits[chosen], (plain - nats)[chosen] / LN2
        records["p_value"] = model.p_values(bits[chosen], envelopes.profiles[chosen])
    return gather(group, targets, hits, domains, aligned, chosen, settings.alignments)
