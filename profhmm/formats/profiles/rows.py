"""The rows of numbers in a HMMER3 profile, in kernels: a library is gigabytes of them."""

from typing import NamedTuple

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.native.text import line_end
from profhmm.native.vector import load_word, reshaped

_NEWLINE, _SPACE, _STAR, _POINT, _ZERO, _MINUS, _SLASH, _C, _H, _M = b"\n *.0-/CHM"
_MARKS = 4  # one-letter annotations after a node's column number
_FIELD = 9  # HMMER writes a number as "  1.23456"
_TRANSITIONS = 7
_FEWEST_VALUES = 2 * 4 + _TRANSITIONS  # in a row
_NUMBER_OF_ZERO = -1000.0
CLEAN, TRUNCATED, BAD_NUMBER, BAD_NODE, BAD_SUM, BAD_RESIDUES = range(6)


class Table(NamedTuple):
    """The nodes of one profile. Its rows are from node 0, and those of a fault are incomplete."""

    start: int  # in the text, of the "HMM" line
    end: int  # past the "//"
    size: int  # of the alphabet
    first_value: int
    first_row: int
    last_node: int  # where the fault is, if there is one
    fault: int


class Nodes(NamedTuple):
    """The tables of a text, up to the first with a fault."""

    tables: list[Table]
    values: np.ndarray  # flat: each row's match, insert and transition probabilities
    columns: np.ndarray  # [row], in the alignment
    marks: list[str]  # for each kind of annotation, a letter for each row


_SIZE, _FIRST_VALUE, _LAST_NODE, _FAULT = map(
    Table._fields.index, ("size", "first_value", "last_node", "fault")
)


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


@inlined
def _annotation(text: np.ndarray, at: int, row: int, columns: np.ndarray, marks: np.ndarray) -> int:
    """Read what follows a node's match emissions. Returns the end of the line."""
    number, at = _number(text, at)
    columns[row] = number if 0 < number < 2**31 else 0
    for mark in range(_MARKS):
        at = _skip_spaces(text, at)
        is_given = at < text.size and text[at] != _NEWLINE
        marks[mark, row] = text[at] if is_given else _MINUS
        at += is_given
    return line_end(text, at)


@inlined
def _ends_line(text: np.ndarray, at: int) -> bool:
    after = _skip_spaces(text, max(at, 0))
    return at >= 0 and (after == text.size or bool(text[after] == _NEWLINE))


@inlined
def _parse_table(
    text: np.ndarray,
    at: int,
    values: np.ndarray,
    first_row: int,
    columns: np.ndarray,
    marks: np.ndarray,
) -> tuple[int, int, int]:
    """Returns (fault, last node, end). `at` is the end of the "HMM" line."""
    size = (values.shape[1] - _TRANSITIONS) // 2
    at = line_end(text, _skip_blank(text, at))
    insert_start = insert_length = 0
    for node in range(len(values)):
        row, label = values[node], _skip_blank(text, at)
        if label + 1 >= text.size:
            return TRUNCATED, node, at
        if node > 0 and text[label] == text[label + 1] == _SLASH:
            return CLEAN, node - 1, label + 2
        if node > 0:
            number, at = _number(text, label)
            if number != node:
                return BAD_NODE, node, at
            at = _row(text, _first_field(text, at), row[:size])
        elif text[label] == _C:
            at = _row(text, label + len("COMPO"), row[:size])
        else:
            for residue in range(size):
                row[residue] = _NUMBER_OF_ZERO
        if at < 0:
            return BAD_NUMBER, node, at
        if node > 0:
            at = _annotation(text, at, first_row + node, columns, marks)
        start = _first_field(text, at)
        if _repeats(text, insert_start, start, insert_length):  # most insert rows are the same
            at = start + insert_length
            inserts, earlier = row[size:], values[node - 1, size:]
            for residue in range(size):
                inserts[residue] = earlier[residue]
        else:
            at = _row(text, start, row[size : 2 * size])
        insert_start, insert_length = start, at - start
        if not _ends_line(text, at):
            return BAD_NUMBER, node, at
        at = _row(text, _first_field(text, at), row[2 * size :])
        if not _ends_line(text, at):
            return BAD_NUMBER, node, at
    return TRUNCATED, len(values), at


@inlined
def _next_table(text: np.ndarray, at: int) -> int:
    """The start of the next "HMM" line, or the end of the text."""
    while at + 4 < text.size:
        at = line_end(text, at) + 1
        is_label = at + 3 < text.size and text[at + 3] <= _SPACE
        if is_label and text[at] == _H and text[at + 1] == text[at + 2] == _M:
            return at
    return text.size


@kernel
def _parse(
    text: np.ndarray, tables: np.ndarray, values: np.ndarray, columns: np.ndarray, marks: np.ndarray
) -> tuple[int, int, int]:
    """Returns the numbers of tables, and of values and rows in those without a fault."""
    count = used = rows = 0
    start = _next_table(text, 0)
    while start < text.size:
        size, at = 0, line_end(text, start)
        for i in range(start + len("HMM"), at):
            size += text[i] > _SPACE
        fault, node, end, width = BAD_RESIDUES, 0, at, 2 * size + _TRANSITIONS
        if size == 4 or size == 20:
            own = reshaped(values[used:], ((values.size - used) // width, width))
            fault, node, end = _parse_table(text, at, own, rows, columns, marks)
        for field, value in enumerate((start, end, size, used, rows, node, fault)):
            tables[count, field] = value
        count += 1
        if fault != CLEAN:
            break
        used, rows, start = used + (node + 1) * width, rows + node + 1, _next_table(text, end)
    return count, used, rows


@kernel
def _check_sums(tables: np.ndarray, values: np.ndarray) -> None:
    for n in range(len(tables)):
        table, size = tables[n], tables[n, _SIZE]
        for node in range(1, table[_LAST_NODE] + 1 if table[_FAULT] == CLEAN else 0):
            row = values[table[_FIRST_VALUE] + node * (2 * size + _TRANSITIONS) :]
            emitted, t = np.float32(0), row[2 * size :]
            for residue in range(size):
                emitted += row[residue]
            sums = emitted, t[0] + t[1] + t[2], t[3] + t[4], t[5] + t[6]
            if max(sums) > 1.02 or min(sums) < 0.98:
                table[_FAULT], table[_LAST_NODE] = BAD_SUM, node
                return


def parse_nodes(text: bytes) -> Nodes:
    """Node 0's match row is the COMPO line, or zeros."""
    values = np.empty(len(text) // 2 + 100, np.float32)  # a number and its space take two bytes
    rows = values.size // _FEWEST_VALUES
    tables = np.empty((rows + 1, len(Table._fields)), np.int64)
    columns, marks = np.empty(rows, np.int32), np.empty((_MARKS, rows), np.uint8)
    count, used, rows = _parse(np.frombuffer(text, np.uint8), tables, values, columns, marks)
    tables, values = tables[:count], np.exp(values[:used], out=values[:used])
    _check_sums(tables, values)
    letters = [line[:rows].tobytes().decode("latin-1") for line in marks]
    return Nodes(list(map(Table._make, tables.tolist())), values, columns, letters)
