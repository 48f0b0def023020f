"""Sequence weights, which keep a crowd of near copies from outvoting the other rows."""

import numpy as np

from profhmm.core.alignments import row_slices
from profhmm.core.alphabets import Alphabet
from profhmm.native.kernel import kernel


@kernel
def _measure(codes: np.ndarray, gap: np.uint8, spans: np.ndarray, lengths: np.ndarray) -> None:
    for n in range(len(codes)):
        row, residues = codes[n], 0
        for column in range(row.size):
            residues += row[column] != gap
        start, end = 0, row.size if residues else 0
        while start < end and row[start] == gap:
            start += 1
        while start < end and row[end - 1] == gap:
            end -= 1
        spans[n, 0], spans[n, 1], lengths[n] = start, end, residues


def residue_spans(codes: np.ndarray, alphabet: Alphabet) -> tuple[np.ndarray, np.ndarray]:
    """[row, 2] the columns start..end-1 from first residue to last, and [row] the residues."""
    spans, lengths = np.empty((len(codes), 2), np.int64), np.empty(len(codes), np.int64)
    for rows in row_slices(codes):
        _measure(codes[rows], np.uint8(alphabet.gap), spans[rows], lengths[rows])
    return spans, lengths


@kernel
def _fill(
    codes: np.ndarray,
    stop: np.uint8,
    spans: np.ndarray,
    weights: np.ndarray,
    residues: np.ndarray,
    gaps: np.ndarray,
) -> None:
    for n in range(len(codes)):
        start, end, weight = spans[n, 0], spans[n, 1], weights[n]
        row, own_residues, own_gaps = codes[n, start:end], residues[start:end], gaps[start:end]
        for column in range(row.size):
            own_residues[column] += weight if row[column] < stop else 0.0
            own_gaps[column] += weight if row[column] > stop else 0.0


def column_fill(
    codes: np.ndarray, alphabet: Alphabet, spans: np.ndarray, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """[column] the weight of the residues, and that of the gaps within the rows' spans."""
    residues, gaps = np.zeros((2, codes.shape[1]))
    for rows in row_slices(codes):
        _fill(codes[rows], np.uint8(alphabet.stop), spans[rows], weights[rows], residues, gaps)
    return residues, gaps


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
    for rows in row_slices(codes):
        _tally(codes[rows], spans[rows], weights[rows], tally)
    return tally


@kernel
def _mean_votes(codes: np.ndarray, votes: np.ndarray, weights: np.ndarray) -> None:
    for row in range(len(codes)):
        total, voting = 0.0, 0
        for column in range(codes.shape[1]):
            vote = votes[column, codes[row, column]]
            total += vote
            voting += vote > 0
        weights[row] = total / max(voting, 1)


def position_based_weights(
    codes: np.ndarray,
    alphabet: Alphabet,
    *,
    columns: np.ndarray | None = None,
    symfrac: float = 0.5,
    fragthresh: float = 0.5,
) -> np.ndarray:
    """Henikoff and Henikoff's weights of the rows of `codes`, with a mean of 1.

    Each column shares one vote among its kinds of residue, and each kind shares its part among
    the rows that have it. Only the well-filled columns vote, or those that `columns` marks.
    """
    count, width = codes.shape
    if columns is None:
        spans, _ = residue_spans(codes, alphabet)
        spans[spans[:, 1] - spans[:, 0] >= fragthresh * width] = 0, width
        residues, gaps = column_fill(codes, alphabet, spans, np.ones(count))
        columns = gaps < symfrac * (gaps + residues)
    if columns.any():
        codes = codes.compress(columns, axis=1)
    tally = column_tally(codes, alphabet, np.tile([0, codes.shape[1]], (count, 1)), np.ones(count))
    plain, votes = tally[:, : alphabet.size], np.zeros_like(tally)
    kinds = np.count_nonzero(plain, axis=1)[:, None]
    np.divide(1, kinds * plain, out=votes[:, : alphabet.size], where=plain > 0)
    weights = np.empty(count)
    for rows in row_slices(codes):
        _mean_votes(codes[rows], votes, weights[rows])
    return weights / weights.mean() if weights.any() else np.ones(count)
