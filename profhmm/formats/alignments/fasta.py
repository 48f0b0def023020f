"""Aligned FASTA, A2M and A3M.

In A2M and A3M, upper case and `-` fill the match columns and lower case is an insert. A2M may pad
inserts with `.`; A3M does not, so its rows differ in length.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import TextIO

import numpy as np

from profhmm.core.alignments import GAPS, Alignment, check_size, row_slices
from profhmm.core.errors import InputError
from profhmm.core.sequences import offsets
from profhmm.formats.alignments.rows import (
    LEGAL,
    SPACING,
    check_lengths,
    illegal_character,
    stack,
    text_of,
    without_stop,
)
from profhmm.formats.fasta import write_fasta
from profhmm.native.kernel import kernel

_INSERTS = ascii_lowercase.encode() + b"."
_IS_INSERT = np.zeros(256, np.bool_)
_IS_INSERT[list(_INSERTS)] = True
_SKIPPED = SPACING + b"\0"
_PAD = ord(".")
_AS_MATCH = bytes.maketrans(GAPS, b"-" * len(GAPS)).upper()
# An insert is known by its lower case, which `*` lacks.
_AS_INSERT = bytes.maketrans(GAPS + b"*", b"." * len(GAPS) + b"x").lower()
_ANNOTATION_ROW = re.compile(rb"(ss|sa|aa)_(dssp|pred|conf|cons)", re.IGNORECASE)  # HH-suite's
_BEFORE_HEADER = re.compile(rb"\n(?:[ \t\0]|%b)+>" % BOM_UTF8)
_COMMENT = re.compile(rb"^[ \t]*[#;].*", re.MULTILINE)  # ColabFold's first line is one


def recognises(head: bytes) -> bool:
    return _COMMENT.sub(b"", head).lstrip().startswith(b">")


@dataclass
class _Records:
    source: str
    names: list[bytes] = field(default_factory=list)
    descriptions: list[str] = field(default_factory=list)
    rows: list[bytes] = field(default_factory=list)
    structure: bytes = b""

    def without_stops(self) -> "_Records":
        """A final `*` either fills a column or was appended to the finished row."""
        bare = [row.rstrip(b"*") for row in self.rows]
        if bare != self.rows and 1 in (len(set(map(len, bare))), len(set(_match_counts(bare)))):
            self.rows = bare
        return self


def _match_counts(rows: list[bytes]) -> list[int]:
    return [len(row.translate(None, _INSERTS)) for row in rows]


def _entries(source: str, chunks: Iterable[bytes]) -> Iterator[tuple[int, bytes]]:
    """The line of each header, and the text from after its `>`. A NUL before it comes first."""
    line, entry = 0, None
    for chunk in chunks:
        text = b"\n" + chunk.removesuffix(b"\n")
        if b"\0" in text or BOM_UTF8 in text or b" >" in text or b"\t>" in text:
            text = _BEFORE_HEADER.sub(lambda found: b"\n>" + b"\0" * (b"\0" in found[0]), text)
        entries = text.split(b"\n>")
        before = entries.pop(0)
        if _COMMENT.sub(b"", before).strip():
            break
        line += before.count(b"\n")
        for entry in entries:
            yield line + 1, entry
            line += entry.count(b"\n") + 1
    if entry is None:
        raise InputError(f"{source}, line 1: expected a header that starts with '>'; add one")


def _records(source: str, chunks: Iterable[bytes]) -> Iterator[_Records]:
    """MMseqs2 and ColabFold end each query's hits with a NUL: a new query is a new alignment."""
    found = _Records(source)
    for line, entry in _entries(source, chunks):
        header, _, body = entry.removeprefix(b"\0").partition(b"\n")
        name, description = [*header.split(maxsplit=1), b"", b""][:2]
        if not name:
            raise InputError(f"{source}, line {line}: the header has no name; write one")
        if entry.startswith(b"\0") and found.names and name != found.names[0]:
            yield found.without_stops()
            found = _Records(source)
        row = body.translate(None, _SKIPPED)
        if _ANNOTATION_ROW.fullmatch(name):
            if name in (b"ss_dssp", b"ss_pred") and row.isascii():
                found.structure = found.structure or row
            continue
        if row.translate(None, LEGAL):
            body = _COMMENT.sub(b"", body)
            row = body.translate(None, _SKIPPED)
            if illegal := row.translate(None, LEGAL):
                place = line + 1 + body.count(b"\n", 0, body.index(illegal[:1]))
                raise illegal_character(source, place, name, illegal)
        found.names.append(name)
        found.descriptions.append(text_of(description))
        found.rows.append(row)
    yield found.without_stops()


def _as_columns(records: _Records) -> Alignment:
    alignment = stack(records.source, records.names, records.rows)
    alignment.descriptions = records.descriptions
    if len(records.structure) == alignment.width:
        alignment.structure = records.structure.decode()
    return alignment


