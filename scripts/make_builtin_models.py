"""Make the built-in GC-dependent models of the prokaryotic gene finder.

usage: python scripts/make_builtin_models.py FOLDER

FOLDER holds NAME.fna.gz and NAME.gff.gz for each genome. Content and lengths are counted in the
annotation. Annotated starts are often wrong, so all else comes from self-training on each genome.
"""

import sys
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from profhmm.api.inputs.genomes import genome_parts
from profhmm.core.alphabets import DNA
from profhmm.core.genetic_codes import CODONS, genetic_code
from profhmm.formats.files import InputFile, open_output
from profhmm.formats.genes.gff import read_transcripts
from profhmm.formats.genes.model import BUILTIN_FILE, write_builtin_models
from profhmm.genes.contigs import Contigs
from profhmm.genes.durations import bin_counts
from profhmm.genes.markov import normalised
from profhmm.genes.prokaryotes.builtin import TOP_LEVEL, BuiltinModels, gc_powers
from profhmm.genes.prokaryotes.candidates import GC_RADIUS, Batch
from profhmm.genes.prokaryotes.model import (
    GAP_EDGES,
    LENGTH_EDGES,
    MIN_CODONS,
    SHAPES,
    Tables,
)
from profhmm.genes.prokaryotes.scores import Scores
from profhmm.genes.prokaryotes.training import train
from profhmm.genes.strands import AMBIGUOUS, Strands
from profhmm.genes.windows import batches, cover

# Self-training starts from the textbook motifs, each at its usual shift.
SEED_MOTIFS = [("NAGGAGGN", 9), ("NTANNNTN", 10), ("NTTTAWAN", 7)]
TGA, TGG = CODONS.index("TGA"), CODONS.index("TGG")
LEVELS = np.arange(TOP_LEVEL + 1) / TOP_LEVEL


class Genome(NamedTuple):
    contigs: Contigs
    code: int
    gc: float
    weight: float  # so that a small genome counts for more than its size
    coding: np.ndarray  # [GC level, codon before, codon]
    intergenic: np.ndarray  # [GC level, three bases before, base]
    lengths: np.ndarray


def read_genome(sequence: Path, annotation: Path) -> Genome:
    contigs = Contigs.join(str(sequence), [part.contigs for part in genome_parts(sequence)])
    with InputFile(annotation) as file:
        code = 4 if b"transl_table=4" in file.head else 11
        transcripts = read_transcripts(file)
    everything, is_stop = np.arange(len(contigs)), np.append(genetic_code(code).is_stop, True)
    strands = Strands(contigs, cover(contigs, everything, 10**9, 0), genetic_code(code))
    triplets, levels = strands.triplets.astype(int), strands.gc_levels(GC_RADIUS, TOP_LEVEL)
    begins = dict(zip(contigs.names, strands.begins, strict=True))
    is_intergenic, pairs, lengths = triplets != AMBIGUOUS, [], []
    for transcript in transcripts:
        left = begins[transcript.contig] + transcript.exons[0].start - 1
        right = begins[transcript.contig] + transcript.exons[-1].end
        spans = [(left, right), (strands.size - right, strands.size - left)]
        for begin, end in spans:
            is_intergenic[begin - 3 : end] = False
        sites = np.arange(*spans[transcript.strand < 0], 3)
        if len(transcript.exons) == 1 and not is_stop[triplets[sites[:-1]]].any():
            pairs.append(sites[:-2])
            lengths.append(sites.size)
    coding, intergenic = np.zeros((LEVELS.size, 64, 64)), np.zeros((LEVELS.size, 64, 4))
    at, codons = np.concatenate(pairs), np.where(triplets == TGA, TGG, triplets)
    np.add.at(coding, (levels[at + 4], codons[at], codons[at + 3]), 1)
    at = np.flatnonzero(is_intergenic[:-1] & (triplets[1:] != AMBIGUOUS))
    np.add.at(intergenic, (levels[at + 2], triplets[at], triplets[at + 1] & 3), 0.5)
    sizes = np.array(lengths)
    gc, weight = contigs.pooled_gc(everything), (3000 / sizes.size) ** 0.5
    by_length = bin_counts(LENGTH_EDGES, sizes[sizes >= MIN_CODONS], None)
    return Genome(contigs, code, gc, weight, coding, intergenic, by_length)


