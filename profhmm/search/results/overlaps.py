"""Choose, among the domains that claim the same residues of a protein, the ones that stand."""

from bisect import bisect_left, insort
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_SHARED_RESIDUES = 10  # neighbouring domains often run this far into each other


class Claim(NamedTuple):
    """A domain's aligned residues, 1-based and inclusive, and how strong it is."""

    profile: str
    start: int
    end: int
    evalue: float
    score: float


class Kinship(NamedTuple):
    """What Pfam says of a family."""

    clan: str = ""
    nested: frozenset[str] = frozenset()  # the families that may lie inside it


def _overlap(one: Claim, other: Claim) -> bool:
    shared = min(one.end, other.end) - max(one.start, other.start) + 1
    shorter = min(one.end - one.start, other.end - other.start) + 1
    return shared > min(_SHARED_RESIDUES, shorter // 2)


def _compete(one: str, other: str, clans: Mapping[str, Kinship]) -> bool:
    if one == other:
        return False
    if one not in clans or other not in clans:
        return True
    # As in Pfam's own pfam_scan, only a clan's members are rivals.
    is_nested = other in clans[one].nested or one in clans[other].nested
    return clans[one].clan == clans[other].clan != "" and not is_nested


def resolve_overlaps(
    claims: Sequence[Claim], clans: Mapping[str, Kinship] | None = None
) -> list[int | None]:
    """For each claim on one protein: None if it stands, or the index of the one that displaces it.

    Claims are taken from the lowest E-value up. One falls if it overlaps a standing claim of
    another family, unless `clans` knows both and has them nested or not in the same clan.
    """
    strongest_first = sorted(
        range(len(claims)), key=lambda n: (claims[n].evalue, -claims[n].score, claims[n])
    )
    winners: list[int | None] = [None] * len(claims)
    standing: list[tuple[int, int]] = []  # (start, rank), in order
    longest = 0
    for rank, index in enumerate(strongest_first):
        claim = claims[index]
        first, last = (
            bisect_left(standing, (at,)) for at in (claim.start - longest, claim.end + 1)
        )
        for rival in (strongest_first[r] for r in sorted(r for _, r in standing[first:last])):
            other = claims[rival]
            if _overlap(claim, other) and _compete(claim.profile, other.profile, clans or {}):
                winners[index] = rival
                break
        else:
            insort(standing, (claim.start, rank))
            longest = max(longest, claim.end - claim.start)
    return winners
