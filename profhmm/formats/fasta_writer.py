"""FASTA text of many records at once."""

import numpy as np

from profhmm.native.kernel import kernel
from profhmm.native.text import Words, put_byte, put_line, put_word

LINE_WIDTH = 60
_HEADER, _NEWLINE = b">\n"


@kernel
def _put_records(
    headers: Words, letters: np.ndarray, starts: np.ndarray, width: int, out: np.ndarray
) -> int:
    at = 0
    for n in range(starts.size - 1):
        at = put_word(out, put_byte(out, at, _HEADER), headers, n)
        at = put_byte(out, at, _NEWLINE)
        for first in range(starts[n], starts[n + 1], width):
            at = put_line(out, at, letters[first : min(first + width, starts[n + 1])])
    return at


def fasta_text(
    headers: list[str], letters: np.ndarray, starts: np.ndarray, width: int = LINE_WIDTH
) -> memoryview:
    """Record n has headers[n] and letters[starts[n]:starts[n + 1]]."""
    lines, residues = Words.of(headers), int(starts[-1] - starts[0])
    out = np.empty(lines.text.size + residues + residues // width + 2 * len(headers), np.uint8)
    return out[: _put_records(lines, letters, starts, width, out)].data
