from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from profhmm.search.results.overlaps import Claim, Kinship, resolve_overlaps

STRONG, WEAK = Claim("a", 1, 200, 1e-30, 100), Claim("b", 50, 120, 1e-8, 30)


@pytest.mark.parametrize(
    ("clans", "displaced"),
    [
        (None, True),
        ({"a": Kinship("CL1"), "b": Kinship("CL1")}, True),
        ({"a": Kinship("CL1"), "b": Kinship("CL2")}, False),
        ({"a": Kinship(), "b": Kinship()}, False),
        ({"a": Kinship("CL1", frozenset("b")), "b": Kinship("CL1")}, False),
        ({"a": Kinship("CL1"), "b": Kinship("CL1", frozenset("a"))}, False),
        ({"a": Kinship("CL1")}, True),
    ],
)
def test_clans_and_nesting(clans, displaced):
    assert resolve_overlaps([WEAK, STRONG], clans) == [1 if displaced else None, None]


def test_neighbours_may_share_ten_residues():
    assert resolve_overlaps([STRONG, WEAK._replace(start=191, end=300)]) == [None, None]
    assert resolve_overlaps([STRONG, WEAK._replace(start=190, end=300)]) == [None, 0]
    assert resolve_overlaps([STRONG, WEAK._replace(start=100, end=105)]) == [None, 0]


def test_a_displaced_domain_displaces_no_other():
    middle, last = Claim("b", 150, 300, 1e-20, 70), Claim("c", 250, 400, 1e-9, 35)
    assert resolve_overlaps([STRONG, middle, last]) == [None, 0, None]


@given(st.lists(st.tuples(st.integers(1, 300), st.integers(30, 200), st.integers(1, 5))))
def test_what_stands_is_apart_whatever_the_order(spans):
    claims = [
        Claim(f"p{n}", start, start + length, 10.0**-strength, strength)
        for n, (start, length, strength) in enumerate(spans)
    ]

    def standing(given):
        return sorted(c for c, by in zip(given, resolve_overlaps(given), strict=True) if by is None)

    def shared(one, other):
        return min(one.end, other.end) - max(one.start, other.start) + 1

    assert standing(claims) == standing(claims[::-1])
    assert all(shared(*pair) <= 10 for pair in combinations(standing(claims), 2))
    for claim, by in zip(claims, resolve_overlaps(claims), strict=True):
        assert by is None or (shared(claim, claims[by]) > 10 and claims[by].evalue <= claim.evalue)
