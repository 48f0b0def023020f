"""The rows of numbers in a HMMER3 profile, in kernels: a library is gigabytes of them."""

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import load_word

_NEWLINE, _SPACE, _STAR, _POINT, _ZERO, _MINUS, _SLASH, _C = b"\n *.0-/C"
_MARKS = 4  # one-letter annotations after a node's column number
_FIELD = 9  # HMMER writes a number as "  1.23456"
_NUMBER_OF_ZERO = -1000.0
_CLEAN, _TRUNCATED, _BAD_NUMBER, _BAD_NODE, _NO_END, _BAD_SUM = range(6)
_FAULTS = {
    _TRUNCATED: "the profile is truncated here",
    _BAD_NUMBER: "a row has a missing, extra or malformed number",
    _BAD_NODE: "expected this node's number; the profile is truncated or has lost a line",
    _NO_END: "expected '//' after the last node",
    _BAD_SUM: "the probabilities of a state do not sum to 1",
}


@inlined
def _skip_spaces(text: np.ndarray, at: int) -> int:
    while at < text.size and text[at] <= _SPACE and text[at] != _NEWLINE:
        at += 1
    return at


@inlined
def _skip_blank(text: np.ndarray, at: int) -> int:
    while at < text.size and text[at] <= _SPACE:
        at += 1
    return at


@inlined
def _skip_line(text: np.ndarray, at: int) -> int:
    while at < text.size and text[at] != _NEWLINE:
        at += 1
    return at


@inlined
def _number(text: np.ndarray, at: int) -> tuple[float, int]:
    """The decimal number after any spaces, or NaN, and where it ends."""
    at = _skip_spaces(text, at)
    if at < text.size and text[at] == _STAR:
        return -_NUMBER_OF_ZERO, at + 1
    sign = -1.0 if at < text.size and text[at] == _MINUS else 1.0
    at += sign < 0
    value, divisor, digits = 0.0, 0.0, 0
    while at < text.size and text[at] > _SPACE:
        if text[at] == _POINT and divisor == 0:
            divisor = 1.0
        elif _ZERO <= text[at] <= _ZERO + 9:
            value, divisor, digits = value * 10 + (text[at] - _ZERO), divisor * 10, digits + 1
        else:
            return np.nan, at
        at += 1
    return (sign * value / max(divisor, 1.0) if digits else np.nan), at


@kernel
def _row(text: np.ndarray, at: int, out: np.ndarray) -> int:
    """Read a row of numbers as log probabilities. Returns where it ends, or -1."""
    for n in range(out.size):
        if at + _FIELD < text.size:
            # The usual field, eight characters at once: what differs from " 0.00000" is digits.
            word = load_word(text, at + 1) ^ 0x30303030302E3020
            digits = (word | (word + 0x0606060606000600)) & 0x70F0F0F0F0FFF0FF == 0 and word >= 0
            if digits and text[np.uintp(at)] == _SPACE and text[np.uintp(at + _FIELD)] <= _SPACE:
                word = word & ~0xFF00 | (word & 0xFF00) << 8
                word = (word * 10 + (word >> 8)) & 0x00FF00FF00FF00FF
                word = (word * 100 + (word >> 16)) & 0x0000FFFF0000FFFF
                out[n] = ((word & 0xFFFF) * 10000 + (word >> 32)) * -1e-5
                at += _FIELD
                continue
        value, at = _number(text, at)
        if not value > -1e-3:
            return -1
        out[n] = -value
    return at


@inlined
def _repeats(text: np.ndarray, earlier: int, at: int, length: int) -> bool:
    if length < 8 or at + length >= text.size:
        return False
    differences = load_word(text, earlier + length - 7) ^ load_word(text, at + length - 7)
    for offset in range(0, length - 7, 8):
        differences |= load_word(text, earlier + offset) ^ load_word(text, at + offset)
    return bool(differences == 0)


@inlined
def _first_field(text: np.ndarray, at: int) -> int:
    """Past the line break, to two spaces before the next number, where its field starts."""
    start = _skip_blank(text, at)
    return start - 2 if text[start - 2] == text[start - 1] == _SPACE else start


@kernel
def _parse(
    text: np.ndarray, at: int, values: np.ndarray, columns: np.ndarray, marks: np.ndarray
) -> tuple[int, int, int]:
    """Returns (fault, node, end). `at` is the start of the "HMM" line."""
    size = (values.shape[1] - 7) // 2
    at = _skip_line(text, _skip_blank(text, _skip_line(text, at)))
    insert_start = insert_length = 0
    for node in range(len(values)):
        row = values[node]
        label = _skip_blank(text, at)
        if label == text.size:
            return _TRUNCATED, node, at
        if node > 0:
            number, at = _number(text, label)
            if number != node:
                return _BAD_NODE, node, at
            at = _row(text, _first_field(text, at), row[:size])
        elif text[label] == _C:
            at = _row(text, label + len("COMPO"), row[:size])
        if at < 0:
            return _BAD_NUMBER, node, at
        if node > 0:
            number, at = _number(text, at)
            columns[node] = number if 0 < number < 2**31 else 0
            for mark in range(_MARKS):
                at = _skip_spaces(text, at)
                if at < text.size and text[at] != _NEWLINE:
                    marks[mark, node] = text[at]
                    at += 1
            at = _skip_line(text, at)
        start = _first_field(text, at)
        if _repeats(text, insert_start, start, insert_length):  # most insert rows are the same
            at = start + insert_length
            for n in range(size, 2 * size):
                row[n] = values[node - 1, n]
        else:
            at = _row(text, start, row[size : 2 * size])
        insert_start, insert_length = start, at - start
        if at >= 0 and _skip_spaces(text, at) == _skip_line(text, at):
            at = _row(text, _first_field(text, at), row[2 * size :])
        if at < 0 or _skip_spaces(text, at) != _skip_line(text, at):
            return _BAD_NUMBER, node, at
    at = _skip_blank(text, at)
    if at + 1 >= text.size or text[at] != _SLASH or text[at + 1] != _SLASH:
        return _NO_END, len(values) - 1, at
    return _CLEAN, 0, at + 2


@kernel
def _first_bad_sum(values: np.ndarray) -> int:
    size = (values.shape[1] - 7) // 2
    for node in range(1, len(values)):
        row, emitted = values[node], np.float32(0)
        for residue in range(size):
            emitted += row[residue]
        a, b, c, d, e, f, g = row[-7], row[-6], row[-5], row[-4], row[-3], row[-2], row[-1]
        if max(abs(emitted - 1), abs(a + b + c - 1), abs(d + e - 1), abs(f + g - 1)) > 0.02:
            return node
    return 0


def parse_nodes(
    text: bytes, at: int, length: int, size: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Probabilities [node, match + insert + transitions], columns, marks [mark, node], and the end.

    Node 0's match row is the COMPO line, or zeros. Raises ValueError that names the node.
    """
    values = np.empty((length + 1, 2 * size + 7), np.float32)
    values[0] = _NUMBER_OF_ZERO
    columns = np.zeros(length + 1, np.int32)
    marks = np.full((_MARKS, length + 1), _MINUS, np.uint8)
    fault, node, end = _parse(np.frombuffer(text, np.uint8), at, values, columns, marks)
    if not fault:
        np.exp(values, out=values)
        node = _first_bad_sum(values)
        fault = _BAD_SUM if node else _CLEAN
    elif text.find(b"\n//", at) < 0:
        fault = _TRUNCATED
    if fault:
        raise ValueError(f"node {node}: {_FAULTS[fault]}")
    return values, columns, marks, end
