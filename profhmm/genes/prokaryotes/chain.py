"""The lattice in which each gene follows the one before it, after a gap or an overlap.

A window's nodes are a boundary, then a gene node and a tail node for each candidate, then the next
boundary. A tail node is the geometric part of the gap after any gene so far on that strand.
"""

from typing import NamedTuple

import numpy as np

from profhmm.core.sequences import offsets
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


@inlined
def _orientation(is_reverse_before: bool, is_reverse: bool) -> int:
    if is_reverse_before == is_reverse:
        return SAME_STRAND
    return CONVERGENT if is_reverse else DIVERGENT


@inlined
def _column(distance: int) -> int:
    return min(distance, MAX_GAP) + MAX_OVERLAP


@kernel
def _link(
    genes: np.ndarray,
    gene_scores: np.ndarray,
    coupling_scores: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    gaps: np.ndarray,
    first_near: np.ndarray,
    last_near: np.ndarray,
    tails: np.ndarray,
    first_edge: np.ndarray,
    sources: np.ndarray,
    weights: np.ndarray,
    labels: np.ndarray,
    coupled: np.ndarray,
) -> int:
    """Candidates first_near[n]:last_near[n] include all that end near n's left end.

    tails[n, strand] is the last tail node before candidate n.
    """
    edge = index = 0
    for window in range(begins.size):
        first, boundary = index, 2 * index + window
        tails[index, 0] = tails[index, 1] = _NONE
        while index < genes.size and genes[index].window == window:
            gene, score, node = genes[index], gene_scores[index], 2 * index + window + 1
            first_edge[node], sources[edge] = edge, boundary
            weights[edge] = score + gaps[CONTIG_END, _column(gene.left - begins[window])]
            edge += 1
            near = max(first_near[index], first)
            for strand in range(2):
                if tails[near, strand] != _NONE:
                    orientation = _orientation(strand == 1, gene.is_reverse)
                    sources[edge], weights[edge] = (
                        tails[near, strand],
                        score + gaps[orientation, -1],
                    )
                    labels[edge] = orientation * COLUMNS + COLUMNS - 1
                    edge += 1
            for other in range(near, last_near[index]):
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
            tails[index + 1, strand], tails[index + 1, 1 - strand] = (
                node + 1,
                tails[index, 1 - strand],
            )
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
    return edge


class Chain(NamedTuple):
    lattice: Lattice
    gene_nodes: np.ndarray  # [candidate]
    boundaries: np.ndarray  # the nodes before, between and after the windows
    labels: np.ndarray  # [edge]: its cell in the table of gaps, or NO_GAP
    coupled: np.ndarray  # [edge]: the candidate whose start it couples, or their number


def link(
    strands: Strands,
    genes: np.ndarray,
    gene_scores: np.ndarray,
    coupling_scores: np.ndarray,
    gaps: np.ndarray,
) -> Chain:
    """Chain the candidates. A start gains its coupling score where a gene ends just before it."""
    lefts, windows = genes["left"], strands.begins.size
    # [step]: the candidates that end before it
    earlier = offsets(np.bincount(genes["right"] // _STEP, minlength=strands.half // _STEP + 16))
    first_near = earlier.take((lefts - MAX_GAP) // _STEP, mode="clip")
    last_near = np.minimum(earlier.take((lefts + MAX_OVERLAP) // _STEP + 1), np.arange(genes.size))
    capacity = int((last_near - first_near).sum()) + 6 * genes.size + windows
    first_edge = np.empty(2 * genes.size + windows + 2, np.int64)
    sources, weights = np.empty(capacity, np.int32), np.empty(capacity)
    labels, coupled = np.full(capacity, NO_GAP, np.int16), np.full(capacity, genes.size, np.int32)
    edges = _link(
        *(genes, gene_scores, coupling_scores, strands.begins, strands.ends, gaps),
        *(first_near, last_near, np.empty((genes.size + 1, 2), np.int32)),
        *(first_edge, sources, weights, labels, coupled),
    )
    numbers = np.arange(windows + 1)
    return Chain(
        Lattice(first_edge, sources[:edges], weights[:edges]),
        2 * np.arange(genes.size) + genes["window"] + 1,
        2 * np.searchsorted(genes["window"], numbers) + numbers,
        labels[:edges],
        coupled[:edges],
    )
