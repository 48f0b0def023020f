"""The formats that give a block of named lines for each stretch of columns.

These are Clustal, GCG MSF, PSI-BLAST and SELEX.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TextIO

import numpy as np

from profhmm.core.alignments import GAPS, Alignment, check_size
from profhmm.core.errors import InputError
from profhmm.formats.alignments.rows import LEGAL, SPACING, RowCollector, text_of, unique_names

Line = tuple[int, bytes]  # its number and its text
_CLUSTAL_WIDTH = 60
_CLUSTAL_TITLE = rb"CLUSTAL|(?!#).*(multiple sequence alignment|alignment in ClustalW format)"
_MSF_TITLE = re.compile(rb"^!![AN]A_MULTIPLE_ALIGNMENT|\bMSF: *\d+ +Type:", re.MULTILINE)
_SELEX_COLUMN_FIELDS = {b"#=RF": "reference", b"#=CS": "structure", b"#=MM": "mask"}


def _blocks(text: bytes) -> list[list[Line]]:
    """Blank lines part the blocks; in a double-spaced file it takes more than one."""
    lines = [line for line in enumerate(text.split(b"\n"), 1) if line[1].strip()]
    steps = [following[0] - line[0] for line, following in pairwise(lines)]
    spacing = min([*steps, 2]) if len({line.split()[0] for _, line in lines[:9]}) > 1 else 1
    cuts = [0, *(at for at, step in enumerate(steps, 1) if step > spacing), len(lines)]
    return [lines[start:end] for start, end in pairwise(cuts) if start < end]


def _named_pieces(block: list[Line]) -> Iterator[tuple[int, bytes, bytes]]:
    for number, line in block:
        name, rest, *_ = *line.split(maxsplit=1), b""
        yield number, name, rest.translate(None, SPACING)


def is_clustal(head: bytes) -> bool:
    return bool(re.match(_CLUSTAL_TITLE, head.lstrip()[:200], re.IGNORECASE))


def parse_clustal(source: str, text: bytes) -> Iterator[Alignment]:
    collector = RowCollector(source)
    title = text.count(b"\n", 0, len(text) - len(text.lstrip())) + 1
    for block in _blocks(text):
        # The line of conservation marks holds no letter or digit.
        rows = [(n, line) for n, line in block if n != title and line.strip(b" \t*:.+")]
        collector.add_block(_named_pieces(rows))
    yield collector.alignment()


def write_clustal(out: TextIO, alignment: Alignment) -> None:
    names = unique_names(alignment.names)
    margin = max(map(len, names), default=0) + 3
    out.write("CLUSTAL format multiple sequence alignment by profhmm\n\n")
    for start in range(0, alignment.width, _CLUSTAL_WIDTH):
        block = alignment.rows[:, start : start + _CLUSTAL_WIDTH]
        block = np.where(np.isin(block, list(GAPS)), np.uint8(ord("-")), block)
        out.write("\n")
        for name, row in zip(names, block, strict=True):
            out.write(f"{name:{margin}}{row.tobytes().decode()}\n")
        identical = ((block | 0x20) == (block[:1] | 0x20)).all(axis=0) & (block != ord("-")).all(0)
        out.write(" " * margin + "".join("*" if same else " " for same in identical) + "\n")


def is_msf(head: bytes) -> bool:
    return bool(_MSF_TITLE.search(head))


def parse_msf(source: str, text: bytes) -> Iterator[Alignment]:
    divider = re.search(rb"^[ \t]*//", text, re.MULTILINE)
    if not divider:
        raise InputError(f"{source}: the MSF header does not end with '//'; is it cut short?")
    header = text[: divider.start()]
    declared = dict(re.findall(rb"^[ \t]*Name: *(\S+)(?: +oo)?(?: +Len: *(\d+))?", header, re.M))
    collector = RowCollector(source)
    for block in _blocks(b"\n" * header.count(b"\n") + text[divider.end() :]):
        pieces = _named_pieces(block)
        # A ruler of position numbers leaves no piece.
        collector.add_block(row for row in pieces if row[2] or row[1] in declared)
    for name, length in declared.items():
        found = sum(map(len, collector.pieces.get((name, 0), [])))
        if found < int(length[:12] or 1):
            raise InputError(
                f"{source}, record {text_of(name)}: {found} columns where the header gives "
                f"{text_of(length)}; the file may be cut short, so copy it again"
            )
    yield collector.alignment(pad=True)  # a row may stop at its last residue


def _whole_lines(head: bytes) -> bytes:
    return head[: head.rfind(b"\n") + 1] if len(head) > 1 << 15 and b"\n" in head else head


def is_selex(head: bytes) -> bool:
    lines = [line for block in _blocks(_whole_lines(head)) for line in block]
    rows = list(_named_pieces([line for line in lines if not line[1].startswith(b"#")]))[:3]
    is_marked = any(line.startswith(b"#=") for _, line in lines)
    pieces = [piece for _, _, piece in rows if piece]
    return len(pieces) > 1 - is_marked and not any(p.translate(None, LEGAL) for p in pieces)


def is_psiblast(head: bytes) -> bool:
    """Spaces are gaps in SELEX and padding in PSI-BLAST, whose rows are whole without them."""
    if head.startswith(b"#") or b"\n#" in head or not is_selex(head):
        return False
    blocks = _blocks(_whole_lines(head))
    # A last row that is too short is a file cut off, which SELEX would fill with gaps.
    blocks[-1] = blocks[-1][:-1]
    return all(len({len(piece) for _, _, piece in _named_pieces(block)}) <= 1 for block in blocks)


def parse_psiblast(source: str, text: bytes) -> Iterator[Alignment]:
    collector = RowCollector(source)
    for block in _blocks(text):
        collector.add_block(_named_pieces(block))
    yield collector.alignment()


def _selex_pieces(source: str, block: list[Line]) -> list[tuple[int, bytes, bytes]]:
    """Text stands by its place on the line, and spaces are gaps."""
    rows = []
    for number, line in block:
        name = line.split(maxsplit=1)[0]
        rest = line.expandtabs().rstrip()
        rows.append((number, name, rest.replace(name, b" " * len(name), 1).rstrip()))
    start = min((len(rest) - len(rest.lstrip()) for *_, rest in rows if rest), default=0)
    end = max(len(rest) for *_, rest in rows)
    check_size(source, len(rows), end - start)
    return [(n, name, rest.ljust(end)[start:].replace(b" ", b".")) for n, name, rest in rows]


def parse_selex(source: str, text: bytes) -> Iterator[Alignment]:
    collector = RowCollector(source)
    for block in _blocks(text):
        aligned = []
        for number, line in block:
            tag = line.split(maxsplit=1)[0]
            if tag in _SELEX_COLUMN_FIELDS or not tag.startswith((b"#", b"%")):
                aligned.append((number, line))
            elif tag.startswith(b"#="):
                collector.tags[tag[2:]] = line.strip()[len(tag) :]
        if aligned:
            pieces = _selex_pieces(source, aligned)
            collector.add_block(row for row in pieces if row[1] not in _SELEX_COLUMN_FIELDS)
            for _, tag, piece in pieces:
                if tag in _SELEX_COLUMN_FIELDS:
                    collector.columns.setdefault(_SELEX_COLUMN_FIELDS[tag], []).append(piece)
    yield collector.alignment()
