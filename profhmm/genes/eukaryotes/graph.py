"""The lattice of exons, introns and intergenic DNA on both strands.

Each strand's steps are made in its own direction, and those of the reverse strand are then turned
round. A node is a position and a state. Starts, stops and the ends of windows are all nodes of the
intergenic state. A long intron passes through a chain of nodes, one chain for each set of stop
codons that the bases before it could become.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from profhmm.core.genetic_codes import GeneticCode
from profhmm.genes.annotated import MIN_INTRON
from profhmm.genes.eukaryotes.exons import Exons, pairs
from profhmm.genes.eukaryotes.model import ACCEPTOR, DONOR, LONG_INTRON
from profhmm.genes.lattice import Lattice
from profhmm.genes.strands import Strands

# The steps of an intron: all of a short one; into, along and out of a chain; from or to a cut.
SHORT, ENTRY, ALONG, EXIT, CUT_OFF = range(5)
_INTERGENIC, _AFTER_EXON, _BEFORE_EXON, _CHAIN = 0, 1, 4, 7  # states; add the phase or the chain
_STATES = 32  # of each strand
_STATE_BITS = 2 * _STATES - 1  # of a node's key; the rest is its position
_MAX_CUT_INTRON = 20_000


class Introns(NamedTuple):
    begin: np.ndarray
    end: np.ndarray
    step: np.ndarray
    begin_state: np.ndarray
    end_state: np.ndarray


def _introns(begin: np.ndarray, end: np.ndarray, *labels: np.ndarray | int) -> Introns:
    return Introns(begin, end, *(np.broadcast_to(label, begin.shape) for label in labels))


@cache
def _split_stops(code: GeneticCode, phase: int) -> tuple[np.ndarray, np.ndarray]:
    """Classes of the triplets that begin a split codon, and [class, triplet that ends it]: whether
    the codon may be a stop. Each triplet lies where the codon would if there were no intron."""
    kept = 4 ** (3 - phase)
    is_stop = code.is_stop[np.arange(64)[:, None] // kept * kept + np.arange(64) % kept]
    is_stop = np.pad(is_stop & (phase > 0), (0, 1), mode="maximum")
    dangers, classes = np.unique(is_stop, axis=0, return_inverse=True)
    return classes, dangers


def _intron_steps(strands: Strands, exons: Exons, code: GeneticCode, allow_cuts: bool) -> Introns:
    triplets, (firsts, lasts) = strands.triplets, strands.segments.T
    steps, chain = [], _CHAIN
    for phase in range(3):
        donors = strands.distinct(
            exons.end[(exons.closing == DONOR) & ((exons.end - exons.frame) % 3 == phase)]
        )
        acceptors = strands.distinct(
            exons.begin[(exons.opening == ACCEPTOR) & ((exons.begin - exons.frame) % 3 == phase)]
        )
        after_exon, before_exon = _AFTER_EXON + phase, _BEFORE_EXON + phase
        last, first = (
            lasts[np.searchsorted(lasts, donors)],
            firsts[np.searchsorted(lasts, acceptors)],
        )
        classes, dangers = _split_stops(code, phase)
        before, after = classes[triplets[donors - phase]], triplets[acceptors - phase]
        near, far = pairs(
            np.searchsorted(acceptors, donors + MIN_INTRON),
            np.searchsorted(acceptors, np.minimum(donors + LONG_INTRON, last)),
            strands.size // 2,
        )
        safe = ~dangers[before[near], after[far]]
        steps.append(
            _introns(donors[near[safe]], acceptors[far[safe]], SHORT, after_exon, before_exon)
        )
        for number, danger in enumerate(dangers):
            entering = (before == number) & (donors + LONG_INTRON < last)
            links, ends = donors[entering] + LONG_INTRON - 1, last[entering]
            steps.append(_introns(donors[entering], links, ENTRY, after_exon, chain))
            joined = ends[:-1] == ends[1:]
            steps.append(_introns(links[:-1][joined], links[1:][joined], ALONG, chain, chain))
            latest = np.append(links, -1)[np.searchsorted(links, acceptors) - 1]
            leaving = (latest >= first) & ~danger[after]
            steps.append(_introns(latest[leaving], acceptors[leaving], EXIT, chain, before_exon))
            chain += 1
        cut = (acceptors - first < _MAX_CUT_INTRON) & allow_cuts
        steps.append(_introns(first[cut], acceptors[cut], CUT_OFF, _INTERGENIC, before_exon))
        cut = (last - donors < _MAX_CUT_INTRON) & allow_cuts
        steps.append(_introns(donors[cut], last[cut], CUT_OFF, after_exon, _INTERGENIC))
    return Introns(*map(np.concatenate, zip(*steps, strict=True)))


class Graph:
    """Steps are numbered: the exons, then the steps of introns, then the intergenic ones."""

    def __init__(self, strands: Strands, exons: Exons, code: GeneticCode, allow_cuts: bool) -> None:
        self.strands, self.exons = strands, exons
        self.introns = introns = _intron_steps(strands, exons, code, allow_cuts)
        self.exon_steps = slice(0, exons.begin.size)
        self.intron_steps = slice(exons.begin.size, exons.begin.size + introns.begin.size)
        opened = (exons.opening == ACCEPTOR) * (_BEFORE_EXON + (exons.begin - exons.frame) % 3)
        closed = (exons.closing == DONOR) * (_AFTER_EXON + (exons.end - exons.frame) % 3)
        near = self._keys(
            np.append(exons.begin, introns.begin), np.append(opened, introns.begin_state)
        )
        far = self._keys(np.append(exons.end, introns.end), np.append(closed, introns.end_state))
        gene_ends = (
            keys[keys & _STATE_BITS == _INTERGENIC] // (2 * _STATES) for keys in (near, far)
        )
        outside = (
            2
            * _STATES
            * strands.distinct(np.concatenate([*gene_ends, strands.begins, strands.ends]))
        )
        sources = np.append(np.minimum(near, far), outside[:-1])
        targets = np.append(np.maximum(near, far), outside[1:])
        self.lattice, self.steps = Lattice.between(sources, targets)  # steps[edge] is its number
        self.leads_outside = targets & _STATE_BITS == _INTERGENIC  # [step], from left to right

    def _keys(self, places: np.ndarray, states: np.ndarray) -> np.ndarray:
        is_reverse, forward = (
            places >= self.strands.half,
            np.minimum(places, self.strands.size - places),
        )
        return 2 * _STATES * forward + states + _STATES * (is_reverse & (states != _INTERGENIC))

    def weighted(self, step_scores: np.ndarray) -> Lattice:
        return self.lattice._replace(weights=step_scores[self.steps])

    def by_step(self, by_edge: np.ndarray) -> np.ndarray:
        values = np.empty_like(by_edge)
        values[self.steps] = by_edge
        return values

    def path_through(self, is_wanted: np.ndarray) -> np.ndarray:
        """[step]: whether it is on the path that takes the wanted exons, of whole genes, alone."""
        scores = np.zeros(self.steps.size)
        scores[self.exon_steps] = np.where(is_wanted, 1, -np.inf)
        scores[self.intron_steps][self.introns.step == CUT_OFF] = -np.inf
        return self.by_step(self.weighted(scores).viterbi())
