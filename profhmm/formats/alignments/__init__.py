"""Multiple alignment files: nine formats in, told apart by content, and five out."""

import re
import string
from collections.abc import Callable, Iterator
from pathlib import PurePath
from typing import BinaryIO

from profhmm.core.alignments import Alignment
from profhmm.core.errors import InputError, OptionError
from profhmm.formats.alignments import clustal, fasta, msf, phylip, selex, stockholm
from profhmm.formats.alignments.writers import WRITERS, Rows
from profhmm.formats.files import COMPRESSION_SUFFIXES, FilePath, InputFile, excerpt

_READERS: dict[str, Callable[[str, bytes], Iterator[Alignment]]] = {
    "clustal": clustal.parse,
    "msf": msf.parse,
    "phylip": phylip.parse,
    "psiblast": selex.parse_psiblast,
    "selex": selex.parse_selex,
}
_GAP_IN_A_SEQUENCE = re.compile(rb"^(?![ \t]*[>;#]).*[-.]", re.MULTILINE)
_FORMAT_OF_SUFFIX = {".sto": "stockholm", ".stk": "stockholm", ".a2m": "a2m", ".a3m": "a3m"}
_FORMAT_OF_SUFFIX |= dict.fromkeys((".afa", ".fa", ".fasta"), "afa")
_NOT_A_COLUMN = (string.ascii_lowercase + string.whitespace).encode()
INPUT_FORMATS = ("stockholm", *fasta.FORMATS, *_READERS)
OUTPUT_FORMATS = tuple(WRITERS)


def alignment_format(head: bytes) -> str | None:
    """The format of a file that starts so. "fasta" is afa, A2M, A3M or unaligned."""
    tests = {
        "stockholm": stockholm.recognises,
        "fasta": fasta.recognises,
        "msf": msf.recognises,
        "clustal": clustal.recognises,
        "phylip": phylip.recognises,
        "psiblast": selex.is_psiblast,
        "selex": selex.is_selex,
    }
    return next((name for name, recognises in tests.items() if recognises(head)), None)


def is_gapless_fasta(text: bytes) -> bool:
    """Whether it has neither gaps nor, as A3M may have alone, lower-case inserts."""
    if not fasta.recognises(text) or _GAP_IN_A_SEQUENCE.search(text):
        return False
    rows = [record.partition(b"\n")[2] for record in (b"\n" + text).split(b"\n>")[1:]]
    columns = {len(row.translate(None, _NOT_A_COLUMN)) for row in rows}
    has_inserts = any(row != row.upper() for row in rows)
    return not (has_inserts and len(rows) > 1 and len(columns) == 1 and 0 not in columns)


def output_format(given: str | None, path: FilePath | None, default: str) -> str:
    """The format that is given, or else the one that the output's name stands for."""
    suffixes = [s for s in PurePath(path or "").suffixes if s not in COMPRESSION_SUFFIXES]
    format = (given or _FORMAT_OF_SUFFIX.get("".join(suffixes[-1:]), default)).lower()
    check_format(format)
    return format


def check_format(format: str, known: tuple[str, ...] = OUTPUT_FORMATS) -> None:
    if format not in known:
        raise OptionError(f"unknown alignment format {format!r}; choose from {', '.join(known)}")


def read_alignments(
    file: InputFile, format: str | None = None, cpu: int | None = 1
) -> Iterator[Alignment]:
    """Stream the alignments of a file. There is at least one, and none is empty."""
    if not file.head.strip():
        raise InputError(f"{file.name}: the file is empty; give an alignment")
    if file.head.lstrip().startswith(b"HMMER"):
        raise InputError(f"{file.name}: this is a profile file; give an alignment here")
    format = format.lower() if format else alignment_format(file.head)
    if format is None:
        start = excerpt(file.head.lstrip())
        raise InputError(
            f"{file.name}: no alignment format starts with {start!r}; give Stockholm, aligned "
            "FASTA, A2M, A3M, Clustal, PHYLIP, MSF, SELEX or PSI-BLAST with nothing above it"
        )
    check_format(format, INPUT_FORMATS)
    if format == "stockholm":
        return stockholm.parse(file.name, file.chunks())
    if format in fasta.FORMATS:
        return fasta.parse(file.name, file.chunks(b">"), format, cpu)
    return _READERS[format](file.name, b"".join(file.chunks()))


def write_alignment(
    out: BinaryIO, alignment: Rows, format: str = "stockholm", cpu: int | None = 1
) -> None:
    check_format(format)
    out.writelines(WRITERS[format](alignment, cpu))
