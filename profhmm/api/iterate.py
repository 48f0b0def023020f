"""Search, align the members found, rebuild, and search again, until no new member appears."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace

from profhmm.api.queries import profile_loaders
from profhmm.core.spool import Spool
from profhmm.core.threads import Progress, ordered_map
from profhmm.profile.build import BuildSettings, build_profile
from profhmm.profile.model import Profile
from profhmm.search.calibration import calibrate
from profhmm.search.hits import ProfileInfo, Report
from profhmm.search.library import Library
from profhmm.search.members import Member, included_members, member_alignment
from profhmm.search.schedule import Sample, search_samples
from profhmm.search.settings import Settings


def _rebuilt(query: Profile, members: list[Member]) -> Profile:
    """The nodes stay those of the query. A query that is one sequence stays a member."""
    if query.sequence_count == 1:
        members = [Member(query.name, 1, query.consensus.upper(), "*" * query.length), *members]
    alignment = member_alignment(ProfileInfo.of(query), members)
    profile = build_profile(alignment, query.alphabet, BuildSettings(hand=True))
    return calibrate(replace(profile, columns=None, reference=""))


def iterate(
    library: Library,
    sample: Sample,
    settings: Settings,
    rounds: int,
    limit: int | None,
    cpu: int | None,
    progress: Progress,
) -> tuple[Callable[[], Iterator[Report]], list[Profile]]:
    """Each query's last report, and the profile that gave it. A round is one pass for all."""
    spool, settings = Spool(), replace(settings, alignments=True)
    for block in sample:
        spool.add(block, "targets")
    queries = library.profiles(cpu)
    profiles, last_round = list(queries), [0] * len(queries)
    known: dict[int, set[object]] = {index: set() for index in range(len(queries))}
    for number in range(1, rounds + 1):
        active = [profiles[index] for index in known]
        current = Library(library.source, profile_loaders(active))
        (outcome,) = search_samples(current, [spool.read("targets")], settings, cpu, progress)

        def unsettled(reports: Iterator[Report], number: int) -> Iterator[tuple[int, list[Member]]]:
            for index, report in zip(list(known), reports, strict=True):
                hits = [hit._replace(profile_index=index) for hit in report.hits[:limit]]
                spool.add(report._replace(hits=hits), (index, number))
                last_round[index] = number
                found = {(hit.target_index, hit.orf) for hit in report.hits if hit.included}
                members = included_members(report.hits)
                if found <= known[index] or not members:
                    del known[index]
                elif number < rounds:
                    known[index] = set(found)
                    yield index, members

        jobs = unsettled(outcome.reports(), number)
        for index, profile in ordered_map(
            lambda j: (j[0], _rebuilt(queries[j[0]], j[1])), jobs, cpu
        ):
            profiles[index] = profile
        logging.getLogger("profhmm").info(
            "round %d: %d of %d queries have converged",
            number,
            len(queries) - len(known),
            len(queries),
        )
        if not known:
            break
    return lambda: (next(spool.read(key)) for key in enumerate(last_round)), profiles
