"""From an annotation to training loci: one sound gene each, with its flanks."""

import bisect
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from profhmm.genes.contigs import Contigs
from profhmm.genes.eukaryotes.exons import Exons
from profhmm.genes.eukaryotes.model import ACCEPTOR, DONOR, START, STOP
from profhmm.genes.results import Gene, Transcript

_FLANK = 2000  # further out, a gene that the annotation lacks grows likely


class Locus(NamedTuple):
    window: tuple[int, ...]  # the fields of WINDOW
    gene: Gene


def training_loci(
    contigs: Contigs, genes: list[Gene], transcripts: list[Transcript]
) -> list[Locus]:
    """Of isoforms and other genes that overlap, the longest coding sequence stands for all.

    A flank ends halfway to the next transcript, whether that is sound or not.
    """
    chosen: dict[str, list[Gene]] = defaultdict(list)
    for gene in sorted(genes, key=lambda gene: (-gene.bases.size, gene.start, gene.strand)):
        others = chosen[gene.contig.name]
        at = bisect.bisect(others, gene.start, key=lambda other: other.start)
        if all(o.end < gene.start or gene.end < o.start for o in others[max(at - 1, 0) : at + 1]):
            others.insert(at, gene)
    lefts, rights = defaultdict(list), defaultdict(list)
    for transcript in transcripts:
        if transcript.exons:
            lefts[transcript.contig].append(transcript.exons[0].start)
            rights[transcript.contig].append(transcript.exons[-1].end)
    loci = []
    for index in range(len(contigs)):
        name = contigs.block.name(index)
        starts, ends = [*sorted(lefts[name]), 2**62], [-(2**62), *sorted(rights[name])]
        for gene in chosen[name]:
            before = ends[bisect.bisect_left(ends, gene.start) - 1]
            after = starts[bisect.bisect(starts, gene.end)]
            begin = max(gene.start - 1 - min((gene.start - before) // 2, _FLANK), 0)
            end = min(gene.end + min((after - gene.end) // 2, _FLANK), len(gene.contig))
            loci.append(Locus((index, begin, end, begin, end), gene))
    return loci


def annotated_exons(genes: list[Gene], shifts: np.ndarray, size: int) -> Exons:
    """The exons in strands of this size, where each gene lies its shift before its own place."""
    rows = []
    for gene, shift in zip(genes, shifts.tolist(), strict=True):
        exons = list(zip(gene.exons, gene.exon_phases, strict=True))[:: gene.strand]
        for number, (exon, phase) in enumerate(exons, 1):
            begin, end = exon.start - 1 - shift, exon.end - shift
            if gene.strand < 0:
                begin, end = size - end, size - begin
            opening = ACCEPTOR if number > 1 else START
            closing = DONOR if number < len(exons) else STOP
            rows.append((begin, end, (begin + phase) % 3, opening, closing))
    columns = np.array(rows, np.int64).T.copy()
    return Exons(*columns[:2], *columns[2:].astype(np.int8))
