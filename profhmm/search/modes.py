"""Profiles configured for local or glocal domains, with the statistics of their scores."""

import math
from collections.abc import Sequence

import numpy as np

from profhmm.core.threads import lazy
from profhmm.profile.model import Calibration, Profile, background
from profhmm.profile.scores import LN2, ProfileScores
from profhmm.profile.stripes import Stripes, stripe_odds

_LENGTH_ODDS = 1.5  # the most by which a profile favours a target's length over the null model


def _glocal_location(profile: Profile) -> float:
    """A bound that needs no simulation: P(score >= s) <= 2^(location - s).

    A score is a likelihood ratio, so its density among random sequences is 2^-s times its density
    among the profile's own. That is near normal, and its peak follows from the emissions' variance.
    """
    emissions = np.maximum(profile.match[1:], 1e-12)
    bits = np.log2(emissions / background(profile.alphabet))
    variance = (emissions * bits**2).sum() - ((emissions * bits).sum(axis=1) ** 2).sum()
    peak = 1 / (LN2 * math.sqrt(2 * math.pi * max(variance, 1e-6)))
    return math.log2(_LENGTH_ODDS * min(peak, 1))


class Mode:
    """The Forward scores of random sequences have an exponential tail from `location`, in bits."""

    def __init__(
        self, profiles: Sequence[Profile], scores: ProfileScores, glocal: bool = False
    ) -> None:
        self.profiles, self.scores, self.glocal = profiles, scores, glocal
        self.alphabet = profiles[0].alphabet

    @lazy
    def odds(self) -> Stripes:
        return stripe_odds(self.scores, np.float64 if self.glocal else np.float32)

    @lazy
    def calibration(self) -> Calibration[np.ndarray]:
        """Arrays over the profiles."""
        stats = Calibration(*np.array([profile.calibration for profile in self.profiles]).T)
        if not self.glocal:
            return stats
        location = np.array([_glocal_location(profile) for profile in self.profiles])
        return stats._replace(forward_location=location, slope=np.full(location.size, LN2))

    def p_values(self, bits: np.ndarray, profiles: np.ndarray) -> np.ndarray:
        *_, location, slope = self.calibration
        return np.exp(-slope[profiles] * np.maximum(bits - location[profiles], 0))

    def bits_for(self, p_values: np.ndarray) -> np.ndarray:
        *_, location, slope = self.calibration
        return np.where(
            p_values < 1, location - np.log(np.clip(p_values, 1e-320, 1)) / slope, -np.inf
        )
