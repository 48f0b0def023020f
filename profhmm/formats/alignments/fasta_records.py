"""The records of aligned FASTA, A2M and A3M, with the counts that tell those formats apart."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from profhmm.core.errors import InputError
from profhmm.core.threads import ordered_map
from profhmm.formats.alignments.lines import (
    IS_GAP,
    IS_LEGAL,
    IS_SPACING,
    after_bom,
    copy_letters,
    skip_spaces,
    word_end,
)
from profhmm.formats.alignments.rows import illegal_character, texts_of
from profhmm.native.kernel import inlined, kernel
from profhmm.native.text import line_end, put_line

# A row is letters[first:first + length]. It has so many of each of the following.
ROW = np.dtype(
    [
        ("first", np.int64),
        ("length", np.int64),
        ("upper", np.int64),
        ("lower", np.int64),
        ("dots", np.int64),
        ("final_stops", np.int64),  # `*` as its last characters, which stand as `-` in the letters
        ("inner_stops", np.int64),
        ("follows_nul", np.bool_),
        ("may_be_annotation", np.bool_),
        ("illegal_at", np.int64),  # in the text; 0 if the row is clean
    ],
    align=True,
)
_HEADER, _HASH, _SEMICOLON, _SPACE, _TAB, _UNDERSCORE = b">#; \t_"
_STOP, _DOT, _DELETION, _UPPER_A, _LOWER_A = b"*.-Aa"
_CLEAN, _NO_HEADER, _NO_NAME = range(3)
_ANNOTATION_ROW = re.compile(r"(ss|sa|aa)_(dssp|pred|conf|cons)", re.IGNORECASE)  # HH-suite's


@dataclass
class Records:
    """Consecutive records of one alignment."""

    letters: np.ndarray
    rows: np.ndarray  # of ROW
    names: list[str]
    descriptions: list[str]

    def take(self, chosen: slice) -> "Records":
        return Records(
            self.letters, self.rows[chosen], self.names[chosen], self.descriptions[chosen]
        )

    def row(self, index: int) -> bytes:
        row = self.rows[index]
        return self.letters[row["first"] :][: row["length"]].tobytes()


@dataclass
class Family:
    """The records of an alignment, in parts that threads can take."""

    source: str
    parts: list[Records] = field(default_factory=list)
    structure: bytes = b""

    def add(self, records: Records) -> None:
        """Annotation rows are set apart."""
        is_sequence = np.ones(len(records.rows), np.bool_)
        for index in np.flatnonzero(records.rows["may_be_annotation"]).tolist():
            is_sequence[index] = not _ANNOTATION_ROW.fullmatch(records.names[index])
            if records.names[index] in ("ss_dssp", "ss_pred") and records.row(index).isascii():
                self.structure = self.structure or records.row(index)
        if not is_sequence.all():
            records = replace(
                records,
                rows=records.rows[is_sequence],
                names=list(compress(records.names, is_sequence.tolist())),
                descriptions=list(compress(records.descriptions, is_sequence.tolist())),
            )
        if records.names:
            self.parts.append(records)


class _Buffers(NamedTuple):
    letters: np.ndarray
    names: np.ndarray  # a line for each record
    descriptions: np.ndarray  # likewise


@inlined
def _line_start(text: np.ndarray, at: int, end: int) -> tuple[int, bool]:
    """Past what may stand before a header, and whether a NUL is among it."""
    has_nul = False
    while at < end:
        if text[at] == 0 or text[at] == _SPACE or text[at] == _TAB:
            has_nul |= text[at] == 0
            at += 1
        elif after_bom(text, at) > at:
            at = after_bom(text, at)
        else:
            break
    return at, has_nul


@inlined
def _describe(letters: np.ndarray, row: np.void) -> None:
    """A `*` after the last residue is no part of the sequence, so it becomes a gap."""
    at = letters.size
    while at and letters[at - 1] == _STOP:
        at -= 1
    row["final_stops"], at = letters.size - at, letters.size
    while at and (letters[at - 1] == _STOP or IS_GAP[letters[at - 1]]):
        at -= 1
        letters[at] = _DELETION if letters[at] == _STOP else letters[at]
    upper = lower = dots = stops = np.int32(0)
    for i in range(letters.size):
        upper = np.int32(upper + (np.uint8(letters[i] - _UPPER_A) < 26))
        lower = np.int32(lower + (np.uint8(letters[i] - _LOWER_A) < 26))
        dots = np.int32(dots + (letters[i] == _DOT))
        stops = np.int32(stops + (letters[i] == _STOP))
    row["upper"], row["lower"], row["dots"], row["inner_stops"] = upper, lower, dots, stops


@kernel
def _scan(text: np.ndarray, rows: np.ndarray, out: _Buffers) -> tuple[int, int, int, int, int]:
    """Returns (fault, records, lines, bytes of names, bytes of descriptions)."""
    count = lines = used = names_used = descriptions_used = following = 0
    while following < text.size:
        start, end = following, line_end(text, following)
        following, lines = end + 1, lines + 1
        at, has_nul = _line_start(text, start, end)
        if at == end or text[at] == _HASH or text[at] == _SEMICOLON:
            continue
        if text[at] == _HEADER:
            at = skip_spaces(text, at + 1, end)
            name_end = word_end(text, at, end)
            if name_end == at:
                return _NO_NAME, count, lines, names_used, descriptions_used
            names_used = put_line(out.names, names_used, text[at:name_end])
            descriptions_used = put_line(
                out.descriptions, descriptions_used, text[skip_spaces(text, name_end, end) : end]
            )
            row, count = rows[count], count + 1
            row["first"], row["follows_nul"] = used, has_nul
            row["may_be_annotation"] = name_end - at == 7 and text[at + 2] == _UNDERSCORE
        elif count:
            row = rows[count - 1]
            if copy_letters(text[at:end], out.letters[used:]):
                used += end - at
            else:
                for i in range(at, end):
                    if text[i] and not IS_SPACING[text[i]]:
                        out.letters[used], used = text[i], used + 1
                        if not (IS_LEGAL[text[i]] or row["illegal_at"]):
                            row["illegal_at"] = i
            row["length"] = used - row["first"]
        elif skip_spaces(text, at, end) < end:
            return _NO_HEADER, count, lines, names_used, descriptions_used
    for n in range(count):
        _describe(out.letters[rows[n]["first"] :][: rows[n]["length"]], rows[n])
    return _CLEAN, count, lines, names_used, descriptions_used


class _Scanned(NamedTuple):
    chunk: bytes
    records: Records
    lines: int
    fault: int


def _scanned(chunk: bytes) -> _Scanned:
    text = np.frombuffer(chunk, np.uint8)
    rows = np.zeros(np.count_nonzero(text == _HEADER), ROW)
    letters = np.empty(text.size, np.uint8)
    out = _Buffers(letters, *np.empty((2, text.size), np.uint8))
    fault, count, lines, names_end, descriptions_end = _scan(text, rows, out)
    names, descriptions = out.names[:names_end], out.descriptions[:descriptions_end]
    records = Records(letters, rows[:count], texts_of(names.data), texts_of(descriptions.data))
    return _Scanned(chunk, records, lines, fault)


def _check(source: str, scanned: _Scanned, lines_before: int) -> None:
    chunk, records, lines, fault = scanned
    for index in np.flatnonzero(records.rows["illegal_at"]).tolist():
        name, at = records.names[index], records.rows["illegal_at"][index]
        if not _ANNOTATION_ROW.fullmatch(name):
            line = lines_before + chunk.count(b"\n", 0, at) + 1
            raise illegal_character(source, line, name, chunk[at : at + 4])
    if fault == _NO_NAME:
        line = lines_before + lines
        raise InputError(f"{source}, line {line}: the header has no name; write one")


def families(source: str, chunks: Iterable[bytes], cpu: int | None) -> Iterator[Family]:
    """MMseqs2 and ColabFold end each query's hits with a NUL: a new query is a new alignment."""
    family, lines_before, has_records = Family(source), 0, False
    for scanned in ordered_map(_scanned, chunks, cpu):
        if scanned.fault == _NO_HEADER:
            break
        _check(source, scanned, lines_before)
        records, first = scanned.records, 0
        lines_before, has_records = lines_before + scanned.lines, has_records or bool(records.names)
        for index in np.flatnonzero(records.rows["follows_nul"]).tolist():
            family.add(records.take(slice(first, index)))
            first = index
            if family.parts and records.names[index] != family.parts[0].names[0]:
                yield family
                family = Family(source)
        family.add(records.take(slice(first, None)))
    if not has_records:
        raise InputError(f"{source}, line 1: expected a header that starts with '>'; add one")
    yield family
