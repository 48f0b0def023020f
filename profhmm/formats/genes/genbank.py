"""Reading GenBank flat files: only sequences, topology and coding features, but quickly."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from profhmm.core.errors import InputError
from profhmm.core.sequences import SequenceBlock
from profhmm.formats.fasta import parse_fasta
from profhmm.formats.files import CHUNK_BYTES, InputFile
from profhmm.genes.results import Exon, Transcript

_LOCUS = re.compile(rb"^LOCUS[ \t]+(\S+)(.*)", re.MULTILINE)
_BODY = re.compile(rb"\nORIGIN.*", re.IGNORECASE)
_VERSION = re.compile(rb"\nVERSION +(\S+\.\d+)\s")
_DEFINITION = re.compile(rb"\nDEFINITION +(.*(?:\n {6,}.*)*)")
_CDS = re.compile(rb"\n {1,8}CDS\s+([^/\n]*(?:\n {9,}[^/\s].*)*)((?:\n {9,}.*)*)")
_CDS_NAME = re.compile(rb'/(?:protein_id|locus_tag|gene)="([^"]+)"')


class Record(NamedTuple):
    name: str
    circular: bool
    annotation: bytes  # all above the sequence


def is_genbank(head: bytes) -> bool:
    return not head.lstrip().startswith(b">") and bool(_LOCUS.search(head))


def _parse_record(source: str, text: bytes, lines_before: int) -> tuple[SequenceBlock, Record]:
    locus, body = _LOCUS.match(text), _BODY.search(text)
    assert locus is not None
    above = text[: body.start()] if body else text
    annotation = re.sub(rb"\n(?=\n)", b"", above)
    version, definition = _VERSION.search(annotation), _DEFINITION.search(annotation)
    name = version[1] if version else locus[1]
    place = f"{source}, record {name.decode(errors='replace')}"
    if body is None:
        raise InputError(f"{place}: no ORIGIN section; download the record with its sequence")
    end = text.find(b"\n//", body.end())
    if end < 0:
        raise InputError(f"{place}: it ends without '//'; copy or download the file again")
    header = b" ".join([name, *definition[1].split()] if definition else [name]).removesuffix(b".")
    fasta = b">" + (header.strip() or name) + text[body.end() : end]
    block = parse_fasta(source, fasta, lines_before + above.count(b"\n") + 1)[0]
    stated = re.match(rb"\s+([0-9]{1,18}) bp", locus[2])
    if len(block) != 1 or (stated and int(stated[1]) != block.letters.size):
        raise InputError(
            f"{place}: its {block.letters.size} bases are not what its LOCUS line states; "
            "copy or download the file again"
        )
    return block, Record(block.name(0), b" circular" in locus[2].lower(), annotation)


def read_genbank(
    file: InputFile, chunk_bytes: int = CHUNK_BYTES
) -> Iterator[tuple[SequenceBlock, list[Record]]]:
    """Stream the records in blocks of about `chunk_bytes` of text. No block is empty."""
    lines = 0
    for chunk in file.chunks(b"LOCUS", chunk_bytes):
        starts = [locus.start() for locus in _LOCUS.finditer(chunk)]
        lines += chunk.count(b"\n", 0, starts[0] if starts else None)
        parsed = []
        for start, end in zip(starts, [*starts[1:], None], strict=False):
            parsed.append(_parse_record(file.name, chunk[start:end], lines))
            lines += chunk.count(b"\n", start, end)
        if parsed:
            blocks, records = zip(*parsed, strict=True)
            yield SequenceBlock.join(file.name, blocks), list(records)


def transcripts(record: Record) -> Iterator[Transcript]:
    """The CDS features. One with a location that is not a plain run of exons has strand 0."""
    for feature in _CDS.finditer(record.annotation):
        location = b"".join(feature[1].split()).decode(errors="replace")
        label = _CDS_NAME.search(feature[2])
        spans = re.findall(r"([0-9]{1,18})(?:\.\.>?([0-9]{1,18}))?", location)
        exons = tuple(sorted(Exon(int(start), int(end or start)) for start, end in spans))
        complements = location.count("complement")
        is_reverse = complements == len(spans) or location.startswith("complement")
        is_plain = exons and ":" not in location and (is_reverse or not complements)
        name = label[1].decode(errors="replace") if label else location[:40]
        yield Transcript(name, record.name, (-1 if is_reverse else 1) if is_plain else 0, exons)
