"""PHYLIP: interleaved or sequential, with names of ten characters or names that end at a space.

A file does not say which of the four it is, so each is tried against the counts in its header.
"""

import re
from collections.abc import Iterator

from profhmm.core.alignments import Alignment, check_size
from profhmm.core.errors import InputError
from profhmm.formats.alignments.lines import SPACING
from profhmm.formats.alignments.rows import RowCollector

Row = tuple[bytes, list[tuple[int, bytes]]]  # a name, and its pieces with their line numbers
_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+(\d{1,12})(?:[ \t]+[A-Za-z])*[ \t]*\n")
_NAME_WIDTH = 10


def recognises(head: bytes) -> bool:
    return bool(_HEADER.match(head))


def _breaks(row: Row) -> tuple[int, ...]:
    return tuple(len(piece) for _, piece in row[1])


def _length(row: Row) -> int:
    return sum(_breaks(row))


def _piece(text: bytes) -> bytes:
    return text.translate(None, SPACING).replace(b"?", b"-")


def _first_line(number: int, line: bytes, strict: bool) -> Row:
    if strict:
        name, rest = b"_".join(line[:_NAME_WIDTH].split()), line[_NAME_WIDTH:]
    else:
        name = line.split(maxsplit=1)[0]
        rest = line.lstrip().removeprefix(name)
    return name, [(number, _piece(rest))]


def _interleaved(lines: list[tuple[int, bytes]], count: int, strict: bool) -> list[Row]:
    rows = [_first_line(number, line, strict) for number, line in lines[:count]]
    for index, (number, line) in enumerate(lines[count:]):
        rows[index % count][1].append((number, _piece(line)))
    return rows


def _sequential(lines: list[tuple[int, bytes]], width: int, strict: bool) -> list[Row]:
    rows: list[Row] = []
    filled = width
    for number, line in lines:
        if filled >= width:
            rows.append(_first_line(number, line, strict))
            filled = 0
        else:
            rows[-1][1].append((number, _piece(line)))
        filled += len(rows[-1][1][-1][1])
    return rows


def _best_layout(source: str, lines: list[tuple[int, bytes]], count: int, width: int) -> list[Row]:
    def fitting(rows: list[Row]) -> int:
        return sum(bool(row[0]) and _length(row) == width for row in rows)

    layouts = [_interleaved(lines, count, strict) for strict in (False, True)]
    layouts += [_sequential(lines, width, strict) for strict in (False, True)]
    fits = [rows for rows in layouts if len(rows) == fitting(rows) == count]
    # Lengths can add up by chance, but a program breaks all its rows at the same columns.
    fits = [rows for rows in fits if len(set(map(_breaks, rows))) == 1] or fits
    if len({tuple(b"".join(p for _, p in pieces) for _, pieces in rows) for rows in fits}) > 1:
        raise InputError(
            f"{source}: this PHYLIP file reads as both interleaved and sequential; "
            "save it as aligned FASTA, or with each sequence on one line"
        )
    if fits:
        return fits[0]
    nearest = max(layouts, key=fitting)
    odd = next((row for row in nearest if _length(row) != width), None)
    if odd is None:
        raise InputError(
            f"{source}: {len(nearest)} sequences where the PHYLIP header gives {count}; "
            "correct the header, or copy the file again"
        )
    raise InputError(
        f"{source}, line {odd[1][0][0]}, record {odd[0].decode(errors='replace')}: "
        f"{_length(odd)} columns where the PHYLIP header gives {width}; correct one of them"
    )


def parse(source: str, text: bytes) -> Iterator[Alignment]:
    """Bootstrap files hold many alignments, each under its own header."""
    if not recognises(text):
        raise InputError(f"{source}, line 1: expected the numbers of sequences and columns")
    parts: list[tuple[int, int, list[tuple[int, bytes]]]] = []
    for number, line in enumerate(text.split(b"\n"), 1):
        if header := _HEADER.match(line + b"\n"):
            parts.append((int(header[1]), int(header[2]), []))
        elif line.strip():
            parts[-1][2].append((number, line))
    for count, width, lines in parts:
        check_size(source, count, width)
        collector = RowCollector(source)
        rows = _best_layout(source, lines, count, width) if count else []
        for copy, (name, pieces) in enumerate(rows):
            for number, piece in pieces:
                collector.add(number, name, piece, copy)
        yield collector.alignment()
