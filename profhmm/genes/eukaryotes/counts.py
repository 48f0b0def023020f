"""Expected counts, given how likely each step of a graph is: by annotation or by posteriors."""

import numpy as np

from profhmm.genes.durations import bin_counts
from profhmm.genes.eukaryotes.graph import Graph
from profhmm.genes.eukaryotes.introns import ALONG, ENTRY, EXIT, SHORT
from profhmm.genes.eukaryotes.model import (
    ACCEPTOR,
    BRANCH_POINT,
    CUT,
    EXON_EDGES,
    EXON_KINDS,
    INTRON_EDGES,
    SHAPES,
    SIGNALS,
    START,
    STOP,
    Tables,
)
from profhmm.genes.eukaryotes.parts import branch_odds, transitions
from profhmm.genes.eukaryotes.scores import Scores
from profhmm.genes.markov import both_strands, word_counts


def expected_counts(graph: Graph, weights: np.ndarray, scores: Scores) -> Tables:
    """`weights` is by step. `scores` serves to place the branch points."""
    strands, triplets = graph.strands, graph.strands.triplets
    likely = np.flatnonzero(weights[graph.exon_steps] > 1e-3)
    exons, exon_weights = graph.exons.take(likely), weights[likely]
    introns, intron_weights = graph.introns, weights[graph.intron_steps]
    counts = {name: np.zeros(shape) for name, shape in SHAPES.items()}

    # Words of six bases that lie wholly inside a span are counted where they begin.
    last = np.maximum(exons.end - 3 * (exons.closing == STOP) - 5, exons.begin)
    for frame in range(3):
        chosen = exons.frame == frame
        words = word_counts(triplets, exons.begin[chosen], last[chosen], exon_weights[chosen])
        counts["coding"] += np.roll(words, 5 - frame, axis=0)
    counts["intron"] = word_counts(triplets, introns.begin, introns.end, intron_weights).sum(axis=0)
    begins, ends = np.append(exons.begin, introns.begin), np.append(exons.end, introns.end)
    lefts, rights = strands.on_forward_half(begins, ends)
    words = word_counts(
        triplets,
        np.append(strands.begins, lefts),
        np.append(strands.ends, rights),
        np.concatenate([np.ones(strands.begins.size), -exon_weights, -intron_weights]),
    )
    counts["intergenic"] = both_strands(words.sum(axis=0))
    counts["intergenic ends"][:] = exon_weights[exons.opening == START].sum(), words.sum()

    for name, signal in SIGNALS.items():
        chosen, sites = exons.sites(signal.site)
        counts[name] = signal.placement.counts(triplets, sites, exon_weights[chosen])
    chosen, sites = exons.sites(ACCEPTOR)
    odds = branch_odds(triplets, sites, scores)
    placed = odds * (exon_weights[chosen] / odds.sum(axis=1))[:, None]
    counts["branch point"] = BRANCH_POINT.counts(triplets, sites, placed[:, :-1])
    counts["branch shifts"] = placed.sum(axis=0)

    whole = exon_weights * (exons.opening != CUT) * (exons.closing != CUT)
    np.add.at(counts["transitions"].reshape(-1), transitions(exons), whole)
    for kind in range(len(EXON_KINDS)):
        counts["exon lengths"][kind] = bin_counts(
            EXON_EDGES, exons.end - exons.begin, whole * (exons.kind == kind)
        )
    lengths, is_entry = introns.end - introns.begin, introns.step == ENTRY
    is_first = is_entry | (introns.step == SHORT)
    counts["intron lengths"] = bin_counts(
        INTRON_EDGES, lengths + is_entry, intron_weights * is_first
    )
    in_tail = (introns.step == ALONG) | (introns.step == EXIT)
    counts["long intron ends"][:] = intron_weights @ is_entry, intron_weights @ (lengths * in_tail)
    return counts


def total(counts: list[Tables]) -> Tables:
    return {name: np.sum([part[name] for part in counts], axis=0) for name in SHAPES}
