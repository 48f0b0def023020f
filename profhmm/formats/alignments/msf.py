"""Reads GCG MSF."""

import re
from collections.abc import Iterator

from profhmm.core.alignments import Alignment
from profhmm.core.errors import InputError
from profhmm.formats.alignments.blocks import named_pieces, split_blocks
from profhmm.formats.alignments.rows import RowCollector, text_of

_TITLE = re.compile(rb"^!![AN]A_MULTIPLE_ALIGNMENT|\bMSF: *\d+ +Type:", re.MULTILINE)


def recognises(head: bytes) -> bool:
    return bool(_TITLE.search(head))


def parse(source: str, text: bytes) -> Iterator[Alignment]:
    divider = re.search(rb"^[ \t]*//", text, re.MULTILINE)
    if not divider:
        raise InputError(f"{source}: the MSF header does not end with '//'; is it cut short?")
    header = text[: divider.start()]
    declared = dict(re.findall(rb"^[ \t]*Name: *(\S+)(?: +oo)?(?: +Len: *(\d+))?", header, re.M))
    collector = RowCollector(source)
    for block in split_blocks(b"\n" * header.count(b"\n") + text[divider.end() :]):
        pieces = named_pieces(block)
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
