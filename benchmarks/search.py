"""Search speed and memory on every shape of work, as whole processes beside PyHMMER."""

import sys
from collections.abc import Callable
from pathlib import Path

from benchmarks import search_inputs as make
from benchmarks.harness import Bench, Timing

PEER = Path(__file__).with_name("pyhmmer_search.py")


def peer(bench: Bench, program: str, *arguments: object) -> Timing:
    return bench.command(sys.executable, PEER, program, *arguments)


def _shapes(bench: Bench) -> dict[str, tuple[str, Callable[[], tuple[object, ...]]]]:
    def pfam() -> Path:
        return make.library(bench, "pfam")

    def many(count: int) -> Path:
        content = make.repeated(make.proteins(bench, "uniprot"), count)
        return make.saved(bench, f"{count}.faa", content)

    def queries(count: int) -> Path:
        content = make.proteins(bench, "scop40")
        return make.saved(bench, f"{count}_queries.faa", content[:: len(content) // count])

    def genome() -> Path:
        contigs = make.records(bench.unpacked("genomes/Bsubtilis_168.fna.gz"))
        return make.saved(bench, "genome.fna", make.repeated(contigs, scale))

    def rrna() -> Path:
        return bench.unpacked("profiles/nucleotide/barrnap_bac.hmm.gz")

    scale, proteome = bench.scale, make.proteome
    searches = {
        "Pfam x E. coli": lambda: (pfam(), proteome(bench, "ecoli")),
        "Pfam x E. coli, --cut_ga": lambda: (pfam(), proteome(bench, "ecoli"), "--cut_ga"),
        "Pfam x E. coli, gzip": lambda: (pfam(), proteome(bench, "ecoli", ".faa.gz")),
        "Pfam x UniProt": lambda: (pfam(), proteome(bench, "uniprot")),
        "TIGRFAM x UniProt": lambda: (make.library(bench, "tigrfam"), proteome(bench, "uniprot")),
        "KOfam x UniProt": lambda: (make.library(bench, "kofam"), proteome(bench, "uniprot")),
        "Pkinase x UniProt": lambda: (make.built(bench, "Pkinase.sto"), proteome(bench, "uniprot")),
        "fn3 x a million proteins": lambda: (make.built(bench, "fn3.sto"), many(10**6 * scale)),
        "25,000 profiles x one protein": lambda: (make.many_profiles(bench, 25_000), many(scale)),
        "Pfam x 100,000 peptides": lambda: (pfam(), make.pieces(bench, 30, 100_000 * scale)),
        "Pfam x 90,000-residue targets": lambda: (pfam(), make.pieces(bench, 90_000, 5 * scale)),
    }
    return {name: ("hmmsearch", inputs) for name, inputs in searches.items()} | {
        "200 sequences x SCOP40": ("phmmer", lambda: (queries(200), proteome(bench, "scop40"))),
        "100 sequences x SCOP40, -N 3": (
            "jackhmmer",
            lambda: (queries(100), proteome(bench, "scop40"), "-N", 3),
        ),
        "rRNA x B. subtilis": ("nhmmer", lambda: (rrna(), genome())),
    }


def run(bench: Bench) -> None:
    for name, (program, inputs) in _shapes(bench).items():
        for cores in (1, 2):
            work = f"search {name}, {cores} core{'s' * (cores > 1)}"
            if bench.wants(work):
                arguments = *inputs(), "--cpu", cores
                ours = bench.profhmm("search", *arguments)
                bench.compare(work, ours, f"PyHMMER {program}", peer(bench, program, *arguments))
