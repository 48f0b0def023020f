"""The parameters of the exon/intron HMM."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from profhmm.core.genetic_codes import GeneticCode, genetic_code
from profhmm.core.threads import lazy
from profhmm.genes.annotated import MIN_EXON, MIN_INTRON
from profhmm.genes.durations import widening_edges
from profhmm.genes.markov import normalised, pooled, word_frequencies
from profhmm.genes.signals import Placement

# A site lies between two bases: before ATG, before GT or GC, after AG, or after the stop codon.
# An exon opens at a START or an ACCEPTOR and closes at a DONOR or a STOP, unless it is CUT off.
START, ACCEPTOR, DONOR, STOP, CUT = range(5)
SITE_NAMES = ("start", "acceptor", "donor", "stop")
EXON_KINDS = ("single", "initial", "terminal", "internal")
NO_INTRON = 3  # follows the three phases in the table of transitions

EXON_EDGES = widening_edges(MIN_EXON, 4000, 24)
EXON_TAIL_MEAN = 1500.0
LONG_INTRON = 200  # from this length on, introns are geometric
INTRON_EDGES = np.concatenate(
    [widening_edges(MIN_INTRON, 120, 30)[:-1], widening_edges(120, LONG_INTRON, 3)]
)
LONG_GAP = 1000  # an intron may span fewer Ns than this
ORDER = 5  # of the content models


class Signal(NamedTuple):
    site: int
    placement: Placement
    pseudocount: float  # the higher, the more its positions share one model


# Each site has a signal of its own name, and flanks whose use is left to their weights.
SIGNALS = {
    "start": Signal(START, Placement(-12, 20), 12),
    "start leader": Signal(START, Placement(-76, 64), 300),
    "start far": Signal(START, Placement(-332, 256), 1e6),
    "start coding": Signal(START, Placement(8, 60), 300),
    "acceptor": Signal(ACCEPTOR, Placement(-20, 24), 24),
    "acceptor intron": Signal(ACCEPTOR, Placement(-60, 40), 60),
    "acceptor coding": Signal(ACCEPTOR, Placement(4, 40), 300),
    "donor": Signal(DONOR, Placement(-4, 12), 10),
    "donor intron": Signal(DONOR, Placement(8, 40), 100),
    "donor coding": Signal(DONOR, Placement(-44, 40), 300),
    "stop": Signal(STOP, Placement(-8, 12), 24),
    "stop trailer": Signal(STOP, Placement(4, 64), 300),
    "stop far": Signal(STOP, Placement(68, 256), 1e6),
    "stop coding": Signal(STOP, Placement(-68, 60), 300),
}
BRANCH_POINT = Placement(-48, 8, shifts=32)  # from the acceptor
REACH = 340  # of any signal from its site

# Probabilities that sum to 1 along the last axis, or the expected counts behind them.
Tables = dict[str, np.ndarray]
SHAPES = {
    "coding": (3, 4**ORDER, 4),  # [place in the codon, bases before, base]
    "intron": (4**ORDER, 4),
    "intergenic": (4**ORDER, 4),
    "transitions": (4, 4),  # [phase of the intron before an exon, and after it]
    "exon lengths": (len(EXON_KINDS), EXON_EDGES.size),
    "intron lengths": (INTRON_EDGES.size,),
    "long intron ends": (2,),  # [ends here, goes on]
    "intergenic ends": (2,),
    "branch point": (BRANCH_POINT.width, 16, 4),
    "branch shifts": (BRANCH_POINT.shifts + 1,),  # the last is an intron without the motif
    **{name: (signal.placement.width, 16, 4) for name, signal in SIGNALS.items()},
}

# The score of a parse is a weighted sum of parts. These weights make it the HMM's log-odds.
_PLAIN_PARTS = [
    *SITE_NAMES,
    *(f"{kind} length" for kind in EXON_KINDS),
    "branch point",
    "coding",
    "transitions",
    "intron content",
    "intron length",
    "gene entry",
]
_EXTRA_PARTS = [
    *(name for name in SIGNALS if name not in SITE_NAMES),
    *(f"{name} squared" for name in SITE_NAMES),
    *(f"{kind} {part}" for kind in EXON_KINDS for part in ("exon", "log length", "density")),
    "coding bases",
    "exon as intron",
    "later ATG",
    "ATG distance",
    "GC donor",
    "short intron",
    "long intron",
    "long intron content",
    "intron bases",
    "intron log length",
]
# Annotated genes are whole and seldom masked, so these two start from set values.
_FIXED_PARTS = {"cut": -7.0, "masked bases": -0.14}
HMM_WEIGHTS = dict.fromkeys(_PLAIN_PARTS, 1.0) | dict.fromkeys(_EXTRA_PARTS, 0.0) | _FIXED_PARTS


@dataclass(frozen=True, eq=False)
class EukaryoteModel:
    genetic_code: int
    tables: Tables
    weights: dict[str, float]

    @property
    def code(self) -> GeneticCode:
        return genetic_code(self.genetic_code)

    @lazy
    def backgrounds(self) -> Tables:
        """For each signal, what its bases would hold if they were plain coding or other DNA."""
        return signal_backgrounds(self.tables)


def signal_backgrounds(tables: Tables) -> Tables:
    coding = pooled(word_frequencies(tables["coding"]), 2)
    other, intron = (
        normalised(pooled(word_frequencies(tables[name][None])[0], 2))
        for name in ("intergenic", "intron")
    )
    backgrounds = {"branch point": intron}
    for name, (site, (offset, width, _), _) in SIGNALS.items():
        places = offset + np.arange(width)
        in_frame = coding[places % 3] if site in (START, STOP) else coding.sum(axis=0)
        is_coding = places >= 0 if site in (START, ACCEPTOR) else places < 0
        is_coding &= name not in SITE_NAMES
        backgrounds[name] = np.where(is_coding[:, None, None], normalised(in_frame), other)
    return backgrounds
