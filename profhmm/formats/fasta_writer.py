"""FASTA text of many records at once."""

import numpy as np

from profhmm.native.kernel import kernel
from profhmm.native.text import line_end, put_line

LINE_WIDTH = 60
_HEADER = ord(">")


@kernel
def _put_records(
    headers: np.ndarray, letters: np.ndarray, starts: np.ndarray, width: int, out: np.ndarray
) -> int:
    at = header_start = 0
    for n in range(starts.size - 1):
        header_end = line_end(headers, header_start)
        out[at] = _HEADER
        at = put_line(out, at + 1, headers[header_start:header_end])
        header_start = header_end + 1
        for first in range(starts[n], starts[n + 1], width):
            at = put_line(out, at, letters[first : min(first + width, starts[n + 1])])
    return at


def as_lines(texts: list[str]) -> np.ndarray:
    """Each text and a line break, as bytes for a kernel."""
    return np.frombuffer("\n".join([*texts, ""]).encode(errors="replace"), np.uint8)


def fasta_text(
    headers: list[str], letters: np.ndarray, starts: np.ndarray, width: int = LINE_WIDTH
) -> memoryview:
    """Record n has headers[n] and letters[starts[n]:starts[n + 1]]."""
    lines, residues = as_lines(headers), int(starts[-1] - starts[0])
    out = np.empty(lines.size + residues + residues // width + 2 * len(headers), np.uint8)
    return out[: _put_records(lines, letters, starts, width, out)].data