def fit_trend(gc: np.ndarray, counts: np.ndarray, ridge: tuple[float, float, float]) -> np.ndarray:
    """Multinomial regression of counts[sample, ...] on GC content, by Newton steps in each cell."""
    powers, flat = gc_powers(gc), counts.reshape(gc.size, -1)
    products = (powers[:, :, None] * powers[:, None, :]).reshape(gc.size, 9)
    start = np.zeros((3, flat.shape[1]))
    start[0] = np.log(normalised(counts.sum(axis=0) + 0.5)).ravel()
    trend, totals = start.copy(), counts.sum(axis=-1, keepdims=True)
    for _ in range(40):
        fitted = normalised(np.exp(powers @ trend).reshape(counts.shape))
        expected = (totals * fitted).reshape(flat.shape)
        gradient = (flat - expected).T @ powers - (trend - start).T * ridge
        curvature = (expected.T @ products).reshape(-1, 3, 3) + np.diag(ridge)
        trend += np.clip(np.linalg.solve(curvature, gradient[..., None])[..., 0].T, -1, 1)
    return trend.reshape(3, *counts.shape[1:])


def seed_models(genomes: list[Genome]) -> BuiltinModels:
    """Content and lengths from the annotation, and a rough guess at all else."""
    guesses = {name: np.ones(shape) for name, shape in SHAPES.items()}
    guesses["classes"][:] = 0.7, 0.15, 0.08, 0.07
    guesses["start_codons"][CODONS.index("ATG")] = 8
    guesses["gaps"] *= np.append(np.diff(GAP_EDGES), 200) * np.exp(np.minimum(GAP_EDGES, 0) / 15)
    for kind, (motif, shift) in enumerate(SEED_MOTIFS):
        guesses["motifs"][kind] += 6 * DNA.meanings[DNA.encode(motif.encode())][:, None, :]
        guesses["spacers"][kind] = 0.6 ** np.abs(np.arange(SHAPES["spacers"][1]) - shift) + 0.02
    trends = {name: np.multiply.outer([1, 0, 0], np.log(x)) for name, x in guesses.items()}
    for name in "coding", "intergenic":
        counts = sum(genome.weight * getattr(genome, name) for genome in genomes)
        trends[name] = fit_trend(LEVELS, counts, (1, 5, 20))
    lengths = np.array([genome.weight * genome.lengths for genome in genomes])
    trends["lengths"] = fit_trend(np.array([g.gc for g in genomes]), lengths, (1, 1e6, 1e6))
    seeds = BuiltinModels(Tables(**trends))
    contexts = [seeds.at(gc, 11).backgrounds.start_context for gc in LEVELS[8:31]]
    trends["start_context"] = fit_trend(LEVELS[8:31], 1e4 * np.array(contexts), (1, 1, 1))
    return BuiltinModels(Tables(**trends))


def self_trained_counts(genome: Genome, seeds: BuiltinModels) -> Tables:
    windows = cover(genome.contigs, np.arange(len(genome.contigs)), 10**6, 10**4)
    code = genetic_code(genome.code)
    parts = [Batch(Strands(genome.contigs, x, code), True) for x in batches(windows, 600_000)]
    return train(parts, Scores(seeds.at(genome.gc, genome.code), seeds), map, (2, 12))[1]


def with_signals(
    seeds: BuiltinModels, genomes: list[Genome], counts: list[Tables]
) -> BuiltinModels:
    """A dozen genomes show how bases follow GC content, but not how habits of gene order do."""
    gc, trends = np.array([genome.gc for genome in genomes]), {}
    for name in sorted(SHAPES.keys() - {"coding", "intergenic", "lengths", "classes"}):
        weighted = np.array(
            [g.weight * getattr(c, name) for g, c in zip(genomes, counts, strict=True)]
        )
        follows_gc = name in ("start_context", "motifs", "start_codons", "stop_codons")
        trends[name] = fit_trend(gc, weighted, (1, 20, 200) if follows_gc else (1, 1e6, 1e6))
    return BuiltinModels(replace(seeds.trends, **trends))


def make_models(genomes: list[Genome]) -> BuiltinModels:
    seeds = seed_models(genomes)
    return with_signals(seeds, genomes, [self_trained_counts(genome, seeds) for genome in genomes])


def read_genomes(folder: Path) -> dict[str, Genome]:
    names = sorted(path.name.removesuffix(".fna.gz") for path in folder.glob("*.fna.gz"))
    return {
        name: read_genome(folder / f"{name}.fna.gz", folder / f"{name}.gff.gz") for name in names
    }


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    models = make_models(list(read_genomes(Path(sys.argv[1])).values()))
    with open_output(BUILTIN_FILE) as out:
        write_builtin_models(out, models)
