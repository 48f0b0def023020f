"""Scored hits in arrays, before the size of the search is known and E-values can be."""

from typing import NamedTuple

import numpy as np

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
from profhmm.search.hits import DomainAlignment
from profhmm.search.targets import Targets

_SCORES = [("score", float), ("bias", float), ("p_value", float)]
HIT = np.dtype(
    [(name, int) for name in ("profile", "record", "length", "step", "first", "last")]
    + [*_SCORES, ("expected", float)]
    + [(name, np.int32) for name in ("regions", "clustered", "overlaps", "domains")]
)
DOMAIN = np.dtype(
    _SCORES
    + [(f"{span}_{end}", int) for span in ("hmm", "ali", "env") for end in ("from", "to")]
    + [("accuracy", float), ("repeated", bool)]
)


class Findings(NamedTuple):
    """Each hit's domains follow those of the hit before. Indices are in the group and the block."""

    hits: np.ndarray
    domains: np.ndarray
    names: list[tuple[str, str]]  # each hit's target and its description
    alignments: list[DomainAlignment] | None


def gather(
    group: ProfileGroup,
    targets: Targets,
    hits: np.ndarray,
    domains: np.ndarray,
    aligned: Aligned,
    chosen: np.ndarray,
    with_alignments: bool,
) -> Findings:
    """Add names and places to scored hits, whose domains are the chosen envelopes."""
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
    names = [targets.block.name_and_description(record) for record in hits["record"].tolist()]
    if not with_alignments:
        return Findings(hits, domains, names, None)
    return Findings(
        hits, domains, names, domain_alignments(group, targets.residues, *aligned, chosen)
    )
