"""The genes on the best path of a parse, with their posteriors."""

import numpy as np

from profhmm.genes.prokaryotes.model import TYPICAL
from profhmm.genes.prokaryotes.parse import Parse
from profhmm.genes.table import EDGE, EXON, GENE, Calls
from profhmm.native.kernel import kernel

_CALIBRATION = 0.28  # the power to which the odds of a gene are raised


@kernel
def _describe(
    candidates: np.ndarray,
    best: np.ndarray,
    posteriors: np.ndarray,
    stop_posteriors: np.ndarray,
    typical_shares: np.ndarray,
    triplets: np.ndarray,
    windows: np.ndarray,
    shifts: np.ndarray,
    contig_starts: np.ndarray,
    is_wanted: np.ndarray,
    found: Calls,
) -> int:
    count = 0
    for index in best:
        candidate, gene, exon = candidates[index], found.genes[count], found.exons[count]
        gene.contig, gene.length = windows[candidate.window].contig, candidate.end - candidate.begin
        contig_length = contig_starts[gene.contig + 1] - contig_starts[gene.contig]
        # A frame without a stop goes round a circle more than once.
        if gene.length > contig_length or not is_wanted[gene.contig]:
            continue
        left = triplets.size - candidate.end if candidate.is_reverse else candidate.begin
        gene.start = (left + shifts[candidate.window]) % contig_length + 1
        gene.end = gene.start + gene.length - 1
        gene.strand, gene.phase = -1 if candidate.is_reverse else 1, 0
        gene.has_start, gene.has_stop = candidate.has_start, candidate.has_stop
        gene.start_type = triplets[candidate.begin] if candidate.has_start else EDGE
        gene.gene_class = typical_shares[index] < 0.5
        # The HMM knows no pseudogenes, RNA genes or repeats, so it is too sure of its genes.
        bounded = min(max(stop_posteriors[candidate.stop_number], 1e-9), 1 - 1e-9)
        gene.posterior = 1 / (1 + (1 / bounded - 1) ** _CALIBRATION)
        gene.start_posterior = posteriors[index] / stop_posteriors[candidate.stop_number]
        gene.first_exon, gene.exon_count = count, 1
        exon.start, exon.end, exon.posterior = gene.start, gene.end, gene.posterior
        count += 1
    return count


def best_genes(parse: Parse, is_wanted: np.ndarray) -> Calls:
    """Those of the contigs for which is_wanted[contig] holds."""
    strands, best = parse.strands, parse.best()
    found = Calls(np.empty(best.size, GENE), np.empty(best.size, EXON))
    count = _describe(
        parse.genes,
        best,
        parse.posteriors,
        np.bincount(parse.genes["stop_number"], parse.posteriors).astype(float, copy=False),
        parse.class_shares[TYPICAL],
        strands.triplets,
        strands.windows,
        strands.shifts,
        strands.contigs.block.starts,
        is_wanted,
        found,
    )
    return Calls(found.genes[:count], found.exons[:count])
