"""All parses of a batch under one model: their likelihood, their posteriors and the best one."""

import numpy as np

from profhmm.core.threads import lazy
from profhmm.genes.lattice import Posteriors
from profhmm.genes.prokaryotes.candidates import Batch
from profhmm.genes.prokaryotes.chain import link
from profhmm.genes.prokaryotes.model import COUPLED, FREE, LEADERS, SPACERS, START_CONTEXT
from profhmm.genes.prokaryotes.scores import Scores
from profhmm.native.kernel import kernel

_ORF_MARGIN = 22.0  # nats below the best start with the same stop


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


@kernel
def _weigh_shifts(spacers: np.ndarray, odds: np.ndarray) -> None:
    """NumPy would broadcast row by row, and the rows are short."""
    for kind in range(len(odds)):
        for gene in range(odds.shape[1]):
            for shift in range(SPACERS):
                odds[kind, gene, shift] *= np.float32(spacers[kind, shift])


def _motif_odds(triplets: np.ndarray, sites: np.ndarray, scores: Scores) -> np.ndarray:
    """[kind of leader, site, shift], times the probability of the shift."""
    odds = np.empty((len(LEADERS), sites.size, SPACERS), np.float32)
    for kind, placement in enumerate(LEADERS.values()):
        placement.scores(triplets, sites, scores.motifs[kind], out=odds[kind])
    _weigh_shifts(scores.tables.spacers, np.exp(odds, out=odds))
    return odds


class Parse:
    def __init__(self, batch: Batch, scores: Scores, genes: np.ndarray) -> None:
        self.batch, self.strands = batch, batch.strands
        self.tables, self.genes = scores.tables, genes
        self.sites = genes["begin"].copy()
        triplets, has_start = self.strands.triplets, genes["has_start"]
        self.motif_odds = _motif_odds(triplets, self.sites, scores)
        self.leader_odds = np.ones((len(LEADERS) + 1, genes.size))  # [kind of leader, gene]
        self.leader_odds[:-1] = np.einsum("kgs->kg", self.motif_odds)
        self.mixed_odds = self.tables.leaders @ self.leader_odds  # [FREE or COUPLED, gene]
        leader = np.log(self.mixed_odds) * has_start
        context = START_CONTEXT.scores(triplets, self.sites, scores.start_context)[:, 0]
        either_class, self.class_shares = batch.base_scores(genes, scores)
        gene_scores = either_class + context * has_start + leader[FREE]
        coupling_scores = leader[COUPLED] - leader[FREE]
        self.chain = link(self.strands, genes, gene_scores, coupling_scores, scores.gaps)

    @lazy
    def _posteriors(self) -> Posteriors:
        return self.chain.lattice.posteriors()

    @lazy
    def posteriors(self) -> np.ndarray:
        """[candidate]"""
        return self._posteriors.nodes[self.chain.gene_nodes]

    @property
    def edge_posteriors(self) -> np.ndarray:
        return self._posteriors.edges

    @property
    def log_odds(self) -> np.ndarray:
        """[window]: of all its parses together."""
        return np.diff(self._posteriors.forward[self.chain.boundaries])

    def best(self) -> np.ndarray:
        """The candidates on the Viterbi path that lie in the cores."""
        lattice = self.chain.lattice
        is_visited = np.zeros(lattice.size, np.bool_)
        is_visited[lattice.sources[lattice.viterbi()]] = True
        return np.flatnonzero(is_visited[self.chain.gene_nodes] & self.genes["is_owned"])


def parse_plausible(batch: Batch, scores: Scores) -> Parse:
    return Parse(batch, scores, plausible_genes(batch, scores))
