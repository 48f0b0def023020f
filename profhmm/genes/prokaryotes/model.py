"""The parameters of the HMM, and their estimation from expected counts."""

from dataclasses import dataclass, fields, replace

import numpy as np

from profhmm.core.genetic_codes import CODONS, GeneticCode, genetic_code
from profhmm.genes.durations import widening_edges
from profhmm.genes.markov import (
    interpolated,
    normalised,
    pooled,
    with_prior,
    word_frequencies,
)
from profhmm.genes.signals import Placement

TYPICAL, CLASSES = 0, 4  # the other three are atypical
SAME_STRAND, CONVERGENT, DIVERGENT = range(3)
FREE, COUPLED = range(2)  # a start is coupled when a gene on its strand ends just before it
COUPLING_DISTANCE = 20
START_CODONS = ("ATG", "GTG", "TTG")

MIN_CODONS, MIN_CUT_CODONS = 30, 20  # the stop codon included
LENGTH_EDGES = widening_edges(MIN_CODONS, 1500, 20)  # codons
LENGTH_TAIL_MEAN = 700.0

# The distance between neighbours is negative where they overlap, and geometric from MAX_GAP on.
MAX_OVERLAP, MAX_GAP = 200, 200
GAP_EDGES = np.concatenate(
    [
        1 - widening_edges(9, MAX_OVERLAP + 1, 10)[::-1],
        np.arange(-7, 4),
        widening_edges(4, MAX_GAP, 14),
    ]
)
GAP_TAIL_MEAN = 280.0

# Offsets count from the first base of the start codon.
START_CONTEXT = Placement(offset=-3, width=36)
MOTIF_WIDTH, SPACERS = 8, 14
LEADERS = {
    "RBS": Placement(-23, MOTIF_WIDTH, SPACERS),
    "Pribnow": Placement(-23, MOTIF_WIDTH, SPACERS),  # leaderless, in bacteria
    "TATA": Placement(-38, MOTIF_WIDTH, SPACERS),  # leaderless, in archaea
}


@dataclass(frozen=True, eq=False)
class Tables:
    """Probabilities that sum to 1 along the last axis, or the expected counts behind them."""

    coding: np.ndarray  # [codon before, codon], of typical genes
    intergenic: np.ndarray  # [three bases before, base]
    classes: np.ndarray  # [class of gene]
    start_codons: np.ndarray  # [codon]
    stop_codons: np.ndarray  # [codon]
    start_context: np.ndarray  # [position, two bases before, base]
    leaders: np.ndarray  # [FREE or COUPLED, kind of leader]; the last kind has no motif
    motifs: np.ndarray  # [kind of leader, position, two bases before, base]
    spacers: np.ndarray  # [kind of leader, shift of the motif]
    lengths: np.ndarray  # [bin of LENGTH_EDGES]
    orientations: np.ndarray  # [same strand or not]
    gaps: np.ndarray  # [SAME_STRAND, CONVERGENT or DIVERGENT, bin of GAP_EDGES]

    def items(self) -> list[tuple[str, np.ndarray]]:
        return [(field.name, getattr(self, field.name)) for field in fields(self)]


SHAPES = {
    "coding": (64, 64),
    "intergenic": (64, 4),
    "classes": (CLASSES,),
    "start_codons": (64,),
    "stop_codons": (64,),
    "start_context": (START_CONTEXT.width, 16, 4),
    "leaders": (2, len(LEADERS) + 1),
    "motifs": (len(LEADERS), MOTIF_WIDTH, 16, 4),
    "spacers": (len(LEADERS), SPACERS),
    "lengths": (LENGTH_EDGES.size,),
    "orientations": (2,),
    "gaps": (3, GAP_EDGES.size),
}


def start_mask(code: GeneticCode) -> np.ndarray:
    return code.is_start & np.isin(CODONS, START_CODONS)


class Backgrounds:
    """What the signals are scored against. Only an update of the content changes it."""

    def __init__(self, tables: Tables) -> None:
        self.words = word_frequencies(tables.intergenic[None])[0]  # [three bases before, base]
        self.intergenic = normalised(pooled(self.words, 2))  # [two bases before, base]
        usage = np.full(64, 1 / 64)
        for _ in range(4):
            usage = usage @ tables.coding
        pairs = usage[:, None] * tables.coding + 1e-9
        phases = [pairs.reshape(4 ** (1 + n), 16, 4, -1).sum(axis=(0, 3)) for n in range(3)]
        coding = np.tile(normalised(np.array(phases)), (START_CONTEXT.width, 1, 1))
        upstream = np.tile(self.intergenic, (-START_CONTEXT.offset, 1, 1))
        # What the start context would hold if it were plain intergenic and coding DNA.
        self.start_context = np.concatenate([upstream, coding])[: START_CONTEXT.width]


@dataclass(frozen=True, eq=False)
class ProkaryoteModel:
    """A model of one genome. Its atypical genes follow the built-in models of their local GC."""

    genetic_code: int
    gc: float
    tables: Tables
    backgrounds: Backgrounds

    @classmethod
    def of(cls, code_number: int, gc: float, tables: Tables) -> "ProkaryoteModel":
        return cls(code_number, gc, tables, Backgrounds(tables))

    @property
    def code(self) -> GeneticCode:
        return genetic_code(self.genetic_code)

    def with_content(self, counts: Tables, prior: "ProkaryoteModel") -> "ProkaryoteModel":
        """Baum-Welch's update of the coding and intergenic emissions."""
        tables = replace(
            self.tables,
            coding=interpolated(counts.coding, prior.tables.coding, pseudocount=30),
            intergenic=interpolated(counts.intergenic, prior.tables.intergenic, pseudocount=50),
        )
        return self.of(self.genetic_code, self.gc, tables)

    def with_signals(self, counts: Tables, prior: "ProkaryoteModel") -> "ProkaryoteModel":
        """Baum-Welch's update of all else."""
        strengths = {  # what the prior is worth, in genes
            "classes": 1000,
            "start_codons": 30,
            "stop_codons": 30,
            "leaders": 10,
            "spacers": 10,
            "lengths": 2000,
            "orientations": 50,
            "gaps": 1000,
        }
        departure = prior.tables.start_context / prior.backgrounds.start_context
        context = departure * self.backgrounds.start_context
        tables = replace(
            self.tables,
            start_context=interpolated(counts.start_context, normalised(context), pseudocount=80),
            motifs=interpolated(counts.motifs, prior.tables.motifs, pseudocount=12, max_order=1),
            **{
                name: with_prior(getattr(counts, name), getattr(prior.tables, name), strength)
                for name, strength in strengths.items()
            },
        )
        return replace(self, tables=tables)
