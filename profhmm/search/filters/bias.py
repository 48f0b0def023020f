"""The composition-bias filter's null model.

It has two states: one emits the background, the other the profile's mean composition, in stretches
of about an eighth of the profile. A target that owes its score to composition alone fits it well.
"""

import math

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.native.kernel import kernel
from profhmm.profile.model import background
from profhmm.search.pairs import Pairs

_STARTS_BIASED = 0.001
_RESCALE_EVERY = 64


def composition_odds(alphabet: Alphabet, compositions: np.ndarray) -> np.ndarray:
    """[profile, code] of the biased state."""
    meanings = alphabet.meanings[: alphabet.stop]
    odds = np.ones((len(compositions), len(alphabet.symbols)))
    summed = (compositions[:, None, :] * meanings).sum(axis=2)
    odds[:, : alphabet.stop] = summed / (meanings * background(alphabet)).sum(axis=1)
    return odds


@kernel
def _forward(
    odds: np.ndarray, nodes: np.ndarray, residues: np.ndarray, pairs: Pairs, out: np.ndarray
) -> None:
    for n in range(out.size):
        target, emit = residues[pairs.starts[n] : pairs.stops[n]], odds[pairs.profiles[n]]
        stretch, stay = nodes[pairs.profiles[n]] / 8, target.size / (target.size + 1)
        # Transitions are divided by the plain state's loop, which is put back at the end.
        enter, leave = (1 - stay) / stay, 1 / (stretch + 1) / stay
        remain = stretch * leave
        plain, biased = 1 - _STARTS_BIASED, _STARTS_BIASED * emit[target[0]]
        score = (target.size - 1) * math.log(stay)
        for start in range(1, target.size, _RESCALE_EVERY):
            stop = min(start + _RESCALE_EVERY, target.size)
            # Two residues to a step, since each step waits for the one before.
            for i in range(start, stop - 1, 2):
                first, second = emit[target[np.uintp(i)]], emit[target[np.uintp(i + 1)]]
                entered, remained = first * enter, first * remain
                plain, biased = (
                    (1 + leave * entered) * plain + (leave + leave * remained) * biased,
                    second * (enter + remain * entered) * plain
                    + second * (enter * leave + remain * remained) * biased,
                )
            if (stop - start) % 2:
                emitted = emit[target[stop - 1]]
                plain, biased = plain + leave * biased, emitted * (enter * plain + remain * biased)
            if plain > 1e100:
                plain, biased, score = plain * 1e-100, biased * 1e-100, score + math.log(1e100)
        out[n] = score + math.log(plain + biased)


def bias_scores(
    odds: np.ndarray, nodes: np.ndarray, residues: np.ndarray, pairs: Pairs
) -> np.ndarray:
    """Nats over the plain null model."""
    out = np.empty(pairs.profiles.size)
    _forward(odds, nodes, residues, pairs, out)
    return out
