from itertools import combinations, pairwise, product

import numpy as np
import pytest
from numpy.testing import assert_allclose

from profhmm.core.alphabets import AMINO
from profhmm.core.arrays import offsets
from profhmm.profile.training.guide_tree import common_lengths, merge_order
from profhmm.profile.training.pairing import (
    ENDS,
    GAP_AFTER,
    GAP_EDGE,
    IN_GAP,
    STARTS,
    pair_columns,
    pair_posteriors,
)
from profhmm.profile.training.progressive import progressive_alignment


def test_common_lengths_against_the_plain_recurrence():
    random = np.random.default_rng(0)
    sequences = [random.integers(4, size=n, dtype=np.uint8) for n in (1, 63, 64, 65, 128, 200, 5)]
    found = common_lengths(np.concatenate(sequences), offsets([x.size for x in sequences]))
    for (i, a), (j, b) in combinations(enumerate(sequences), 2):
        row = np.zeros(b.size + 1)
        for residue in a:
            row[1:] = np.maximum.accumulate(np.maximum(row[1:], row[:-1] + (b == residue)))
        assert found[i, j] == found[j, i] == row[-1]


def test_nearest_clusters_merge_first():
    places = np.array([0, 10, 1, 12.0])
    assert merge_order(abs(places - places[:, None])) == [(0, 2), (1, 3), (0, 1)]


def every_pairing(odds, a, b):
    def gap(side, first, last, other, at):
        edges = side[GAP_EDGE, first] * side[GAP_EDGE, last]
        return edges * side[IN_GAP, first : last + 1].prod() * other[GAP_AFTER, at]

    for size in range(1, min(odds.shape) + 1):
        for rows, columns in product(*(combinations(range(n), size) for n in odds.shape)):
            weight = odds[rows, columns].prod() * a[STARTS, rows[0]] * b[STARTS, columns[0]]
            weight *= a[ENDS, rows[-1]] * b[ENDS, columns[-1]]
            for (i, j), (k, m) in pairwise(zip(rows, columns, strict=True)):
                weight *= gap(a, i + 1, k - 1, b, j) if k > i + 1 else 1
                weight *= gap(b, j + 1, m - 1, a, i) if m > j + 1 else 1
                weight *= k == i + 1 or m == j + 1
            yield weight, (rows, columns)


@pytest.mark.parametrize("size", [1, 1e40])
@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (5, 4), (3, 19), (11, 3)])
def test_pairing_against_every_pairing(shape, size):
    random = np.random.default_rng(shape)
    odds = random.exponential(size=shape) ** 2 * size
    a, b = (random.random((5, n)) for n in shape)
    pairings, expected = list(every_pairing(odds, a, b)), np.zeros(shape)
    for weight, pairs in pairings:
        expected[pairs] += weight
    expected /= sum(weight for weight, _ in pairings)
    assert_allclose(pair_posteriors(odds, a, b)[:, : shape[1]], expected, atol=1e-12)
    a_places, b_places = pair_columns(odds, a, b)
    gains = expected - 1e-3
    best = max(gains[pairs].sum() for _, pairs in pairings)
    assert gains[a_places[:, None] == b_places].sum() == pytest.approx(best)


def test_progressive_alignment_places_gaps():
    rows = ["MKWCHEDGSPYFVIRTQ", "MKWCH---SPYFVIRTQ", "--WCHEDGSPYFVIR--", "MRWCHEDGSPYFLIRTQ"]
    bare = [AMINO.encode(row.replace("-", "").encode()) for row in rows]
    codes = progressive_alignment(np.concatenate(bare), offsets([x.size for x in bare]), AMINO)
    assert [AMINO.decode(row) for row in codes] == rows
