"""Steps with which a kernel reads the lines of an alignment file."""

from string import ascii_letters

import numpy as np

from profhmm.core.alignments import GAPS
from profhmm.native.kernel import inlined
from profhmm.native.text import byte_set

LEGAL = ascii_letters.encode() + GAPS + b"*"
SPACING = b" \t\n\f\v0123456789"  # position numbers count as spacing
_SPACE, _TAB, _RETURN, _DASH, _LOWER_A = b" \t\r-a"


IS_LEGAL, IS_SPACING, IS_GAP = byte_set(LEGAL), byte_set(SPACING), byte_set(GAPS)


@inlined
def is_space(byte: int) -> bool:
    return bool(byte == _SPACE or _TAB <= byte <= _RETURN)


@inlined
def skip_spaces(text: np.ndarray, at: int, end: int) -> int:
    while at < end and is_space(text[at]):
        at += 1
    return at


@inlined
def word_end(text: np.ndarray, at: int, end: int) -> int:
    while at < end and not is_space(text[at]):
        at += 1
    return at


@inlined
def after_bom(text: np.ndarray, at: int) -> int:
    """A file that was appended to another keeps its byte order mark."""
    found = at + 2 < text.size and text[at] == 0xEF and text[at + 1] == 0xBB
    return at + 3 if found and text[at + 2] == 0xBF else at


@inlined
def copy_letters(piece: np.ndarray, out: np.ndarray) -> bool:
    """Copy the piece, and tell whether it holds only letters, `-` and `.`, as most do."""
    plain = True
    for i in range(piece.size):
        out[i] = piece[i]
        is_letter = np.uint8((piece[i] | 0x20) - _LOWER_A) < 26
        plain &= bool(is_letter | (np.uint8(piece[i] - _DASH) < 2))
    return plain
