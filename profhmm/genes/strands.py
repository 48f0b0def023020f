"""Windows of DNA laid out for the kernels.

The windows lie end to end with padding between them, and the reverse complement of that whole row
follows it. A kernel therefore reads one direction only: the stretch left:right of the forward
half is size - right:size - left on the other strand.
"""

import numpy as np

from profhmm.core.alphabets import AMINO, DNA
from profhmm.core.arrays import offsets
from profhmm.core.genetic_codes import COMPLEMENT, GeneticCode
from profhmm.core.threads import lazy
from profhmm.genes.contigs import Contigs
from profhmm.native.kernel import kernel

AMBIGUOUS = 64  # the triplet that holds anything but A, C, G and T
TRIPLETS = 65
_UNKNOWN = DNA.unknown
_C, _G = DNA.residues.index("C"), DNA.residues.index("G")


@kernel
def _copy_windows(
    source: np.ndarray,
    contig_starts: np.ndarray,
    windows: np.ndarray,
    begins: np.ndarray,
    row: np.ndarray,
) -> None:
    for index in range(windows.size):
        window = windows[index]
        contig = source[contig_starts[window.contig] : contig_starts[window.contig + 1]]
        at = window.begin
        while at < window.end:
            piece = contig[at % contig.size :][: window.end - at]
            out = row[begins[index] + at - window.begin :]
            for i in range(piece.size):
                out[i] = piece[i]
            at += piece.size


@kernel
def _fill_triplets(bases: np.ndarray, forward: np.ndarray, reverse: np.ndarray) -> None:
    for at in range(bases.size - 2):
        first, second, third = bases[at], bases[at + 1], bases[at + 2]
        is_plain = np.uint8(first | second | third) < 4
        forward[at] = np.uint8(16 * first + 4 * second + third) if is_plain else AMBIGUOUS
    last = bases.size - 3
    for at in range(last + 1):
        triplet = forward[np.uint64(last - at)]
        mirrored = np.uint8((triplet & 3) << 4 | triplet & 12 | triplet >> 4)
        reverse[at] = AMBIGUOUS if triplet == AMBIGUOUS else np.uint8(63 - mirrored)


@kernel
def _fill_gc_levels(
    bases: np.ndarray,
    begins: np.ndarray,
    ends: np.ndarray,
    radius: int,
    top_level: int,
    totals: np.ndarray,
    levels: np.ndarray,
) -> None:
    """An ambiguous base counts as half a G."""
    total = np.int32(0)
    for at in range(bases.size):
        totals[at] = total
        total += 2 * ((bases[at] == _C) | (bases[at] == _G)) + (bases[at] > 3)
    for window in range(begins.size):
        sums, out = totals[begins[window] : ends[window] + 1], levels[begins[window] : ends[window]]
        width = min(2 * radius + 1, out.size)
        scale, before = np.float32(top_level / (2 * width)), min(radius, out.size - 1)
        inner, ahead = out[before : before + out.size - width + 1], sums[width:]
        for at in range(inner.size):
            inner[at] = np.uint8(np.float32(ahead[at] - sums[at]) * scale + np.float32(0.5))
        for at in range(before):
            out[at] = inner[0]
        for at in range(before + inner.size, out.size):
            out[at] = inner[-1]
    half, reverse = bases.size, levels[bases.size :]
    for at in range(half):
        reverse[at] = levels[np.uint64(half - 1 - at)]


class Strands:
    def __init__(
        self, contigs: Contigs, windows: np.ndarray, code: GeneticCode, padding: int = 64
    ) -> None:
        """No signal may read further than `padding` from its site."""
        self.contigs, self.windows = contigs, windows
        lengths = windows["end"] - windows["begin"]
        places = offsets(lengths + padding) + padding
        self.begins, self.ends = places[:-1], places[:-1] + lengths  # [window], forward half
        self.half = int(places[-1])
        self.size = 2 * self.half
        self.bases = self.lay_out(contigs.bases, _UNKNOWN)
        # [position]: the three bases that begin there
        self.triplets = np.full(self.size, AMBIGUOUS, np.uint8)
        _fill_triplets(self.bases, self.triplets[: self.half], self.triplets[self.half :])
        chosen = windows["contig"]
        self.has_ambiguity = (contigs.plain_bases[chosen] < contigs.lengths[chosen]).any()
        if self.has_ambiguity:
            self._mark_ambiguous_stops(code)

    def lay_out(self, values: np.ndarray, padding: int) -> np.ndarray:
        """The forward half, of any bytes that are indexed like the contigs' letters."""
        row = np.full(self.half, padding, np.uint8)
        _copy_windows(values, self.contigs.block.starts, self.windows, self.begins, row)
        return row

    def _mark_ambiguous_stops(self, code: GeneticCode) -> None:
        """A triplet such as TAR stops a gene whichever way it is read."""
        unsure = np.flatnonzero((self.bases > 3) & (self.bases < _UNKNOWN))
        sites = (unsure[:, None] - np.arange(3)).ravel()
        codons = self.bases[sites[:, None] + np.arange(3)]
        for at, read in (sites, codons), (self.size - 3 - sites, COMPLEMENT[codons[:, ::-1]]):
            self.triplets[at[code.translate(read.ravel()) == AMINO.stop]] = code.is_stop.argmax()

    @lazy
    def segments(self) -> np.ndarray:
        """[segment, (begin, end)]: the windows on both strands, in the order of their positions."""
        forward = np.stack([self.begins, self.ends], axis=1)
        return np.concatenate([forward, self.size - forward[::-1, ::-1]])

    def gc_levels(self, radius: int, top_level: int) -> np.ndarray:
        """[position]: the GC content within `radius` bases, on a scale from 0 to `top_level`."""
        totals, levels = np.empty(self.half, np.int32), np.zeros(self.size, np.uint8)
        _fill_gc_levels(self.bases, self.begins, self.ends, radius, top_level, totals, levels)
        return levels

    def on_forward_half(
        self, begins: np.ndarray, ends: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The left and right ends of stretches on either strand."""
        return np.minimum(begins, self.size - ends), np.minimum(ends, self.size - begins)

    def window_of(self, lefts: np.ndarray) -> np.ndarray:
        """The windows that hold positions of the forward half."""
        return np.searchsorted(self.begins, lefts, side="right") - 1

    @lazy
    def shifts(self) -> np.ndarray:
        """[window]: what to add to a position of the forward half for its place in the contig."""
        return self.windows["begin"] - self.begins

    @lazy
    def cores(self) -> np.ndarray:
        """[window, (begin, end)] in the forward half."""
        return np.stack([self.windows[end] - self.shifts for end in ("core_begin", "core_end")], 1)
