"""GFF3 of genes with their protein domains, made from the GFF3 that the gene finders write."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, TextIO
from urllib.parse import unquote

from profhmm.formats.genes.escapes import escape_seqid, escape_value


class CodingGene(NamedTuple):
    name: str  # that of its protein
    parent: str  # the ID that its domains hang from
    contig: str
    strand: int
    phase: int
    exons: list[tuple[int, int]]  # from left to right

    def places(self, first: int, last: int) -> list[tuple[int, int]]:
        """The bases that code for the residues first..last, from left to right."""
        begin, end = self.phase + 3 * (first - 1), self.phase + 3 * last
        places = []
        for left, right in self.exons[:: self.strand]:
            near, far = max(begin, 0), min(end - 1, right - left)
            if near <= far:
                forward = self.strand > 0
                places.append((left + near, left + far) if forward else (right - far, right - near))
            begin, end = begin - (right - left + 1), end - (right - left + 1)
        return places[:: self.strand]


class PlacedDomain(NamedTuple):
    first: int  # residues, 1-based and inclusive
    last: int
    score: float
    attributes: dict[str, str]


class Passage(NamedTuple):
    """Lines up to the end of a gene's rows, or of a contig's opening line, or of the file."""

    text: str
    gene: CodingGene | None = None
    contig: tuple[str, int] | None = None  # its name and length


def _gene(rows: list[list[str]]) -> CodingGene:
    attributes = dict(pair.split("=", 1) for pair in rows[0][8].rstrip().split(";"))
    strand = 1 if rows[0][6] == "+" else -1
    return CodingGene(
        unquote(attributes["ID"]),
        unquote(attributes.get("Parent", attributes["ID"])),
        unquote(rows[0][0]),
        strand,
        int(rows[::strand][0][7]),
        [(int(row[3]), int(row[4])) for row in rows],
    )


def read_passages(lines: Iterable[str]) -> Iterator[Passage]:
    text: list[str] = []
    coding: list[list[str]] = []
    for line in lines:
        row = line.split("\t")
        is_coding = row[2:3] == ["CDS"]
        if coding and not (is_coding and row[8].split(";")[0] == coding[0][8].split(";")[0]):
            yield Passage("".join(text), _gene(coding))
            text, coding = [], []
        text.append(line)
        if is_coding:
            coding.append(row)
        elif line.startswith("##sequence-region "):
            _, name, _, length = line.split()
            yield Passage("".join(text), contig=(unquote(name), int(length)))
            text = []
    yield Passage("".join(text), _gene(coding) if coding else None)


def write_domains(out: TextIO, gene: CodingGene, domains: Iterable[PlacedDomain]) -> None:
    """A domain that an intron cuts has a row for each piece, all with the same ID.

    The type is CDS_region, since the Sequence Ontology lets no protein feature be part of a CDS.
    """
    seqid, strand = escape_seqid(gene.contig), "+" if gene.strand > 0 else "-"
    for number, domain in enumerate(domains, 1):
        fields = {"ID": f"{gene.name}.domain{number}", "Parent": gene.parent} | domain.attributes
        fields["residues"] = f"{domain.first}-{domain.last}"
        attributes = ";".join(f"{key}={escape_value(v)}" for key, v in fields.items() if v)
        for start, end in gene.places(domain.first, domain.last):
            out.write(
                f"{seqid}\tprofhmm\tCDS_region\t{start}\t{end}\t{domain.score:.1f}\t"
                f"{strand}\t.\t{attributes}\n"
            )
