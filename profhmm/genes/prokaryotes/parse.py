"""All parses of a batch under one model: their likelihood, the best one, and expected counts."""

import numpy as np

from profhmm.core.threads import lazy
from profhmm.genes.durations import bin_counts
from profhmm.genes.lattice import Posteriors
from profhmm.genes.markov import both_strands, pooled, word_counts
from profhmm.genes.prokaryotes.candidates import Batch
from profhmm.genes.prokaryotes.chain import COLUMNS, NO_GAP, link
from profhmm.genes.prokaryotes.model import (
    COUPLED,
    FREE,
    GAP_EDGES,
    LEADERS,
    LENGTH_EDGES,
    SAME_STRAND,
    SPACERS,
    START_CONTEXT,
    TYPICAL,
)
from profhmm.genes.prokaryotes.scores import GAP_BINS, Scores
from profhmm.genes.strands import TRIPLETS
from profhmm.native.kernel import kernel

_ORF_MARGIN = 22.0  # nats below the best start with the same stop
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


@kernel
def _weigh_shifts(spacers: np.ndarray, odds: np.ndarray) -> None:
    for kind in range(len(odds)):
        for gene in range(odds.shape[1]):
            for shift in range(SPACERS):
                odds[kind, gene, shift] *= spacers[kind, shift]


def plausible_genes(
    batch: Batch, scores: Scores, floor: float = -3, margin: float = 11
) -> np.ndarray:
    """The candidates whose start signals could still put them on the best path.

    Without those signals, each scores at least `floor` and lies on a path within `margin` nats of
    the best.
    """
    genes = batch.candidates(scores, floor, _ORF_MARGIN)
    chain = link(
        batch.strands, genes, genes["rough_score"].copy(), np.zeros(genes.size), scores.gaps
    )
    return genes.compress(chain.lattice.near_best(margin)[chain.gene_nodes])


