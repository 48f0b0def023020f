"""Writing genes as GFF3 and GTF."""

from typing import Any

import numpy as np

from profhmm.formats.genes.text import (
    PLACES,
    Columns,
    put_attributes,
    put_id,
    put_partial,
    spliced_place,
)
from profhmm.native.kernel import inlined, kernel
from profhmm.native.text import (
    Words,
    literal,
    put_byte,
    put_bytes,
    put_decimal,
    put_integer,
    put_word,
)

GFF3_HEADER = b"##gff-version 3\n"
_TAB, _NEWLINE, _PLUS, _MINUS, _NO_PHASE, _ZERO = b"\t\n+-.0"
_GENE, _MRNA, _EXON, _CDS, _START_CODON, _STOP_CODON = range(6)
_TYPES = Words.of(
    [
        f"\tprofhmm\t{name}\t"
        for name in ["gene", "mRNA", "exon", "CDS", "start_codon", "stop_codon"]
    ]
)
_SEQUENCE, _FROM_1 = literal("##sequence-region "), literal(" 1 ")
_REGION, _IS_CIRCULAR = literal("\tprofhmm\tregion\t1\t"), literal("\t.\t+\t.\tIs_circular=true\n")
_ID, _PARENT = literal("ID="), literal(";Parent=")
_ID_ENDINGS = Words.of([".gene", ".mRNA", "", ""])  # [type]
_GENE_ID, _TRANSCRIPT_ID = literal('gene_id "'), literal('.gene"; transcript_id "')
_PARTIAL, _GTF_END = literal('"; partial "'), literal('";\n')


@inlined
def _put_columns(
    out: np.ndarray,
    at: int,
    table: Columns,
    gene: Any,
    kind: int,
    span: tuple[int, int, float],
    phase: int,
) -> int:
    """All of a row but its attributes. The span is a start, an end and a posterior."""
    at = put_word(out, at, table.seqids, gene.contig)
    at = put_word(out, at, _TYPES, kind)
    at = put_byte(out, put_integer(out, at, span[0]), _TAB)
    at = put_byte(out, put_integer(out, at, span[1]), _TAB)
    at = put_byte(out, put_decimal(out, at, span[2], PLACES), _TAB)
    out[at], out[at + 1] = _PLUS if gene.strand > 0 else _MINUS, _TAB
    out[at + 2], out[at + 3] = _ZERO + phase if kind >= _CDS else _NO_PHASE, _TAB
    return at + 4


@inlined
def _put_contig(out: np.ndarray, at: int, table: Columns, contig: int) -> int:
    length = table.contig_starts[contig + 1] - table.contig_starts[contig]
    if length == 0:
        return at
    at = put_bytes(out, at, _SEQUENCE)
    at = put_word(out, at, table.seqids, contig)
    at = put_bytes(out, at, _FROM_1)
    at = put_byte(out, put_integer(out, at, length), _NEWLINE)
    if table.circular[contig]:
        at = put_word(out, at, table.seqids, contig)
        at = put_bytes(out, at, _REGION)
        at = put_integer(out, at, length)
        at = put_bytes(out, at, _IS_CIRCULAR)
    return at


@inlined
def _put_gff3_attributes(out: np.ndarray, at: int, table: Columns, index: int, kind: int) -> int:
    at = put_bytes(out, at, _ID)
    at = put_id(out, at, table.values, table, index)
    at = put_word(out, at, _ID_ENDINGS, kind)
    if table.has_introns and kind != _GENE:
        at = put_bytes(out, at, _PARENT)
        at = put_id(out, at, table.values, table, index)
        at = put_word(out, at, _ID_ENDINGS, _GENE if kind == _MRNA else _MRNA)
    if kind == _MRNA or not table.has_introns:
        at = put_attributes(out, at, table, index)
    return put_byte(out, at, _NEWLINE)


@kernel
def _fill_gff3(table: Columns, out: np.ndarray) -> int:
    at = 0
    for contig in range(table.circular.size):
        at = _put_contig(out, at, table, contig)
        for index in range(table.first_gene[contig], table.first_gene[contig + 1]):
            gene, to_the_left = table.genes[index], 0
            above = 2 if table.has_introns else 0  # rows before those of the exons
            for row in range(above + gene.exon_count):
                if row < above:
                    kind, span, phase = _GENE + row, (gene.start, gene.end, gene.posterior), 0
                else:
                    exon = table.exons[gene.first_exon + row - above]
                    size = exon.end - exon.start + 1
                    kind, span = _CDS, (exon.start, exon.end, exon.posterior)
                    phase = (gene.phase - spliced_place(gene, to_the_left, size)) % 3
                    to_the_left += size
                at = _put_columns(out, at, table, gene, kind, span, phase)
                at = _put_gff3_attributes(out, at, table, index, kind)
    return at


def gff3_text(table: Columns) -> np.ndarray:
    """A gene is one CDS row, or where introns are possible a gene, an mRNA and CDS rows."""
    out = np.empty(table.room(per_contig=1, per_gene=2 * table.has_introns, per_exon=1), np.uint8)
    return out[: _fill_gff3(table, out)]


@inlined
def _section(gene: Any, kind: int) -> tuple[int, int]:
    """The bases begin:end of the coding sequence that rows of this type cover."""
    stop = gene.length - 3 * gene.has_stop
    if kind == _CDS:
        return 0, stop
    if kind == _START_CODON:
        return 0, 3 * gene.has_start
    return stop if kind == _STOP_CODON else 0, gene.length


@inlined
def _put_gtf_attributes(out: np.ndarray, at: int, table: Columns, index: int) -> int:
    at = put_bytes(out, at, _GENE_ID)
    at = put_id(out, at, table.values, table, index)
    at = put_bytes(out, at, _TRANSCRIPT_ID)
    at = put_id(out, at, table.values, table, index)
    at = put_bytes(out, at, _PARTIAL)
    at = put_partial(out, at, table.genes[index])
    return put_bytes(out, at, _GTF_END)


@kernel
def _fill_gtf(table: Columns, out: np.ndarray) -> int:
    at = 0
    for index, gene in enumerate(table.genes):
        for kind in range(_EXON, _STOP_CODON + 1):
            begin, end = _section(gene, kind)
            to_the_left = 0
            for exon in table.exons[gene.first_exon :][: gene.exon_count]:
                size = exon.end - exon.start + 1
                offset = spliced_place(gene, to_the_left, size)
                to_the_left += size
                first, last = max(begin - offset, 0), min(end - offset, size)
                if first < last:
                    start = exon.start + (first if gene.strand > 0 else size - last)
                    span = start, start + last - first - 1, exon.posterior
                    phase = (gene.phase - offset - first) % 3
                    at = _put_columns(out, at, table, gene, kind, span, phase)
                    at = _put_gtf_attributes(out, at, table, index)
    return at


def gtf_text(table: Columns) -> np.ndarray:
    """In GTF the stop codon is a feature of its own, outside the CDS."""
    out = np.empty(table.room(per_exon=4), np.uint8)
    return out[: _fill_gtf(table, out)]
