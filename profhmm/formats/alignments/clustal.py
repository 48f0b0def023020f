"""Reads Clustal, also as other aligners write it."""

import re
from collections.abc import Iterator

from profhmm.core.alignments import Alignment
from profhmm.formats.alignments.blocks import named_pieces, split_blocks
from profhmm.formats.alignments.rows import RowCollector

_TITLE = rb"CLUSTAL|(?!#).*(multiple sequence alignment|alignment in ClustalW format)"


def recognises(head: bytes) -> bool:
    return bool(re.match(_TITLE, head.lstrip()[:200], re.IGNORECASE))


def parse(source: str, text: bytes) -> Iterator[Alignment]:
    collector = RowCollector(source)
    title = text.count(b"\n", 0, len(text) - len(text.lstrip())) + 1
    for block in split_blocks(text):
        # The line of conservation marks holds no letter or digit.
        rows = [(n, line) for n, line in block if n != title and line.strip(b" \t*:.+")]
        collector.add_block(named_pieces(rows))
    yield collector.alignment()
