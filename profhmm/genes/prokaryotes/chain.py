"""The lattice in which each gene follows the one before it, after a gap or an overlap.

A window's nodes are a boundary, then a gene node and a tail node for each candidate, then the next
boundary. A tail node is the geometric part of the gap after any gene so far on that strand.
"""

from typing import NamedTuple

import numpy as np

from profhmm.genes.lattice import Lattice
from profhmm.genes.prokaryotes.model import (
    CONVERGENT,
    COUPLING_DISTANCE,
    DIVERGENT,
    GAP_TAIL_MEAN,
    MAX_GAP,
    MAX_OVERLAP,
    SAME_STRAND,
)
from profhmm.genes.prokaryotes.scores import CONTIG_END
from profhmm.genes.strands import Strands
from profhmm.native.kernel import inlined, kernel

COLUMNS = MAX_OVERLAP + MAX_GAP + 1
NO_GAP = CONTIG_END * COLUMNS  # labels the edges that say nothing about gaps between genes
_NONE = -1
_STEP = 32  # the precision in bases to which neighbours are looked up


class Chain(NamedTuple):
    lattice: Lattice
    gene_nodes: np.ndarray  # [candidate]
    boundaries: np.ndarray  # the nodes before, between and after the windows
    labels: np.ndarray  # [edge]: its cell in the table of gaps, or NO_GAP
    coupled: np.ndarray  # [edge]: the candidate whose start it couples, or their number


@inlined
def _orientation(is_reverse_before: bool, is_reverse: bool) -> int:
    if is_reverse_before == is_reverse:
        return SAME_STRAND
    return CONVERGENT if is_reverse else DIVERGENT


@inlined
def _column(distance: int) -> int:
    return min(distance, MAX_GAP) + MAX_OVERLAP


@kernel
def _find_neighbours(genes: np.ndarray, earlier: np.ndarray, near: np.ndarray) -> int:
    """Candidates near[n, 0]:near[n, 1] include all that end near n's left end. Returns their total.

    earlier[step] is zero, and takes the number of candidates that end before that step.
    """
    for gene in genes:
        earlier[gene.right // _STEP + 1] += 1
    for step in range(1, earlier.size):
        earlier[step] += earlier[step - 1]
    total = 0
    for index, gene in enumerate(genes):
        near[index, 0] = earlier[max(gene.left - MAX_GAP, 0) // _STEP]
        near[index, 1] = min(earlier[(gene.left + MAX_OVERLAP) // _STEP + 1], index)
        total += near[index, 1] - near[index, 0]
    return total


@kernel
def _link(
    genes: np.ndarray,
    gene_scores: np.ndarray,
    coupling_scores: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    gaps: np.ndarray,
    neighbours: np.ndarray,
    tails: np.ndarray,
    chain: Chain,
) -> int:
    """tails[n, strand] takes the last tail node before candidate n. Returns the number of edges."""
    first_edge, sources, weights = chain.lattice
    labels, coupled = chain.labels, chain.coupled
    for edge in range(labels.size):
        labels[edge], coupled[edge] = NO_GAP, genes.size
    edge = index = 0
    for window in range(begins.size):
        first, boundary = index, 2 * index + window
        chain.boundaries[window] = boundary
        tails[index, 0] = tails[index, 1] = _NONE
        while index < genes.size and genes[index].window == window:
            gene, score, node = genes[index], gene_scores[index], 2 * index + window + 1
            chain.gene_nodes[index] = node
            first_edge[node], sources[edge] = edge, boundary
            weights[edge] = score + gaps[CONTIG_END, _column(gene.left - begins[window])]
            edge += 1
            near = max(neighbours[index, 0], first)
            for strand in range(2):
                if tails[near, strand] != _NONE:
                    orientation = _orientation(strand == 1, gene.is_reverse)
                    sources[edge] = tails[near, strand]
                    weights[edge] = score + gaps[orientation, -1]
                    labels[edge] = orientation * COLUMNS + COLUMNS - 1
                    edge += 1
            for other in range(near, neighbours[index, 1]):
                before = genes[other]
                distance = gene.left - before.right
                if (
                    before.left >= gene.left
                    or before.right == gene.right
                    or distance < -MAX_OVERLAP
                ):
                    continue
                orientation = _orientation(before.is_reverse, gene.is_reverse)
                weight = score + gaps[orientation, _column(distance)]
                if orientation == SAME_STRAND and distance < COUPLING_DISTANCE:
                    coupled[edge] = other if gene.is_reverse else index
                    weight += coupling_scores[coupled[edge]]
                sources[edge], weights[edge] = 2 * other + window + 1, weight
                labels[edge] = orientation * COLUMNS + _column(distance)
                edge += 1
            strand = int(gene.is_reverse)
            first_edge[node + 1], sources[edge], weights[edge] = edge, node, 0.0
            edge += 1
            if tails[index, strand] != _NONE:
                sources[edge], weights[edge] = tails[index, strand], 0.0
                edge += 1
            tails[index + 1, strand] = node + 1
            tails[index + 1, 1 - strand] = tails[index, 1 - strand]
            index += 1
        first_edge[2 * index + window + 1], sources[edge] = edge, boundary
        no_gene = gaps[CONTIG_END, _column(ends[window] - begins[window])]
        weights[edge] = no_gene + np.log(2 * GAP_TAIL_MEAN)
        edge += 1
        for last in range(first, index):
            sources[edge] = 2 * last + window + 1
            weights[edge] = gaps[CONTIG_END, _column(ends[window] - genes[last].right)]
            edge += 1
    first_edge[0], first_edge[-1] = 0, edge
    chain.boundaries[-1] = first_edge.size - 2
    return edge


def link(
    strands: Strands,
    genes: np.ndarray,
    gene_scores: np.ndarray,
    coupling_scores: np.ndarray,
    gaps: np.ndarray,
) -> Chain:
    """Chain the candidates. A start gains its coupling score where a gene ends just before it."""
    windows, near = strands.begins.size, np.empty((genes.size, 2), np.int32)
    earlier = np.zeros((strands.half + MAX_OVERLAP) // _STEP + 2, np.int32)
    room = _find_neighbours(genes, earlier, near) + 6 * genes.size + windows
    first_edge = np.empty(2 * genes.size + windows + 2, np.int64)
    sources, weights = np.empty(room, np.int32), np.empty(room)
    gene_nodes, boundaries = np.empty(genes.size, np.int64), np.empty(windows + 1, np.int64)
    labels, coupled = np.empty(room, np.int16), np.empty(room, np.int32)
    chain = Chain(Lattice(first_edge, sources, weights), gene_nodes, boundaries, labels, coupled)
    tails = np.empty((genes.size + 1, 2), np.int32)
    begins, ends = strands.begins, strands.ends
    edges = _link(genes, gene_scores, coupling_scores, begins, ends, gaps, near, tails, chain)
    lattice = Lattice(first_edge, sources[:edges], weights[:edges])
    return Chain(lattice, gene_nodes, boundaries, labels[:edges], coupled[:edges])
