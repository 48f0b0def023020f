"""Random sequences from a profile: each a path from its first node to its last."""

from collections.abc import Iterator
from typing import NamedTuple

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

_STEPS_PER_DRAW = 1 << 12  # a profile leaves the rest of its last draw unused
_DRAWS_PER_RUN = 256


class _Model(NamedTuple):
    """A bar is the sum of the probabilities up to an option, or infinite from the last one on."""

    letters: np.ndarray
    emission_bars: np.ndarray  # [state, node, residue]
    transition_bars: np.ndarray  # [node, next state] out of the match state
    transitions: np.ndarray


class _Place(NamedTuple):
    node: int
    state: int
    letters: int  # so many are written
    sequences: int  # and so many of these are complete


@kernel
def _to_bars(rows: np.ndarray) -> None:
    for n in range(len(rows)):
        row, total, last = rows[n], 0.0, 0
        for option in range(row.size):
            last = option if row[option] > 0 else last
            total += row[option]
            row[option] = total
        for option in range(last, row.size):
            row[option] = np.inf


@inlined
def _choose(bars: np.ndarray, uniform: float) -> int:
    choice = 0
    for option in range(bars.size):
        choice += bars[option] <= uniform
    return choice


@kernel
def _walk(
    model: _Model, place: _Place, uniforms: np.ndarray, out: np.ndarray, ends: np.ndarray
) -> _Place:
    """A step for each pair of uniforms, or until `ends` is full."""
    node, state, letters, sequences = place
    for step in range(len(uniforms)):
        t, uniform = model.transitions[node], uniforms[step, 0]
        if state == MATCH:
            bars = model.transition_bars[node]
            state = MATCH if uniform < bars[MATCH] else _choose(bars, uniform)
        elif state == INSERT:
            state = MATCH if uniform < max(t[INSERT_TO_MATCH], 1e-4) else INSERT
        else:
            state = MATCH if uniform < t[DELETE_TO_MATCH] else DELETE
        node += state != INSERT
        if node == len(model.transitions):
            ends[sequences] = letters
            node, state, sequences = 0, MATCH, sequences + 1
            if sequences == ends.size:
                break
        elif state != DELETE:
            residue = _choose(model.emission_bars[state, node], uniforms[step, 1])
            out[letters] = model.letters[residue]
            letters += 1
    return _Place(node, state, letters, sequences)


def _model(profile: Profile) -> _Model:
    emissions = np.array([profile.match, profile.insert], np.float64)
    transitions = np.array(profile.transitions, np.float64, order="C")
    from_match = transitions[:, MATCH_TO_MATCH:INSERT_TO_MATCH].copy()
    _to_bars(emissions.reshape(-1, profile.alphabet.size))
    _to_bars(from_match)
    letters = np.frombuffer(profile.alphabet.residues.encode(), np.uint8)
    return _Model(letters, emissions, from_match, transitions)


def emit(
    profile: Profile, count: int, random: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """`count` sequences, in runs: their letters end to end, and the offsets that bound each."""
    model, place = _model(profile), _Place(0, MATCH, 0, 0)
    uniforms, unfinished = np.empty((_STEPS_PER_DRAW, 2)), np.empty(0, np.uint8)
    most_steps = _STEPS_PER_DRAW * _DRAWS_PER_RUN
    while count:
        letters = np.empty(unfinished.size + most_steps, np.uint8)
        letters[: unfinished.size] = unfinished
        starts = np.zeros(min(count, most_steps) + 1, np.int64)
        place = _Place(place.node, place.state, unfinished.size, 0)
        for _ in range(_DRAWS_PER_RUN):
            place = _walk(model, place, random.random(out=uniforms), letters, starts[1:])
            if place.sequences == count:
                break
        end = starts[place.sequences]
        unfinished, count = letters[end : place.letters], count - place.sequences
        yield letters[:end], starts[: place.sequences + 1]
