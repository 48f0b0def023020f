"""How far the rows of an alignment reach, and how full its columns are.

`codes` is [row, column]. `spans` is [row, 2]: the columns start..end-1 that each row has a say in.
"""

import numpy as np

from profhmm.core.alignments import for_rows, sum_rows
from profhmm.core.alphabets import Alphabet
from profhmm.native.kernel import kernel


@kernel
def _measure(codes: np.ndarray, gap: int, spans: np.ndarray, lengths: np.ndarray) -> None:
    for n in range(len(codes)):
        row, residues = codes[n], np.int32(0)
        for column in range(row.size):
            residues = np.int32(residues + (row[column] != np.uint8(gap)))
        start, end = 0, row.size if residues else 0
        while start < end and row[np.uintp(start)] == gap:
            start += 1
        while start < end and row[np.uintp(end - 1)] == gap:
            end -= 1
        spans[n, 0], spans[n, 1], lengths[n] = start, end, residues


def residue_spans(
    codes: np.ndarray, alphabet: Alphabet, cpu: int | None = 1
) -> tuple[np.ndarray, np.ndarray]:
    """The spans from first residue to last, and [row] the number of residues."""
    spans, lengths = np.empty((len(codes), 2), np.int64), np.empty(len(codes), np.int64)
    gap = alphabet.gap
    for_rows(lambda rows: _measure(codes[rows], gap, spans[rows], lengths[rows]), codes, cpu)
    return spans, lengths


@kernel
def _fill(
    codes: np.ndarray, stop: int, spans: np.ndarray, weights: np.ndarray, fill: np.ndarray
) -> None:
    for n in range(len(codes)):
        start, end, weight = spans[n, 0], spans[n, 1], weights[n]
        row, residues, gaps = codes[n, start:end], fill[0, start:end], fill[1, start:end]
        for column in range(row.size):
            residues[column] += weight if row[column] < np.uint8(stop) else 0.0
            gaps[column] += weight if row[column] > np.uint8(stop) else 0.0


def column_fill(
    codes: np.ndarray,
    alphabet: Alphabet,
    spans: np.ndarray,
    weights: np.ndarray,
    cpu: int | None = 1,
) -> np.ndarray:
    """[2, column]: the weight of the residues, and that of the gaps within the spans."""

    def fill_of(rows: slice) -> np.ndarray:
        fill = np.zeros((2, codes.shape[1]))
        _fill(codes[rows], alphabet.stop, spans[rows], weights[rows], fill)
        return fill

    return sum_rows(fill_of, codes, cpu)


@kernel
def _tally(codes: np.ndarray, spans: np.ndarray, weights: np.ndarray, tally: np.ndarray) -> None:
    for row in range(len(codes)):
        for column in range(spans[row, 0], spans[row, 1]):
            tally[column, codes[row, column]] += weights[row]


def column_tally(
    codes: np.ndarray, alphabet: Alphabet, spans: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """[column, code]: the weight of the rows that have the code there, within their spans."""
    tally = np.zeros((codes.shape[1], len(alphabet.symbols)))
    for_rows(lambda rows: _tally(codes[rows], spans[rows], weights[rows], tally), codes, 1)
    return tally
