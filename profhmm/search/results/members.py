"""A family's members as one alignment, from the alignments of their domains."""

from typing import NamedTuple

import numpy as np

from profhmm.core.alignments import Alignment
from profhmm.core.arrays import offsets
from profhmm.core.sequences import SequenceBlock
from profhmm.profile.layout import AlignmentLayout, Paths
from profhmm.search.results.findings import Findings
from profhmm.search.results.hits import DomainAlignment, ProfileInfo

_DELETION, _CERTAIN, _ZERO = b"-*0"


class Member(NamedTuple):
    header: str
    first_node: int
    letters: str  # as DomainAlignment.target
    confidence: str


def included_members(findings: Findings) -> list[Member]:
    """The included domains of hits that carry alignments, named `target/from-to`."""
    chosen = np.flatnonzero(findings.domains["reported"] & findings.domains["included"])
    titles = findings.titles[findings.owners[chosen]].tolist()
    places = findings.domains[["ali_from", "ali_to", "hmm_from"]][chosen].tolist()
    lines = map(DomainAlignment._make, findings.alignments[chosen].tolist())
    return [
        Member(f"{name}/{first}-{last} {description}".rstrip(), node, own.target, own.confidence)
        for (name, description), (first, last, node), own in zip(titles, places, lines, strict=True)
    ]


def member_alignment(profile: ProfileInfo, members: list[Member]) -> Alignment:
    """With RF and PP annotation. There is at least one member."""
    columns = np.frombuffer("".join(m.letters for m in members).encode(), np.uint8)
    marks = np.frombuffer("".join(m.confidence for m in members).encode(), np.uint8)
    starts = offsets([len(member.letters) for member in members])
    inserted = columns >= ord("a")
    passed = offsets(~inserted)
    first_nodes = np.array([member.first_node for member in members]) - 1 - passed[starts[:-1]]
    nodes = passed[1:] + np.repeat(first_nodes, np.diff(starts))
    residues = columns != _DELETION
    paths = Paths(
        np.where(inserted, -nodes, nodes)[residues].astype(np.int32),
        np.where(marks == _CERTAIN, 1, (marks - _ZERO) / 10)[residues].astype(np.float32),
    )
    records = ((m.header, m.letters.replace("-", "").encode()) for m in members)
    sequences = SequenceBlock.from_records(f"the members of {profile.name}", records)
    alignment = AlignmentLayout(profile.length, sequences, paths).alignment()
    alignment.name, alignment.accession, alignment.description = profile[:3]
    return alignment
