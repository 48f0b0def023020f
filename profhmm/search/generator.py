"""The congruential generator that HMMER calibrates and samples with, at its default seed.

With the same random numbers, a profile gets the same E-values from either program, and a region is
split into the same domains.
"""

import numpy as np

from profhmm.native.kernel import inlined

FIRST_STATE = 1265258399
_MULTIPLIER = 69069


@inlined
def advance(state: int) -> tuple[int, float]:
    """The next state, and a number in [0, 1)."""
    state = (state * _MULTIPLIER + 1) & 0xFFFFFFFF
    return state, state * 2.0**-32


def first_numbers(count: int) -> np.ndarray:
    powers = np.cumprod(np.full(count, _MULTIPLIER, np.uint32), dtype=np.uint32)
    increments = np.cumsum(powers, dtype=np.uint32) - powers + np.uint32(1)
    return (powers * np.uint32(FIRST_STATE) + increments) / 2**32
