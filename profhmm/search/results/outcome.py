"""What a search found in one sample. It waits in a spool, and can be read many times."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import chain, count

import numpy as np

from profhmm.core.arrays import offsets
from profhmm.core.spool import Spool
from profhmm.search.library import Library
from profhmm.search.results.findings import Findings
from profhmm.search.results.hits import Report
from profhmm.search.results.pages import Page
from profhmm.search.results.ranking import Judge, best_first
from profhmm.search.results.selection import Selection
from profhmm.search.settings import Settings
from profhmm.search.targets import Targets

_OUTCOME_NUMBERS = count()
_SPARE_HITS = 10_000  # gathered beyond a limit before the worst are dropped


class Outcome:
    """Findings are filed by their group of profiles and by their block of targets."""

    def __init__(self, library: Library, settings: Settings, spool: Spool) -> None:
        self.library, self.settings = library, settings
        self.records = self.targets = self.residues = 0
        self.translated = False
        self._first_records: list[int] = []  # of each block
        self._spool, self._key = spool, next(_OUTCOME_NUMBERS)
        self._query = "record" if settings.scan else "profile"

    @property
    def searched(self) -> int:
        return self.residues if self.library.alphabet.is_nucleic else self.targets

    def add_targets(self, targets: Targets) -> int:
        """Returns the block's number."""
        block, number = targets.block, len(self._first_records)
        if self.settings.scan:
            records = block.titles(np.arange(len(block))), block.lengths.tolist()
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
    def _first_profiles(self) -> np.ndarray:
        return offsets([len(infos) for infos in self.library.infos])

    @cached_property
    def _judge(self) -> Judge:
        return Judge(list(chain.from_iterable(self.library.infos)), self.searched, self.settings)

    def _filed(self, kind: str, number: int) -> Iterator[Findings]:
        """Those of a group or a block, with indices in the whole library and the whole sample."""
        for group, block, findings in self._spool.read((self._key, kind, number)):
            findings.hits["profile"] += self._first_profiles[group]
            findings.hits["record"] += self._first_records[block]
            yield findings

    @cached_property
    def _domain_spaces(self) -> np.ndarray:
        """domZ by query: its number of hits, unless the settings say otherwise."""
        queries = self.records if self.settings.scan else self._first_profiles[-1]
        if self.settings.domain_space:
            return np.broadcast_to(self.settings.domain_space, queries)
        counts = np.zeros(queries, np.int64)
        for group in range(len(self.library.infos)):
            for findings in Findings.gathered(self._filed("group", group)):
                np.add.at(counts, findings.hits[self._query][self._judge.passing(findings.hits)], 1)
        return counts

    def _reported(self, kind: str, number: int) -> Iterator[Findings]:
        for findings in Findings.gathered(self._filed(kind, number)):
            findings = findings.take(np.flatnonzero(self._judge.passing(findings.hits)))
            self._judge.judge_domains(findings, self._domain_spaces[findings.hits[self._query]])
            yield findings

    def _by_target(self, block: int, select: Selection | None) -> Findings:
        findings = best_first(Findings.join(self._reported("block", block)), "record")
        return select(findings, self._judge.profiles_of(findings)) if select else findings

    def _page(self, findings: Findings, first: int, queries: list[Report]) -> Page:
        counts = np.bincount(findings.hits[self._query] - first, minlength=len(queries))
        return Page(findings, self._judge.profiles_of(findings), queries, counts)

    def by_target(self) -> Iterator[Page]:
        """The hits in the order of the targets, each target's best first. No query is listed."""
        for block in range(len(self._first_records)):
            findings = self._by_target(block, None)
            yield Page(findings, self._judge.profiles_of(findings), [], np.zeros(0, np.int64))

    def _scan_pages(self, select: Selection | None, limit: int | None) -> Iterator[Page]:
        space = self._judge.spaces[0]
        for block, first in enumerate(self._first_records):
            ((titles, lengths),) = self._spool.read((self._key, "records", block))
            among = self._domain_spaces[first : first + len(titles)].tolist()
            queries = [
                Report(name, "", description, length, [], space, domain_space)
                for (name, description), length, domain_space in zip(
                    titles, lengths, among, strict=True
                )
            ]
            findings = self._by_target(block, select)
            findings = best_first(findings, "record", limit) if limit else findings
            yield self._page(findings, first, queries)

    def _selected_by_group(self, select: Selection) -> Callable[[int], Iterable[Findings]]:
        spool = Spool()
        for block in range(len(self._first_records)):
            findings = self._by_target(block, select)
            findings = findings.take(np.argsort(findings.hits["profile"], kind="stable"))
            starts = np.searchsorted(findings.hits["profile"], self._first_profiles)
            for group, own in enumerate(findings.cut(starts)):
                if own.hits.size:
                    spool.add(own, group)
        return spool.read

    def _profile_pages(self, select: Selection | None, limit: int | None) -> Iterator[Page]:
        selected = select and self._selected_by_group(select)
        for group, infos in enumerate(self.library.infos):
            held: list[Findings] = []
            for findings in selected(group) if selected else self._reported("group", group):
                held.append(findings)
                if limit and sum(f.hits.size for f in held) > 2 * limit * len(infos) + _SPARE_HITS:
                    held = [best_first(Findings.join(held), "profile", limit)]
            first = self._first_profiles[group]
            among = self._domain_spaces[first : first + len(infos)].tolist()
            spaces = self._judge.spaces[first : first + len(infos)]
            queries = [
                Report(info.name, info.accession, info.description, info.length, [], *both)
                for info, *both in zip(infos, spaces, among, strict=True)
            ]
            yield self._page(best_first(Findings.join(held), "profile", limit), first, queries)

    def pages(self, select: Selection | None = None, limit: int | None = None) -> Iterator[Page]:
        """All queries in order, each with at most `limit` hits. `select` changes no E-value."""
        return (self._scan_pages if self.settings.scan else self._profile_pages)(select, limit)
