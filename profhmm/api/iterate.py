"""Search, align the members found, rebuild, and search again, until no new member appears."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from profhmm.api.inputs.queries import profile_loaders
from profhmm.core.messages import log
from profhmm.core.spool import Spool
from profhmm.core.threads import Progress, ordered_map
from profhmm.profile.build import BuildSettings, build_profile
from profhmm.profile.model import Profile
from profhmm.search.calibration import calibrate
from profhmm.search.library import Library
from profhmm.search.results.findings import Findings
from profhmm.search.results.hits import ProfileInfo
from profhmm.search.results.members import Member, included_members, member_alignment
from profhmm.search.results.outcome import Outcome
from profhmm.search.results.pages import Page
from profhmm.search.schedule import Sample, search_samples
from profhmm.search.settings import Settings


def _rebuilt(job: tuple[int, Profile, Findings]) -> tuple[int, Profile]:
    """The nodes stay those of the query. A query that is one sequence stays a member."""
    index, query, findings = job
    members = included_members(findings)
    if query.sequence_count == 1:
        members.insert(0, Member(query.name, 1, query.consensus.upper(), "*" * query.length))
    alignment = member_alignment(ProfileInfo.of(query), members)
    profile = build_profile(alignment, query.alphabet, BuildSettings(hand=True))
    return index, calibrate(replace(profile, columns=None, reference=""))


class _Rounds:
    """Each query's latest hits, and the members of those that have not converged."""

    def __init__(self, queries: list[Profile], limit: int | None) -> None:
        self.unsettled: dict[int, set[object]] = {index: set() for index in range(len(queries))}
        self._queries, self._limit = queries, limit
        self._spool, self._last_round = Spool(), [0] * len(queries)

    def _keep(self, page: Page, index: int, number: int) -> None:
        findings = page.findings.take(np.arange(page.findings.hits.size)[: self._limit])
        findings.hits["profile"] = index
        profiles = dict(zip([index], page.profiles.values(), strict=False))
        kept = Page(findings, profiles, page.queries, np.array([findings.hits.size]))
        self._spool.add(kept, (index, number))
        self._last_round[index] = number

    def record(self, outcome: Outcome, number: int) -> Iterator[tuple[int, Profile, Findings]]:
        """Keep a round's hits, and give each query that has new members with its hits."""
        pages = (own for page in outcome.pages() for own in page.by_query())
        for index, page in zip(list(self.unsettled), pages, strict=True):
            self._keep(page, index, number)
            hits, domains = page.findings.hits, page.findings.domains
            included = hits[hits["included"]]
            orfs = np.where(abs(included["step"]) == 3, included["step"] * included["first"], 0)
            found = set[object](zip(included["record"].tolist(), orfs.tolist(), strict=True))
            has_members = (domains["reported"] & domains["included"]).any()
            if has_members and not found <= self.unsettled[index]:
                self.unsettled[index] = found
                yield index, self._queries[index], page.findings
            else:
                del self.unsettled[index]

    def pages(self) -> Iterator[Page]:
        return (next(self._spool.read(key)) for key in enumerate(self._last_round))


def iterate(
    library: Library,
    sample: Sample,
    settings: Settings,
    rounds: int,
    limit: int | None,
    cpu: int | None,
    progress: Progress,
) -> tuple[Callable[[], Iterator[Page]], list[Profile]]:
    """Each query's last hits, and the profile that gave them. A round is one pass for all."""
    targets, settings = Spool(), replace(settings, alignments=True)
    for block in sample:
        targets.add(block, "all")
    profiles = library.profiles(cpu)
    history = _Rounds(list(profiles), limit)
    for number in range(1, rounds + 1):
        active = Library(library.source, profile_loaders([profiles[n] for n in history.unsettled]))
        (outcome,) = search_samples(active, [targets.read("all")], settings, cpu, progress)
        to_rebuild = (job for job in history.record(outcome, number) if number < rounds)
        for index, profile in ordered_map(_rebuilt, to_rebuild, cpu):
            profiles[index] = profile
        converged = len(profiles) - len(history.unsettled)
        log.info("round %d: %d of %d queries have converged", number, converged, len(profiles))
        if not history.unsettled:
            break
    return history.pages, profiles
