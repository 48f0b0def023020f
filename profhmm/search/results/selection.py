"""Ways to choose among the hits on one target. Each takes and gives them by target, best first."""

from collections.abc import Callable, Mapping
from itertools import pairwise

import numpy as np

from profhmm.search.results.findings import Findings
from profhmm.search.results.overlaps import Claim, Kinship, resolve_overlaps
from profhmm.search.results.pages import Searched

Selection = Callable[[Findings, Mapping[int, Searched]], Findings]


def _rivals(hits: np.ndarray, *preferences: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """An order that puts together the hits on one protein, strand or ORF, and where each starts."""
    places = np.array([hits["first"], hits["step"], hits["record"]])
    order = np.lexsort((*preferences, *places))
    return order, np.flatnonzero(np.diff(places[:, order], prepend=-1).any(axis=0))


def without_overlaps(
    findings: Findings, profiles: Mapping[int, Searched], clans: Mapping[str, Kinship] | None = None
) -> Findings:
    """The domains that stand. On DNA, only those of one strand or one ORF compete."""
    shown = np.flatnonzero(findings.domains["reported"])
    order, starts = _rivals(findings.hits[findings.owners[shown]])
    shown = shown[order]
    hits, domains = findings.hits[findings.owners[shown]], findings.domains[shown]
    step = np.maximum(abs(hits["step"]), 1)
    low, high = np.sort([domains["ali_from"], domains["ali_to"]], axis=0)
    names = [profiles[p].info.name for p in hits["profile"].tolist()]
    columns = (low + step - 1) // step, high // step, domains["i_evalue"], domains["score"]
    claims = list(map(Claim, names, *(column.tolist() for column in columns)))
    findings.domains["reported"][shown] = [
        winner is None
        for start, stop in pairwise([*starts.tolist(), shown.size])
        for winner in resolve_overlaps(claims[start:stop], clans)
    ]
    return findings.take(np.flatnonzero(findings.reported_counts))


def best_profile(findings: Findings, profiles: Mapping[int, Searched]) -> Findings:
    """The best hit that has a domain to report. On DNA, that of each ORF or each locus."""
    if any(profile.info.max_length for profile in profiles.values()):
        return without_overlaps(findings, profiles)
    order, starts = _rivals(findings.hits, findings.reported_counts == 0)
    return findings.take(np.sort(order[starts]))
