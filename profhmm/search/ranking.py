"""From findings to hits: E-values, thresholds and order, once the size of the search is known."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import count, groupby
from operator import attrgetter
from typing import Any

import numpy as np

from profhmm.core.sequences import offsets
from profhmm.core.spool import Spool
from profhmm.search.findings import Findings
from profhmm.search.group import ProfileGroup
from profhmm.search.hits import Domain, DomainCounts, Hit, ProfileInfo, Report
from profhmm.search.library import Library
from profhmm.search.settings import Bar, Rule, Settings
from profhmm.search.targets import Targets

# Given all hits on one target, best first, returns those to keep.
Selection = Callable[[list[Hit]], list[Hit]]
_STRANDS = {0: "", 1: "+", 3: "+", -1: "-", -3: "-"}
_OUTCOME_NUMBERS = count()


def _search_space(profile: ProfileInfo, searched: int, profiles: int, settings: Settings) -> float:
    """Z. A nucleotide search has as many trials as windows of the longest hit fit in it."""
    if profile.max_length:
        residues = 2e6 * settings.search_space if settings.search_space else searched
        return residues / profile.max_length
    return settings.search_space or (profiles if settings.scan else searched)


def least_bits(group: ProfileGroup, searched: int, settings: Settings) -> np.ndarray:
    """The scores below which nothing will be reported, however many more targets follow."""
    infos, model = group.infos, group.mode(settings.glocal)
    scores, evalues = np.array([settings.rules(info).target for info in infos]).T
    spaces = [_search_space(info, searched, len(infos), settings) for info in infos]
    return np.maximum(scores, model.bits_for(evalues / spaces) - 1e-6)


def _passes(bar: Bar, score: float, evalue: float) -> bool:
    return score >= bar.score and evalue <= bar.evalue


def _domains(
    rows: list[tuple[Any, Any]], rule: Rule, target_included: bool, space: float, among: float
) -> tuple[list[Domain], Domain]:
    """The reported domains of a hit, and its best."""
    found, reported = [], []
    for (score, bias, p_value, *place, repeated), alignment in rows:
        evalue = p_value * among
        included = target_included and _passes(rule.included_domain, score, evalue)
        found.append(
            Domain._make((score, bias, evalue, p_value * space, *place, included, alignment))
        )
        if not repeated and _passes(rule.domain, score, evalue):
            reported.append(found[-1])
    return reported, max(found, key=attrgetter("score"))


def _rank(hit: Hit) -> tuple[object, ...]:
    place = hit.target_index, hit.profile_index, hit.best_domain.env_from, hit.strand
    return hit.evalue, -hit.score, hit.target, place


class Outcome:
    """What a search found in one sample. It waits in a spool, and can be read many times."""

    def __init__(self, library: Library, settings: Settings, spool: Spool) -> None:
        self.library, self.settings = library, settings
        self.records = self.targets = self.residues = 0
        self.translated = False
        self._first_records: list[int] = []  # of each block
        self._spool, self._key = spool, next(_OUTCOME_NUMBERS)

    @property
    def searched(self) -> int:
        return self.residues if self.library.alphabet.is_nucleic else self.targets

    def add_targets(self, targets: Targets) -> int:
        """Returns the block's number."""
        block, number = targets.block, len(self._first_records)
        if self.settings.scan:
            records = [
                (*block.name_and_description(n), size)
                for n, size in enumerate(block.lengths.tolist())
            ]
            self._spool.add(records, (self._key, "records", number))
        self._first_records.append(self.records)
        self.records += len(block)
        self.targets += targets.records.size
        self.residues += targets.residues.size
        self.translated = targets.on_dna and not self.library.alphabet.is_nucleic
        return number

    def add_findings(self, group: int, block: int, findings: Findings) -> None:
        keys = (self._key, "group", group), (self._key, "block", block)
        self._spool.add((group, block, findings), *keys)

    @cached_property
    def _first_profiles(self) -> list[int]:
        return offsets([len(infos) for infos in self.library.infos]).tolist()

    @cached_property
    def _profiles(self) -> list[tuple[ProfileInfo, Rule, float]]:
        """Each with its rule and its Z."""
        total, settings = self._first_profiles[-1], self.settings
        return [
            (info, settings.rules(info), _search_space(info, self.searched, total, settings))
            for infos in self.library.infos
            for info in infos
        ]

    @cached_property
    def _reported(self) -> Counter[int]:
        """The number of hits of each query, which is its domZ."""
        counts: Counter[int] = Counter()
        for number in range(len(self._first_profiles) - 1):
            for group, block, findings in self._spool.read((self._key, "group", number)):
                columns = findings.hits[["profile", "record", "score", "p_value"]].tolist()
                for profile, record, score, p_value in columns:
                    profile += self._first_profiles[group]
                    _, rule, space = self._profiles[profile]
                    query = self._first_records[block] + record if self.settings.scan else profile
                    counts[query] += _passes(rule.target, score, p_value * space)
        return counts

    def _hits(self, kind: str, number: int) -> Iterator[Hit]:
        for group, block, findings in self._spool.read((self._key, kind, number)):
            domains, stop = findings.domains.tolist(), 0
            rows = list(zip(domains, findings.alignments or [None] * len(domains), strict=True))
            for row, name in zip(findings.hits.tolist(), findings.names, strict=True):
                profile, record, length, step, first, last, score, bias, p_value, *counts = row
                profile += self._first_profiles[group]
                record += self._first_records[block]
                (info, rule, space), start, stop = self._profiles[profile], stop, stop + counts[-1]
                if not _passes(rule.target, score, evalue := p_value * space):
                    continue
                included = _passes(rule.included_target, score, evalue)
                among = self._among(record if self.settings.scan else profile)
                if info.max_length:  # a locus is its one domain
                    among, rule = space, rule._replace(domain=Bar(), included_domain=Bar())
                reported, best = _domains(rows[start:stop], rule, included, space, among)
                orf = (first, last) if abs(step) == 3 else None
                target = *name, record, length, _STRANDS[step], orf
                verdict = score, bias, evalue, included, rule.name
                yield Hit._make(
                    (info, profile, *target, *verdict, reported, best, DomainCounts._make(counts))
                )

    def _block_by_target(self, block: int, select: Selection | None) -> Iterator[list[Hit]]:
        hits = sorted(self._hits("block", block), key=lambda hit: (hit.target_index, _rank(hit)))
        for _, on_target in groupby(hits, attrgetter("target_index")):
            if kept := (select or list)(list(on_target)):
                yield kept

    def by_target(self, select: Selection | None = None) -> Iterator[list[Hit]]:
        """The hits on each target that has any, best first, in the order of the file."""
        for block in range(len(self._first_records)):
            yield from self._block_by_target(block, select)

    def _scan_reports(self, select: Selection | None, limit: int | None) -> Iterator[Report]:
        space = self.settings.search_space or self._first_profiles[-1]
        for block, first in enumerate(self._first_records):
            found = {hits[0].target_index: hits for hits in self._block_by_target(block, select)}
            (records,) = self._spool.read((self._key, "records", block))
            for index, (name, description, length) in enumerate(records, first):
                hits, among = found.get(index, [])[:limit], self._among(index)
                yield Report(name, "", description, length, hits, space, among)

    def _among(self, query: int) -> float:
        return self.settings.domain_space or self._reported[query]

    def _selected_by_group(self, select: Selection) -> Callable[[int], Iterable[Hit]]:
        spool, groups = (
            Spool(),
            np.repeat(np.arange(len(self.library.infos)), np.diff(self._first_profiles)),
        )
        for block in range(len(self._first_records)):
            by_group: dict[int, list[Hit]] = {}
            for hits in self._block_by_target(block, select):
                for hit in hits:
                    by_group.setdefault(int(groups[hit.profile_index]), []).append(hit)
            for group, hits in by_group.items():
                spool.add(hits, group)
        return lambda group: (hit for hits in spool.read(group) for hit in hits)

    def reports(
        self, select: Selection | None = None, limit: int | None = None
    ) -> Iterator[Report]:
        """One for each query, in order, with at most `limit` hits. `select` changes no E-value."""
        if self.settings.scan:
            yield from self._scan_reports(select, limit)
            return
        hits_of = self._selected_by_group(select) if select else lambda n: self._hits("group", n)
        for group, infos in enumerate(self.library.infos):
            first, by_profile = self._first_profiles[group], [list[Hit]() for _ in infos]
            for hit in hits_of(group):
                hits = by_profile[hit.profile_index - first]
                hits.append(hit)
                if limit and len(hits) > 2 * limit:
                    hits[:] = sorted(hits, key=_rank)[:limit]
            for index, hits in enumerate(by_profile, first):
                info, _, space = self._profiles[index]
                yield Report(*info[:4], sorted(hits, key=_rank)[:limit], space, self._among(index))
