"""Sequences as a search sees them: proteins, both strands of DNA, or its six-frame ORFs."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from profhmm.core.alphabets import AMINO, DNA
from profhmm.core.errors import InputError
from profhmm.core.genetic_codes import genetic_code, reverse_complement
from profhmm.core.sequences import SequenceBlock, offsets
from profhmm.core.threads import lazy
from profhmm.search.filters.seeds import TargetWords, index_targets

MIN_ORF_CODONS = 20
MAX_PROTEIN_RESIDUES = 10_000_000
_GAP_CODONS = 32  # so many unknown codons in a row are a gap in the assembly, which ends an ORF


class Targets(NamedTuple):
    """Target n is residues[starts[n]:starts[n + 1]], made from record records[n] of the block."""

    block: SequenceBlock
    residues: np.ndarray
    starts: np.ndarray
    records: np.ndarray
    origins: np.ndarray  # where in the record its first residue starts, from 1
    steps: np.ndarray  # letters of the record to a residue; negative on the minus strand
    on_dna: bool

    def containing(self, places: np.ndarray) -> np.ndarray:
        """The targets that hold these offsets into `residues`."""
        return np.searchsorted(self.starts, places, side="right") - 1

    def coordinates(self, starts: np.ndarray, stops: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The first and last letter in the record, from 1, of each residues[start:stop]."""
        targets = self.containing(starts)
        step = self.steps[targets]
        first = self.origins[targets] + (starts - self.starts[targets]) * step
        return first, first + (stops - starts) * step - np.sign(step)

    def slices(self, size: int, whole_targets: bool) -> list["Slice"]:
        """Ranges of `residues` of about this size, which cover them."""
        edges = np.linspace(0, self.residues.size, -(-self.residues.size // size) + 1).astype(int)
        if whole_targets:
            edges = self.starts[np.searchsorted(self.starts, edges)]
        return [Slice(self, a, b) for a, b in pairwise(edges.tolist()) if a < b]


class Slice:
    """The part of some targets that one task searches: residues[start:stop]."""

    def __init__(self, targets: Targets, start: int, stop: int) -> None:
        self.targets, self.start, self.stop = targets, start, stop

    @property
    def starts(self) -> np.ndarray:
        """Of its targets, if it holds whole ones, and where the last ends."""
        first, last = np.searchsorted(self.targets.starts, (self.start, self.stop))
        return self.targets.starts[first : last + 1]

    @lazy
    def words(self) -> TargetWords:
        return index_targets(self.targets.residues, self.starts)


def proteins(block: SequenceBlock) -> Targets:
    if (longest := block.lengths.max(initial=0)) > MAX_PROTEIN_RESIDUES:
        raise InputError(
            f"{block.source}, record {block.name(int(block.lengths.argmax()))}: {longest:,} "
            f"residues are over the limit of {MAX_PROTEIN_RESIDUES:,} for a protein; split it"
        )
    ones = np.ones(len(block), np.int64)
    return Targets(
        block, block.encode(AMINO), block.starts, np.arange(len(block)), ones, ones, False
    )


def both_strands(block: SequenceBlock) -> Targets:
    bases, lengths, records = block.encode(DNA), block.lengths, np.arange(len(block))
    return Targets(
        block,
        np.concatenate([bases, reverse_complement(bases)]),
        offsets(np.concatenate([lengths, lengths[::-1]])),
        np.concatenate([records, records[::-1]]),
        np.concatenate([np.ones_like(lengths), lengths[::-1]]),
        np.repeat([1, -1], len(block)),
        True,
    )


def _frame_orfs(strands: Targets, frame: int, code: int) -> tuple[np.ndarray, ...]:
    """The residues and lengths of one frame's ORFs, and where they start in the strands."""
    codons = genetic_code(code).translate(strands.residues[frame:])
    # A codon that lies across two records ends an ORF, as a stop does.
    edges = strands.starts[strands.starts >= frame] - frame
    codons[edges[(edges % 3 > 0) & (edges // 3 < codons.size)] // 3] = AMINO.stop
    bounds = np.flatnonzero(np.diff(codons == AMINO.unknown, prepend=False, append=False))
    for start, stop in bounds.reshape(-1, 2)[np.diff(bounds)[::2] >= _GAP_CODONS].tolist():
        codons[start:stop] = AMINO.stop
    stops = np.flatnonzero(codons == AMINO.stop)
    cuts = np.sort(np.concatenate([[0, codons.size], stops, stops + 1, edges // 3]))
    lengths = np.diff(cuts)
    kept = lengths >= MIN_ORF_CODONS
    return codons[np.repeat(kept, lengths)], lengths[kept], 3 * cuts[:-1][kept] + frame


def reading_frames(block: SequenceBlock, code: int) -> Targets:
    """The stretches between stop codons in all six frames, translated."""
    strands = both_strands(block)
    frames = [_frame_orfs(strands, frame, code) for frame in range(3)]
    residues, lengths, places = (np.concatenate(column) for column in zip(*frames, strict=True))
    owners, (origins, _) = strands.containing(places), strands.coordinates(places, places)
    records, steps = strands.records[owners], 3 * strands.steps[owners]
    return Targets(block, residues, offsets(lengths), records, origins, steps, True)
