"""What Clustal, MSF, PSI-BLAST and SELEX share: a block of named lines for each run of columns."""

from collections.abc import Iterator
from itertools import pairwise

from profhmm.formats.alignments.lines import SPACING

Line = tuple[int, bytes]  # its number and its text


def split_blocks(text: bytes) -> list[list[Line]]:
    """Blank lines part the blocks; in a double-spaced file it takes more than one."""
    lines = [line for line in enumerate(text.split(b"\n"), 1) if line[1].strip()]
    steps = [following[0] - line[0] for line, following in pairwise(lines)]
    spacing = min([*steps, 2]) if len({line.split()[0] for _, line in lines[:9]}) > 1 else 1
    cuts = [at for at, step in enumerate(steps, 1) if step > spacing]
    return [lines[start:end] for start, end in pairwise([0, *cuts, len(lines)]) if start < end]


def named_pieces(block: list[Line]) -> Iterator[tuple[int, bytes, bytes]]:
    for number, line in block:
        name, *rest = line.split(maxsplit=1)
        yield number, name, b"".join(rest).translate(None, SPACING)
