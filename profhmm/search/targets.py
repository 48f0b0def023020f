"""Sequences as a search sees them: proteins, both strands of DNA, or its six-frame ORFs."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from profhmm.core.alphabets import AMINO, DNA
from profhmm.core.arrays import offsets
from profhmm.core.encoding import reverse_complement
from profhmm.core.errors import InputError
from profhmm.core.genetic_codes import genetic_code
from profhmm.core.sequences import SequenceBlock
from profhmm.core.threads import lazy
from profhmm.native.kernel import kernel
from profhmm.search.filters.seeds import TargetWords, index_targets

MIN_ORF_CODONS = 20
MAX_PROTEIN_RESIDUES = 10_000_000
_GAP_CODONS = 32  # so many unknown codons in a row are a gap in the assembly, which ends an ORF
_STOP, _UNKNOWN = AMINO.stop, AMINO.unknown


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


@kernel
def _translate_orfs(
    bases: np.ndarray,
    strand_starts: np.ndarray,
    table: np.ndarray,
    residues: np.ndarray,
    starts: np.ndarray,
    places: np.ndarray,
) -> int:
    """Fill in the ORFs' residues, starts and places in `bases`; returns their number."""
    count = 0
    for reading in range(3 * (strand_starts.size - 1)):
        begin = strand_starts[reading // 3] + reading % 3
        codons = (strand_starts[reading // 3 + 1] - begin) // 3
        first = unknown = 0  # the open ORF's first codon, and the unknown ones at its end
        for n in range(codons + 1):
            codon = bases[begin + 3 * n :]
            residue = table[codon[0], codon[1], codon[2]] if n < codons else _STOP
            after_gap = unknown >= _GAP_CODONS and residue != _UNKNOWN
            if residue == _STOP or after_gap:
                length = n - first - unknown * after_gap
                if length >= MIN_ORF_CODONS:
                    places[count], starts[count + 1] = begin + 3 * first, starts[count] + length
                    count += 1
                first = n + (residue == _STOP)
            if residue != _STOP:
                residues[np.uintp(starts[count] + n - first)] = residue
            unknown = unknown + 1 if residue == _UNKNOWN else 0
    return count


def reading_frames(block: SequenceBlock, code: int) -> Targets:
    """The stretches between stop codons in all six frames, translated."""
    strands = both_strands(block)
    residues = np.empty_like(strands.residues)
    starts, places = np.zeros((2, residues.size // MIN_ORF_CODONS + 1), np.int64)
    table = genetic_code(code).table
    count = _translate_orfs(strands.residues, strands.starts, table, residues, starts, places)
    starts, places = starts[: count + 1], places[:count]
    owners, (origins, _) = strands.containing(places), strands.coordinates(places, places)
    records, steps = strands.records[owners], 3 * strands.steps[owners]
    return Targets(block, residues[: starts[-1]], starts, records, origins, steps, True)
