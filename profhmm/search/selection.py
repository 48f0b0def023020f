"""Ways to choose among the hits on one target. Each takes and gives them best first."""

from collections import defaultdict
from collections.abc import Mapping

from profhmm.search.hits import Hit
from profhmm.search.overlaps import Claim, Kinship, resolve_overlaps


def without_overlaps(hits: list[Hit], clans: Mapping[str, Kinship] | None = None) -> list[Hit]:
    """The domains that stand. On DNA, only those of one strand or one ORF compete."""
    rivals: dict[object, list[tuple[int, int]]] = defaultdict(list)
    for h, hit in enumerate(hits):
        rivals[hit.strand, hit.orf] += [(h, d) for d in range(len(hit.domains))]
    standing = set()
    for places in rivals.values():
        claims = []
        for h, d in places:
            domain, step = hits[h].domains[d], 3 if hits[h].orf else 1
            low, high = sorted((domain.ali_from, domain.ali_to))
            ends = (low + step - 1) // step, high // step
            claims.append(Claim(hits[h].profile.name, *ends, domain.i_evalue, domain.score))
        winners = resolve_overlaps(claims, clans)
        standing |= {place for place, winner in zip(places, winners, strict=True) if winner is None}
    kept = (
        hit._replace(domains=[x for d, x in enumerate(hit.domains) if (h, d) in standing])
        for h, hit in enumerate(hits)
    )
    return [hit for hit in kept if hit.domains]


def best_profile(hits: list[Hit]) -> list[Hit]:
    """The best hit that has a domain to report. On DNA, that of each ORF or each locus."""
    if hits and hits[0].profile.max_length:
        return without_overlaps(hits)
    best: dict[object, Hit] = {}
    for hit in sorted(hits, key=lambda hit: not hit.domains):
        best.setdefault(hit.orf, hit)
    return [hit for hit in hits if best[hit.orf] is hit]
