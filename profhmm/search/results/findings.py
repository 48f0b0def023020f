"""Scored hits in arrays."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from profhmm.core.arrays import join_records, offsets
from profhmm.search.domains.display import domain_alignments
from profhmm.search.domains.envelopes import (
    ACCURACY,
    FIRST_MATCH,
    FIRST_NODE,
    LAST_MATCH,
    LAST_NODE,
    Aligned,
)
from profhmm.search.group import ProfileGroup
from profhmm.search.results.hits import DomainAlignment
from profhmm.search.targets import Targets

_SCORES = [("score", float), ("bias", float), ("p_value", float)]
# The E-values, and what is reported and included, are filled in by `ranking`.
HIT = np.dtype(
    [(name, int) for name in ("profile", "record", "length", "step", "first", "last")]
    + [*_SCORES, ("evalue", float), ("expected", float)]
    + [(name, np.int32) for name in ("regions", "clustered", "overlaps", "domains")]
    + [("included", bool)],
    align=True,
)
DOMAIN = np.dtype(
    [*_SCORES, ("c_evalue", float), ("i_evalue", float), ("accuracy", float)]
    + [(f"{span}_{end}", int) for span in ("hmm", "ali", "env") for end in ("from", "to")]
    + [(name, bool) for name in ("repeated", "reported", "included")],
    align=True,
)
_RUN_HITS = 10_000  # enough to hide the cost of NumPy calls, and few enough to copy freely


class Findings(NamedTuple):
    """Each hit's domains follow those of the hit before."""

    hits: np.ndarray
    domains: np.ndarray
    titles: np.ndarray  # [hit, name or description] of the target, as objects
    alignments: np.ndarray  # [domain, line] as objects; there are no lines unless asked for

    @classmethod
    def join(cls, parts: Iterable["Findings"]) -> "Findings":
        given = list(parts)
        if not given:
            no_lines = np.empty((0, len(DomainAlignment._fields)), object)
            return cls(np.empty(0, HIT), np.empty(0, DOMAIN), np.empty((0, 2), object), no_lines)
        return cls(
            join_records([part.hits for part in given], HIT),
            join_records([part.domains for part in given], DOMAIN),
            np.concatenate([part.titles for part in given]),
            np.concatenate([part.alignments for part in given]),
        )

    @classmethod
    def gathered(cls, parts: Iterable["Findings"]) -> Iterator["Findings"]:
        """Small parts joined into runs."""
        held, size = [], 0
        for part in parts:
            held.append(part)
            if (size := size + part.hits.size) >= _RUN_HITS:
                yield cls.join(held)
                held, size = [], 0
        if held:
            yield cls.join(held)

    @property
    def owners(self) -> np.ndarray:
        """[domain]: its hit."""
        return np.repeat(np.arange(self.hits.size), self.hits["domains"])

    @property
    def reported_counts(self) -> np.ndarray:
        """[hit]: how many of its domains are reported."""
        return np.bincount(self.owners[self.domains["reported"]], minlength=self.hits.size)

    def take(self, chosen: np.ndarray) -> "Findings":
        """The hits with these indices."""
        counts = self.hits["domains"][chosen]
        shifts = offsets(self.hits["domains"])[chosen] - offsets(counts)[:-1]
        domains = np.arange(counts.sum()) + np.repeat(shifts, counts)
        return Findings(
            self.hits.take(chosen),
            self.domains.take(domains),
            self.titles[chosen],
            self.alignments[domains],
        )

    def cut(self, starts: np.ndarray) -> Iterator["Findings"]:
        """The hits from each start up to the next."""
        domain_starts = offsets(self.hits["domains"])[starts]
        spans = pairwise(starts.tolist()), pairwise(domain_starts.tolist())
        for (a, b), (c, d) in zip(*spans, strict=True):
            yield Findings(
                self.hits[a:b], self.domains[c:d], self.titles[a:b], self.alignments[c:d]
            )

    def in_runs(self) -> Iterator["Findings"]:
        return self.cut(np.append(np.arange(0, self.hits.size, _RUN_HITS), self.hits.size))


def gather(
    group: ProfileGroup,
    targets: Targets,
    hits: np.ndarray,
    domains: np.ndarray,
    aligned: Aligned,
    chosen: np.ndarray,
    with_alignments: bool,
) -> Findings:
    """Add names and places to scored hits, whose domains are the chosen envelopes.

    Their indices are in the group and the block.
    """
    stretches, _, summary = aligned
    starts, stops, found = stretches.starts[chosen], stretches.stops[chosen], summary[chosen]
    matched = (
        starts + found[:, FIRST_MATCH].astype(int),
        starts + found[:, LAST_MATCH].astype(int) + 1,
    )
    domains["hmm_from"], domains["hmm_to"] = found[:, FIRST_NODE], found[:, LAST_NODE]
    domains["ali_from"], domains["ali_to"] = targets.coordinates(*matched)
    domains["env_from"], domains["env_to"] = targets.coordinates(starts, stops)
    domains["accuracy"] = found[:, ACCURACY]

    firsts = np.cumsum(hits["domains"]) - hits["domains"]
    owners = targets.containing(starts[firsts])
    hits["profile"], hits["record"] = stretches.profiles[chosen[firsts]], targets.records[owners]
    hits["length"] = targets.block.starts[hits["record"] + 1] - targets.block.starts[hits["record"]]
    hits["step"] = targets.steps[owners] * targets.on_dna
    hits["first"], hits["last"] = targets.coordinates(
        targets.starts[owners], targets.starts[owners + 1]
    )
    titles = np.array(targets.block.titles(hits["record"]), object).reshape(-1, 2)
    if not with_alignments:
        return Findings(hits, domains, titles, np.empty((chosen.size, 0), object))
    lines = domain_alignments(group, targets.residues, *aligned, chosen)
    return Findings(hits, domains, titles, lines)
