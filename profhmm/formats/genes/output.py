"""The files that a table of genes is written to."""

from typing import TextIO

from profhmm.formats.genes.fasta import coding_text, protein_text
from profhmm.formats.genes.genbank_writer import write_genbank
from profhmm.formats.genes.gff_writer import GFF3_HEADER, gff3_text, gtf_text
from profhmm.formats.genes.text import Columns
from profhmm.genes.table import GeneTable

FORMATS = ("gff", "gtf", "gbk")


class GeneWriter:
    """Writes the genes in one of FORMATS, and the two FASTA files. Any handle may be None."""

    def __init__(
        self, kind: str, genes: TextIO | None, proteins: TextIO | None, nucleotides: TextIO | None
    ) -> None:
        self._genbank = genes if kind == "gbk" else None
        self._gff3 = genes if kind == "gff" else None
        self._has_header = False
        texts = [
            (self._gff3, gff3_text),
            (genes if kind == "gtf" else None, gtf_text),
            (proteins, protein_text),
            (nucleotides, coding_text),
        ]
        self._texts = [(out.buffer, make_text) for out, make_text in texts if out]

    def write(self, table: GeneTable) -> None:
        self.ensure_header()
        if self._genbank:
            for contig in table.as_objects():
                write_genbank(self._genbank, contig)
                contig.genes.clear()  # they point back to it, and would keep its block alive
        columns = Columns.of(table)
        for out, make_text in self._texts:
            out.write(make_text(columns).data)

    def ensure_header(self) -> None:
        """It waits for the first table, so that most bad input leaves nothing in a pipe."""
        if self._gff3 and not self._has_header:
            self._gff3.buffer.write(GFF3_HEADER)
            self._has_header = True
