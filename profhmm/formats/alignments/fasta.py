"""Reads aligned FASTA, A2M and A3M.

In A2M and A3M, upper case and `-` fill the match columns and lower case is an insert. A2M may pad
inserts with `.`; A3M does not, so its rows differ in length.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import reduce
from itertools import chain
from string import ascii_lowercase

import numpy as np

from profhmm.core.alignments import Alignment, check_size, map_rows
from profhmm.core.arrays import join_records, offsets
from profhmm.core.threads import Result, ordered_map
from profhmm.formats.alignments.fasta_records import ROW, Family, families
from profhmm.formats.alignments.rows import check_lengths, check_rectangle
from profhmm.native.kernel import kernel
from profhmm.native.text import byte_set, put_bytes

_IS_INSERT = byte_set(ascii_lowercase.encode() + b".")
_PAD, _MATCH_MARK = b".x"
_COMMENT = re.compile(rb"^[ \t]*[#;].*", re.MULTILINE)  # ColabFold's first line is one


def recognises(head: bytes) -> bool:
    return _COMMENT.sub(b"", head).lstrip().startswith(b">")


@kernel
def _copy_rows(letters: np.ndarray, rows: np.ndarray, matrix: np.ndarray) -> None:
    for n in range(rows.size):
        put_bytes(matrix[n], 0, letters[rows[n]["first"] :][: matrix.shape[1]])


@kernel
def _longest_inserts(letters: np.ndarray, rows: np.ndarray, longest: np.ndarray) -> None:
    for row in rows:
        own, node, run = letters[row["first"] :][: row["length"]], 0, 0
        for i in range(own.size):
            if not _IS_INSERT[own[i]]:
                node, run = node + 1, 0
            elif own[i] != _PAD:
                run += 1
                longest[node] = max(longest[node], run)


@kernel
def _spread(
    letters: np.ndarray, rows: np.ndarray, match_columns: np.ndarray, matrix: np.ndarray
) -> None:
    for n in range(rows.size):
        own, out = letters[rows[n]["first"] :][: rows[n]["length"]], matrix[n]
        for column in range(out.size):
            out[column] = _PAD
        node = column = 0
        for i in range(own.size):
            if not _IS_INSERT[own[i]]:
                column = match_columns[np.uintp(node)]
                node += 1
            elif own[i] == _PAD:
                continue
            out[np.uintp(column)] = own[i]
            column += 1


@kernel
def _inserts_line_up(matrix: np.ndarray, is_insert: np.ndarray) -> bool:
    for n in range(len(matrix)):
        same = True
        for column in range(is_insert.size):
            same &= _IS_INSERT[matrix[n, column]] == is_insert[column]
        if not same:
            return False
    return True


def _with_marks(width: int, match_columns: np.ndarray, marks: int | list[int]) -> str:
    line = np.full(width, _PAD, np.uint8)
    line[match_columns] = marks
    return line.tobytes().decode()


def _all_equal(counts: np.ndarray) -> bool:
    return bool(counts.size and counts.min() == counts.max())


class _Reader:
    """The ways to make an alignment of a family's records."""

    def __init__(self, family: Family, cpu: int | None) -> None:
        self._source, self._parts, self._cpu = family.source, family.parts, cpu
        self._structure = family.structure
        self._names = list(chain.from_iterable(part.names for part in self._parts))
        self._starts = offsets([part.rows.size for part in self._parts])
        self._rows = rows = join_records((part.rows for part in self._parts), ROW)
        self._matches = rows["length"] - rows["lower"] - rows["dots"]
        # A final `*` either fills a column or was appended to the finished row.
        stops = rows["final_stops"]
        if _all_equal(rows["length"] - stops) or _all_equal(self._matches - stops):
            rows["length"] -= stops
            self._matches -= stops

    def _own(self, part: int) -> slice:
        return slice(self._starts[part], self._starts[part + 1])

    def _each_part(self, function: Callable[[np.ndarray, slice], Result]) -> Iterator[Result]:
        """The function gets a part's letters, and which of all the rows are its."""

        def call(part: int) -> Result:
            return function(self._parts[part].letters, self._own(part))

        parts = range(len(self._parts))
        return map(call, parts) if len(parts) == 1 else ordered_map(call, parts, self._cpu)

    def _alignment(self, width: int, fill: Callable[..., None], *extra: np.ndarray) -> Alignment:
        check_size(self._source, self._rows.size, width)
        matrix = np.empty((self._rows.size, width), np.uint8)
        list(self._each_part(lambda text, own: fill(text, self._rows[own], *extra, matrix[own])))
        descriptions = list(chain.from_iterable(part.descriptions for part in self._parts))
        return Alignment(matrix, self._names, descriptions, source=self._source)

    def as_columns(self) -> Alignment:
        width = check_rectangle(self._source, self._names, self._rows["length"])
        alignment = self._alignment(width, _copy_rows)
        if len(self._structure) == width:
            alignment.structure = self._structure.decode()
        return alignment

    def with_inserts_padded(self) -> Alignment:
        check_lengths(self._source, self._names, self._matches, "match columns")
        if not self._matches.any():
            return self.as_columns()

        def longest_inserts(letters: np.ndarray, own: slice) -> np.ndarray:
            longest = np.zeros(self._matches[0] + 1, np.int64)
            _longest_inserts(letters, self._rows[own], longest)
            return longest

        ends = np.cumsum(reduce(np.maximum, self._each_part(longest_inserts)) + 1) - 1
        match_columns, width = ends[:-1], int(ends[-1])
        alignment = self._alignment(width, _spread, match_columns)
        alignment.reference = _with_marks(width, match_columns, _MATCH_MARK)
        if len(self._structure) == match_columns.size:
            alignment.structure = _with_marks(width, match_columns, list(self._structure))
        return alignment

    def whichever_fits(self) -> Alignment:
        rows = self._rows
        # Lower case marks inserts only if that gives every row the same match columns.
        has_matches = rows["upper"].any() or rows["inner_stops"].any()
        marks_inserts = has_matches and _all_equal(self._matches)
        if rows.size and not _all_equal(rows["length"]):
            is_upper = (rows["upper"] > 0) & (rows["lower"] == 0)
            like_a3m = is_upper[0] and not is_upper.all()
            return self.with_inserts_padded() if marks_inserts or like_a3m else self.as_columns()
        alignment = self.as_columns()
        if marks_inserts and self._matches[0] != alignment.width and len(alignment) > 1:
            matrix, is_insert = alignment.rows, _IS_INSERT[alignment.rows[0]]
            runs = map_rows(
                lambda own: _inserts_line_up(matrix[own], is_insert), matrix.shape, self._cpu
            )
            if all(runs):
                alignment.reference = _with_marks(alignment.width, ~is_insert, _MATCH_MARK)
            elif not rows["dots"].any():
                return self.with_inserts_padded()
        return alignment


_READINGS = {
    "fasta": _Reader.whichever_fits,
    "afa": _Reader.as_columns,
    "a2m": _Reader.with_inserts_padded,
    "a3m": _Reader.with_inserts_padded,
}
FORMATS = tuple(_READINGS)


def parse(
    source: str, chunks: Iterable[bytes], format: str, cpu: int | None = 1
) -> Iterator[Alignment]:
    """Each chunk but the first starts with a header. The format "fasta" is whichever fits."""
    for family in families(source, chunks, cpu):
        alignment = _READINGS[format](_Reader(family, cpu))
        family.parts.clear()  # frees the letters before the alignment is used
        yield alignment
