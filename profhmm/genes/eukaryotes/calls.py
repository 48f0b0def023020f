"""The genes on the best path through a graph, with their posteriors."""

from typing import Any

import numpy as np

from profhmm.genes.eukaryotes.exons import Exons
from profhmm.genes.eukaryotes.graph import Graph
from profhmm.genes.eukaryotes.model import START, STOP
from profhmm.genes.lattice import Lattice, Posteriors
from profhmm.genes.table import EXON, GENE, Calls
from profhmm.native.kernel import inlined, kernel


@kernel
def _sum_openings(
    begins: np.ndarray, steps: np.ndarray, posteriors: np.ndarray, openings: np.ndarray
) -> None:
    """openings[position] is the posterior that an exon begins there."""
    for edge in range(steps.size):
        if posteriors[edge] > 0 and steps[edge] < begins.size:
            openings[begins[steps[edge]]] += posteriors[edge]


@inlined
def _set_ends(gene: Any, exons: Exons, head: int, tail: int, openings: np.ndarray) -> None:
    gene.has_start = exons.opening[head] == START
    gene.has_stop = exons.closing[tail] == STOP
    gene.phase = (exons.frame[head] - exons.begin[head]) % 3
    gene.start_posterior = openings[exons.begin[head]]


@kernel
def _follow(
    path: np.ndarray,
    steps: np.ndarray,
    sources: np.ndarray,
    leads_outside: np.ndarray,
    posteriors: Posteriors,
    exons: Exons,
    openings: np.ndarray,
    window_ends: np.ndarray,
    shifts: np.ndarray,
    contigs: np.ndarray,
    found: Calls,
    counts: np.ndarray,
) -> tuple[int, int]:
    """`path` has the edges of exons and introns. Returns the numbers of genes and exons found."""
    size = openings.size
    genes = used = window = leftmost = rightmost = 0
    is_inside = False
    for edge in path:
        gene, step, chance = found.genes[genes], steps[edge], posteriors.edges[edge]
        if is_inside:  # each step after the first is likely in its share of the node that it leaves
            gene.posterior *= chance / max(posteriors.nodes[sources[edge]], 1e-300)
        else:
            gene.posterior, gene.first_exon, gene.length = chance, used, 0
        if step < exons.begin.size:
            left, right = exons.begin[step], exons.end[step]
            gene.strand = 1 if 2 * left < size else -1
            if gene.strand < 0:
                left, right = size - right, size - left
            while window_ends[window] <= left:
                window += 1
            exon = found.exons[used]
            exon.start, exon.end = left + shifts[window] + 1, right + shifts[window]
            exon.posterior = chance
            if used == gene.first_exon:
                leftmost, gene.start = step, exon.start
            rightmost, gene.end = step, exon.end
            gene.length += right - left
            used += 1
        is_inside = not leads_outside[step]
        if not is_inside:
            gene.contig, gene.exon_count = contigs[window], used - gene.first_exon
            head, tail = (leftmost, rightmost) if gene.strand > 0 else (rightmost, leftmost)
            _set_ends(gene, exons, head, tail, openings)
            if gene.length - gene.phase >= 3 + 3 * gene.has_stop:
                genes += 1
                counts[window] += 1
    return genes, used


def best_genes(graph: Graph, lattice: Lattice) -> tuple[Calls, np.ndarray]:
    """The genes from left to right, and how many each window has."""
    strands, posteriors = graph.strands, lattice.posteriors()
    path = np.flatnonzero(lattice.viterbi())
    path = path[graph.steps[path] < graph.intron_steps.stop]
    openings = np.zeros(strands.size)
    _sum_openings(graph.exons.begin, graph.steps, posteriors.edges, openings)
    found = Calls(np.zeros(path.size, GENE), np.empty(path.size, EXON))
    counts = np.zeros(strands.windows.size, np.int64)
    genes, exons = _follow(
        path,
        graph.steps,
        lattice.sources,
        graph.leads_outside,
        posteriors,
        graph.exons,
        openings,
        strands.ends,
        strands.shifts,
        strands.windows["contig"].copy(),
        found,
        counts,
    )
    return Calls(found.genes[:genes].copy(), found.exons[:exons].copy()), counts
