"""What the stages of a search hand to each other."""

from typing import NamedTuple

import numpy as np


class Pairs(NamedTuple):
    """Pair n is profile profiles[n] and residues[starts[n]:stops[n]]."""

    profiles: np.ndarray
    starts: np.ndarray
    stops: np.ndarray

    def take(self, chosen: np.ndarray) -> "Pairs":
        return Pairs(self.profiles[chosen], self.starts[chosen], self.stops[chosen])
