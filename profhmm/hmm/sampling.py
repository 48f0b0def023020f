"""Random sequences from a model."""

import numpy as np

from profhmm.hmm.parameters import Parameters
from profhmm.native.kernel import inlined, kernel

_PIECE = 1 << 16


@inlined
def _draw(cumulative: np.ndarray, uniform: float) -> int:
    """The first entry past the draw, which therefore has a probability above zero."""
    low, high, target = 0, cumulative.size - 1, uniform * cumulative[-1]
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if cumulative[middle] > target else (middle + 1, high)
    return low


@kernel
def _walk(
    transitions: np.ndarray,
    emissions: np.ndarray,
    state: int,
    uniforms: np.ndarray,
    symbols: np.ndarray,
    path: np.ndarray,
) -> None:
    for t in range(path.size):
        state = path[t] = _draw(transitions[state], uniforms[t, 0])
        symbols[t] = _draw(emissions[state], uniforms[t, 1])


class Sampler:
    def __init__(self, parameters: Parameters) -> None:
        # The start is the row of one more state, which comes last.
        self._transitions = np.vstack([parameters.transitions, parameters.start]).cumsum(axis=1)
        self._emissions = parameters.emissions.cumsum(axis=1)

    def sample(self, length: int, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        """Symbols, and the states that emitted them."""
        symbols, path = np.empty(length, np.int64), np.empty(length, np.int64)
        for first in range(0, length, _PIECE):
            piece = slice(first, first + _PIECE)
            state = int(path[first - 1]) if first else len(self._emissions)
            uniforms = random.random((path[piece].size, 2))
            _walk(self._transitions, self._emissions, state, uniforms, symbols[piece], path[piece])
        return symbols, path
