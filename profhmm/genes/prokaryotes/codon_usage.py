"""What a contig that is too short to train on can still teach: its choice among synonyms."""

import numpy as np

from profhmm.genes.prokaryotes.model import TYPICAL
from profhmm.genes.prokaryotes.parse import Parse
from profhmm.genes.prokaryotes.scores import CONTENT_WEIGHT, Scores
from profhmm.genes.strands import TRIPLETS
from profhmm.native.kernel import kernel

_MIN_BASES = 240  # a shorter gene would mostly vouch for itself
_PRIOR_CODONS = 15  # what the model is worth, for each amino acid


@kernel
def _count(triplets: np.ndarray, genes: np.ndarray, counts: np.ndarray) -> None:
    for gene in genes:
        for at in range(gene.begin + 3, gene.end - 3, 3):
            counts[gene.window, triplets[np.uint64(at)]] += 1


@kernel
def _rescore(triplets: np.ndarray, genes: np.ndarray, gains: np.ndarray) -> None:
    for gene in genes:
        row, gain = gains[gene.window], 0.0
        for at in range(gene.begin + 3, gene.end - 3, 3):
            gain += row[triplets[np.uint64(at)]]
        gene.content[TYPICAL] += gain


def with_own_usage(parse: Parse, scores: Scores) -> np.ndarray:
    """The candidates, with the typical class following the long genes of their window."""
    triplets, genes, called = (
        parse.strands.triplets,
        parse.genes.copy(),
        parse.genes.take(parse.best()),
    )
    counts = np.zeros((parse.strands.begins.size, TRIPLETS))
    _count(triplets, called.compress(called["end"] - called["begin"] >= _MIN_BASES), counts)
    residues, usage = scores.model.code.amino_acids, scores.tables.coding.mean(axis=0) + 1e-9
    synonyms = (residues[:, None] == residues).astype(float)
    shares, seen = usage / (usage @ synonyms), counts[:, :64]
    ratios = (seen / shares + _PRIOR_CODONS) / (seen @ synonyms + _PRIOR_CODONS)
    _rescore(triplets, genes, np.pad(CONTENT_WEIGHT * np.log(ratios), [(0, 0), (0, 1)]))
    return genes
