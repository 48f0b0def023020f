"""Alignments as callers give them, and the name and alphabet of each."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

from profhmm.api.inputs.sequences import record_header
from profhmm.core.alignments import GAPS, Alignment
from profhmm.core.alphabets import ALPHABETS, AMINO, DNA, RNA, Alphabet
from profhmm.core.errors import InputError, OptionError
from profhmm.core.messages import log
from profhmm.core.threads import Progress, no_progress
from profhmm.formats.alignments import read_alignments
from profhmm.formats.alignments.fasta import parse as parse_fasta
from profhmm.formats.files import FilePath, InputFile
from profhmm.formats.names import file_stem

# A path, an Alignment, a Bio.Align.MultipleSeqAlignment or a Bio.Align.Alignment.
AlignmentSource = FilePath | Alignment | Any
_GLANCE_CELLS = 2048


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
    path: FilePath, file: InputFile, informat: str | None = None, cpu: int | None = 1
) -> Iterator[Alignment]:
    """An alignment without a name takes its file's, numbered from the second on."""
    for number, alignment in enumerate(read_alignments(file, informat, cpu), 1):
        alignment.name = alignment.name or default_name(path) + f"_{number}" * (number > 1)
        yield alignment


def alignments_of(
    source: AlignmentSource,
    informat: str | None = None,
    progress: Progress = no_progress,
    cpu: int | None = 1,
) -> Iterator[Alignment]:
    """Stream the alignments, each with a name and with rows that no one else holds."""
    if not isinstance(source, str | os.PathLike):
        alignment = source if isinstance(source, Alignment) else _from_biopython(source)
        yield replace(alignment, rows=alignment.rows.copy(), name=alignment.name or "profile")
        return
    with InputFile(source) as file:
        for alignment in named_alignments(source, file, informat, cpu):
            progress(file.fraction_read)
            yield alignment


def _letters(alignment: Alignment) -> set[int]:
    return set(alignment.rows[:100].tobytes().upper().translate(None, GAPS))


def likelier_alphabet(letters: set[int], source: str) -> Alphabet:
    """For input that is too short to be sure of, from the upper-case letters that it uses."""
    alphabet = AMINO if letters - set(b"ACGTUN") else RNA if ord("U") in letters else DNA
    if letters:
        log.warning(
            "%s: too short to tell its alphabet, so taken as %s; --amino, --dna or --rna sets it",
            source,
            alphabet,
        )
    return alphabet


def _looks_nucleic(alignment: Alignment) -> bool:
    """Every base is also an amino acid's letter, so nothing else would notice this."""
    if alignment.guess_alphabet(_GLANCE_CELLS) is AMINO:
        return False
    return alignment.guess_alphabet() in (DNA, RNA) and len(_letters(alignment) & set(b"ACGTU")) > 3


def with_alphabet(alignments: Iterator[Alignment]) -> Iterator[tuple[Alignment, Alphabet]]:
    """A file has one alphabet: that of its first alignment that is large enough to tell."""
    held, alphabet = [], None
    for alignment in alignments:
        held.append(alignment)
        if alphabet := alignment.guess_alphabet():
            break
    alphabet = alphabet or likelier_alphabet(_letters(held[0]), held[0].source)
    for alignment in chain(held, alignments):
        if alphabet is AMINO and _looks_nucleic(alignment):
            raise InputError(
                f"{alignment.place}: nucleotides in a file of protein alignments; "
                "put them in a file of their own, or give --amino"
            )
        yield alignment, alphabet


def check_name_and_alphabet(name: str | None, alphabet: str | None) -> None:
    if alphabet not in (None, *ALPHABETS):
        raise OptionError(f"alphabet is {alphabet!r}; expected one of {', '.join(ALPHABETS)}")
    if name is not None and not re.fullmatch(r"\S+", name):
        raise OptionError(f"name is {name!r}; expected one word")
