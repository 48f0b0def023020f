"""GenBank flat files. Only sequences, topology and coding features are read, and read quickly."""

import re
from collections.abc import Iterator
from typing import NamedTuple, TextIO

from profhmm.core.alphabets import DNA
from profhmm.core.errors import InputError
from profhmm.core.sequences import SequenceBlock
from profhmm.formats.fasta import parse_fasta
from profhmm.formats.files import CHUNK_BYTES, InputFile
from profhmm.genes.results import Contig, Exon, Gene, Transcript

_LOCUS = re.compile(rb"^LOCUS[ \t]+(\S+)(.*)", re.MULTILINE)
_BODY = re.compile(rb"\nORIGIN.*", re.IGNORECASE)
_VERSION = re.compile(rb"\nVERSION +(\S+\.\d+)\s")
_DEFINITION = re.compile(rb"\nDEFINITION +(.*(?:\n {6,}.*)*)")
_CDS = re.compile(rb"\n {1,8}CDS\s+([^/\n]*(?:\n {9,}[^/\s].*)*)((?:\n {9,}.*)*)")
_CDS_NAME = re.compile(rb'/(?:protein_id|locus_tag|gene)="([^"]+)"')
_INDENT, _TEXT_WIDTH = 21, 58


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


def _location(gene: Gene) -> str:
    length, spans = len(gene.contig), []
    for start, end, _ in gene.exons:
        if start <= length < end:
            spans += [(start, length), (1, end - length)]
        else:
            spans.append((start - length, end - length) if start > length else (start, end))
    texts = [[str(start), str(end)] for start, end in spans]
    left, right = gene.partial
    texts[0][0], texts[-1][1] = "<" * left + texts[0][0], ">" * right + texts[-1][1]
    text = ",".join("..".join(ends) for ends in texts)
    text = f"join({text})" if len(spans) > 1 else text
    return text if gene.strand > 0 else f"complement({text})"


def _feature(kind: str, location: str, qualifiers: list[str]) -> str:
    lines = re.findall(rf".{{1,{_TEXT_WIDTH - 1}}}(?:,|$)", location)
    for qualifier in qualifiers:
        # Readers join wrapped lines with a space, except in a translation.
        width = _TEXT_WIDTH if qualifier.startswith("/translation") else len(qualifier)
        lines += [qualifier[at : at + width] for at in range(0, len(qualifier), width)]
    return f"     {kind}".ljust(_INDENT) + ("\n" + " " * _INDENT).join(lines) + "\n"


def write_genbank(out: TextIO, contig: Contig) -> None:
    if not len(contig):
        return
    topology = "circular" if contig.circular else "linear"
    # A fixed date keeps the output the same from run to run.
    out.write(
        f"LOCUS       {contig.name:<16} {len(contig):>11} bp    DNA     {topology:<8} "
        "UNK 01-JAN-1980\n"
        f"DEFINITION  {' '.join(contig.description.split()).removesuffix('.')}.\n"
        f"ACCESSION   {contig.name}\nFEATURES             Location/Qualifiers\n"
        + _feature("source", f"1..{len(contig)}", ['/mol_type="genomic DNA"'])
    )
    for gene in contig.genes:
        name = gene.id.replace('"', '""')
        qualifiers = [
            f'/locus_tag="{name}"',
            f"/codon_start={gene.phase + 1}",
            f"/transl_table={contig.genetic_code}",
            f'/note="posterior={gene.posterior:.3f};start_posterior={gene.start_posterior:.3f}"',
            f'/translation="{gene.protein}"',
        ]
        out.write(_feature("CDS", _location(gene), qualifiers))
    out.write("ORIGIN\n")
    text = DNA.decode(contig.bases).lower()
    for at in range(0, len(text), 60):
        words = [text[start : start + 10] for start in range(at, min(at + 60, len(text)), 10)]
        out.write(f"{at + 1:>9} {' '.join(words)}\n")
    out.write("//\n")
