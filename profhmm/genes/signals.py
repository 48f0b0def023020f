"""Signals: position-specific second-order Markov models of the bases around a site.

A signal's table is [position, two bases before, base]. It lies at a fixed offset from its site,
or slides over a range of offsets, as a ribosome-binding motif or a branch point does.
"""

from typing import NamedTuple

import numpy as np

from profhmm.genes.strands import TRIPLETS
from profhmm.native.kernel import kernel

_NEGLIGIBLE_WEIGHT = 1e-3


@kernel
def _score(
    triplets: np.ndarray, sites: np.ndarray, offset: int, table: np.ndarray, scores: np.ndarray
) -> None:
    for site in range(sites.size):
        for shift in range(scores.shape[1]):
            first, score = sites[site] + offset + shift - 2, np.float32(0)
            for pair in range(len(table)):
                at = np.uint64(first + 4 * pair)
                score += table[pair, triplets[at], triplets[at + np.uint64(3)]]
            scores[site, shift] = score


@kernel
def _count(
    triplets: np.ndarray, sites: np.ndarray, offset: int, weights: np.ndarray, counts: np.ndarray
) -> None:
    for site in range(sites.size):
        for shift in range(weights.shape[1]):
            weight = weights[site, shift]
            if weight > _NEGLIGIBLE_WEIGHT:
                first = sites[site] + offset + shift - 2
                for position in range(len(counts)):
                    counts[position, triplets[np.uint64(first + position)]] += weight


@kernel
def _sum_fours(log_odds: np.ndarray, table: np.ndarray) -> None:
    for four in range(len(table)):
        for hexamer in range(4096):
            total = np.float32(0)
            for position in range(4):
                total += log_odds[four, position, hexamer >> 6 - 2 * position & 63]
            table[four, hexamer >> 6, hexamer & 63] = total


def log_odds_table(signal: np.ndarray, background: np.ndarray) -> np.ndarray:
    """[four positions, triplet, next triplet], so that one look-up scores four bases."""
    log_odds = np.log(signal / background).astype(np.float32).reshape(-1, 4, 64)
    table = np.zeros((len(log_odds), TRIPLETS, TRIPLETS), np.float32)
    _sum_fours(log_odds, table)
    return table


class Placement(NamedTuple):
    """Where a signal lies: it begins at site + offset + shift, for each shift below `shifts`.

    The width is a multiple of 4.
    """

    offset: int
    width: int
    shifts: int = 1

    def scores(
        self,
        triplets: np.ndarray,
        sites: np.ndarray,
        table: np.ndarray,
        out: np.ndarray | None = None,
    ) -> np.ndarray:
        """[site, shift]: log-odds in nats, by a table from `log_odds_table`."""
        scores = np.empty((sites.size, self.shifts), np.float32) if out is None else out
        _score(triplets, sites, self.offset, table, scores)
        return scores

    def counts(self, triplets: np.ndarray, sites: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """[position, two bases before, base], given a weight for each site and shift."""
        counts = np.zeros((self.width, TRIPLETS))
        weights = np.ascontiguousarray(weights, np.float32).reshape(sites.size, self.shifts)
        _count(triplets, sites, self.offset, weights, counts)
        return counts[:, :64].reshape(self.width, 16, 4)
