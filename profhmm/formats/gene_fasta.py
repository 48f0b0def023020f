"""Proteins and coding sequences as FASTA, with the header that Prodigal writes."""

from typing import TextIO

from profhmm.formats.fasta import write_fasta
from profhmm.formats.gff import escape_value, gene_attributes
from profhmm.genes.results import Contig, Gene


def _header(gene: Gene) -> str:
    attributes = f"ID={escape_value(gene.id)};{gene_attributes(gene)}"
    return f"{gene.id} # {gene.start} # {gene.end} # {gene.strand} # {attributes}"


def write_proteins(out: TextIO, contig: Contig) -> None:
    for gene in contig.genes:
        write_fasta(out, _header(gene), gene.protein + "*" * gene.has_stop)


def write_coding_sequences(out: TextIO, contig: Contig) -> None:
    for gene in contig.genes:
        write_fasta(out, _header(gene), gene.dna)
