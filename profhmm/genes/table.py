"""Genes as arrays, which kernels fill and write out with no Python for each gene."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from profhmm.core.arrays import join_records, offsets
from profhmm.core.genetic_codes import CODONS
from profhmm.genes.contigs import Contigs
from profhmm.genes.results import Contig, Exon, Gene

# The fields mean what those of `Exon` and `Gene` do.
EXON = np.dtype([("start", np.int64), ("end", np.int64), ("posterior", np.float64)])
GENE = np.dtype(
    [
        ("contig", np.int64),
        ("start", np.int64),
        ("end", np.int64),
        ("first_exon", np.int64),
        ("exon_count", np.int64),
        ("length", np.int64),  # of its exons together
        ("posterior", np.float64),
        ("start_posterior", np.float64),
        ("strand", np.int8),
        ("phase", np.int8),
        ("has_start", np.bool_),
        ("has_stop", np.bool_),
        ("start_type", np.uint8),  # without introns: its place in START_TYPES
        ("gene_class", np.uint8),  # without introns: its place in GENE_CLASSES
    ],
    align=True,
)
START_TYPES = [*CODONS, "Edge"]
EDGE = START_TYPES.index("Edge")
GENE_CLASSES = ["typical", "atypical"]


class Calls(NamedTuple):
    """Some of the genes of a block, in any order."""

    genes: np.ndarray
    exons: np.ndarray  # each gene's lie together, from left to right

    @classmethod
    def join(cls, parts: list["Calls"]) -> "Calls":
        genes = join_records([part.genes for part in parts], GENE)
        exons_before = offsets([part.exons.size for part in parts])[:-1]
        genes["first_exon"] += np.repeat(exons_before, [part.genes.size for part in parts])
        return cls(genes, join_records([part.exons for part in parts], EXON))


@dataclass(frozen=True)
class GeneTable:
    """The genes of a block, contig by contig and from left to right."""

    contigs: Contigs
    genetic_codes: np.ndarray  # [contig]
    has_introns: bool  # whether the model allows them
    genes: np.ndarray
    exons: np.ndarray
    first_gene: np.ndarray  # contig n has genes[first_gene[n] : first_gene[n + 1]]

    @classmethod
    def of(
        cls,
        contigs: Contigs,
        genetic_codes: np.ndarray | int,
        calls: Calls,
        has_introns: bool = False,
    ) -> "GeneTable":
        genes, exons = calls
        places = contigs.block.starts[genes["contig"]] + genes["start"]
        genes = genes.take(np.argsort(places, kind="stable"))
        first_gene = offsets(np.bincount(genes["contig"], minlength=len(contigs)))
        codes = np.full(len(contigs), genetic_codes, np.int64)
        return cls(contigs, codes, has_introns, genes, exons, first_gene)

    def as_objects(self) -> list[Contig]:
        """Genes are named as Prodigal does it: the contig, `_` and a running number."""
        contigs = [
            self.contigs.result(index, code, self.has_introns)
            for index, code in enumerate(self.genetic_codes.tolist())
        ]
        exons = list(map(Exon._make, self.exons.tolist()))
        for record in self.genes.tolist():
            index, _, _, first_exon, exon_count, _, posterior, start_posterior = record[:8]
            strand, phase, has_start, has_stop, start_type, gene_class = record[8:]
            contig = contigs[index]
            notes = {"start_type": START_TYPES[start_type], "gene_class": GENE_CLASSES[gene_class]}
            gene = Gene(
                contig,
                strand,
                tuple(exons[first_exon : first_exon + exon_count]),
                has_start,
                has_stop,
                phase,
                posterior,
                start_posterior,
                {} if self.has_introns else notes,
                f"{contig.name}_{len(contig.genes) + 1}",
            )
            contig.genes.append(gene)
        return contigs
