"""NCBI's genetic codes, and the translation and the complement of DNA base codes."""

from dataclasses import dataclass
from functools import cache
from itertools import product

import numpy as np

from profhmm.core.alphabets import AMINO, DNA
from profhmm.core.errors import OptionError

# A plain codon's index is 16 * first + 4 * second + third.
CODONS = ["".join(bases) for bases in product(DNA.residues, repeat=3)]
_SYMBOLS = len(DNA.symbols)
_PAIRS = str.maketrans("ACGTRYMKHDBV", "TGCAYRKMDHVB")
COMPLEMENT = DNA.encode(DNA.symbols.translate(_PAIRS).encode())  # [base code]: base code


@dataclass(frozen=True, eq=False)
class GeneticCode:
    number: int
    amino_acids: np.ndarray  # [plain codon]: AMINO code
    is_start: np.ndarray  # [plain codon]
    is_stop: np.ndarray  # [plain codon]; in codes 27, 28 and 31 these also code for an amino acid
    table: np.ndarray  # [base code, base code, base code]: AMINO code, X where readings differ

    def translate(self, bases: np.ndarray) -> np.ndarray:
        """The AMINO codes of the whole codons in DNA codes, stops included."""
        codons = bases[: bases.size // 3 * 3].reshape(-1, 3)
        index = (codons[:, 0].astype(np.uint16) * _SYMBOLS + codons[:, 1]) * _SYMBOLS + codons[:, 2]
        return self.table.ravel().take(index)


@cache
def genetic_code(number: int) -> GeneticCode:
    from Bio.Data.CodonTable import unambiguous_dna_by_id as tables

    if number not in tables:
        known = ", ".join(map(str, sorted(tables)))
        raise OptionError(f"genetic code is {number}; expected one of NCBI's tables: {known}")
    ncbi = tables[number]
    amino_acids = AMINO.encode("".join(ncbi.forward_table.get(c, "*") for c in CODONS).encode())
    # [base code, base code, base code, amino acid]: whether some reading of the codon gives it.
    readings = np.eye(len(AMINO.symbols))[amino_acids].reshape(4, 4, 4, -1)
    for _ in range(3):
        readings = np.tensordot(DNA.meanings.astype(float), readings, (1, 2))
    certain = np.count_nonzero(readings, axis=-1) == 1
    return GeneticCode(
        number,
        amino_acids,
        np.array([codon in ncbi.start_codons for codon in CODONS]),
        np.array([codon in ncbi.stop_codons for codon in CODONS]),
        np.where(certain, readings.argmax(axis=-1), AMINO.unknown).astype(np.uint8),
    )
