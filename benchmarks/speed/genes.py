"""Finding genes, training included, beside Pyrodigal, Orphos and AUGUSTUS."""

import sys
from functools import cache, partial
from pathlib import Path

import profhmm
from benchmarks import inputs as make
from benchmarks import peers
from benchmarks.accuracy.introns import Augustus, read_loci
from benchmarks.harness import Bench, OneThread, Timing


def all_genes(*genomes: Path, cpu: int) -> list[object]:
    return [list(profhmm.find_genes(genome, cpu=cpu)) for genome in genomes]


def _genes(bench: Bench, genome: Path, cores: int, *flags: str) -> Timing:
    return bench.profhmm("genes", genome, "-a", bench.scratch / "out", *flags, "--cpu", cores)


def _pyrodigal(bench: Bench, genome: Path, cores: int, *flags: str) -> Timing:
    options = "-i", genome, "-a", bench.scratch / "out", "-j", cores, *flags
    return bench.command(sys.executable, "-m", "pyrodigal", *options)


def prokaryotes(bench: Bench) -> None:
    genome = partial(make.genome, bench, "Apernix_K1")  # ten of it are still one genome's size
    bench.race(
        "genes of A. pernix",
        lambda cores: _genes(bench, genome(), cores),
        {
            "Pyrodigal": lambda cores: _pyrodigal(bench, genome(), cores),
            "Orphos": lambda cores: bench.script(peers.orphos_genomes, genome(), cpus=cores),
        },
    )
    genomes = partial(make.genomes, bench, 4 * bench.scale)
    bench.race(
        "genes of four genomes, library",
        lambda cores: bench.call(all_genes, *genomes(), cpu=cores),
        {
            "Pyrodigal": lambda cores: bench.call(peers.pyrodigal_genomes, *genomes(), cpus=cores),
            "Orphos": lambda cores: bench.call(peers.orphos_genomes, *genomes(), cpus=cores),
        },
    )
    mixed = partial(make.metagenome, bench, 20_000_000 * bench.scale)
    bench.race(
        "genes --meta, 20 Mbp",
        lambda cores: _genes(bench, mixed(), cores, "--meta"),
        {"Pyrodigal": lambda cores: _pyrodigal(bench, mixed(), cores, "-p", "meta")},
    )


def eukaryotes(bench: Bench) -> None:
    loci = bench.unpacked("fly/loci.gb.gz")

    @cache
    def chromosome(bases: int) -> Path:
        joined = "".join(read_loci(loci)[0].values())
        letters = (joined * (bases // len(joined) + 1))[:bases]
        return make.saved(bench, f"fly_{bases}.fna", [("fly", letters)])

    def ours(bases: int, cores: int) -> Timing:
        return _genes(bench, chromosome(bases * bench.scale), cores, "--model", "drosophila")

    def augustus() -> Timing:
        return Augustus(bench, loci).predict(chromosome(250_000 * bench.scale))[1]

    bench.race(
        "genes with introns, 250 kbp", partial(ours, 250_000), {"AUGUSTUS": OneThread(augustus)}
    )
    bench.race("genes with introns, 25 Mbp", partial(ours, 25_000_000), {})
    # AUGUSTUS's etraining only counts, and its optimiser takes hours, so neither is a peer.
    annotated = partial(make.fly_loci, bench, bench.scale)
    bench.race(
        "train-genes on 486 fly loci",
        lambda cores: bench.profhmm("train-genes", annotated(), "--cpu", cores),
        {},
    )


def run(bench: Bench) -> None:
    prokaryotes(bench)
    eukaryotes(bench)
