"""A profile of one sequence, from a substitution matrix and gap probabilities."""

from functools import cache

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.profile.estimate import normalised_transitions
from profhmm.profile.model import MATCH_TO_MATCH, Profile, background
from profhmm.profile.window import max_hit_length

# nhmmer's DNA1 matrix (Wheeler and Eddy 2013), in the order ACGT.
_DNA1 = [[41, -32, -26, -26], [-32, 39, -38, -17], [-26, -38, 46, -31], [-26, -17, -31, 39]]


def _matrix_scores(alphabet: Alphabet) -> np.ndarray:
    if alphabet.is_nucleic:
        return np.array(_DNA1, np.float64)
    from Bio.Align import substitution_matrices

    table = substitution_matrices.load("BLOSUM62")
    order = [table.alphabet.index(residue) for residue in alphabet.residues]
    return np.array(table)[np.ix_(order, order)]


@cache
def substitution_probabilities(alphabet: Alphabet) -> np.ndarray:
    """[code, residue]: P(residue | code) implied by the matrix's scores and the background."""
    scores, null = _matrix_scores(alphabet), background(alphabet)
    chance = np.outer(null, null)
    low, high = 1e-3 / scores.max(), 50 / scores.max()
    for _ in range(60):  # bisect for the scale at which the joint probabilities sum to 1
        scale = (low + high) / 2
        joint = chance * np.exp(scale * scores)
        low, high = (low, scale) if joint.sum() > 1 else (scale, high)
    rows = alphabet.meanings @ joint
    rows[alphabet.stop :] = null
    return rows / rows.sum(axis=1, keepdims=True)


def single_sequence_profile(name: str, codes: np.ndarray, alphabet: Alphabet) -> Profile:
    """The uncalibrated profile that phmmer or nhmmer makes of a query's residue codes."""
    popen, pextend = (0.03125, 0.75) if alphabet.is_nucleic else (0.02, 0.4)
    node = [1 - 2 * popen, popen, popen, 1 - pextend, pextend, 1 - pextend, pextend]
    transitions = np.tile(node, (len(codes) + 1, 1))
    transitions[-1, MATCH_TO_MATCH] = 1 - popen
    profile = Profile(
        name,
        alphabet,
        substitution_probabilities(alphabet)[np.append(alphabet.unknown, codes)],
        np.tile(background(alphabet), (len(codes) + 1, 1)),
        normalised_transitions(transitions),
        sequence_count=1,
        stated_consensus=alphabet.decode(codes).lower(),
    )
    if alphabet.is_nucleic:
        profile.max_length = max_hit_length(profile)
    return profile
