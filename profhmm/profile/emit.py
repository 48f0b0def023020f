"""Random sequences from a profile: each a path from its first node to its last."""

from collections.abc import Iterator

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.profile.model import (
    DELETE,
    DELETE_TO_MATCH,
    INSERT,
    INSERT_TO_MATCH,
    MATCH,
    MATCH_TO_MATCH,
    Profile,
)

_DRAWS = 1 << 12


@inlined
def _choose(probabilities: np.ndarray, uniform: float) -> int:
    choice = 0
    for option in range(probabilities.size):
        if probabilities[option] > 0:
            choice, uniform = option, uniform - probabilities[option]
            if uniform < 0:
                break
    return choice


@kernel
def _walk(
    emissions: np.ndarray,
    transitions: np.ndarray,
    node: int,
    state: int,
    uniforms: np.ndarray,
    out: np.ndarray,
) -> tuple[int, int, int]:
    """A step for each pair of uniforms. `out` gets residues, and -1 after each sequence."""
    count = 0
    for step in range(len(uniforms)):
        t, uniform = transitions[node], uniforms[step, 0]
        if state == MATCH:
            state = _choose(t[MATCH_TO_MATCH:INSERT_TO_MATCH], uniform)
        elif state == INSERT:
            state = MATCH if uniform < max(t[INSERT_TO_MATCH], 1e-4) else INSERT
        else:
            state = MATCH if uniform < t[DELETE_TO_MATCH] else DELETE
        node += state != INSERT
        if node == len(transitions):
            out[count], node, state, count = -1, 0, MATCH, count + 1
        elif state != DELETE:
            out[count], count = _choose(emissions[state, node], uniforms[step, 1]), count + 1
    return count, node, state


def emit(profile: Profile, random: np.random.Generator) -> Iterator[str]:
    """Endless sequences."""
    emissions = np.array([profile.match, profile.insert], np.float64)
    transitions, out = np.array(profile.transitions, np.float64), np.empty(_DRAWS, np.int8)
    letters = profile.alphabet.residues.encode().ljust(256)  # -1 becomes a space
    node, state, unfinished = 0, MATCH, ""
    while True:
        count, node, state = _walk(
            emissions, transitions, node, state, random.random((_DRAWS, 2)), out
        )
        *finished, unfinished = (
            unfinished + out[:count].tobytes().translate(letters).decode()
        ).split(" ")
        yield from finished
