"""The content score of any stretch, as the difference of two running sums."""

from typing import NamedTuple

import numpy as np

from profhmm.genes.strands import AMBIGUOUS, TRIPLETS, Strands
from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import convert, load_four, store

_LANES, _NO_SCORE = 4, AMBIGUOUS
_FIRST = 6  # the first position with five bases before it that begins a codon of frame 0


class Content(NamedTuple):
    triplets: np.ndarray
    table: np.ndarray  # `Scores.content`, flattened
    sums: np.ndarray  # [n, lane]: of the bases before 3n; `before` adds the others, to save memory

    @classmethod
    def of(cls, strands: Strands, table: np.ndarray) -> "Content":
        content = cls(strands.triplets, table.ravel(), np.empty((strands.size // 3, _LANES)))
        content.sums[: _FIRST // 3 + 1] = 0
        _accumulate(content)
        return content

    def up_to(self, places: np.ndarray, lanes: np.ndarray | int) -> np.ndarray:
        """In nats, of all bases before each place, in its lane."""
        sums = np.empty(places.size)
        _fill_sums(self, places, np.full(places.size, lanes, np.int8), sums)
        return sums

    def between(self, begins: np.ndarray, ends: np.ndarray, lanes: np.ndarray | int) -> np.ndarray:
        return self.up_to(ends, lanes) - self.up_to(begins, lanes)


@inlined
def _cell(triplets: np.ndarray, codon: int, place: int) -> int:
    """Of the base at 3 * codon + place."""
    at = 3 * codon + place
    return (place * TRIPLETS + triplets[np.uint64(at - 5)]) * TRIPLETS + triplets[np.uint64(at - 2)]


@kernel
def _accumulate(content: Content) -> None:
    total = load_four(content.sums, 0)
    for codon in range(_FIRST // 3, len(content.sums)):
        store(content.sums, _LANES * codon, total)
        for place in range(3):
            cell = _cell(content.triplets, codon, place)
            total += convert(load_four(content.table, _LANES * cell), np.float64)


@inlined
def before(content: Content, at: int, lane: int) -> float:
    """The score of all bases before a position."""
    codon = at // 3
    total = content.sums[np.uint64(codon), np.uint64(lane)]
    for place in range(2):
        # No branch, since it would be a guess; the cell of ambiguous bases scores 0.
        is_beyond = 3 * codon + place >= at
        cell = _cell(content.triplets, codon, place)
        cell += (_NO_SCORE - cell) * is_beyond
        total += content.table[np.uint64(_LANES * cell + lane)]
    return total


@kernel
def _fill_sums(content: Content, places: np.ndarray, lanes: np.ndarray, sums: np.ndarray) -> None:
    for index, lane in enumerate(lanes):
        sums[index] = before(content, places[index], lane)
