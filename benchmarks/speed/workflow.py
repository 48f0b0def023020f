"""`profhmm run` beside plain scripts, which write only the table of domains."""

import shutil
from functools import partial
from pathlib import Path

from benchmarks import inputs as make
from benchmarks import peers
from benchmarks.harness import Bench, Timing


def _run(
    bench: Bench, samples: list[Path], families: list[Path], cores: int, *flags: str
) -> Timing:
    out = bench.scratch / "results"
    shutil.rmtree(out, ignore_errors=True)  # or it would find its work done
    options = [word for family in families for word in ("--families", family)]
    return bench.profhmm("run", *samples, *options, "-o", out, "--cpu", cores, *flags)


def run(bench: Bench) -> None:
    pfam, ecoli = partial(make.library, bench, "pfam"), partial(make.proteome, bench, "ecoli")
    genomes = partial(make.genomes, bench, 2 * bench.scale)
    bench.race(
        "run: two genomes × Pfam",
        lambda cores: _run(bench, genomes(), [pfam()], cores),
        {
            "Pyrodigal + PyHMMER": lambda cores: bench.script(
                peers.genes_then_search, pfam(), *genomes(), cpus=cores
            )
        },
    )
    search = partial(bench.script, peers.pyhmmer_search, "hmmsearch", bit_cutoffs="gathering")
    bench.race(
        "run: E. coli proteins × Pfam",
        lambda cores: _run(bench, [ecoli()], [pfam()], cores),
        {"PyHMMER": lambda cores: search(pfam(), ecoli(), cores)},
    )
    seeds = partial(make.pfam_seeds, bench, 1)
    bench.race(
        "run: E. coli proteins × 40 alignments",
        lambda cores: _run(bench, [ecoli()], [seeds()], cores),
        {"PyHMMER": lambda cores: bench.script(peers.build_then_search, seeds(), ecoli(), cores)},
    )
    names = sorted(path.name for path in (bench.corpus / "balifam/in").iterdir())
    families = [bench.unpacked(f"balifam/in/{name}") for name in names]
    bench.race(
        "run: E. coli proteins × 30 unaligned families",
        lambda cores: _run(bench, [ecoli()], families, cores),
        {
            "Clustal Omega + PyHMMER": lambda cores: bench.script(
                peers.align_then_search, ecoli(), *families, cpus=cores
            )
        },
    )
    if bench.wants(work := "run: plan 1,000 small samples"):
        folder = bench.scratch / "small"
        folder.mkdir(exist_ok=True)
        for number in range(1000 * bench.scale):
            shutil.copy(bench.corpus / "genomes/phage_lambda.fna.gz", folder / f"{number}.fna.gz")
        bench.show(work, {2: _run(bench, [folder], [pfam()], 2, "--dry-run")}, {})
