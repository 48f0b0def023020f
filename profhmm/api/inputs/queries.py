"""The queries of a search: profiles, or alignments and sequences that become profiles."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from profhmm.api.inputs.alignments import alignments_of, named_alignments, with_alphabet
from profhmm.api.inputs.sequences import sequence_blocks
from profhmm.core.alignments import Alignment
from profhmm.core.alphabets import AMINO, DNA, Alphabet, guess_alphabet
from profhmm.core.errors import InputError, OptionError
from profhmm.core.messages import log
from profhmm.core.sequences import SequenceBlock
from profhmm.formats.alignments import alignment_format, is_gapless_fasta
from profhmm.formats.alignments.rows import RaggedError
from profhmm.formats.fasta import read_fasta
from profhmm.formats.files import FilePath, InputFile
from profhmm.formats.profiles import is_profile_file
from profhmm.formats.profiles.reader import parse_profiles, profile_texts
from profhmm.profile.build import build_profiles, check_length
from profhmm.profile.model import Profile
from profhmm.profile.single import single_sequence_profile
from profhmm.search.library import GROUP_NODES, Library, Loader

# A path; a Profile, an alignment or a SeqRecord; or any number of one of those three kinds.
Queries = FilePath | Profile | Iterable[Profile] | Any
Loaders = Iterator[tuple[Loader, float | None]]


def in_groups(sizes: Iterable[int]) -> Iterator[range]:
    """Runs of items that together have about a group's nodes."""
    start = stop = nodes = 0
    for stop, size in enumerate(sizes, 1):
        nodes += size
        if nodes >= GROUP_NODES:
            yield range(start, stop)
            start, nodes = stop, 0
    if start < stop:
        yield range(start, stop)


def profile_loaders(profiles: list[Profile]) -> Loaders:
    for run in in_groups(profile.length for profile in profiles):
        yield partial(list, profiles[run.start : run.stop]), run.stop / len(profiles)


def _from_sequences(block: SequenceBlock, run: list[int], alphabet: Alphabet) -> list[Profile]:
    profiles = []
    for index in run:
        name, description = block.name_and_description(index)
        own = SequenceBlock.from_records(block.source, [(name, block.sequence(index).tobytes())])
        check_length(f"{block.source}, record {name}", own.letters.size)
        profiles.append(single_sequence_profile(name, own.encode(alphabet), alphabet))
        profiles[-1].description = description
    return profiles


def _query_alphabet(block: SequenceBlock, targets: Alphabet | None) -> Alphabet:
    """A primer is too short to tell from a peptide, so the targets decide if it is mostly bases."""
    if found := guess_alphabet(block.letters):
        return found
    bases = np.isin(block.letters | 0x20, list(b"acgtun")).sum()
    alphabet = (targets or DNA) if bases > 0.7 * block.letters.size else AMINO
    if block.letters.size:
        log.info("%s: too short to tell its alphabet, so taken as %s", block.source, alphabet)
    return alphabet


def _sequence_loaders(
    blocks: Iterable[SequenceBlock], source: str, targets: Alphabet | None
) -> Loaders:
    block = SequenceBlock.join(source, blocks)
    alphabet, filled = _query_alphabet(block, targets), np.flatnonzero(block.lengths).tolist()
    if alphabet.is_nucleic and targets is AMINO:
        raise InputError(
            f"{source}: the queries are {alphabet} but the targets are protein; "
            "are the arguments swapped? Proteins can be queries against DNA"
        )
    if empty := np.flatnonzero(block.lengths == 0).tolist():
        log.warning(
            "%s: %d of the queries have no residues and are skipped, %s first",
            *(source, len(empty), block.name(empty[0])),
        )
    if len(block) > 2 and np.ptp(block.lengths) == 0:
        log.info("%s: no gaps, so each sequence is a query; --qformat afa makes them one", source)
    for run in in_groups(block.lengths[filled].tolist()):
        records = filled[run.start : run.stop]
        yield partial(_from_sequences, block, records, alphabet), run.stop / len(filled)


def _from_alignments(jobs: list[tuple[Alignment, Alphabet]]) -> list[Profile]:
    """The alignments of one source share an alphabet."""
    return build_profiles([alignment for alignment, _ in jobs], jobs[0][1])


def _alignment_loaders(alignments: Iterator[Alignment]) -> Loaders:
    jobs, columns = [], 0
    for job in with_alphabet(alignments):
        jobs.append(job)
        if (columns := columns + job[0].width) >= GROUP_NODES:
            yield partial(_from_alignments, jobs), None
            jobs, columns = [], 0
    if jobs:
        yield partial(_from_alignments, jobs), None


def _file_loaders(
    path: FilePath, file: InputFile, format: str | None, targets: Alphabet | None
) -> Loaders:
    if file.head.lstrip().startswith(b"<"):
        raise InputError(f"{file.name}: this is a web page, not a query; download the file again")
    found = None if format or is_profile_file(file) else alignment_format(file.head)
    if found == "fasta":
        file.look_at_all()
    if format == "fasta" or (found and is_gapless_fasta(file.head)):
        yield from _sequence_loaders(read_fasta(file), file.name, targets)
    elif found or format not in (None, "hmm"):
        try:
            yield from _alignment_loaders(named_alignments(path, file, format))
        except RaggedError as error:
            raise InputError(f"{error.cause}; if each is a query, give --qformat fasta") from None
    else:
        for text in profile_texts(file):
            yield partial(parse_profiles, text), file.fraction_read


def _is_alignment(item: Any) -> bool:
    biopython = hasattr(item, "coordinates") or hasattr(item, "get_alignment_length")
    return biopython or isinstance(item, Alignment)


def _object_loaders(queries: Any, source: str, targets: Alphabet | None) -> Loaders:
    queries = getattr(queries, "profile", queries)  # the result of `train`
    lone = isinstance(queries, Profile) or hasattr(queries, "seq") or _is_alignment(queries)
    if not (lone or isinstance(queries, Iterable)):
        raise OptionError(f"expected a path, profiles, alignments or SeqRecords, got {queries!r}")
    items = [queries] if lone else list(queries)
    if all(isinstance(item, Profile) for item in items):
        return profile_loaders(items)
    if all(map(_is_alignment, items)):
        return _alignment_loaders(chain.from_iterable(map(alignments_of, items)))
    return _sequence_loaders((block for block, _ in sequence_blocks(items)), source, targets)


@contextmanager
def open_queries(
    queries: Queries, format: str | None = None, targets: Alphabet | None = None
) -> Iterator[Library]:
    """A file is told by content unless `format` is "hmm", "fasta" or an alignment format."""
    if isinstance(queries, str | os.PathLike):
        with InputFile(queries) as file:
            yield Library(file.name, _file_loaders(queries, file, format, targets))
    else:
        source = "the given queries"
        yield Library(source, _object_loaders(queries, source, targets))
