"""What a contig that is too short to train on can still teach: its choice among synonyms."""

import numpy as np

from profhmm.genes.prokaryotes.model import TYPICAL
from profhmm.genes.prokaryotes.parse import Parse
from profhmm.genes.prokaryotes.scores import CONTENT_WEIGHT, Scores
from profhmm.genes.strands import AMBIGUOUS, TRIPLETS
from profhmm.native.kernel import inlined, kernel

_MIN_BASES = 240  # a shorter gene would mostly vouch for itself
_PRIOR_CODONS = 15  # what the model is worth, for each amino acid


@inlined
def _to_gains(
    counts: np.ndarray, residues: np.ndarray, shares: np.ndarray, totals: np.ndarray
) -> None:
    """Turn counts of codons into what each adds to a score. `shares` are among synonyms."""
    for residue in range(totals.size):
        totals[residue] = _PRIOR_CODONS
    for codon, residue in enumerate(residues):
        totals[residue] += counts[codon]
    for codon, residue in enumerate(residues):
        ratio = (counts[codon] / shares[codon] + _PRIOR_CODONS) / totals[residue]
        counts[codon] = CONTENT_WEIGHT * np.log(ratio)
    counts[AMBIGUOUS] = 0


@kernel
def _rescore(
    triplets: np.ndarray,
    genes: np.ndarray,
    called: np.ndarray,
    residues: np.ndarray,
    shares: np.ndarray,
    totals: np.ndarray,
    gains: np.ndarray,
    out: np.ndarray,
) -> None:
    """gains[window, triplet] is zero, and first takes the counts."""
    for index in called:
        gene = genes[index]
        if gene.end - gene.begin >= _MIN_BASES:
            for at in range(gene.begin + 3, gene.end - 3, 3):
                gains[gene.window, triplets[np.uint64(at)]] += 1
    for window in range(len(gains)):
        _to_gains(gains[window], residues, shares, totals)
    for index, gene in enumerate(genes):
        row, gain = gains[gene.window], 0.0
        for at in range(gene.begin + 3, gene.end - 3, 3):
            gain += row[triplets[np.uint64(at)]]
        out[index] = gene
        out[index].content[TYPICAL] += gain


def with_own_usage(parse: Parse, scores: Scores) -> np.ndarray:
    """The candidates, with the typical class following the long genes of their window."""
    residues, usage = scores.model.code.amino_acids, scores.tables.coding.mean(axis=0) + 1e-9
    totals = np.bincount(residues, usage)
    shares, gains = usage / totals[residues], np.zeros((parse.strands.begins.size, TRIPLETS))
    triplets, genes = parse.strands.triplets, np.empty_like(parse.genes)
    _rescore(triplets, parse.genes, parse.best(), residues, shares, totals, gains, genes)
    return genes
