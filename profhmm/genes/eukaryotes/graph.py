"""The lattice of exons, introns and intergenic DNA on both strands.

Each strand's steps are made in its own direction, and those of the reverse strand are then turned
round. A node is a position and a state. Starts, stops and the ends of windows are all nodes of the
intergenic state.
"""

import numpy as np

from profhmm.core.genetic_codes import GeneticCode
from profhmm.genes.eukaryotes.exons import Exons
from profhmm.genes.eukaryotes.introns import (
    AFTER_EXON,
    BEFORE_EXON,
    CUT_OFF,
    INTERGENIC,
    Introns,
    intron_steps,
)
from profhmm.genes.eukaryotes.model import ACCEPTOR, DONOR
from profhmm.genes.lattice import Lattice
from profhmm.genes.strands import Strands
from profhmm.native.kernel import inlined, kernel

_STATES = 32  # of each strand
_KEYS_PER_PLACE = 2 * _STATES  # a node's key is its place on the forward half, then its state


@inlined
def _key(place: int, state: int, size: int, is_outside: np.ndarray) -> int:
    forward = min(place, size - place)
    is_outside[forward] |= state == INTERGENIC
    return (
        _KEYS_PER_PLACE * forward + state + _STATES * ((place != forward) & (state != INTERGENIC))
    )


@kernel
def _fill_keys(
    exons: Exons,
    introns: Introns,
    size: int,
    sources: np.ndarray,
    targets: np.ndarray,
    is_outside: np.ndarray,
) -> None:
    """Of the nodes that each step joins. is_outside[place] is set where one is intergenic."""
    for step in range(sources.size):
        if step < exons.begin.size:
            begin, end, frame = exons.begin[step], exons.end[step], exons.frame[step]
            opened = (exons.opening[step] == ACCEPTOR) * (BEFORE_EXON + (begin - frame) % 3)
            closed = (exons.closing[step] == DONOR) * (AFTER_EXON + (end - frame) % 3)
        else:
            index = step - exons.begin.size
            begin, end = introns.begin[index], introns.end[index]
            opened, closed = introns.begin_state[index], introns.end_state[index]
        near, far = _key(begin, opened, size, is_outside), _key(end, closed, size, is_outside)
        sources[step], targets[step] = min(near, far), max(near, far)


class Graph:
    """Steps are numbered: the exons, then the steps of introns, then the intergenic ones."""

    def __init__(self, strands: Strands, exons: Exons, code: GeneticCode, allow_cuts: bool) -> None:
        self.strands, self.exons = strands, exons
        self.introns = introns = intron_steps(strands, exons, code, allow_cuts)
        self.exon_steps = slice(0, exons.begin.size)
        self.intron_steps = slice(exons.begin.size, exons.begin.size + introns.begin.size)
        sources = np.empty(self.intron_steps.stop, np.int64)
        targets = np.empty_like(sources)
        is_outside = np.zeros(strands.half, np.bool_)
        is_outside[strands.begins] = is_outside[strands.ends] = True
        _fill_keys(exons, introns, strands.size, sources, targets, is_outside)
        outside = _KEYS_PER_PLACE * np.flatnonzero(is_outside)
        sources = np.append(sources, outside[:-1])
        targets = np.append(targets, outside[1:])
        self.lattice, self.steps = Lattice.between(sources, targets)  # steps[edge] is its number
        # [step], from left to right
        self.leads_outside = targets & (_KEYS_PER_PLACE - 1) == INTERGENIC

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
