"""A Plan 7 profile as probabilities."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from profhmm.core.alphabets import Alphabet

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


class Calibration(NamedTuple):
    """Where the scores of random sequences lie, in bits."""

    ungapped_location: float  # Gumbel mu
    viterbi_location: float  # Gumbel mu
    forward_location: float  # tau, the origin of the exponential tail
    slope: float  # lambda, shared by all three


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
    calibration: Calibration | None = None
    sequence_count: int | None = None
    effective_count: float | None = None
    max_length: int | None = None  # of a nucleotide hit, bar a negligible tail
    columns: np.ndarray | None = field(default=None, repr=False)  # 1-based, in the alignment
    reference: str = field(default="", repr=False)  # RF annotation
    structure: str = field(default="", repr=False)  # consensus structure
    mask: str = field(default="", repr=False)  # MM annotation

    @property
    def length(self) -> int:
        return len(self.match) - 1

    @property
    def consensus(self) -> str:
        """The likeliest residue of each node, in upper case where it dominates."""
        emissions = self.match[1:]
        letters = np.frombuffer(self.alphabet.residues.encode(), np.uint8)[emissions.argmax(axis=1)]
        dominant = emissions.max(axis=1) >= (0.9 if self.alphabet.is_nucleic else 0.5)
        return np.where(dominant, letters, letters | 0x20).tobytes().decode()
