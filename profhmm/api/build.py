"""Profiles from alignments."""

from collections.abc import Iterable, Iterator
from itertools import groupby

from profhmm.api.inputs.alignments import (
    AlignmentSource,
    alignments_of,
    check_name_and_alphabet,
    with_alphabet,
)
from profhmm.core.alignments import CELLS_PER_TASK, Alignment
from profhmm.core.alphabets import ALPHABETS, Alphabet
from profhmm.core.errors import OptionError
from profhmm.core.threads import Progress, no_progress, ordered_map
from profhmm.formats.files import FilePath, check_distinct, open_outputs
from profhmm.formats.profiles.writer import format_profiles
from profhmm.profile.build import BuildSettings, build_profiles
from profhmm.profile.estimate import LEAST_TOTAL_BITS
from profhmm.profile.model import Profile
from profhmm.search.calibration import calibrate_all

_COLUMNS_PER_TASK = 4096
_LARGE_CELLS = 16 * CELLS_PER_TASK
Job = tuple[Alignment, Alphabet]
Built = tuple[list[Profile], bytes]  # and their text


def _jobs(
    sources: tuple[AlignmentSource, ...],
    name: str | None,
    alphabet: str | None,
    informat: str | None,
    cpu: int | None,
    progress: Progress,
) -> Iterator[Job]:
    count = 0
    for done, source in enumerate(sources):

        def report(fraction: float | None, done: int = done) -> None:
            progress(None if fraction is None else (done + fraction) / len(sources))

        alignments = alignments_of(source, informat, report, cpu)
        jobs: Iterable[Job] = (
            ((alignment, ALPHABETS[alphabet]) for alignment in alignments)
            if alphabet
            else with_alphabet(alignments)
        )
        for job in jobs:
            count += 1
            if name and count > 1:
                raise OptionError("a name fits one alignment, but there are more; drop -n")
            job[0].name = name or job[0].name
            yield job


def _is_large(job: Job) -> bool:
    return job[0].rows.size > _LARGE_CELLS


def _tasks(jobs: Iterable[Job]) -> Iterator[list[Job]]:
    """Small alignments go to a thread together, and are calibrated together."""
    task: list[Job] = []
    columns = cells = 0
    for alignment, alphabet in jobs:
        is_full = columns > _COLUMNS_PER_TASK or cells > CELLS_PER_TASK
        if task and (is_full or alphabet is not task[0][1]):
            yield task
            task, columns, cells = [], 0, 0
        task.append((alignment, alphabet))
        columns, cells = columns + alignment.width, cells + alignment.rows.size
    if task:
        yield task


def built_profiles(
    sources: tuple[AlignmentSource, ...],
    output: FilePath | None,
    settings: BuildSettings,
    *,
    name: str | None = None,
    alphabet: str | None = None,
    informat: str | None = None,
    cpu: int | None = None,
    progress: Progress = no_progress,
) -> Iterator[Profile]:
    """`build` as a stream, which holds only a few profiles at a time."""
    check_name_and_alphabet(name, alphabet)
    if not sources:
        raise OptionError("no alignment was given")
    check_distinct([output], sources)

    def build_all(task: list[Job], threads: int | None = 1) -> Built:
        alignments, alphabet = [alignment for alignment, _ in task], task[0][1]
        built = build_profiles(alignments, alphabet, settings, consume=True, cpu=threads)
        profiles = calibrate_all(built)
        return profiles, b"" if output is None else format_profiles(profiles)

    with open_outputs(output) as (out,):
        all_jobs = _jobs(sources, name, alphabet, informat, cpu, progress)
        for are_large, jobs in groupby(all_jobs, _is_large):
            if are_large:  # the threads share the rows of one at a time
                results: Iterator[Built] = (build_all([job], cpu) for job in jobs)
            else:
                results = ordered_map(build_all, _tasks(jobs), cpu)
            for profiles, text in results:
                if out:
                    out.buffer.write(text)
                yield from profiles


def build(
    *alignments: AlignmentSource,
    output: FilePath | None = None,
    name: str | None = None,
    alphabet: str | None = None,
    informat: str | None = None,
    hand: bool = False,
    symfrac: float = 0.5,
    fragthresh: float = 0.5,
    wnone: bool = False,
    enone: bool = False,
    eset: float | None = None,
    ere: float | None = None,
    esigma: float = LEAST_TOTAL_BITS,
    cpu: int | None = None,
    progress: Progress = no_progress,
) -> list[Profile]:
    """One calibrated profile for each alignment, also written to `output` if that is given.

    Each of `alignments` is a path or a Biopython alignment. `alphabet` is "amino", "dna" or "rna";
    it and `informat` are told by content unless given. The other options are hmmbuild's.
    """
    settings = BuildSettings(hand, symfrac, fragthresh, wnone, enone, eset, ere, esigma)
    profiles = built_profiles(
        alignments,
        output,
        settings,
        name=name,
        alphabet=alphabet,
        informat=informat,
        cpu=cpu,
        progress=progress,
    )
    return list(profiles)
