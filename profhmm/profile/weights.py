"""Sequence weights, which keep a crowd of near copies from outvoting the other rows."""

import numpy as np

from profhmm.core.alignments import for_rows, sum_rows
from profhmm.core.alphabets import Alphabet
from profhmm.native.kernel import kernel
from profhmm.profile.columns import column_fill, residue_spans

_VOTING_FILL = 0.5  # a column votes if residues fill more of it than this
_WHOLE_SPAN = 0.5  # the end gaps of a row count if its residues span this share of the columns


def voting_columns(
    codes: np.ndarray, alphabet: Alphabet, spans: np.ndarray, cpu: int | None = 1
) -> np.ndarray:
    """[column]: whether it is well filled. `spans` are those of the rows' residues."""
    count, width = codes.shape
    is_whole = spans[:, 1:] - spans[:, :1] >= _WHOLE_SPAN * width
    spans = np.where(is_whole, (0, width), spans)
    residues, gaps = column_fill(codes, alphabet, spans, np.ones(count), cpu)
    return residues > _VOTING_FILL * (gaps + residues)


@kernel
def _tally(codes: np.ndarray, columns: np.ndarray, tally: np.ndarray) -> None:
    for n in range(len(codes)):
        row = codes[n]
        for voter in range(columns.size):
            tally[voter, row[columns[voter]]] += 1


@kernel
def _share_votes(tally: np.ndarray, plain_codes: int) -> None:
    """Turn the number of rows with each code into the vote of each such row."""
    for voter in range(len(tally)):
        counts, kinds = tally[voter], 0
        for code in range(plain_codes):
            kinds += counts[code] > 0
        for code in range(counts.size):
            votes = code < plain_codes and counts[code] > 0
            counts[code] = 1 / (kinds * counts[code]) if votes else 0.0


@kernel
def _mean_votes(
    codes: np.ndarray, columns: np.ndarray, votes: np.ndarray, weights: np.ndarray
) -> None:
    for n in range(len(codes)):
        row, total, voting = codes[n], 0.0, 0
        for voter in range(columns.size):
            vote = votes[voter, row[columns[voter]]]
            total += vote
            voting += vote > 0
        weights[n] = total / max(voting, 1)


def position_based_weights(
    codes: np.ndarray, alphabet: Alphabet, votes: np.ndarray | None = None, cpu: int | None = 1
) -> np.ndarray:
    """Henikoff and Henikoff's weights of the rows of `codes`, with a mean of 1.

    Each column shares one vote among its kinds of residue, and each kind shares its part among
    the rows that have it. Only the well-filled columns vote, or those that `votes` marks.
    """
    if votes is None:
        votes = voting_columns(codes, alphabet, residue_spans(codes, alphabet, cpu)[0], cpu)
    (columns,) = votes.nonzero()
    columns = (columns if columns.size else np.arange(votes.size)).astype(np.uint32)

    def tally_of(rows: slice) -> np.ndarray:
        tally = np.zeros((columns.size, len(alphabet.symbols)))
        _tally(codes[rows], columns, tally)
        return tally

    shares, weights = sum_rows(tally_of, codes, cpu), np.empty(len(codes))
    _share_votes(shares, alphabet.size)
    for_rows(lambda rows: _mean_votes(codes[rows], columns, shares, weights[rows]), codes, cpu)
    total = weights.sum()
    return weights / (total / weights.size) if total else np.ones(weights.size)
