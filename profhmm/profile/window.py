"""How long a hit to a profile can be, which sizes the windows of a nucleotide search."""

import numpy as np

from profhmm.native.kernel import kernel
from profhmm.profile.model import (
    DELETE,
    DELETE_TO_DELETE,
    DELETE_TO_MATCH,
    INSERT,
    INSERT_TO_INSERT,
    INSERT_TO_MATCH,
    MATCH,
    MATCH_TO_DELETE,
    MATCH_TO_INSERT,
    MATCH_TO_MATCH,
    Profile,
)

_TAIL = 1e-7
_NEGLIGIBLE = 1e-30
_LENGTHS_PER_CALL = 1000


@kernel
def _lengthen(transitions: np.ndarray, mass: np.ndarray, lengths: int) -> int:
    """Advance [state, node] `mass` by up to `lengths` residues, while more than the tail goes on.

    Each entry is the probability of being in that state with the residues so far emitted.
    """
    last = len(transitions) - 1
    for emitted in range(lengths):
        going_on = into_match = into_delete = 0.0
        for k in range(1, last + 1):
            t = transitions[k]
            match, insert, delete = mass[MATCH, k], mass[INSERT, k], into_delete
            into_delete = match * t[MATCH_TO_DELETE] + delete * t[DELETE_TO_DELETE]
            into_delete *= into_delete > _NEGLIGIBLE
            into_insert = match * t[MATCH_TO_INSERT] + insert * t[INSERT_TO_INSERT]
            into_insert *= k < last and into_insert > _NEGLIGIBLE
            mass[MATCH, k], mass[INSERT, k] = into_match, into_insert
            going_on += into_match + into_insert
            into_match = (
                match * t[MATCH_TO_MATCH]
                + insert * t[INSERT_TO_MATCH]
                + delete * t[DELETE_TO_MATCH]
            )
            into_match *= into_match > _NEGLIGIBLE
        if going_on < _TAIL:
            return emitted
    return lengths


def max_hit_length(profile: Profile) -> int:
    """The length that under 1 in 10 million of the profile's own sequences reach."""
    mass = np.zeros((DELETE, profile.length + 1))
    mass[MATCH, 1] = 1
    transitions = np.ascontiguousarray(profile.transitions, np.float64)
    length, bound = 1, max(profile.length, min(20 * profile.length, 100_000))
    while length < bound:
        added = _lengthen(transitions, mass, _LENGTHS_PER_CALL)
        length += added
        if added < _LENGTHS_PER_CALL:
            break
    return min(length + 1, bound)
