"""The files that a table of genes is written to."""

from typing import TextIO

from profhmm.formats.genbank import write_genbank
from profhmm.formats.gene_fasta import coding_text, protein_text
from profhmm.formats.gene_text import Columns
from profhmm.formats.gff_writer import GFF3_HEADER, gff3_text, gtf_text
from profhmm.genes.table import GeneTable

FORMATS = ("gff", "gtf", "gbk")


class GeneWriter:
    """Any of the handles may be None."""

    def __init__(
        self, kind: str, genes: TextIO | None, proteins: TextIO | None, nucleotides: TextIO | None
    ) -> None:
        self._genbank = genes if kind == "gbk" else None
        texts = [(proteins, protein_text), (nucleotides, coding_text)]
        if kind != "gbk":
            texts.insert(0, (genes, gff3_text if kind == "gff" else gtf_text))
        self._texts = [(out.buffer, make_text) for out, make_text in texts if out]
        # Bad input mostly shows before the first table, and then a pipe must not get the header.
        self._lacks_header = genes if kind == "gff" else None

    def write(self, table: GeneTable) -> None:
        self.write_header()
        if self._genbank:
            for contig in table.as_objects():
                write_genbank(self._genbank, contig)
                contig.genes.clear()  # they point back to it, and would keep its block alive
        columns = Columns.of(table)
        for out, make_text in self._texts:
            out.write(make_text(columns).data)

    def write_header(self) -> None:
        """Unless it has been written."""
        if self._lacks_header:
            self._lacks_header.buffer.write(GFF3_HEADER)
            self._lacks_header = None
