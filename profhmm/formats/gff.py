"""GFF3 and GTF."""

import re
from collections import defaultdict
from typing import TextIO
from urllib.parse import unquote

from profhmm.core.errors import InputError
from profhmm.formats.files import InputFile
from profhmm.genes.results import Contig, Exon, Gene, Transcript

GFF3_HEADER = "##gff-version 3\n"
_SOURCE = "profhmm"
_STRANDS = {1: "+", -1: "-"}
_OUTSIDE_SEQID = re.compile(r"[^a-zA-Z0-9.:^*$@!+_?|-]")
_RESERVED = re.compile(r"[\x00-\x20\x7f%;=&,\"]")
_TRANSCRIPT_KEYS = [
    re.compile(pattern)
    for pattern in (
        r"(?:^|;)\s*Parent=([^;]+)",
        r"\btranscript_id\s+\"?([^\";]+)",
        r"(?:^|;)\s*ID=([^;]+)",
        r"\bgene_id\s+\"?([^\";]+)",
    )
]


def _percent_encoded(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())


def escape_seqid(name: str) -> str:
    return _OUTSIDE_SEQID.sub(_percent_encoded, name)


def escape_value(text: str) -> str:
    return _RESERVED.sub(_percent_encoded, text)


def gene_attributes(gene: Gene) -> str:
    """What GFF3 rows and FASTA headers both say of a gene, after its ID."""
    left, right = gene.partial
    notes = "".join([f"{key}={value};" for key, value in gene.notes.items()])
    return (
        f"partial={left:d}{right:d};{notes}transl_table={gene.contig.genetic_code};"
        f"posterior={gene.posterior:.3f};start_posterior={gene.start_posterior:.3f}"
    )


def _row(seqid: str, kind: str, span: Exon, strand: int, phase: int | str, attributes: str) -> str:
    return (
        f"{seqid}\t{_SOURCE}\t{kind}\t{span.start}\t{span.end}\t{span.posterior:.3f}\t"
        f"{_STRANDS[strand]}\t{phase}\t{attributes}\n"
    )


def write_gff3(out: TextIO, contig: Contig) -> None:
    """A gene is one CDS row, or where introns are possible a gene, an mRNA and CDS rows."""
    if not len(contig):
        return
    seqid = escape_seqid(contig.name)
    rows = [f"##sequence-region {seqid} 1 {len(contig)}\n"]
    if contig.circular:
        rows.append(f"{seqid}\t{_SOURCE}\tregion\t1\t{len(contig)}\t.\t+\t.\tIs_circular=true\n")
    for gene in contig.genes:
        name, span = escape_value(gene.id), Exon(gene.start, gene.end, gene.posterior)
        details = gene_attributes(gene)
        if not contig.has_introns:
            rows.append(_row(seqid, "CDS", span, gene.strand, gene.phase, f"ID={name};{details}"))
            continue
        transcript = f"ID={name}.mRNA;Parent={name}.gene;{details}"
        rows.append(_row(seqid, "gene", span, gene.strand, ".", f"ID={name}.gene"))
        rows.append(_row(seqid, "mRNA", span, gene.strand, ".", transcript))
        rows += [
            _row(seqid, "CDS", exon, gene.strand, phase, f"ID={name};Parent={name}.mRNA")
            for exon, phase in zip(gene.exons, gene.exon_phases, strict=True)
        ]
    out.write("".join(rows))


def _section(gene: Gene, begin: int, end: int) -> list[tuple[Exon, int]]:
    """The places of the spliced bases begin:end, each with its phase."""
    pieces, offset = [], 0
    for exon in gene.exons[:: gene.strand]:
        size = exon.end - exon.start + 1
        first, last = max(begin - offset, 0), min(end - offset, size)
        if first < last:
            near, far = (first, last) if gene.strand > 0 else (size - last, size - first)
            piece = exon._replace(start=exon.start + near, end=exon.start + far - 1)
            pieces.append((piece, (gene.phase - offset - first) % 3))
        offset += size
    return pieces[:: gene.strand]


def write_gtf(out: TextIO, contig: Contig) -> None:
    """In GTF the stop codon is a feature of its own, outside the CDS."""
    seqid = escape_seqid(contig.name)
    for gene in contig.genes:
        name, size = escape_value(gene.id), sum(exon.end - exon.start + 1 for exon in gene.exons)
        partial = "{:d}{:d}".format(*gene.partial)
        names = f'gene_id "{name}.gene"; transcript_id "{name}"; partial "{partial}";'
        rows = [_row(seqid, "exon", exon, gene.strand, ".", names) for exon in gene.exons]
        stop = size - 3 * gene.has_stop
        sections = {
            "CDS": (0, stop),
            "start_codon": (0, 3 * gene.has_start),
            "stop_codon": (stop, size),
        }
        for kind, section in sections.items():
            rows += [
                _row(seqid, kind, piece, gene.strand, phase, names)
                for piece, phase in _section(gene, *section)
            ]
        out.write("".join(rows))


def _joined(spans: list[tuple[int, int]]) -> tuple[Exon, ...]:
    """Exons from CDS and stop codon rows, which may touch or repeat each other."""
    exons: list[Exon] = []
    for start, end in sorted(spans):
        if exons and start <= exons[-1].end + 1:
            exons[-1] = Exon(exons[-1].start, max(end, exons[-1].end))
        else:
            exons.append(Exon(start, end))
    return tuple(exons)


def read_transcripts(file: InputFile) -> list[Transcript]:
    """The coding sequences of a GFF3 or GTF file."""
    spans: dict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    strands: dict[tuple[str, str], set[str]] = defaultdict(set)
    lines = (
        line
        for chunk in file.chunks()
        for line in chunk.decode(errors="replace").split("\n")[
            : -1 if chunk.endswith(b"\n") else None
        ]
    )
    for number, line in enumerate(lines, 1):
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
    return [
        Transcript(
            name, contig, {"+": 1, "-": -1}.get("".join(strands[contig, name]), 0), _joined(pieces)
        )
        for (contig, name), pieces in spans.items()
    ]
