"""Reading the coding sequences of GFF3 and GTF files."""

import re
from collections import defaultdict
from collections.abc import Iterator
from urllib.parse import unquote

from profhmm.core.errors import InputError
from profhmm.formats.files import InputFile
from profhmm.genes.results import Exon, Transcript

_STRANDS = {"+": 1, "-": -1}
_TRANSCRIPT_KEYS = [
    re.compile(pattern)
    for pattern in (
        r"(?:^|;)\s*Parent=([^;]+)",
        r"\btranscript_id\s+\"?([^\";]+)",
        r"(?:^|;)\s*ID=([^;]+)",
        r"\bgene_id\s+\"?([^\";]+)",
    )
]


def _joined(spans: list[tuple[int, int]]) -> tuple[Exon, ...]:
    """Exons from CDS and stop codon rows, which may touch or repeat each other."""
    exons: list[Exon] = []
    for start, end in sorted(spans):
        if exons and start <= exons[-1].end + 1:
            exons[-1] = Exon(exons[-1].start, max(end, exons[-1].end))
        else:
            exons.append(Exon(start, end))
    return tuple(exons)


def _lines(file: InputFile) -> Iterator[str]:
    for chunk in file.chunks():
        yield from chunk.removesuffix(b"\n").decode(errors="replace").split("\n")


def read_transcripts(file: InputFile) -> list[Transcript]:
    """The coding sequences of a GFF3 or GTF file."""
    spans: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    strands: dict[tuple[str, str], set[str]] = defaultdict(set)
    for number, line in enumerate(_lines(file), 1):
        if line.startswith(("##FASTA", ">")):
            break
        if not line.strip() or line.lstrip().startswith(("#", "track ", "browser ")):
            continue
        columns = line.strip().split("\t" if line.count("\t") >= 7 else None, 8)
        if len(columns) < 8 or not all(re.fullmatch("[0-9]{1,18}", x) for x in columns[3:5]):
            raise InputError(
                f"{file.name}, line {number}: expected nine tab-separated columns with positions "
                f"in the fourth and fifth but found {line[:40]!r}; give a GFF3 or GTF file"
            )
        seqid, _, kind, start, end, _, strand, _, attributes = [*columns, ""][:9]
        if kind.lower() in ("cds", "stop_codon"):
            found = next(filter(None, (key.search(attributes) for key in _TRANSCRIPT_KEYS)), None)
            for name in found[1].split(",") if found else [attributes or f"line {number}"]:
                key = unquote(seqid), unquote(name.strip())
                spans[key].append((int(start), int(end)))
                strands[key].add(strand)
    transcripts = []
    for (contig, name), pieces in spans.items():
        sign = _STRANDS.get("".join(strands[contig, name]), 0)
        transcripts.append(Transcript(name, contig, sign, _joined(pieces)))
    return transcripts
