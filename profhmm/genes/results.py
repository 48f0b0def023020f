"""Genes as the finders report them."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from profhmm.core.alphabets import AMINO, DNA
from profhmm.core.encoding import reverse_complement
from profhmm.core.genetic_codes import genetic_code


class Exon(NamedTuple):
    """A coding stretch, 1-based and inclusive. It may run past the end of a circular contig."""

    start: int
    end: int
    posterior: float = 1.0


@dataclass(slots=True)
class Gene:
    """A protein-coding gene, from its start codon to the end of its stop codon."""

    contig: "Contig" = field(repr=False, compare=False)
    strand: int  # 1 or -1
    exons: tuple[Exon, ...]  # from left to right
    has_start: bool = True  # False where a contig end or a gap cuts the gene
    has_stop: bool = True
    phase: int = 0  # bases before the first whole codon, if the start is missing
    posterior: float = 1.0  # of this stop codon; with introns, of this whole structure
    start_posterior: float = 1.0  # of this start; without introns, given the stop
    notes: dict[str, str] = field(default_factory=dict)
    id: str = ""

    @property
    def start(self) -> int:
        """The left end, on either strand."""
        return self.exons[0].start

    @property
    def end(self) -> int:
        return self.exons[-1].end

    @property
    def partial(self) -> tuple[bool, bool]:
        """Whether the left end and the right end are cut off."""
        cut = not self.has_start, not self.has_stop
        return cut if self.strand > 0 else (cut[1], cut[0])

    @property
    def exon_phases(self) -> list[int]:
        """For each exon, the bases before its first whole codon."""
        phases = [self.phase]
        for exon in self.exons[:: self.strand][:-1]:
            phases.append((phases[-1] - (exon.end - exon.start + 1)) % 3)
        return phases[:: self.strand]

    @property
    def bases(self) -> np.ndarray:
        """The DNA codes of the spliced coding sequence."""
        pieces = [self.contig.stretch(exon.start - 1, exon.end) for exon in self.exons]
        joined = np.concatenate(pieces) if len(pieces) > 1 else pieces[0]
        return joined if self.strand > 0 else reverse_complement(joined)

    @property
    def dna(self) -> str:
        return DNA.decode(self.bases)

    @property
    def residues(self) -> np.ndarray:
        """The AMINO codes of its whole codons."""
        return genetic_code(self.contig.genetic_code).translate(self.bases[self.phase :])

    @property
    def protein(self) -> str:
        """The translation, without the stop. Any start codon reads as M."""
        text = AMINO.decode(self.residues[: -1 if self.has_stop else None])
        return "M" + text[1:] if self.has_start else text


@dataclass(slots=True)
class Contig:
    """A sequence of the input, with its genes from left to right."""

    name: str
    description: str
    bases: np.ndarray = field(repr=False, compare=False)  # DNA codes
    circular: bool
    genetic_code: int
    has_introns: bool = False  # whether the model that annotated it allows them
    genes: list[Gene] = field(default_factory=list, repr=False)

    def __len__(self) -> int:
        return self.bases.size

    def stretch(self, begin: int, end: int) -> np.ndarray:
        if end <= self.bases.size:
            return self.bases[begin:end]
        return self.bases.take(np.arange(begin, end), mode="wrap")


class Transcript(NamedTuple):
    """A coding sequence as an annotation file gives it, right or wrong."""

    name: str
    contig: str
    strand: int  # 0 where the file gives none, or more than one
    exons: tuple[Exon, ...]  # from left to right
