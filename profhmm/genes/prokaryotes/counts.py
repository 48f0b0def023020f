"""The expected counts of a parse, for Baum-Welch. Only the cores of the windows count."""

import numpy as np

from profhmm.genes.durations import bin_counts
from profhmm.genes.markov import both_strands, pooled, word_counts
from profhmm.genes.prokaryotes.chain import COLUMNS, NO_GAP, Chain
from profhmm.genes.prokaryotes.model import (
    COUPLED,
    FREE,
    GAP_EDGES,
    LEADERS,
    LENGTH_EDGES,
    SAME_STRAND,
    SHAPES,
    SPACERS,
    START_CONTEXT,
    TYPICAL,
)
from profhmm.genes.prokaryotes.parse import Parse
from profhmm.genes.prokaryotes.scores import GAP_BINS
from profhmm.genes.strands import TRIPLETS
from profhmm.native.kernel import kernel

_NEGLIGIBLE = 1e-3  # a posterior that adds nothing to the emission counts


@kernel
def _count_codons(
    triplets: np.ndarray, genes: np.ndarray, weights: np.ndarray, counts: np.ndarray
) -> None:
    """The genes come in the order of their begins within each stop, so no codon is read twice."""
    weight = 0.0
    for index in range(genes.size):
        gene = genes[index]
        weight += weights[index]
        goes_on = index + 1 < genes.size and genes[index + 1].end == gene.end
        last = genes[index + 1].begin if goes_on else gene.end - 3 - 3 * gene.has_stop
        for at in range(gene.begin, last, 3):
            counts[triplets[np.uint64(at)], triplets[np.uint64(at + 3)]] += weight
        weight *= goes_on


def content_counts(parse: Parse) -> dict[str, np.ndarray]:
    genes, strands = parse.genes, parse.strands
    weights = parse.posteriors * parse.class_shares[TYPICAL] * genes["is_owned"]
    kept = np.flatnonzero(weights > _NEGLIGIBLE)
    kept = kept[np.argsort(genes["end"][kept] << 32 | genes["begin"][kept])]
    coding = np.zeros((TRIPLETS, TRIPLETS))
    _count_codons(strands.triplets, genes.take(kept), weights[kept], coding)
    # A word is intergenic in a core, where it touches no gene.
    words = word_counts(
        strands.triplets,
        np.append(strands.cores[:, 0], genes["left"] - 5),
        np.append(strands.cores[:, 1], genes["right"]),
        np.append(np.ones(strands.begins.size), -parse.posteriors),
    )
    return {"coding": coding[:64, :64], "intergenic": pooled(both_strands(words.sum(axis=0)), 3)}


@kernel
def _count_edges(
    genes: np.ndarray,
    chain: Chain,
    posteriors: np.ndarray,
    coupled: np.ndarray,
    cells: np.ndarray,
    gaps: np.ndarray,
) -> None:
    """Add to coupled[candidate], cells[label] and its bins. A gap counts with the gene after it."""
    for index, node in enumerate(chain.gene_nodes):
        for edge in range(chain.lattice.first_edge[node], chain.lattice.first_edge[node + 1]):
            coupled[chain.coupled[edge]] += posteriors[edge]
            cells[chain.labels[edge]] += posteriors[edge] * genes[index].is_owned
    for label in range(NO_GAP):
        gaps[label // COLUMNS, GAP_BINS[label % COLUMNS]] += cells[label]


@kernel
def _count_ends(
    triplets: np.ndarray,
    genes: np.ndarray,
    posteriors: np.ndarray,
    coupled: np.ndarray,
    mixed_odds: np.ndarray,
    weights: np.ndarray,
    scales: np.ndarray,
    codons: np.ndarray,
) -> None:
    """Add to codons[start or stop, triplet]. Fill weights[any, with a start or whole, candidate],
    and scales[FREE or COUPLED, candidate]: times a leader's probability and odds, its posterior."""
    for index, gene in enumerate(genes):
        weight, has_start = posteriors[index] * gene.is_owned, gene.has_start & gene.is_owned
        weights[0, index], weights[1, index] = weight, weight * has_start
        weights[2, index] = weight * has_start * gene.has_stop
        codons[0, triplets[gene.begin]] += weight * has_start
        codons[1, triplets[gene.end - 3]] += weight * gene.has_stop
        free = max(posteriors[index] - coupled[index], 0.0)
        scales[FREE, index] = free * has_start / mixed_odds[FREE, index]
        scales[COUPLED, index] = coupled[index] * has_start / mixed_odds[COUPLED, index]


@kernel
def _place_motifs(
    odds: np.ndarray, shares: np.ndarray, placed: np.ndarray, spacers: np.ndarray
) -> None:
    """Fill placed[kind of leader, candidate, shift] with posteriors, and add them to `spacers`."""
    for kind in range(len(odds)):
        for gene in range(odds.shape[1]):
            share = np.float32(shares[kind, gene])
            for shift in range(SPACERS):
                placed[kind, gene, shift] = odds[kind, gene, shift] * share
                spacers[kind, shift] += placed[kind, gene, shift]


def signal_counts(parse: Parse) -> dict[str, np.ndarray]:
    genes, triplets, sites = parse.genes, parse.strands.triplets, parse.sites
    coupled, gaps = np.zeros(genes.size + 1), np.zeros((3, GAP_EDGES.size))
    _count_edges(genes, parse.chain, parse.edge_posteriors, coupled, np.zeros(NO_GAP + 1), gaps)
    weights, scales = np.empty((3, genes.size)), np.empty((2, genes.size))
    codons = np.zeros((2, TRIPLETS))
    _count_ends(
        triplets, genes, parse.posteriors, coupled, parse.mixed_odds, weights, scales, codons
    )
    placed, spacers = np.empty_like(parse.motif_odds), np.zeros(SHAPES["spacers"])
    _place_motifs(parse.motif_odds, parse.tables.leaders.T @ scales, placed, spacers)
    motifs = [
        placement.counts(triplets, sites, placed[kind])
        for kind, placement in enumerate(LEADERS.values())
    ]
    return {
        "classes": parse.class_shares @ weights[0],
        "start_codons": codons[0, :64],
        "stop_codons": codons[1, :64],
        "start_context": START_CONTEXT.counts(triplets, sites, weights[1]),
        "leaders": parse.tables.leaders * (scales @ parse.leader_odds.T),
        "motifs": np.array(motifs),
        "spacers": spacers,
        "lengths": bin_counts(LENGTH_EDGES, (genes["end"] - sites) // 3, weights[2]),
        "orientations": np.array([gaps[SAME_STRAND].sum(), gaps[SAME_STRAND + 1 :].sum()]),
        "gaps": gaps,
    }
