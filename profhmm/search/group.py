"""Profiles that are searched together, with the tables and scores of each filter."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from profhmm.profile.model import Calibration, Profile
from profhmm.profile.scores import ProfileScores, configure, null_score
from profhmm.profile.stripes import Stripes, stripe, stripe_odds
from profhmm.search.ungapped import THIRDS_PER_NAT, in_thirds, ungapped_table
from profhmm.search.viterbi import CEILING, UNITS_PER_NAT, Pairs, best_ends, stripe_words

LN2 = math.log(2)
_FLANK_LOOPS = 3.0  # nats that the filters charge for all flank loops together
_REPEAT_THIRDS, _REPEAT_UNITS = -3, -500  # one bit, for either way out of a domain
_HMMER_BYTE_ROOM = 65  # thirds of a bit between HMMER's zero and the top of a byte


def _rounded(nats: np.ndarray, units: float) -> np.ndarray:
    return np.rint(nats * units).astype(np.int64)


def _move(lengths: np.ndarray, units: float) -> np.ndarray:
    """The score of leaving a flank."""
    return _rounded(np.log(3 / (lengths + 3)), units)


class ProfileGroup:
    """Scores are in nats unless a name says otherwise. A score past a filter's range is +inf."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self.profiles = profiles
        self.alphabet = profiles[0].alphabet
        self.scores: ProfileScores = configure(profiles)
        rows = self.scores.starts
        self.lengths = np.diff(rows) - 1
        self._thirds = in_thirds(self.scores)
        self.ungapped = ungapped_table(self._thirds, rows)
        self._entry_thirds = _rounded(np.log(2 / self.lengths / (self.lengths + 1)), THIRDS_PER_NAT)
        # Where HMMER's byte overflows it lets the pair through, however biased the target is.
        largest = np.maximum.reduceat(self._thirds.ravel(), rows[:-1] * self._thirds.shape[1])
        self._overflow_thirds = _HMMER_BYTE_ROOM - np.maximum(largest, 0).astype(np.int64)

    @cached_property
    def odds(self) -> Stripes:
        return stripe_odds(self.scores)

    @cached_property
    def _words(self) -> Stripes:
        return stripe_words(self.scores)

    @cached_property
    def _ungapped_words(self) -> Stripes:
        return stripe(self.scores.starts, self._thirds.astype(np.int16))

    @cached_property
    def calibration(self) -> Calibration:
        """Each field is an array over the profiles."""
        return Calibration(*np.array([profile.calibration for profile in self.profiles]).T)

    def segment_bars(self, bits: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Parts, by profile and by target, of the lowest segment score that may lead to `bits`."""
        move = _move(lengths, THIRDS_PER_NAT)
        rest = (null_score(lengths) + _FLANK_LOOPS) * THIRDS_PER_NAT - move
        # A segment that pays for its entry can be joined by others, so it counts in any case.
        by_profile = np.minimum(3 * bits, 1 - rest.max()) - self._entry_thirds - _REPEAT_THIRDS
        return by_profile, rest - move

    def ungapped_scores(
        self, residues: np.ndarray, pairs: Pairs, segments: np.ndarray, enough: np.ndarray
    ) -> np.ndarray:
        """Multi-hit scores, given the best segments. Past `enough` they may be too low."""
        move = _move(pairs.stops - pairs.starts, THIRDS_PER_NAT)
        entering, overflow = move + self._entry_thirds[pairs.profiles], self._overflow_thirds
        ends, leaving = segments + entering, move + _REPEAT_THIRDS
        needed = (enough + _FLANK_LOOPS) * THIRDS_PER_NAT - leaving
        needed = np.minimum(needed, overflow[pairs.profiles])
        if (again := np.flatnonzero((ends > -_REPEAT_THIRDS) & (ends < needed))).size:
            ends[again] = best_ends(
                self._ungapped_words,
                False,
                residues,
                pairs.take(again),
                entering[again],
                _REPEAT_THIRDS,
                needed[again],
            )
        nats = (ends + leaving) / THIRDS_PER_NAT - _FLANK_LOOPS
        return np.where(ends >= overflow[pairs.profiles], np.inf, nats)

    def viterbi_scores(self, residues: np.ndarray, pairs: Pairs, enough: np.ndarray) -> np.ndarray:
        """Multi-hit scores. Past `enough` they may be too low."""
        move = _move(pairs.stops - pairs.starts, UNITS_PER_NAT)
        leaving = move + _REPEAT_UNITS
        needed = (enough + _FLANK_LOOPS) * UNITS_PER_NAT - leaving
        ends = best_ends(self._words, True, residues, pairs, move, _REPEAT_UNITS, needed)
        return np.where(ends >= CEILING, np.inf, (ends + leaving) / UNITS_PER_NAT - _FLANK_LOOPS)
