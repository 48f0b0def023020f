"""E-value statistics, from the scores of random sequences (Eddy 2008)."""

from dataclasses import replace
from functools import cache

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.profile.model import Calibration, Profile, background
from profhmm.profile.scores import LN2, null_score
from profhmm.search.filters.forward import forward_scores
from profhmm.search.filters.ungapped import best_segments
from profhmm.search.generator import first_numbers
from profhmm.search.group import ProfileGroup
from profhmm.search.pairs import Pairs

_SAMPLES = 200
_LENGTHS = (200, 200, 100)  # for the ungapped, Viterbi and Forward scores
_TAIL = 0.04  # the share of Forward scores that the exponential tail describes
_HIGHEST_BITS = 20.0  # stands in for a score past a filter's range


@cache
def _random_residues(alphabet: Alphabet) -> list[np.ndarray]:
    uniform = first_numbers(_SAMPLES * sum(_LENGTHS))
    edges = np.cumsum(background(alphabet))
    residues = np.searchsorted(edges / edges[-1], uniform, side="right").astype(np.uint8)
    return np.split(residues, np.cumsum(_LENGTHS)[:-1] * _SAMPLES)


def _gumbel_location(bits: np.ndarray, slope: float) -> float:
    """Maximum likelihood, for a known slope."""
    return float(bits.min() - np.log(np.exp(-slope * (bits - bits.min())).mean()) / slope)


def _gumbel_slope(bits: np.ndarray) -> float:
    """Maximum likelihood, by Newton's method from the moments' estimate."""
    centred = bits - bits.mean()
    slope = np.pi / np.sqrt(6 * max(centred.var(), 1e-6))
    for _ in range(20):
        weights = np.exp(-slope * (centred - centred.min()))
        weights /= weights.sum()
        mean = weights @ centred
        step = (1 / slope + mean) / (weights @ (centred - mean) ** 2 + slope**-2)
        slope = max(slope + step, slope / 2)
        if abs(step) < 1e-6:
            break
    return float(slope)


def calibrate(profile: Profile) -> Profile:
    """The profile with its `calibration`."""
    group, emissions = ProfileGroup([profile]), profile.match[1:]
    odds = np.maximum(emissions / background(profile.alphabet), 1e-30)
    information = max(float((emissions * np.log2(odds)).sum()), 1.0)
    slope = LN2 + 1.44 / information  # the edge correction for short, weak profiles

    everything, no_bar = np.full(_SAMPLES, np.inf), np.zeros(_SAMPLES)
    bits = []
    for stage, residues in enumerate(_random_residues(profile.alphabet)):
        starts = np.arange(_SAMPLES + 1) * _LENGTHS[stage]
        pairs = Pairs(np.zeros(_SAMPLES, np.int64), starts[:-1], starts[1:])
        if stage == 0:
            segments = best_segments(group.ungapped, residues, *pairs[1:], no_bar[:1], no_bar)[0]
            nats = group.ungapped_scores(residues, pairs, segments, everything)
        elif stage == 1:
            nats = group.viterbi_scores(residues, pairs, everything)
        else:
            nats = forward_scores(group.local.odds, residues, pairs)
        score = (nats - null_score(np.diff(starts))) / LN2
        bits.append(np.nan_to_num(score, posinf=_HIGHEST_BITS, neginf=-_HIGHEST_BITS))

    fitted = _gumbel_slope(bits[2])
    tail_start = _gumbel_location(bits[2], fitted) - np.log(-np.log1p(-_TAIL)) / fitted
    locations = _gumbel_location(bits[0], slope), _gumbel_location(bits[1], slope)
    tau = float(tail_start + np.log(_TAIL) / slope)
    # Rounded as in a file, so that a profile finds the same hits before and after it is saved.
    ungapped, viterbi, tau = (round(location, 4) for location in (*locations, tau))
    return replace(profile, calibration=Calibration(ungapped, viterbi, tau, round(slope, 5)))
