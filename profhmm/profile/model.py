"""A Plan 7 profile as probabilities."""

from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.native.kernel import kernel

# Columns of Profile.transitions. Row k leaves node k; node 0's match state is the begin state.
(
    MATCH_TO_MATCH,
    MATCH_TO_INSERT,
    MATCH_TO_DELETE,
    INSERT_TO_MATCH,
    INSERT_TO_INSERT,
    DELETE_TO_MATCH,
    DELETE_TO_DELETE,
) = range(7)
MATCH, INSERT, DELETE = range(3)

MAX_NODES = 100_000
Number = TypeVar("Number")

# Swiss-Prot 50.8 residue frequencies: the null model that Pfam's cutoffs assume (Eddy, HMMER 3).
_AMINO_BACKGROUND = np.array(
    [
        [0.0787945, 0.0151600, 0.0535222, 0.0668298, 0.0397062],
        [0.0695071, 0.0229198, 0.0590092, 0.0594422, 0.0963728],
        [0.0237718, 0.0414386, 0.0482904, 0.0395639, 0.0540978],
        [0.0683364, 0.0540687, 0.0673417, 0.0114135, 0.0304133],
    ]
).ravel()


def background(alphabet: Alphabet) -> np.ndarray:
    """The residue probabilities of the null model."""
    return np.full(4, 0.25) if alphabet.is_nucleic else _AMINO_BACKGROUND


def background_shares(alphabet: Alphabet) -> np.ndarray:
    """[code, residue]: the null model, given the code. `*` and the gap may be any residue."""
    shares = alphabet.meanings * background(alphabet)
    shares[alphabet.stop :] = background(alphabet)
    return shares / shares.sum(axis=1, keepdims=True)


@kernel
def match_occupancy(transitions: np.ndarray, starts: np.ndarray, occupancy: np.ndarray) -> None:
    """The probability that a path through the whole profile uses each match state."""
    for p in range(starts.size - 1):
        used, occupancy[starts[p]] = 1.0, 0.0
        for row in range(starts[p] + 1, starts[p + 1]):
            stays = transitions[row - 1, MATCH_TO_MATCH] + transitions[row - 1, MATCH_TO_INSERT]
            used = used * stays + (1 - used) * transitions[row - 1, DELETE_TO_MATCH]
            occupancy[row] = used


class Calibration(NamedTuple, Generic[Number]):
    """Where the scores of random sequences lie, in bits."""

    ungapped_location: Number  # Gumbel mu
    viterbi_location: Number  # Gumbel mu
    forward_location: Number  # tau, the origin of the exponential tail
    slope: Number  # lambda, shared by all three


@dataclass(eq=False)
class Profile:
    """Arrays have a row for node 0 and one for each of the `length` nodes; strings skip node 0."""

    name: str
    alphabet: Alphabet
    match: np.ndarray = field(repr=False)  # [node, residue]; row 0 is not used
    insert: np.ndarray = field(repr=False)  # [node, residue]
    transitions: np.ndarray = field(repr=False)  # [node, 7]
    accession: str = ""
    description: str = ""
    cutoffs: dict[str, tuple[float, float]] = field(default_factory=dict)  # "GA": (target, domain)
    calibration: Calibration[float] | None = None
    sequence_count: int | None = None
    effective_count: float | None = None
    max_length: int | None = None  # of a nucleotide hit, bar a negligible tail
    columns: np.ndarray | None = field(default=None, repr=False)  # 1-based, in the alignment
    reference: str = field(default="", repr=False)  # RF annotation
    structure: str = field(default="", repr=False)  # consensus structure
    mask: str = field(default="", repr=False)  # MM annotation
    # What a file says of these two; without it they are computed from the probabilities.
    stated_consensus: str = field(default="", repr=False)
    stated_composition: np.ndarray | None = field(default=None, repr=False)

    @property
    def length(self) -> int:
        return len(self.match) - 1

    @property
    def consensus(self) -> str:
        """The likeliest residue of each node, in upper case where it dominates."""
        if self.stated_consensus:
            return self.stated_consensus
        emissions = self.match[1:]
        letters = np.frombuffer(self.alphabet.residues.encode(), np.uint8)[emissions.argmax(axis=1)]
        dominant = emissions.max(axis=1) >= (0.9 if self.alphabet.is_nucleic else 0.5)
        return np.where(dominant, letters, letters | 0x20).tobytes().decode()

    @property
    def composition(self) -> np.ndarray:
        """The mean residue composition of the sequences that the profile emits."""
        if self.stated_composition is not None:
            return self.stated_composition
        transitions, matches = np.array(self.transitions, np.float64), np.empty(self.length + 1)
        match_occupancy(transitions, np.array([0, matches.size]), matches)
        inserts = np.append(1, matches[1:]) * transitions[:, MATCH_TO_INSERT]
        inserts /= np.maximum(transitions[:, INSERT_TO_MATCH], 1e-9)
        total = matches[1:] @ self.match[1:] + inserts @ self.insert
        return total / total.sum()
