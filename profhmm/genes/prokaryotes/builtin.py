"""Models for any GC content: for atypical genes, for short input and as the prior of training."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from profhmm.core.alphabets import AMINO
from profhmm.core.genetic_codes import CODONS, GeneticCode, genetic_code
from profhmm.genes.markov import normalised
from profhmm.genes.prokaryotes.model import ProkaryoteModel, Tables, start_mask

BACTERIAL_CODE = 11
TOP_LEVEL = 40  # GC content is rounded to levels from 0 to this
LEVEL_RANGE = (8, 30)  # beyond it, the trends are not extended

_ENDS_STRONG = np.array([codon[2] in "GC" for codon in CODONS])
_MAKES_CG = np.char.find(np.char.add([[codon[2]] for codon in CODONS], CODONS), "CG") >= 0
# Thermophiles and most archaea spell arginine AGR and isoleucine ATA, which bacteria seldom do,
# avoid CG, and prefer the amino acids IVYWREL to Q, H and T. The factors are round numbers.
_THERMOPHILE_SPELLING = np.array([{"AGA": 6, "AGG": 6, "ATA": 3}.get(codon, 1) for codon in CODONS])
_THERMOPHILE_RESIDUES = np.array(
    [1.2 if residue in "IVYWREL" else 0.67 if residue in "QHT" else 1 for residue in AMINO.symbols]
)
_THERMOPHILE_CG = 0.6


def gc_level(gc: np.ndarray | float) -> np.ndarray:
    return np.clip(np.round(np.multiply(gc, TOP_LEVEL)), *LEVEL_RANGE).astype(int)


def gc_powers(gc: np.ndarray | float) -> np.ndarray:
    """[..., power]: the terms in which every log-probability is linear."""
    centred = (np.clip(gc, *np.divide(LEVEL_RANGE, TOP_LEVEL)) - 0.5) / 0.25
    return np.stack([np.ones_like(centred), centred, centred**2], axis=-1)


@dataclass(frozen=True, eq=False)
class BuiltinModels:
    trends: Tables  # each table has a first axis more, for the powers of GC content

    def table(self, name: str, gc: np.ndarray | float) -> np.ndarray:
        return normalised(np.exp(np.tensordot(gc_powers(gc), getattr(self.trends, name), 1)))

    def coding(self, gc: float, code: GeneticCode) -> np.ndarray:
        """The trends are for code 11. A stop that gains a meaning shares its synonyms' use."""
        table, usual = self.table("coding", gc), genetic_code(BACTERIAL_CODE)
        for codon in np.flatnonzero(usual.is_stop & ~code.is_stop):
            synonyms = usual.amino_acids == code.amino_acids[codon]
            share = (gc if _ENDS_STRONG[codon] else 1 - gc) / synonyms.sum()
            table[:, codon] = share * table[:, synonyms].sum(axis=1)
            table[:, synonyms] *= 1 - share
            table[codon] = table[synonyms].mean(axis=0)
        return normalised(table * ~code.is_stop)

    def atypical(self, gc: float, code: GeneticCode) -> np.ndarray:
        """[class, codon before, codon] in three styles: usual, without codon bias, thermophilic."""
        usual = self.coding(gc, code)
        synonyms = (code.amino_acids[:, None] == code.amino_acids).astype(float)
        residues, third_gc = usual @ synonyms, usual.mean(axis=0) @ _ENDS_STRONG
        even = np.where(_ENDS_STRONG, third_gc, 1 - third_gc)
        unbiased, thermophilic = (
            residues * (spelling / (spelling @ synonyms) * ~code.is_stop)
            for spelling in (even, even * _THERMOPHILE_SPELLING)
        )
        thermophilic *= _THERMOPHILE_RESIDUES[code.amino_acids]
        thermophilic[_MAKES_CG] *= _THERMOPHILE_CG
        return normalised(np.array([usual, unbiased, thermophilic]))

    @cache  # noqa: B019 (one instance serves the process)
    def at_level(self, level: int, code_number: int) -> ProkaryoteModel:
        gc, code = level / TOP_LEVEL, genetic_code(code_number)
        tables = {name: self.table(name, gc) for name, _ in self.trends.items()}
        tables["coding"] = self.coding(gc, code)
        tables["start_codons"] = normalised(tables["start_codons"] * start_mask(code))
        tables["stop_codons"] = normalised(np.maximum(tables["stop_codons"], 0.02) * code.is_stop)
        return ProkaryoteModel.of(code_number, gc, Tables(**tables))

    def at(self, gc: float, code_number: int) -> ProkaryoteModel:
        return self.at_level(int(gc_level(gc)), code_number)
