"""A multiple alignment as a matrix of letters, with its annotation."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import reduce

import numpy as np

from profhmm.core.alphabets import Alphabet, guess_alphabet
from profhmm.core.encoding import encode_until_illegal
from profhmm.core.errors import InputError
from profhmm.core.sequences import SequenceBlock
from profhmm.core.threads import Result, ordered_map

GAPS = b"-._~"
MAX_CELLS = 4_000_000_000  # rows x columns
CELLS_PER_TASK = 1 << 23  # threads share the rows of a larger matrix
_CELLS_PER_STEP = 1 << 20


def check_size(source: str, rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{source}: {rows:,} rows of {columns:,} columns exceed the limit of {MAX_CELLS:,} "
            "cells; use fewer sequences, or trim their long inserts"
        )


def row_slices(shape: tuple[int, ...], cells: int = _CELLS_PER_STEP) -> list[slice]:
    """Runs of rows that are small enough for one kernel call or one temporary array."""
    step = max(1, cells // max(1, shape[1]))
    return [slice(first, first + step) for first in range(0, max(shape[0], 1), step)]


def map_rows(
    function: Callable[[slice], Result], shape: tuple[int, ...], cpu: int | None
) -> Iterator[Result]:
    """The results for runs of rows, in order. The runs do not depend on the threads."""
    if shape[0] * shape[1] <= CELLS_PER_TASK:
        return iter([function(slice(0, shape[0]))])
    runs = row_slices(shape, CELLS_PER_TASK)
    return map(function, runs) if cpu == 1 else ordered_map(function, runs, cpu)


def for_rows(function: Callable[[slice], None], matrix: np.ndarray, cpu: int | None) -> None:
    for _ in map_rows(function, matrix.shape, cpu):
        pass


def sum_rows(
    function: Callable[[slice], np.ndarray], matrix: np.ndarray, cpu: int | None
) -> np.ndarray:
    return reduce(np.add, map_rows(function, matrix.shape, cpu))


@dataclass(eq=False)
class Alignment:
    """Annotation strings have one character for each column, or are empty."""

    rows: np.ndarray = field(repr=False)  # [sequence, column] ASCII, in the case of the input
    names: list[str] = field(repr=False)
    descriptions: list[str] = field(default_factory=list, repr=False)  # one a row, or none
    name: str = ""
    accession: str = ""
    description: str = ""
    cutoffs: dict[str, tuple[float, float]] = field(default_factory=dict)  # as Profile.cutoffs
    reference: str = field(default="", repr=False)  # RF: a gap marks an insert column
    structure: str = field(default="", repr=False)  # SS_cons
    mask: str = field(default="", repr=False)  # MM: `m` marks a column that scores nothing
    posteriors: np.ndarray | None = field(default=None, repr=False)  # PP: ASCII, shaped as rows
    posterior_consensus: str = field(default="", repr=False)  # PP_cons
    source: str = field(default="the given alignment", repr=False)  # for messages

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def width(self) -> int:
        return self.rows.shape[1]

    @property
    def place(self) -> str:
        """The file and the record, for messages."""
        return f"{self.source}, alignment {self.name}" if self.name else self.source

    @property
    def reference_columns(self) -> np.ndarray | None:
        """[column]: whether RF marks it as a match column. None without RF."""
        marks = [mark.encode() not in GAPS for mark in self.reference]
        return np.array(marks) if marks else None

    def part(self, rows: slice) -> "Alignment":
        """Some of the rows, with all the annotation."""
        return replace(
            self,
            rows=self.rows[rows],
            names=self.names[rows],
            descriptions=self.descriptions[rows],
            posteriors=None if self.posteriors is None else self.posteriors[rows],
        )

    def row(self, index: int) -> str:
        return self.rows[index].tobytes().decode()

    def header(self, index: int) -> str:
        description = self.descriptions[index] if self.descriptions else ""
        return f"{self.names[index]} {description}".rstrip()

    def sequences(self) -> SequenceBlock:
        """The rows without their gaps."""
        bare = (row.tobytes().translate(None, GAPS) for row in self.rows)
        return SequenceBlock.from_records(
            self.source, zip(map(self.header, range(len(self))), bare, strict=True)
        )

    def guess_alphabet(self, cells: int = _CELLS_PER_STEP) -> Alphabet | None:
        """From evenly spaced rows that have about so many cells."""
        sample = self.rows[:: self.rows.size // cells + 1].tobytes()
        return guess_alphabet(np.frombuffer(sample.translate(None, GAPS), np.uint8))

    def encode(
        self, alphabet: Alphabet, *, in_place: bool = False, cpu: int | None = 1
    ) -> np.ndarray:
        """[sequence, column] residue codes; every kind of gap is `alphabet.gap`.

        `in_place` halves the memory, and leaves codes where the rows had letters.
        """
        letters = np.ascontiguousarray(self.rows)
        codes = letters if in_place else np.empty_like(letters)

        def encode_rows(rows: slice) -> None:
            own = codes[rows].reshape(-1)
            at = encode_until_illegal(letters[rows].reshape(-1), alphabet.code_table, own)
            if at < own.size:
                row, column = divmod(rows.start * self.width + at, self.width)
                raise InputError(
                    f"{self.place}, record {self.names[row]}: {chr(self.rows[row, column])!r} in "
                    f"column {column + 1} is not a {alphabet} letter; "
                    "correct it, or name the alphabet"
                )

        for_rows(encode_rows, codes, cpu)
        return codes
