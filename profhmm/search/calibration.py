"""E-value statistics, from the scores of random sequences (Eddy 2008)."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.core.arrays import offsets
from profhmm.native.kernel import kernel
from profhmm.profile.estimate import relative_entropies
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
_DECIMALS = (4, 4, 4, 5)  # of the fields of a Calibration in a file


@cache
def _random_residues(alphabet: Alphabet) -> list[np.ndarray]:
    uniform = first_numbers(_SAMPLES * sum(_LENGTHS))
    edges = np.cumsum(background(alphabet))
    residues = np.searchsorted(edges / edges[-1], uniform, side="right").astype(np.uint8)
    return np.split(residues, np.cumsum(_LENGTHS)[:-1] * _SAMPLES)


def _gumbel_locations(bits: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    """Maximum likelihood, for [profile, sample] scores and known slopes."""
    lowest = bits.min(axis=1)
    excess = bits - lowest[:, None]
    return lowest - np.log(np.exp(-slopes[:, None] * excess).mean(axis=1)) / slopes


@kernel
def _gumbel_slopes(bits: np.ndarray, slopes: np.ndarray) -> None:
    """Maximum likelihood, by Newton's method from the given estimates."""
    for p in range(len(bits)):
        own, lowest, mean = bits[p], np.inf, 0.0
        for score in own:
            lowest, mean = min(lowest, score), mean + score / own.size
        for _ in range(20):
            total = first_moment = second_moment = 0.0
            for score in own:
                weight = math.exp(-slopes[p] * (score - lowest))
                total += weight
                first_moment += weight * (score - mean)
                second_moment += weight * (score - mean) ** 2
            shift = first_moment / total
            step = (1 / slopes[p] + shift) / (second_moment / total - shift**2 + slopes[p] ** -2)
            slopes[p] = max(slopes[p] + step, slopes[p] / 2)
            if abs(step) < 1e-6:
                break


def _random_scores(group: ProfileGroup) -> Iterator[np.ndarray]:
    """[profile, sample] bits: the ungapped, the Viterbi and the Forward scores."""
    count = len(group.profiles)
    profiles, everything = np.arange(count).repeat(_SAMPLES), np.full(count * _SAMPLES, np.inf)
    for stage, residues in enumerate(_random_residues(group.alphabet)):
        length = _LENGTHS[stage]
        starts = np.arange(_SAMPLES) * length
        all_starts = np.tile(starts, count)
        pairs = Pairs(profiles, all_starts, all_starts + length)
        if stage == 0:
            stops, no_bars = starts + length, np.zeros(max(count, _SAMPLES))
            segments = best_segments(
                group.ungapped, residues, starts, stops, no_bars[:count], no_bars[:_SAMPLES]
            )
            nats = group.ungapped_scores(residues, pairs, segments.ravel(), everything)
        elif stage == 1:
            nats = group.viterbi_scores(residues, pairs, everything)
        else:
            nats = forward_scores(group.local.odds, residues, pairs)
        bits = (nats.reshape(count, _SAMPLES) - null_score(np.array(length))) / LN2
        yield np.nan_to_num(bits, posinf=_HIGHEST_BITS, neginf=-_HIGHEST_BITS)


def _slopes(profiles: Sequence[Profile]) -> np.ndarray:
    """With the edge correction for short, weak profiles."""
    emissions = np.concatenate([profile.match[1:] for profile in profiles])
    firsts = offsets([profile.length for profile in profiles])[:-1]
    bits = np.add.reduceat(relative_entropies(emissions, profiles[0].alphabet), firsts)
    return LN2 + 1.44 / np.maximum(bits, 1)


def calibrate_all(profiles: Sequence[Profile]) -> list[Profile]:
    """Profiles of one alphabet, each with its `calibration`, which the others do not affect."""
    ungapped, viterbi, forward = _random_scores(ProfileGroup(profiles))
    slopes = _slopes(profiles)
    fitted = np.pi / np.sqrt(6 * np.maximum(forward.var(axis=1), 1e-6))  # from the moments
    _gumbel_slopes(forward, fitted)
    tail_starts = _gumbel_locations(forward, fitted) - np.log(-np.log1p(-_TAIL)) / fitted
    fits = zip(
        _gumbel_locations(ungapped, slopes).tolist(),
        _gumbel_locations(viterbi, slopes).tolist(),
        (tail_starts + np.log(_TAIL) / slopes).tolist(),
        slopes.tolist(),
        strict=True,
    )
    # Rounded as in a file, so that a profile finds the same hits before and after it is saved.
    return [
        replace(profile, calibration=Calibration(*map(round, fit, _DECIMALS)))
        for profile, fit in zip(profiles, fits, strict=True)
    ]


def calibrate(profile: Profile) -> Profile:
    """The profile with its `calibration`."""
    return calibrate_all([profile])[0]
