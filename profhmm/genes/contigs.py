"""The input of the gene finders."""

from dataclasses import dataclass, replace

import numpy as np

from profhmm.core.alphabets import DNA
from profhmm.core.sequences import SequenceBlock
from profhmm.core.threads import lazy
from profhmm.genes.results import Contig
from profhmm.native.kernel import kernel
from profhmm.native.text import put_byte

LOWER_CASE = 0x20  # the bit of a letter
_SPACE, _TAB, _NEWLINE = b" \t\n"
_C, _G = DNA.residues.index("C"), DNA.residues.index("G")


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


@kernel
def _find_mixed_case(
    letters: np.ndarray, bases: np.ndarray, starts: np.ndarray, is_mixed: np.ndarray
) -> None:
    """Upper case counts only in A, C, G and T."""
    for contig in range(starts.size - 1):
        text, codes = letters[starts[contig] : starts[contig + 1]], bases[starts[contig] :]
        has_lower = has_upper = False
        for at in range(text.size):
            is_lower = text[at] & LOWER_CASE != 0
            has_lower |= is_lower
            has_upper |= (codes[at] < 4) & (not is_lower)
        is_mixed[contig] = has_lower and has_upper


@kernel
def _first_words(headers: np.ndarray, starts: np.ndarray, lines: np.ndarray) -> int:
    """A line for each header, with what comes before its first space or tab."""
    used = 0
    for contig in range(starts.size - 1):
        for byte in headers[starts[contig] : starts[contig + 1]]:
            if byte in (_SPACE, _TAB):
                break
            used = put_byte(lines, used, byte)
        used = put_byte(lines, used, _NEWLINE)
    return used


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

    def as_linear(self) -> "Contigs":
        return replace(self, circular=np.zeros_like(self.circular)) if self.circular.any() else self

    def __len__(self) -> int:
        return len(self.block)

    @lazy
    def names(self) -> list[str]:
        headers = np.frombuffer(self.block.headers, np.uint8)
        lines = np.empty(headers.size + len(self), np.uint8)
        used = _first_words(headers, self.block.header_starts, lines)
        text = lines[:used].tobytes().decode(errors="replace")
        names = text.split()
        if text != "\n".join([*names, ""]):  # other white space, which is rare
            names = [name for name, _ in self.block.titles(np.arange(len(self)))]
        return names

    @lazy
    def lengths(self) -> np.ndarray:
        return self.block.lengths

    @lazy
    def bases(self) -> np.ndarray:
        """DNA codes, laid out like the block's letters."""
        return self.block.encode(DNA)

    @lazy
    def is_masked(self) -> np.ndarray:
        """[contig]: whether its lower case marks repeats."""
        is_mixed = np.zeros(len(self), np.bool_)
        if self.soft_masking:
            _find_mixed_case(self.block.letters, self.bases, self.block.starts, is_mixed)
        return is_mixed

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
        name, description = self.block.name_and_description(contig)
        circular = bool(self.circular[contig])
        return Contig(name, description, self.sequence(contig), circular, genetic_code, has_introns)
