"""Sequence weights, which keep a crowd of near copies from outvoting the other rows."""

import numpy as np

from profhmm.core.alignments import row_slices
from profhmm.core.alphabets import Alphabet
from profhmm.native.kernel import kernel


def residue_spans(codes: np.ndarray, alphabet: Alphabet) -> tuple[np.ndarray, np.ndarray]:
    """[row, 2] the columns start..end-1 from first residue to last, and [row] the residues."""
    spans, lengths = np.zeros((len(codes), 2), np.int64), np.zeros(len(codes), np.int64)
    for rows in row_slices(codes):
        is_residue = codes[rows] != alphabet.gap
        lengths[rows] = np.count_nonzero(is_residue, axis=1)
        spans[rows, 0] = is_residue.argmax(axis=1)
        spans[rows, 1] = codes.shape[1] - is_residue[:, ::-1].argmax(axis=1)
    spans[lengths == 0] = 0
    return spans, lengths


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
def _mean_votes(
    codes: np.ndarray, columns: np.ndarray, votes: np.ndarray, weights: np.ndarray
) -> None:
    for row in range(len(codes)):
        total, voting = 0.0, 0
        for column in columns:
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
    spans, _ = residue_spans(codes, alphabet)
    spans[spans[:, 1] - spans[:, 0] >= fragthresh * width] = 0, width
    tally = column_tally(codes, alphabet, spans, np.ones(count))
    if columns is None:
        gaps = tally[:, alphabet.gap]
        columns = gaps < symfrac * (gaps + tally[:, : alphabet.stop].sum(axis=1))
    plain = tally[:, : alphabet.size]
    votes = np.zeros_like(tally)
    kinds = np.count_nonzero(plain, axis=1)[:, None]
    np.divide(1, kinds * plain, out=votes[:, : alphabet.size], where=plain > 0)
    voting = np.flatnonzero(columns) if columns.any() else np.arange(width)
    weights = np.empty(count)
    for rows in row_slices(codes):
        _mean_votes(codes[rows], voting, votes, weights[rows])
    return weights / weights.mean() if weights.any() else np.ones(count)
