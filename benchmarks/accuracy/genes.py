"""Prokaryotic gene finding beside Pyrodigal. A scored genome is left out of the built-in models."""

import runpy
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pyrodigal

from benchmarks.harness import Bench
from profhmm.core.sequences import SequenceBlock
from profhmm.formats.files import InputFile
from profhmm.formats.genes.gff import read_transcripts
from profhmm.formats.genes.output import GeneWriter
from profhmm.genes.contigs import Contigs
from profhmm.genes.jobs import carry_out
from profhmm.genes.prokaryotes.finder import MIN_TRAINING_BASES, Finder
from scripts.make_builtin_models import Genome, make_models, read_genomes

MIN_OVERLAP = 60
Call = tuple[int, int, int]  # 0-based left end, right end, strand

genomes = cache(read_genomes)


@cache
def finder_without(folder: Path, name: str) -> Finder:
    others = [genome for other, genome in genomes(folder).items() if other != name]
    return Finder(make_models(others), None, allow_cuts=True, spread=map)


def sequences(genome: Genome) -> dict[str, bytes]:
    block = genome.contigs.block
    return {block.name(n): block.sequence(n).tobytes() for n in range(len(block))}


def pyrodigal_genes(genome: Genome) -> dict[str, pyrodigal.Genes]:
    texts = sequences(genome)
    peer = pyrodigal.GeneFinder(meta=sum(map(len, texts.values())) < MIN_TRAINING_BASES)
    if not peer.meta:
        peer.train(*texts.values(), translation_table=genome.code)
    return {name: peer.find_genes(text) for name, text in texts.items()}


def reliability(bench: Bench, work: str, outcomes: list[tuple[float, bool]]) -> None:
    table, edges = np.array(outcomes), [0, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97, 1]
    bins = np.digitize(table[:, 0], edges[1:-1])
    for n in np.unique(bins):
        stated, right = table[bins == n].mean(axis=0)
        figure = f"{(bins == n).sum()} calls, mean {stated:.3f}, right {right:.3f}"
        bench.figure(f"{work} {edges[n]}-{edges[n + 1]}", figure)


def whole_genomes(bench: Bench, folder: Path) -> None:
    tool = runpy.run_path(bench.corpus.parent / "tools/score_genes.py")
    files = bench.scratch / "ours.gff", bench.scratch / "theirs.gff"
    totals, genes, starts = np.zeros((2, 3), int), [], []
    for name, genome in genomes(folder).items():
        table = finder_without(folder, name).as_one_genome(genome.contigs)[0]
        contigs = table.as_objects()
        with files[0].open("w") as ours, files[1].open("w") as theirs:
            GeneWriter("gff", ours, None, None).write(table)
            for contig, called in zip(contigs, pyrodigal_genes(genome).values(), strict=True):
                called.write_gff(theirs, contig.name)
        reference, verified = (
            folder / f"{name}.gff.gz",
            next(folder.glob(f"{name}.verified*"), None),
        )
        scores = [tool["score"](file, reference, verified) for file in files]
        rows = np.array([[x["missed"], x["extra"], x.get("verified_wrong", 0)] for x in scores])
        bench.figure(f"{name}: missed, extra, wrong verified starts", rows[0], "Pyrodigal", rows[1])
        totals += rows
        truth, aside = tool["read_genes"](reference)
        known = tool["read_genes"](verified)[0] if verified else {}
        for gene in (gene for contig in contigs for gene in contig.genes):
            start, stop = (gene.start, gene.end)[:: gene.strand]
            key = gene.contig.name, "+" if gene.strand > 0 else "-", stop
            genes += [(gene.posterior, key in truth)] * (key not in aside)
            starts += [(gene.start_posterior, known.get(key) == start)] * (key in known)
    bench.figure("all: missed, extra, wrong verified starts", totals[0], "Pyrodigal", totals[1])
    reliability(bench, "gene posterior", genes)
    reliability(bench, "start posterior", starts)


def pieces(bench: Bench, folder: Path, name: str, size: int) -> list[tuple[bytes, list]]:
    """Each piece with its reference genes: (left, right, strand, frame, whether it is scored)."""
    reference, inside = folder / f"{name}.gff.gz", defaultdict(list)
    scored = runpy.run_path(bench.corpus.parent / "tools/score_genes.py")["read_genes"](reference)[
        0
    ]
    with InputFile(reference) as file:
        for _, contig, strand, exons in read_transcripts(file):
            left, right = exons[0].start - 1, exons[-1].end
            key = (contig, "+", right) if strand > 0 else (contig, "-", left + 1)
            for at in range(left // size * size, right, size):
                span = max(left - at, 0), min(right - at, size)
                frame = ((right if strand > 0 else left) - at) % 3
                if span[1] - span[0] >= MIN_OVERLAP:
                    inside[contig, at].append((*span, strand, frame, key in scored))
    return [
        (text[at : at + size], inside[contig, at])
        for contig, text in sequences(genomes(folder)[name]).items()
        for at in range(0, len(text) - size + 1, size)
    ]


def errors(truth: list, calls: list[Call]) -> tuple[int, int]:
    """Genes missed and extra, where a match shares strand, frame and enough bases."""
    matches = [
        [
            (c[2], c[0] % 3) == t[2:4] and min(c[1], t[1]) - max(c[0], t[0]) >= MIN_OVERLAP
            for c in calls
        ]
        for t in truth
    ]
    missed = sum(t[4] and not any(row) for t, row in zip(truth, matches, strict=True))
    return missed, sum(not any(row[n] for row in matches) for n in range(len(calls)))


def fragments(bench: Bench, folder: Path, size: int) -> None:
    """`--meta` takes each piece alone, so mixing the genomes' pieces would change nothing."""
    peer, totals = pyrodigal.GeneFinder(meta=True), np.zeros((2, 2), int)
    for name in genomes(folder):
        cut = pieces(bench, folder, name, size)
        block = SequenceBlock.from_records(name, (("piece", text) for text, _ in cut))
        contigs = Contigs(block, np.zeros(len(cut), bool))
        (table,) = carry_out([finder_without(folder, name).each_alone(contigs)], cpu=1)
        found = table.as_objects()
        for n, (text, truth) in enumerate(cut):
            totals[0] += errors(truth, [(g.start - 1, g.end, g.strand) for g in found[n].genes])
            totals[1] += errors(
                truth, [(g.begin - 1, g.end, g.strand) for g in peer.find_genes(text)]
            )
    bench.figure(f"{size} bp pieces: missed, extra", totals[0], "Pyrodigal meta", totals[1])


def run(bench: Bench) -> None:
    folder = bench.corpus / "genomes"
    if bench.wants("genes accuracy: whole genomes"):
        whole_genomes(bench, folder)
    for size in 1000, 5000:
        if bench.wants(f"genes accuracy: {size} bp pieces"):
            fragments(bench, folder, size)