class Parse:
    def __init__(self, batch: Batch, scores: Scores, genes: np.ndarray) -> None:
        self.batch, self.strands, self.tables, self.genes = (
            batch,
            batch.strands,
            scores.tables,
            genes,
        )
        triplets, self._sites = self.strands.triplets, genes["begin"].copy()
        self._has_start = genes["has_start"].copy()
        odds = np.empty((len(LEADERS), genes.size, SPACERS), np.float32)
        for kind, placement in enumerate(LEADERS.values()):
            placement.scores(triplets, self._sites, scores.motifs[kind], out=odds[kind])
        np.exp(odds, out=odds)
        self._motif_odds = odds  # [kind of leader, gene, shift]
        _weigh_shifts(self.tables.spacers.astype(np.float32), odds)
        self._leader_odds = np.ones((len(LEADERS) + 1, genes.size))  # [kind of leader, gene]
        self._leader_odds[:-1] = np.einsum("kgs->kg", odds)
        self._mixed_odds = self.tables.leaders @ self._leader_odds  # [FREE or COUPLED, gene]
        leader = np.log(self._mixed_odds) * self._has_start
        context = START_CONTEXT.scores(triplets, self._sites, scores.start_context)[:, 0]
        either_class, self.class_shares = batch.base_scores(genes, scores)
        self.gene_scores = either_class + context * self._has_start + leader[FREE]
        self.coupling_scores = leader[COUPLED] - leader[FREE]
        self.chain = link(self.strands, genes, self.gene_scores, self.coupling_scores, scores.gaps)

    @lazy
    def _posteriors(self) -> Posteriors:
        return self.chain.lattice.posteriors()

    @lazy
    def posteriors(self) -> np.ndarray:
        """[candidate]"""
        return self._posteriors.nodes[self.chain.gene_nodes]

    @property
    def log_odds(self) -> np.ndarray:
        """[window]: of all its parses together."""
        return np.diff(self._posteriors.forward[self.chain.boundaries])

    @lazy
    def _owned(self) -> np.ndarray:
        return self.genes["is_owned"].copy()

    def best(self) -> np.ndarray:
        """The candidates on the Viterbi path that lie in the cores."""
        lattice = self.chain.lattice
        is_visited = np.zeros(lattice.size, np.bool_)
        is_visited[lattice.sources[lattice.viterbi()]] = True
        return np.flatnonzero(is_visited[self.chain.gene_nodes] & self._owned)

    @lazy
    def _leader_scales(self) -> np.ndarray:
        """[FREE or COUPLED, candidate]: times a leader's probability and odds, its posterior."""
        coupled = np.bincount(self.chain.coupled, self._posteriors.edges, self.genes.size + 1)[:-1]
        contexts = np.array([self.posteriors - coupled, coupled]) * self._has_start
        return np.maximum(contexts, 0) * self._owned / self._mixed_odds

    def content_counts(self) -> dict[str, np.ndarray]:
        genes, strands = self.genes, self.strands
        weights = self.posteriors * self.class_shares[TYPICAL] * self._owned
        kept = np.flatnonzero(weights > _NEGLIGIBLE)
        kept = kept[np.argsort(genes["end"][kept] << 32 | genes["begin"][kept])]
        coding = np.zeros((TRIPLETS, TRIPLETS))
        _count_codons(strands.triplets, genes.take(kept), weights[kept], coding)
        # A word is intergenic in a core, where it touches no gene.
        words = word_counts(
            strands.triplets,
            np.append(strands.cores[:, 0], genes["left"] - 5),
            np.append(strands.cores[:, 1], genes["right"]),
            np.append(np.ones(strands.begins.size), -self.posteriors),
        )
        return {
            "coding": coding[:64, :64],
            "intergenic": pooled(both_strands(words.sum(axis=0)), 3),
        }

    def signal_counts(self) -> dict[str, np.ndarray]:
        genes, triplets, sites = self.genes, self.strands.triplets, self._sites
        weights = self.posteriors * self._owned
        starts, stops = weights * self._has_start, weights * genes["has_stop"]
        shares = (self.tables.leaders.T @ self._leader_scales).astype(np.float32)
        placed = [
            odds * share[:, None] for odds, share in zip(self._motif_odds, shares, strict=False)
        ]
        gaps = self._gap_counts()
        return {
            "classes": self.class_shares @ weights,
            "start_codons": np.bincount(triplets[sites], starts, TRIPLETS)[:64],
            "stop_codons": np.bincount(triplets[genes["end"] - 3], stops, TRIPLETS)[:64],
            "start_context": START_CONTEXT.counts(triplets, sites, starts),
            "leaders": self.tables.leaders * (self._leader_scales @ self._leader_odds.T),
            "motifs": np.array(
                [
                    placement.counts(triplets, sites, shifts)
                    for placement, shifts in zip(LEADERS.values(), placed, strict=True)
                ]
            ),
            "spacers": np.array([np.einsum("gs->s", shifts, dtype=float) for shifts in placed]),
            "lengths": bin_counts(
                LENGTH_EDGES, (genes["end"] - sites) // 3, starts * genes["has_stop"]
            ),
            "orientations": np.array([gaps[SAME_STRAND].sum(), gaps[SAME_STRAND + 1 :].sum()]),
            "gaps": gaps,
        }

    def _gap_counts(self) -> np.ndarray:
        """Each gap counts with the gene after it."""
        lattice = self.chain.lattice
        is_owned = np.zeros(lattice.size, np.bool_)
        is_owned[self.chain.gene_nodes] = self._owned
        weights = self._posteriors.edges * np.repeat(is_owned, np.diff(lattice.first_edge))
        cells = np.bincount(self.chain.labels, weights, NO_GAP + 1)[:NO_GAP].reshape(-1, COLUMNS)
        return np.array([np.bincount(GAP_BINS, row, GAP_EDGES.size) for row in cells])


def parse_plausible(batch: Batch, scores: Scores) -> Parse:
    return Parse(batch, scores, plausible_genes(batch, scores))
