"""Reads SELEX, and PSI-BLAST, which looks like it."""

from collections.abc import Iterator

from profhmm.core.alignments import Alignment, check_size
from profhmm.formats.alignments.blocks import Line, named_pieces, split_blocks
from profhmm.formats.alignments.lines import LEGAL
from profhmm.formats.alignments.rows import RowCollector

_COLUMN_FIELDS = {b"#=RF": "reference", b"#=CS": "structure", b"#=MM": "mask"}


def _whole_lines(head: bytes) -> bytes:
    return head[: head.rfind(b"\n") + 1] if len(head) > 1 << 15 and b"\n" in head else head


def is_selex(head: bytes) -> bool:
    lines = [line for block in split_blocks(_whole_lines(head)) for line in block]
    rows = list(named_pieces([line for line in lines if not line[1].startswith(b"#")]))[:3]
    is_marked = any(line.startswith(b"#=") for _, line in lines)
    pieces = [piece for _, _, piece in rows if piece]
    return len(pieces) > 1 - is_marked and not any(p.translate(None, LEGAL) for p in pieces)


def is_psiblast(head: bytes) -> bool:
    """Spaces are gaps in SELEX and padding in PSI-BLAST, whose rows are whole without them."""
    if head.startswith(b"#") or b"\n#" in head or not is_selex(head):
        return False
    blocks = split_blocks(_whole_lines(head))
    # A last row that is too short is a file cut off, which SELEX would fill with gaps.
    blocks[-1] = blocks[-1][:-1]
    return all(len({len(piece) for _, _, piece in named_pieces(block)}) <= 1 for block in blocks)


def parse_psiblast(source: str, text: bytes) -> Iterator[Alignment]:
    collector = RowCollector(source)
    for block in split_blocks(text):
        collector.add_block(named_pieces(block))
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
    for block in split_blocks(text):
        aligned = []
        for number, line in block:
            tag = line.split(maxsplit=1)[0]
            if tag in _COLUMN_FIELDS or not tag.startswith((b"#", b"%")):
                aligned.append((number, line))
            elif tag.startswith(b"#="):
                collector.tags[tag[2:]] = line.strip()[len(tag) :]
        if aligned:
            pieces = _selex_pieces(source, aligned)
            collector.add_block(row for row in pieces if row[1] not in _COLUMN_FIELDS)
            for _, tag, piece in pieces:
                if tag in _COLUMN_FIELDS:
                    collector.columns.setdefault(_COLUMN_FIELDS[tag], []).append(piece)
    yield collector.alignment()
