"""Residue alphabets, and telling them apart by content."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

ILLEGAL = 255


@dataclass(frozen=True, eq=False)
class Alphabet:
    """Codes 0..size-1 are the plain residues; the ambiguity codes follow, then `*` and the gap."""

    name: str  # as HMMER files spell it
    residues: str
    ambiguities: dict[str, str]  # code -> the residues it stands for; the last stands for all
    synonyms: dict[str, str]

    @property
    def size(self) -> int:
        return len(self.residues)

    @cached_property
    def symbols(self) -> str:
        return self.residues + "".join(self.ambiguities) + "*-"

    @property
    def unknown(self) -> int:
        return len(self.symbols) - 3

    @property
    def stop(self) -> int:
        return len(self.symbols) - 2

    @property
    def gap(self) -> int:
        return len(self.symbols) - 1

    @property
    def is_nucleic(self) -> bool:
        return self.size == 4

    @cached_property
    def code_table(self) -> np.ndarray:
        """[ASCII]: the code of each character in either case, or ILLEGAL."""
        table = np.full(256, ILLEGAL, np.uint8)
        spellings = {s: s for s in self.symbols} | self.synonyms | dict.fromkeys("._~", "-")
        for letter, symbol in spellings.items():
            table[ord(letter)] = table[ord(letter.lower())] = self.symbols.index(symbol)
        return table

    @cached_property
    def meanings(self) -> np.ndarray:
        """[code, residue]: whether the code may stand for the residue."""
        stands_for = [self.ambiguities.get(symbol, symbol) for symbol in self.symbols]
        return np.array([[r in meaning for r in self.residues] for meaning in stands_for])

    @cached_property
    def even_shares(self) -> np.ndarray:
        """[code, residue]: equal weights on the residues that a code stands for."""
        return self.meanings / np.maximum(self.meanings.sum(axis=1, keepdims=True), 1)

    def encode(self, letters: bytes) -> np.ndarray:
        return self.code_table[np.frombuffer(letters, np.uint8)]

    def decode(self, codes: np.ndarray) -> str:
        return codes.astype(np.uint8).tobytes().translate(self.symbols.encode().ljust(256)).decode()

    def __repr__(self) -> str:
        return f"<{self} alphabet>"

    def __str__(self) -> str:
        return "protein" if self.name == "amino" else self.name


def _nucleic(name: str, fourth: str, other: str) -> Alphabet:
    iupac = "R=AG Y=CT M=AC K=GT S=CG W=AT H=ACT B=CGT V=ACG D=AGT N=ACGT".replace("T", fourth)
    ambiguities = {entry[0]: entry[2:] for entry in iupac.split()}
    return Alphabet(name, "ACG" + fourth, ambiguities, {other: fourth, "X": "N", "I": "A"})


_AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
AMINO = Alphabet(
    "amino",
    _AMINO_ACIDS,
    {"B": "DN", "J": "IL", "Z": "EQ", "O": "K", "U": "C", "X": _AMINO_ACIDS},
    {},
)
DNA = _nucleic("DNA", "T", "U")
RNA = _nucleic("RNA", "U", "T")
ALPHABETS = {alphabet.name.lower(): alphabet for alphabet in (AMINO, DNA, RNA)}

_SAMPLE_SIZE = 200_000
_ENOUGH_BASES = 20  # a peptide this long is hardly ever made of A, C, G and T alone


def guess_alphabet(letters: np.ndarray) -> Alphabet | None:
    """The alphabet of ASCII letters, or None when they are too few to tell."""
    flat = letters.ravel()
    counts = np.bincount(flat[:: flat.size // _SAMPLE_SIZE + 1] | 0x20, minlength=256)

    def count(wanted: str) -> int:
        return int(counts[list(wanted.encode())].sum())

    bases, amino_only = count("acgtu"), count("efijlopqz")
    others = amino_only + count("rymkswhbvd")
    # A stray letter in long DNA is an illegal character, not a sign of protein.
    if bases >= _ENOUGH_BASES and others <= 0.2 * bases and amino_only <= 0.02 * bases:
        return RNA if count("u") > count("t") else DNA
    if amino_only or others >= _ENOUGH_BASES:
        return AMINO
    return DNA if count("n") >= _ENOUGH_BASES else None
