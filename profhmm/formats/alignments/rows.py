"""What every alignment reader does: collect pieces of rows, check them, and stack them."""

import re
from collections import Counter
from collections.abc import Iterable
from string import ascii_letters

import numpy as np

from profhmm.core.alignments import GAPS, Alignment, check_size
from profhmm.core.errors import InputError

LEGAL = ascii_letters.encode() + GAPS + b"*"
SPACING = b" \t\n\f\v0123456789"  # position numbers count as spacing
_COLUMN_TAGS = {"reference": "RF", "structure": "secondary structure", "mask": "MM"}
_NUMBER = re.compile(rb"[-+]?\d*\.?\d+(?:[eE][-+]?\d{1,2})?")


class RaggedError(InputError):
    """Rows differ in length, as those of unaligned FASTA do."""


def text_of(field: bytes) -> str:
    return field.decode(errors="replace").strip()


def illegal_character(source: str, line: int, name: bytes, found: bytes) -> InputError:
    return InputError(
        f"{source}, line {line}, record {text_of(name)}: "
        f"{found.decode(errors='replace')[0]!r} is not a residue or a gap; remove it"
    )


def check_lengths(source: str, names: list[bytes], lengths: list[int], unit: str) -> None:
    if len(set(lengths)) > 1:
        usual = Counter(lengths).most_common(1)[0][0]
        odd = next(index for index, length in enumerate(lengths) if length != usual)
        raise RaggedError(
            f"{source}, record {text_of(names[odd])}: {lengths[odd]} {unit} where "
            f"{text_of(names[lengths.index(usual)])} has {usual}; the rows of an alignment must "
            "be equally long (for unaligned sequences use `profhmm train`)"
        )


def without_stop(row: bytes) -> bytes:
    """A `*` after the last residue is no part of the sequence, so it becomes a gap."""
    if b"*" not in row:
        return row
    end = len(row.rstrip(GAPS + b"*"))
    return row[:end] + row[end:].replace(b"*", b"-")


def as_matrix(rows: list[bytes]) -> np.ndarray:
    return np.frombuffer(bytearray().join(rows), np.uint8).reshape(len(rows), len(rows[0]))


def stack(source: str, names: list[bytes], rows: list[bytes], place: str = "") -> Alignment:
    """The alignment of rows that hold legal characters alone."""
    check_lengths(place or source, names, [len(row) for row in rows], "columns")
    if not rows or not rows[0]:
        raise InputError(f"{place or source}: the alignment has no sequences; is it cut short?")
    check_size(source, len(rows), len(rows[0]))
    matrix = as_matrix([without_stop(row) for row in rows])
    return Alignment(matrix, [text_of(name) for name in names], source=source)


class RowCollector:
    """Rows and annotation that come in pieces, as in every interleaved format."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.pieces: dict[tuple[bytes, int], list[bytes]] = {}  # by name and copy of that name
        self.columns: dict[str, list[bytes]] = {}  # by field of Alignment
        self.tags: dict[bytes, bytes] = {}  # by Stockholm's two-letter tag

    def add(self, line: int, name: bytes, piece: bytes, copy: int = 0) -> None:
        if found := piece.translate(None, LEGAL):
            raise illegal_character(self.source, line, name, found)
        self.pieces.setdefault((name, copy), []).append(piece)

    def add_block(self, block: Iterable[tuple[int, bytes, bytes]]) -> None:
        """Add (line, name, piece) for each row. Programs cut names short, so they may repeat."""
        copies: Counter[bytes] = Counter()
        for line, name, piece in block:
            self.add(line, name, piece, copies[name])
            copies[name] += 1

    def alignment(self, *, pad: bool = False) -> Alignment:
        name, accession, description = (
            text_of(self.tags.get(tag, b"")) for tag in (b"ID", b"AC", b"DE")
        )
        place = f"{self.source}, alignment {name}" if name else self.source
        rows = [b"".join(pieces) for pieces in self.pieces.values()]
        if pad and rows:
            width = max(map(len, rows))
            check_size(self.source, len(rows), width)
            rows = [row.ljust(width, b".") for row in rows]
        alignment = stack(self.source, [name for name, _ in self.pieces], rows, place)
        alignment.name, alignment.accession, alignment.description = name, accession, description
        for kind in ("GA", "TC", "NC"):
            if numbers := _NUMBER.findall(self.tags.get(kind.encode(), b""))[:2]:
                alignment.cutoffs[kind] = float(numbers[0]), float(numbers[-1])
        for field, pieces in self.columns.items():
            marks = re.sub(rb"[^!-~]", b".", b"".join(pieces)).decode()
            if len(marks) != alignment.width:
                raise InputError(
                    f"{place}: the {_COLUMN_TAGS.get(field, 'PP_cons')} line has {len(marks)} "
                    f"columns where the rows have {alignment.width}; correct or remove it"
                )
            setattr(alignment, field, marks)
        return alignment


def unique_names(names: list[str]) -> list[str]:
    """Names for formats that join rows by name: if any repeats, all get their row's number."""
    usable = len(set(names)) == len(names) and not any(n.startswith(("#", "//")) for n in names)
    return names if usable else [f"{number}|{name}" for number, name in enumerate(names, 1)]
