"""What GFF3, GTF and FASTA all say of a gene, as steps of the kernels that write them."""

from typing import Any, NamedTuple

import numpy as np

from profhmm.formats.genes.escapes import OUTSIDE_SEQID, escape_seqid, escape_value
from profhmm.genes.table import GENE_CLASSES, START_TYPES, GeneTable
from profhmm.native.kernel import inlined
from profhmm.native.text import (
    Words,
    literal,
    put_byte,
    put_bytes,
    put_decimal,
    put_integer,
    put_word,
)

LINE_BYTES = 320  # hold any line, but for the names in it
PLACES = 3  # of a posterior
_UNDERSCORE, _ZERO, _ONE = b"_01"
_PARTIAL, _CODE = literal(";partial="), literal(";transl_table=")
_POSTERIOR, _START_POSTERIOR = literal(";posterior="), literal(";start_posterior=")


_START_TYPES = Words.of([f";start_type={name}" for name in START_TYPES])
_GENE_CLASSES = Words.of([f";gene_class={name}" for name in GENE_CLASSES])


class Columns(NamedTuple):
    """A `GeneTable` as kernels take it."""

    genes: np.ndarray
    exons: np.ndarray
    first_gene: np.ndarray
    genetic_codes: np.ndarray
    has_introns: bool
    bases: np.ndarray
    contig_starts: np.ndarray
    circular: np.ndarray
    names: Words  # of the contigs
    seqids: Words  # the names, escaped for the first column
    values: Words  # and for attributes

    @classmethod
    def of(cls, table: GeneTable) -> "Columns":
        contigs = table.contigs
        names = seqids = values = Words.of(contigs.names)
        if OUTSIDE_SEQID.search("".join(contigs.names)):
            seqids = Words.of(list(map(escape_seqid, contigs.names)))
            values = Words.of(list(map(escape_value, contigs.names)))
        return cls(
            table.genes,
            table.exons,
            table.first_gene,
            table.genetic_codes,
            table.has_introns,
            contigs.bases,
            contigs.block.starts,
            contigs.circular,
            names,
            seqids,
            values,
        )

    def room(self, per_contig: int = 0, per_gene: int = 0, per_exon: int = 0) -> int:
        """Bytes for so many lines, each of which may name its contig three times."""
        line_bytes = LINE_BYTES + 3 * np.diff(self.seqids.starts)  # [contig]
        lines = per_gene + per_exon * self.genes["exon_count"]  # [gene]
        return int(per_contig * line_bytes.sum() + lines @ line_bytes[self.genes["contig"]])


@inlined
def put_id(out: np.ndarray, at: int, names: Words, table: Columns, index: int) -> int:
    """The name of the gene's contig, `_` and a running number."""
    contig = table.genes[index].contig
    at = put_word(out, at, names, contig)
    at = put_byte(out, at, _UNDERSCORE)
    return put_integer(out, at, index - table.first_gene[contig] + 1)


@inlined
def put_partial(out: np.ndarray, at: int, gene: Any) -> int:
    """A digit for the left end and one for the right: 1 if it is cut off."""
    out[at + (gene.strand < 0)] = _ZERO if gene.has_start else _ONE
    out[at + (gene.strand > 0)] = _ZERO if gene.has_stop else _ONE
    return at + 2


@inlined
def put_attributes(out: np.ndarray, at: int, table: Columns, index: int) -> int:
    """What follows the ID in GFF3 rows and FASTA headers."""
    gene = table.genes[index]
    at = put_bytes(out, at, _PARTIAL)
    at = put_partial(out, at, gene)
    if not table.has_introns:
        at = put_word(out, at, _START_TYPES, gene.start_type)
        at = put_word(out, at, _GENE_CLASSES, gene.gene_class)
    at = put_bytes(out, at, _CODE)
    at = put_integer(out, at, table.genetic_codes[gene.contig])
    at = put_bytes(out, at, _POSTERIOR)
    at = put_decimal(out, at, gene.posterior, PLACES)
    at = put_bytes(out, at, _START_POSTERIOR)
    return put_decimal(out, at, gene.start_posterior, PLACES)


@inlined
def spliced_place(gene: Any, to_the_left: int, size: int) -> int:
    """Where an exon begins in the coding sequence, given the bases of the exons left of it."""
    return to_the_left if gene.strand > 0 else gene.length - to_the_left - size