@kernel
def _longest_inserts(letters: np.ndarray, starts: np.ndarray, longest: np.ndarray) -> None:
    for row in range(starts.size - 1):
        node = run = 0
        for at in range(starts[row], starts[row + 1]):
            if _IS_INSERT[letters[at]]:
                run += 1
                longest[node] = max(longest[node], run)
            else:
                node, run = node + 1, 0


@kernel
def _spread(
    letters: np.ndarray, starts: np.ndarray, match_columns: np.ndarray, matrix: np.ndarray
) -> None:
    for row in range(len(matrix)):
        node = column = 0
        for at in range(starts[row], starts[row + 1]):
            if not _IS_INSERT[letters[at]]:
                column = match_columns[node]
                node += 1
            matrix[row, column] = letters[at]
            column += 1


def _reference(is_match: np.ndarray) -> str:
    return np.where(is_match, ord("x"), _PAD).astype(np.uint8).tobytes().decode()


def _with_inserts_padded(records: _Records) -> Alignment:
    rows = [without_stop(row).replace(b".", b"") for row in records.rows]
    counts = _match_counts(rows)
    check_lengths(records.source, records.names, counts, "match columns")
    if not any(counts):
        return _as_columns(records)
    letters, starts = np.frombuffer(b"".join(rows), np.uint8), offsets([len(r) for r in rows])
    longest = np.zeros(counts[0] + 1, np.int64)
    _longest_inserts(letters, starts, longest)
    ends = np.cumsum(longest + 1) - 1
    match_columns, width = ends[:-1], int(ends[-1])
    check_size(records.source, len(rows), width)
    matrix = np.full((len(rows), width), _PAD, np.uint8)
    _spread(letters, starts, match_columns, matrix)
    alignment = Alignment(
        matrix,
        [text_of(name) for name in records.names],
        records.descriptions,
        reference=_reference(np.isin(np.arange(width), match_columns)),
        source=records.source,
    )
    if len(records.structure) == len(match_columns):
        structure = np.full(width, _PAD, np.uint8)
        structure[match_columns] = list(records.structure)
        alignment.structure = structure.tobytes().decode()
    return alignment


def _whichever_fits(records: _Records) -> Alignment:
    counts = set(_match_counts(records.rows))
    # Lower case marks inserts only if that gives every row the same match columns.
    marks_inserts = len(counts) == 1 and any(
        row.translate(None, _INSERTS + GAPS) for row in records.rows
    )
    if len(set(map(len, records.rows))) > 1:
        first, *others = records.rows
        like_a3m = first.isupper() and not all(row.isupper() for row in others)
        return _with_inserts_padded(records) if marks_inserts or like_a3m else _as_columns(records)
    alignment = _as_columns(records)
    if marks_inserts and counts != {alignment.width} and len(alignment) > 1:
        inserts = _IS_INSERT[alignment.rows[0]]
        parts = (alignment.rows[rows] for rows in row_slices(alignment.rows))
        if all((_IS_INSERT[part] == inserts).all() for part in parts):
            alignment.reference = _reference(~inserts)
        elif not any(b"." in row for row in records.rows):
            return _with_inserts_padded(records)
    return alignment


def parse(source: str, chunks: Iterable[bytes], format: str) -> Iterator[Alignment]:
    """Each chunk but the first starts with a header. The format "fasta" is whichever fits."""
    return map(_READINGS[format], _records(source, chunks))


_READINGS = {
    "fasta": _whichever_fits,
    "afa": _as_columns,
    "a2m": _with_inserts_padded,
    "a3m": _with_inserts_padded,
}
FORMATS = tuple(_READINGS)


def write_afa(out: TextIO, alignment: Alignment) -> None:
    for index in range(len(alignment)):
        write_fasta(out, alignment.header(index), alignment.row(index))


def _a2m_rows(alignment: Alignment) -> Iterator[str]:
    """Without RF annotation, the residues of the first row define the match columns."""
    is_match = alignment.reference_columns
    if is_match is None:
        is_match = ~np.isin(alignment.rows[0], list(GAPS))
    for rows in row_slices(alignment.rows):
        part = alignment.rows[rows]
        text = bytearray(part)
        spellings = (np.frombuffer(text.translate(t), np.uint8) for t in (_AS_MATCH, _AS_INSERT))
        for row in np.where(is_match, *(letters.reshape(part.shape) for letters in spellings)):
            yield row.tobytes().decode()


def write_a2m(out: TextIO, alignment: Alignment) -> None:
    for index, row in enumerate(_a2m_rows(alignment)):
        write_fasta(out, alignment.header(index), row)


def write_a3m(out: TextIO, alignment: Alignment) -> None:
    for index, row in enumerate(_a2m_rows(alignment)):
        out.write(f">{alignment.header(index)}\n{row.replace('.', '')}\n")
