"""A model as log-odds against intergenic DNA, in nats."""

import numpy as np

from profhmm.core.threads import lazy
from profhmm.genes.durations import at_least, length_probabilities
from profhmm.genes.eukaryotes.model import (
    EXON_EDGES,
    EXON_TAIL_MEAN,
    INTRON_EDGES,
    EukaryoteModel,
)
from profhmm.genes.markov import by_triplet, normalised
from profhmm.genes.signals import log_odds_table

INTRON_LANE = 3  # lanes 0 to 2 are the reading frames


def _content_lanes(coding: np.ndarray, intron: np.ndarray, intergenic: np.ndarray) -> np.ndarray:
    """[position % 3, triplet, next triplet, lane]: the score of the last of the six bases."""
    chains = [[*(coding[(place - frame) % 3] for frame in range(3)), intron] for place in range(3)]
    log_odds = np.log(np.array(chains) / intergenic).reshape(3, 4, 64, 64)
    return np.ascontiguousarray(np.moveaxis(by_triplet(log_odds, axes=2), 1, -1))


class Scores:
    def __init__(self, model: EukaryoteModel) -> None:
        self.model, self.tables = model, model.tables
        tables = model.tables
        self.content = _content_lanes(tables["coding"], tables["intron"], tables["intergenic"])
        self.signals = {
            name: log_odds_table(tables[name], background)
            for name, background in model.backgrounds.items()
        }

    @lazy
    def exon_lengths(self) -> np.ndarray:
        """[whole or cut, kind of exon, length], up to the geometric tail."""
        whole = [
            length_probabilities(EXON_EDGES, bins, EXON_TAIL_MEAN)
            for bins in self.tables["exon lengths"]
        ]
        cut = [at_least(row, EXON_TAIL_MEAN) for row in whole]
        # The chance that a sequence ends just here, given that it ends in an exon.
        return np.log(np.maximum(np.array([whole, normalised(np.array(cut))]), 1e-30))

    @lazy
    def intron_lengths(self) -> np.ndarray:
        """[length], up to LONG_INTRON, which is the first of the geometric tail."""
        mean = 1 / self.tables["long intron ends"][0]
        probabilities = length_probabilities(INTRON_EDGES, self.tables["intron lengths"], mean)
        return np.log(np.maximum(probabilities, 1e-30))
