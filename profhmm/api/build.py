"""Profiles from alignments."""

import logging
import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from profhmm.api.inputs import record_header
from profhmm.core.alignments import GAPS, Alignment
from profhmm.core.alphabets import ALPHABETS, AMINO, DNA, RNA, Alphabet
from profhmm.core.errors import InputError, OptionError
from profhmm.core.threads import Progress, no_progress, ordered_map
from profhmm.formats.alignments import read_alignments
from profhmm.formats.alignments.fasta import parse as parse_fasta
from profhmm.formats.files import FilePath, InputFile, check_distinct, open_outputs
from profhmm.formats.hmmer_writer import format_profile
from profhmm.formats.names import file_stem
from profhmm.profile.build import BuildSettings, build_profile
from profhmm.profile.estimate import LEAST_TOTAL_BITS
from profhmm.profile.model import Profile
from profhmm.search.calibration import calibrate

# A path, an Alignment, a Bio.Align.MultipleSeqAlignment or a Bio.Align.Alignment.
AlignmentSource = FilePath | Alignment | Any
_LOG = logging.getLogger("profhmm")


def _from_biopython(given: Any) -> Alignment:
    if hasattr(given, "coordinates"):
        text = given.format("fasta")
    elif hasattr(given, "get_alignment_length"):
        text = "".join(f">{record_header(record)}\n{record.seq}\n" for record in given)
    else:
        raise OptionError(f"expected a path or a Biopython alignment, got {type(given).__name__}")
    alignment = next(parse_fasta("the given alignment", [text.encode()], "afa"))
    columns = getattr(given, "column_annotations", {})
    alignment.reference = columns.get("reference_annotation") or columns.get(
        "reference coordinate annotation", ""
    )
    return alignment


def default_name(path: FilePath) -> str:
    is_pipe = path == "-" or os.fspath(path).startswith("/dev/")
    return "profile" if is_pipe else "_".join(file_stem(path).split())


def named_alignments(
    path: FilePath, file: InputFile, informat: str | None = None
) -> Iterator[Alignment]:
    """An alignment without a name takes its file's, numbered from the second on."""
    for number, alignment in enumerate(read_alignments(file, informat), 1):
        alignment.name = alignment.name or default_name(path) + f"_{number}" * (number > 1)
        yield alignment


def alignments_of(
    source: AlignmentSource, informat: str | None = None, progress: Progress = no_progress
) -> Iterator[Alignment]:
    """Stream the alignments, each with a name and with rows that no one else holds."""
    if not isinstance(source, str | os.PathLike):
        alignment = source if isinstance(source, Alignment) else _from_biopython(source)
        yield replace(alignment, rows=alignment.rows.copy(), name=alignment.name or "profile")
        return
    with InputFile(source) as file:
        for alignment in named_alignments(source, file, informat):
            progress(file.fraction_read)
            yield alignment


def _letters(alignment: Alignment) -> set[int]:
    return set(alignment.rows[:100].tobytes().upper().translate(None, GAPS))


def likelier_alphabet(letters: set[int], source: str) -> Alphabet:
    """For input that is too short to be sure of, from the upper-case letters that it uses."""
    alphabet = AMINO if letters - set(b"ACGTUN") else RNA if ord("U") in letters else DNA
    if letters:
        _LOG.warning(
            "%s: too short to tell its alphabet, so taken as %s; --amino, --dna or --rna sets it",
            *(source, alphabet),
        )
    return alphabet


def with_alphabet(alignments: Iterator[Alignment]) -> Iterator[tuple[Alignment, Alphabet]]:
    """A file has one alphabet: that of its first alignment that is large enough to tell."""
    held, alphabet = [], None
    for alignment in alignments:
        held.append(alignment)
        if alphabet := alignment.guess_alphabet():
            break
    alphabet = alphabet or likelier_alphabet(_letters(held[0]), held[0].source)
    for alignment in chain(held, alignments):
        # Every base is also an amino acid's letter, so nothing else would notice this.
        looks_nucleic = alphabet is AMINO and alignment.guess_alphabet() in (DNA, RNA)
        if looks_nucleic and len(_letters(alignment) & set(b"ACGTU")) > 3:
            raise InputError(
                f"{alignment.place}: nucleotides in a file of protein alignments; "
                "put them in a file of their own, or give --amino"
            )
        yield alignment, alphabet


def _jobs(
    sources: tuple[AlignmentSource, ...],
    name: str | None,
    alphabet: str | None,
    informat: str | None,
    progress: Progress,
) -> Iterator[tuple[Alignment, Alphabet]]:
    count = 0
    for done, source in enumerate(sources):

        def report(fraction: float | None, done: int = done) -> None:
            progress(None if fraction is None else (done + fraction) / len(sources))

        alignments = alignments_of(source, informat, report)
        jobs: Iterable[tuple[Alignment, Alphabet]] = (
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


def check_name_and_alphabet(name: str | None, alphabet: str | None) -> None:
    if alphabet not in (None, *ALPHABETS):
        raise OptionError(f"alphabet is {alphabet!r}; expected one of {', '.join(ALPHABETS)}")
    if name is not None and not re.fullmatch(r"\S+", name):
        raise OptionError(f"name is {name!r}; expected one word")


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

    def build_one(job: tuple[Alignment, Alphabet]) -> tuple[Profile, str]:
        profile = calibrate(build_profile(*job, settings, consume=True))
        return profile, "" if output is None else format_profile(profile)

    with open_outputs(output) as (out,):
        jobs = _jobs(sources, name, alphabet, informat, progress)
        for profile, text in ordered_map(build_one, jobs, cpu):
            if out:
                out.write(text)
            yield profile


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
) -> list[Profile]:
    """One calibrated profile for each alignment, also written to `output` if that is given.

    Each of `alignments` is a path or a Biopython alignment. `alphabet` is "amino", "dna" or "rna";
    it and `informat` are told by content unless given. The other options are hmmbuild's.
    """
    settings = BuildSettings(hand, symfrac, fragthresh, wnone, enone, eset, ere, esigma)
    profiles = built_profiles(
        alignments, output, settings, name=name, alphabet=alphabet, informat=informat, cpu=cpu
    )
    return list(profiles)
