"""The results of a run of queries: in arrays for writing, and as records for callers."""

from collections.abc import Iterator
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from profhmm.core.arrays import offsets
from profhmm.search.results.findings import Findings
from profhmm.search.results.hits import (
    Domain,
    DomainAlignment,
    DomainCounts,
    Hit,
    ProfileInfo,
    Report,
)

_HIT_FIELDS = [
    *("profile", "record", "length", "step", "first", "last", "score", "bias", "evalue"),
    *("included", "expected", "regions", "clustered", "overlaps", "domains"),
]
_DOMAIN_FIELDS = ["reported", *Domain._fields[:-1]]
_STRANDS = {0: "", 1: "+", 3: "+", -1: "-", -3: "-"}


class Searched(NamedTuple):
    """A profile, and the name of the rule that its hits passed."""

    info: ProfileInfo
    threshold: str


class Page(NamedTuple):
    """Hits with their E-values, by query and then best first."""

    findings: Findings
    profiles: dict[int, Searched]  # those that have a hit here, by their index in the library
    queries: list[Report]  # each without its hits
    counts: np.ndarray  # [query]: its number of hits

    def hits(self) -> Iterator[Hit]:
        for findings in self.findings.in_runs():
            yield from _hits(findings, self.profiles)

    def reports(self) -> Iterator[Report]:
        hits = self.hits()
        for query, count in zip(self.queries, self.counts.tolist(), strict=True):
            yield query._replace(hits=list(islice(hits, count)))

    def by_query(self) -> Iterator["Page"]:
        """A page for each query."""
        for query, own in zip(self.queries, self.findings.cut(offsets(self.counts)), strict=True):
            profiles = {p: self.profiles[p] for p in set(own.hits["profile"].tolist())}
            yield Page(own, profiles, [query], np.array([own.hits.size]))


def _domains(findings: Findings) -> Iterator[tuple[bool, Domain]]:
    """Each with whether it is reported."""
    rows = findings.domains[_DOMAIN_FIELDS].tolist()
    for (reported, *fields), lines in zip(rows, findings.alignments.tolist(), strict=True):
        yield reported, Domain._make([*fields, DomainAlignment._make(lines) if lines else None])


def _hits(findings: Findings, profiles: dict[int, Searched]) -> Iterator[Hit]:
    domains, rows = _domains(findings), findings.hits[_HIT_FIELDS].tolist()
    for row, (name, description) in zip(rows, findings.titles.tolist(), strict=True):
        profile, record, length, step, first, last, score, bias, evalue, included, *split = row
        counts = DomainCounts._make(split)
        own = list(islice(domains, counts.envelopes))
        yield Hit(
            profile=profiles[profile].info,
            profile_index=profile,
            target=name,
            description=description,
            target_index=record,
            target_length=length,
            strand=_STRANDS[step],
            orf=(first, last) if abs(step) == 3 else None,
            score=score,
            bias=bias,
            evalue=evalue,
            included=included,
            threshold=profiles[profile].threshold,
            domains=[domain for reported, domain in own if reported],
            best_domain=max((domain for _, domain in own), key=attrgetter("score")),
            counts=counts,
        )
