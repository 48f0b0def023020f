"""Meet every group of profiles with every slice of the targets, on all threads.

Targets stream in batches, and the library is passed once for each batch. Small samples share a
batch. What a profile finds in a target depends on neither the slicing nor the threads.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, pairwise
from typing import NamedTuple

from profhmm.core.alphabets import Alphabet, guess_alphabet
from profhmm.core.errors import InputError
from profhmm.core.messages import log
from profhmm.core.sequences import SequenceBlock
from profhmm.core.spool import Spool
from profhmm.core.threads import Progress, no_progress, ordered_map, thread_count
from profhmm.search import targets as target_kinds
from profhmm.search.library import GROUP_NODES, Lease, Library
from profhmm.search.loci import search_loci
from profhmm.search.proteins import search_proteins
from profhmm.search.results.findings import Findings
from profhmm.search.results.outcome import Outcome
from profhmm.search.results.ranking import least_bits
from profhmm.search.settings import Settings
from profhmm.search.targets import Slice, Targets

_BATCH_RESIDUES = 1 << 21  # enough work to hide the cost of a pass over the library
_SLICE_RESIDUES = 1 << 19  # for a full group of profiles
_MOST_STRETCH = 8
_UNFILTERED_SLICE_RESIDUES = 1 << 14

# Blocks of sequences, each with the share of its file that is read, if that is known.
Sample = Iterable[tuple[SequenceBlock, float | None]]


class _Part(NamedTuple):
    """One block of a sample."""

    outcome: Outcome
    number: int
    targets: Targets
    seen: int  # the sample's targets, or for nucleotide profiles its residues, up to here
    fraction: float | None


def _target_maker(
    library: Library, block: SequenceBlock, settings: Settings
) -> Callable[[SequenceBlock], Targets]:
    found: Alphabet | None = guess_alphabet(block.letters)
    if found is None and block.letters.size:
        log.info(
            "%s: too short to tell its alphabet, so taken as %s", block.source, library.alphabet
        )
    if (found or library.alphabet).is_nucleic:
        if library.alphabet.is_nucleic:
            return target_kinds.both_strands
        return partial(target_kinds.reading_frames, code=settings.genetic_code)
    if library.alphabet.is_nucleic:
        raise InputError(
            f"{block.source}: the sequences are protein but profile {library.first_name} is "
            f"{library.alphabet}; give nucleotide sequences, or protein profiles"
        )
    return target_kinds.proteins


def _batches(
    library: Library, samples: Iterable[tuple[Sample, Outcome]], settings: Settings
) -> Iterator[list[_Part]]:
    """At least one batch, so that the library is read even if there are no targets."""
    batch: list[_Part] = []
    size = 0
    for sample, outcome in samples:
        make = None
        for block, fraction in sample:
            if size >= _BATCH_RESIDUES:
                yield batch
                batch, size = [], 0
            make = make or _target_maker(library, block, settings)
            targets = make(block)
            number = outcome.add_targets(targets)
            batch.append(_Part(outcome, number, targets, outcome.searched, fraction))
            size += targets.residues.size + len(block)
    yield batch


class _Done(NamedTuple):
    part: _Part | None = None
    group: int = 0
    findings: Findings | None = None
    fraction: float | None = None


def _prepare(lease: Lease, settings: Settings) -> _Done:
    for info in lease.group.infos:
        settings.rules(info)  # a profile that has no rule is refused before its search
    return _Done()


def _search(
    lease: Lease, part: _Part, piece: Slice, fraction: float | None, settings: Settings
) -> _Done:
    group = lease.group
    search = search_loci if group.alphabet.is_nucleic else search_proteins
    findings = search(group, piece, least_bits(group, part.seen, settings), settings)
    return _Done(part, lease.index, findings, fraction)


def _slice_size(library: Library, settings: Settings, is_last_batch: bool) -> int:
    """Few profiles get longer slices, or Python would take most of a task's time."""
    if (settings.filters.ungapped or 0) >= 1:
        return _UNFILTERED_SLICE_RESIDUES
    stretch = min(GROUP_NODES // library.first_nodes, _MOST_STRETCH)
    if is_last_batch or settings.filters.seeded:  # to end together, and to keep an index small
        stretch //= 4
    return _SLICE_RESIDUES * max(stretch, 1)


def _tasks(
    library: Library, batches: Iterator[list[_Part]], settings: Settings, threads: int
) -> Iterator[Callable[[], _Done]]:
    before: float | None = 0.0
    for batch, following in pairwise(chain(batches, [None])):
        assert batch is not None
        size = _slice_size(library, settings, following is None)
        whole = not library.alphabet.is_nucleic
        slices = [(part, piece) for part in batch for piece in part.targets.slices(size, whole)]
        after = batch[-1].fraction if batch and following else 1.0
        # Groups are prepared a little ahead, so that no thread waits for another's.
        waiting: deque[Lease] = deque()
        for lease in chain(library.leases(again=following is not None), [None] * threads):
            if lease:
                waiting.append(lease)
                yield partial(_prepare, lease, settings)
            if waiting and (lease is None or len(waiting) >= threads):
                ready, done = waiting.popleft(), None
                if before is not None and after is not None and ready.fraction is not None:
                    done = before + (after - before) * ready.fraction
                for part, piece in slices:
                    yield partial(_search, ready, part, piece, done, settings)
        before = after


def search_samples(
    library: Library,
    samples: Iterable[Sample],
    settings: Settings,
    cpu: int | None = None,
    progress: Progress = no_progress,
) -> list[Outcome]:
    """Search each sample as if it were alone. A library serves one call."""
    outcomes: list[Outcome] = []
    spool = Spool()

    def with_outcomes() -> Iterator[tuple[Sample, Outcome]]:
        for sample in samples:
            outcomes.append(Outcome(library, settings, spool))
            yield sample, outcomes[-1]

    batches = _batches(library, with_outcomes(), settings)
    tasks = _tasks(library, batches, settings, thread_count(cpu))
    for part, group, findings, fraction in ordered_map(lambda task: task(), tasks, cpu):
        if part:
            progress(fraction)
            if findings and findings.hits.size:
                part.outcome.add_findings(group, part.number, findings)
    return outcomes
