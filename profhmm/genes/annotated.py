"""Checking the genes of an annotation before they are trained on."""

from collections import defaultdict
from itertools import pairwise

from profhmm.core.alphabets import AMINO, DNA
from profhmm.core.encoding import reverse_complement
from profhmm.genes.results import Contig, Exon, Gene, Transcript

MIN_EXON, MIN_INTRON = 3, 20
INNER_STOP = "a stop codon inside"


def _with_stop(contig: Contig, transcript: Transcript) -> Gene:
    """The gene, lengthened by a codon if its CDS leaves out the stop."""
    gene = Gene(contig, transcript.strand, transcript.exons, id=transcript.name)
    if gene.residues[-1:].tolist() == [AMINO.stop]:
        return gene
    exons = list(gene.exons)
    if gene.strand > 0:
        exons[-1] = Exon(exons[-1].start, min(exons[-1].end + 3, len(contig)))
    else:
        exons[0] = Exon(max(exons[0].start - 3, 1), exons[0].end)
    return Gene(contig, gene.strand, tuple(exons), id=gene.id)


def _fault(gene: Gene, start_codons: tuple[str, ...]) -> str | None:
    residues, dna = gene.residues, gene.dna
    if len(dna) % 3:
        return "a length that is no multiple of 3"
    if dna[:3] not in start_codons:
        return "no start codon"
    if AMINO.stop in residues[:-1]:
        return INNER_STOP
    if residues[-1] != AMINO.stop:
        return "no stop codon"
    if any(exon.end - exon.start + 1 < MIN_EXON for exon in gene.exons):
        return f"an exon under {MIN_EXON} bases"
    for before, after in pairwise(gene.exons):
        intron = gene.contig.bases[before.end : after.start - 1]
        if intron.size < MIN_INTRON:
            return f"an intron under {MIN_INTRON} bases"
        ends = intron[[0, 1, -2, -1]]
        splice_sites = DNA.decode(ends if gene.strand > 0 else reverse_complement(ends))
        if splice_sites not in ("GTAG", "GCAG"):
            return "an intron that is not GT-AG or GC-AG"
    return None


def sound_genes(
    contigs: dict[str, Contig], transcripts: list[Transcript], start_codons: tuple[str, ...]
) -> tuple[list[Gene], dict[str, list[str]]]:
    """The transcripts that the model can produce, and the names of the others by their fault."""
    genes, skipped = [], defaultdict(list)
    for transcript in transcripts:
        contig, fault = contigs.get(transcript.contig), None
        if contig is None:
            fault = "a sequence that is not in the input"
        elif not transcript.strand:
            fault = "no single strand and sequence"
        elif not all(1 <= start <= end <= len(contig) for start, end, _ in transcript.exons):
            fault = "a place outside its sequence"
        else:
            gene = _with_stop(contig, transcript)
            fault = _fault(gene, start_codons)
        if fault:
            skipped[fault].append(transcript.name)
        else:
            genes.append(gene)
    return genes, skipped
