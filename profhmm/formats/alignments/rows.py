"""What every alignment reader does: collect pieces of rows, check them, and stack them."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from profhmm.core.alignments import GAPS, Alignment, check_size
from profhmm.core.errors import InputError
from profhmm.formats.alignments.lines import LEGAL

_COLUMN_TAGS = {"reference": "RF", "structure": "secondary structure", "mask": "MM"}
_STOP = ord("*")
_NOT_A_MARK = re.compile(rb"[^!-~]")
_NUMBER = re.compile(rb"[-+]?\d*\.?\d+(?:[eE][-+]?\d{1,2})?")


class RaggedError(InputError):
    """Rows differ in length, as those of unaligned FASTA do."""

    @property
    def cause(self) -> str:
        return self.args[0]

    def __str__(self) -> str:
        return f"{self.cause} (for unaligned sequences use `profhmm train`)"


def text_of(field: bytes) -> str:
    return field.decode(errors="replace").strip()


def texts_of(lines: bytes | memoryview) -> list[str]:
    """`text_of` each line."""
    return list(map(str.strip, str(lines, errors="replace").split("\n")[:-1]))


def illegal_character(source: str, line: int, name: str, found: bytes) -> InputError:
    return InputError(
        f"{source}, line {line}, record {name}: "
        f"{found.decode(errors='replace')[0]!r} is not a residue or a gap; remove it"
    )


def check_lengths(place: str, names: list[str], lengths: np.ndarray, unit: str) -> None:
    if lengths.size and lengths.min() < lengths.max():
        usual = Counter(lengths.tolist()).most_common(1)[0][0]
        odd, regular = (lengths != usual).argmax(), (lengths == usual).argmax()
        raise RaggedError(
            f"{place}, record {names[odd]}: {lengths[odd]} {unit} where {names[regular]} has "
            f"{usual}; the rows of an alignment must be equally long"
        )


def check_rectangle(place: str, names: list[str], lengths: np.ndarray) -> int:
    """The one length of the rows."""
    check_lengths(place, names, lengths, "columns")
    if not lengths.size or not lengths[0]:
        raise InputError(f"{place}: the alignment has no sequences; is it cut short?")
    return int(lengths[0])


def _without_stop(row: bytes) -> bytes:
    """A `*` after the last residue is no part of the sequence, so it becomes a gap."""
    end = len(row.rstrip(GAPS + b"*"))
    return row[:end] + row[end:].replace(b"*", b"-")


def as_matrix(rows: list[bytes]) -> np.ndarray:
    return np.frombuffer(bytearray().join(rows), np.uint8).reshape(len(rows), len(rows[0]))


class RowCollector:
    """Rows and annotation that come in pieces, as in every interleaved format."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.pieces: dict[tuple[bytes, int], list[bytes]] = {}  # by name and copy of that name
        self.columns: dict[str, list[bytes]] = {}  # by field of Alignment
        self.tags: dict[bytes, bytes] = {}  # by Stockholm's two-letter tag

    def add(self, line: int, name: bytes, piece: bytes, copy: int = 0) -> None:
        if found := piece.translate(None, LEGAL):
            raise illegal_character(self.source, line, text_of(name), found)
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
        rows = list(map(b"".join, self.pieces.values()))
        if pad and rows:
            width = max(map(len, rows))
            check_size(self.source, len(rows), width)
            rows = [row.ljust(width, b".") for row in rows]
        names = texts_of(b"\n".join([name for name, _ in self.pieces] + [b""]))
        width = check_rectangle(place, names, np.array(list(map(len, rows))))
        check_size(self.source, len(rows), width)
        rows = [_without_stop(row) if _STOP in row else row for row in rows]
        alignment = Alignment(as_matrix(rows), names, source=self.source)
        alignment.name, alignment.accession, alignment.description = name, accession, description
        for kind in ("GA", "TC", "NC"):
            if numbers := _NUMBER.findall(self.tags.get(kind.encode(), b""))[:2]:
                alignment.cutoffs[kind] = float(numbers[0]), float(numbers[-1])
        for field, pieces in self.columns.items():
            marks = _NOT_A_MARK.sub(b".", b"".join(pieces)).decode()
            if len(marks) != alignment.width:
                raise InputError(
                    f"{place}: the {_COLUMN_TAGS.get(field, 'PP_cons')} line has {len(marks)} "
                    f"columns where the rows have {alignment.width}; correct or remove it"
                )
            setattr(alignment, field, marks)
        return alignment
