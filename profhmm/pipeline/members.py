"""Each family's members across all samples, and their alignments."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain
from pathlib import Path
from urllib.parse import quote

from profhmm.core.spool import Spool
from profhmm.formats.alignments import write_alignment
from profhmm.formats.files import open_output
from profhmm.pipeline.records import Family, domains_in, read_records, statuses
from profhmm.search.results.hits import ProfileInfo
from profhmm.search.results.members import Member, member_alignment

_HELD_MEMBERS = 200_000
_MOST_PADDED_RESIDUES = 20_000_000  # past this, padding the inserts makes a file too large to use


def family_members(
    batches: Iterable[str], families: Mapping[str, object]
) -> Iterator[tuple[str, list[Member]]]:
    """For each of the families that has any. They wait on disk, so one family is held at a time."""
    spool = Spool()
    held: dict[str, list[Member]] = defaultdict(list)
    domains = (d for _, folder in statuses(batches) for d in domains_in(folder))
    for number, domain in enumerate((d for d in domains if d.profile in families), 1):
        name = re.sub(r"\s", "_", f"{domain.sample}|{domain.target}/{domain.start}-{domain.end}")
        member = Member(name, domain.hmm_from, domain.letters, domain.confidence)
        held[domain.profile].append(member)
        if number % _HELD_MEMBERS == 0:
            while held:
                key, members = held.popitem()
                spool.add(members, key)
    for family in families:
        if members := list(chain(*spool.read(family), held.pop(family, []))):
            yield family, members


def _file_stem(name: str, taken: set[str]) -> str:
    """Some file systems ignore case, and Pfam has names that differ in nothing else."""
    stem = re.sub(r"^\.", "%2E", quote(name, safe="+"))[:200]
    while stem.lower() in taken:
        stem += "~"
    taken.add(stem.lower())
    return stem


def _write_a3m(path: Path, family: Family, members: list[Member]) -> None:
    with open_output(path) as out:
        for header, first_node, letters, _ in members:
            last_node = first_node - 1 + sum(not letter.islower() for letter in letters)
            before, after = "-" * (first_node - 1), "-" * (family.length - last_node)
            out.write(f">{header}\n{before}{letters}{after}\n")


def align_members(batches: Iterable[str], index: Path, folder: Path) -> None:
    """Lay out the domains as the search aligned them to the profile."""
    folder.mkdir(parents=True, exist_ok=True)
    taken: set[str] = set()
    families = {family.name: family for family in read_records(index, Family)}
    for name, members in family_members(batches, families):
        family, stem = families[name], _file_stem(name, taken)
        if len(members) * family.length > _MOST_PADDED_RESIDUES:
            _write_a3m(folder / f"{stem}.a3m", family, members)
            continue
        profile = ProfileInfo(*family[:4], {}, None)
        with open_output(folder / f"{stem}.sto") as out:
            write_alignment(out.buffer, member_alignment(profile, members))
