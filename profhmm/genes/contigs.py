"""The input of the gene finders, and the windows in which they read it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from profhmm.core.alphabets import DNA
from profhmm.core.sequences import SequenceBlock
from profhmm.core.threads import lazy
from profhmm.genes.results import Contig
from profhmm.native.kernel import kernel

MIN_GAP = 10  # this many Ns in a row are a gap, as in GenBank submissions
_LONGEST_FRAME = 300_000  # longer than any known gene without introns
_C, _G = DNA.residues.index("C"), DNA.residues.index("G")

# A stretch of a contig without gaps, in 0-based half-open coordinates, which run past the ends of
# a circular contig. A window answers for the genes whose left end lies in its core.
WINDOW = np.dtype(
    [(name, np.int64) for name in ["contig", "begin", "end", "core_begin", "core_end"]]
)


@kernel
def _count_bases(
    bases: np.ndarray, starts: np.ndarray, strong: np.ndarray, plain: np.ndarray
) -> None:
    for contig in range(starts.size - 1):
        sequence = bases[starts[contig] : starts[contig + 1]]
        strong_here = plain_here = 0
        for at in range(sequence.size):
            strong_here += (sequence[at] == _C) | (sequence[at] == _G)
            plain_here += sequence[at] < 4
        strong[contig], plain[contig] = strong_here, plain_here


@dataclass(frozen=True)
class Contigs:
    block: SequenceBlock
    circular: np.ndarray  # [contig]
    soft_masking: bool = True  # whether lower case may mark repeats

    @classmethod
    def join(cls, source: str, parts: list["Contigs"]) -> "Contigs":
        if len(parts) == 1:
            return parts[0]
        circular = np.concatenate([np.zeros(0, np.bool_), *(part.circular for part in parts)])
        block = SequenceBlock.join(source, (part.block for part in parts))
        return cls(block, circular, all(part.soft_masking for part in parts))

    def __len__(self) -> int:
        return len(self.block)

    @lazy
    def titles(self) -> list[tuple[str, str]]:
        """Each contig's name and description."""
        return list(map(self.block.name_and_description, range(len(self))))

    @lazy
    def bases(self) -> np.ndarray:
        """DNA codes, laid out like the block's letters."""
        return self.block.encode(DNA)

    @lazy
    def masked(self) -> np.ndarray | None:
        """Laid out like the letters: 1 for lower case in a contig of mixed case, if any is."""
        is_lower = self.block.letters >> 5 & 1
        if not (self.soft_masking and is_lower.any()) or is_lower.all():
            return None
        for begin, end in pairwise(self.block.starts.tolist()):
            if (is_lower[begin:end] | (self.bases[begin:end] > 3)).all():
                is_lower[begin:end] = 0
        return is_lower

    @lazy
    def _base_counts(self) -> np.ndarray:
        counts = np.empty((2, len(self)), np.int64)
        _count_bases(self.bases, self.block.starts, *counts)
        return counts

    @property
    def plain_bases(self) -> np.ndarray:
        """[contig]: its number of A, C, G and T."""
        return self._base_counts[1]

    @property
    def gc(self) -> np.ndarray:
        return self._base_counts[0] / np.maximum(self.plain_bases, 1)

    def pooled_gc(self, chosen: np.ndarray) -> float:
        strong, plain = self._base_counts[:, chosen].sum(axis=1)
        return float(strong / max(plain, 1))

    def sequence(self, contig: int) -> np.ndarray:
        return self.bases[self.block.starts[contig] : self.block.starts[contig + 1]]

    def result(self, contig: int, genetic_code: int, has_introns: bool = False) -> Contig:
        """The contig as it is reported, so far without genes."""
        name, description = self.titles[contig]
        circular = bool(self.circular[contig])
        return Contig(name, description, self.sequence(contig), circular, genetic_code, has_introns)

    def windows(self, chosen: np.ndarray, core: int, margin: int, gap: int = MIN_GAP) -> np.ndarray:
        """Cover the chosen contigs with cores of up to `core` bases, and break at `gap` Ns."""
        lengths = self.block.lengths[chosen]
        whole = np.zeros(chosen.size, WINDOW)
        whole["contig"], whole["end"], whole["core_end"] = chosen, lengths, lengths
        is_cut = (lengths > core) | (lengths - self.plain_bases[chosen] >= gap)
        is_cut |= self.circular[chosen]
        cut = [
            (contig, *window)
            for contig in chosen[is_cut & (lengths > 0)]
            for window in _cut(self.sequence(contig), self.circular[contig], core, margin, gap)
        ]
        windows = np.concatenate([whole[~is_cut & (lengths > 0)], np.array(cut, WINDOW)])
        return windows[np.argsort(windows["contig"], kind="stable")]


def _cut(
    bases: np.ndarray, circular: bool, core: int, margin: int, gap: int
) -> Iterator[tuple[int, ...]]:
    pieces = _between_gaps(bases, circular, gap)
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


def _between_gaps(bases: np.ndarray, circular: bool, gap: int) -> list[tuple[int, int]]:
    unknown = bases == DNA.unknown
    if not unknown.any():
        return [(0, bases.size)]
    origin = int(unknown.argmin()) if circular else 0  # so that no run of Ns spans the ends
    edges = np.flatnonzero(np.diff(np.roll(unknown, -origin), prepend=False, append=False))
    runs = edges.reshape(-1, 2) + origin
    bounds = runs[runs[:, 1] - runs[:, 0] >= gap].ravel().tolist()
    if circular and bounds:
        bounds = [*bounds[1:], bounds[0] + bases.size]
    else:
        bounds = [0, *bounds, bases.size]
    return [
        (begin, end) for begin, end in zip(bounds[::2], bounds[1::2], strict=True) if begin < end
    ]


def _reach(bases: np.ndarray, cut: int, direction: int, margin: int, limit: int) -> int:
    """How far to read past a cut: a margin beyond the reading frames that cross it."""
    span = margin // 2
    while 0 < span < min(limit, _LONGEST_FRAME):
        begin = cut if direction > 0 else cut - span
        text = DNA.decode(bases.take(np.arange(begin, begin + span), mode="wrap")).encode()
        frames = [np.frombuffer(text, "S3", span // 3 - 1, frame) for frame in range(3)]
        if all(
            ((codons == ochre) | (codons == amber)).any()
            for codons in frames
            for ochre, amber in [(b"TAA", b"TAG"), (b"TTA", b"CTA")]
        ):
            break
        span *= 2
    return span + margin // 2


def batches(windows: np.ndarray, size: int) -> list[np.ndarray]:
    """Runs of windows with about `size` bases in each."""
    lengths = windows["end"] - windows["begin"]
    middles = np.cumsum(lengths) - lengths // 2
    return np.split(windows, np.flatnonzero(np.diff(middles // size)) + 1) if windows.size else []
