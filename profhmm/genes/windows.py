"""The windows in which the gene finders read their contigs."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from profhmm.core.alphabets import DNA
from profhmm.core.genetic_codes import CODONS
from profhmm.genes.contigs import Contigs
from profhmm.native.kernel import kernel

MIN_GAP = 10  # this many Ns in a row are a gap, as in GenBank submissions
_LONGEST_FRAME = 300_000  # longer than any known gene without introns
_UNKNOWN, _NO_CODON = DNA.unknown, len(CODONS)
_TAA, _TAG, _TTA, _CTA = map(CODONS.index, ["TAA", "TAG", "TTA", "CTA"])

# A stretch of a contig without gaps, in 0-based half-open coordinates, which run past the ends of
# a circular contig. A window answers for the genes whose left end lies in its core.
WINDOW = np.dtype(
    [(name, np.int64) for name in ["contig", "begin", "end", "core_begin", "core_end"]]
)


def cover(
    contigs: Contigs, chosen: np.ndarray, core: int, margin: int, gap: int = MIN_GAP
) -> np.ndarray:
    """Cover the chosen contigs with cores of up to `core` bases, and break at `gap` Ns."""
    chosen = chosen[contigs.lengths[chosen] > 0]
    lengths = contigs.lengths[chosen]
    whole = np.zeros(chosen.size, WINDOW)
    whole["contig"], whole["end"], whole["core_end"] = chosen, lengths, lengths
    is_cut = (lengths > core) | (lengths - contigs.plain_bases[chosen] >= gap)
    is_cut |= contigs.circular[chosen]
    if not is_cut.any():
        return whole
    cut = [
        (contig, *window)
        for contig in chosen[is_cut].tolist()
        for window in _cut(contigs, contig, core, margin, gap)
    ]
    windows = np.concatenate([whole[~is_cut], np.array(cut, WINDOW)])
    return windows.take(np.argsort(windows["contig"], kind="stable"))


def _cut(
    contigs: Contigs, contig: int, core: int, margin: int, gap: int
) -> Iterator[tuple[int, ...]]:
    bases, circular = contigs.sequence(contig), contigs.circular[contig]
    pieces = [(0, bases.size)]
    if ambiguous := bases.size - contigs.plain_bases[contig]:
        pieces = _between_gaps(bases, circular, gap, ambiguous // gap)
    is_closed = circular and pieces == [(0, bases.size)]
    for begin, end in pieces:
        cuts = np.linspace(begin, end, -((begin - end) // core) + 1).astype(int).tolist()
        for left, right in pairwise(cuts):
            before = _reach(bases, left, -1, margin, bases.size if is_closed else left - begin)
            after = _reach(bases, right, 1, margin, bases.size if is_closed else end - right)
            if is_closed:
                yield left - before, right + after, left, right
            else:
                yield max(left - before, begin), min(right + after, end), left, right


@kernel
def _find_gaps(bases: np.ndarray, circular: bool, gap: int, bounds: np.ndarray) -> int:
    """The begin and end of each gap. Returns how many bounds that makes."""
    at = count = 0
    while circular and at < bases.size and bases[at] == _UNKNOWN:
        at += 1  # these end the last run
    end = bases.size + at % bases.size
    at %= bases.size
    while at < end:
        begin = at
        while at < end and bases[at if at < bases.size else at - bases.size] == _UNKNOWN:
            at += 1
        if at - begin >= gap:
            bounds[count], bounds[count + 1] = begin, at
            count += 2
        # No gap fits between two looks at the sequence.
        following = at + gap
        while following < bases.size and bases[following] != _UNKNOWN:
            at, following = following, following + gap
        at += 1
    return count


def _between_gaps(bases: np.ndarray, circular: bool, gap: int, most: int) -> list[tuple[int, int]]:
    found = np.empty(2 * most, np.int64)
    bounds = found[: _find_gaps(bases, bool(circular), gap, found)].tolist()
    if circular and bounds:
        bounds = [*bounds[1:], bounds[0] + bases.size]
    else:
        bounds = [0, *bounds, bases.size]
    pieces = zip(bounds[::2], bounds[1::2], strict=True)
    return [(begin, end) for begin, end in pieces if begin < end]


@kernel
def _stops_all_frames(bases: np.ndarray, begin: int, codons: int) -> bool:
    """Whether TAA or TAG ends each of the six reading frames within so many codons."""
    stopped = 0  # a bit for each frame
    for offset in range(3 * codons):
        codon = 0
        for at in range(begin + offset, begin + offset + 3):
            base = bases[at % bases.size]
            codon = 4 * codon + (base if base < 4 else _NO_CODON)
        if codon in (_TAA, _TAG):
            stopped |= 1 << offset % 3
        elif codon in (_TTA, _CTA):
            stopped |= 8 << offset % 3
        if stopped == 0b111111:
            return True
    return False


def _reach(bases: np.ndarray, cut: int, direction: int, margin: int, limit: int) -> int:
    """How far to read past a cut: a margin beyond the reading frames that cross it."""
    span = margin // 2
    while 0 < span < min(limit, _LONGEST_FRAME):
        if _stops_all_frames(bases, cut if direction > 0 else cut - span, span // 3 - 1):
            break
        span *= 2
    return span + margin // 2


def batches(windows: np.ndarray, size: int) -> list[np.ndarray]:
    """Runs of windows with about `size` bases in each."""
    lengths = windows["end"] - windows["begin"]
    middles = np.cumsum(lengths) - lengths // 2
    return np.split(windows, np.flatnonzero(np.diff(middles // size)) + 1) if windows.size else []
