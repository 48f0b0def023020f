"""Search speed and memory on every shape of work, as whole processes beside PyHMMER."""

import functools
import os
import sys
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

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


def _pairs(table: Path, columns: tuple[int, int], skip: int) -> set[tuple[str, ...]]:
    rows = (line.split() for line in table.read_text().splitlines()[skip:])
    return {(row[columns[0]], row[columns[1]]) for row in rows}


def fast(bench: Bench) -> None:
    """Speed and recall of --fast, as it is and with other bars on its later filters."""
    arguments = make.library(bench, "pfam"), make.all_proteins(bench), "--cut_ga", "--cpu", 1
    theirs = peer(bench, "hmmsearch", *arguments)
    expected = _pairs(bench.scratch / "stdout", (0, 3), 0)
    for flags in (
        "",
        "--fast --F1 0.02 --F2 1e-3",
        "--fast",
        "--fast --F1 1e-3 --F2 1e-5",
        "--fast --F1 1e-4 --F2 1e-6",
    ):
        ours = bench.profhmm("search", *arguments, *flags.split())
        recall = len(_pairs(bench.scratch / "stdout", (0, 1), 1) & expected) / len(expected)
        work = f"search Pfam x all proteins, --cut_ga {flags}: {recall:.2%} of hits"
        bench.compare(work, ours, "PyHMMER hmmsearch", theirs)


def library_call(bench: Bench) -> None:
    """In one process, so without start-up on either side."""
    import pyhmmer

    import profhmm

    def theirs(program: Callable[..., Iterable[object]], profiles: Path, targets: Path) -> None:
        with pyhmmer.plan7.HMMFile(profiles) as file:
            models = list(file)
        with pyhmmer.easel.SequenceFile(targets, digital=True, alphabet=models[0].alphabet) as file:
            list(program(models, file.read_block(), cpus=1))

    for name, program in (
        ("Pfam x E. coli", pyhmmer.hmmsearch),
        ("Pkinase x UniProt", pyhmmer.hmmsearch),
        ("rRNA x B. subtilis", pyhmmer.nhmmer),
    ):
        inputs = _shapes(bench)[name][1]()
        ours = bench.call(lambda inputs=inputs: list(profhmm.search(*inputs, cpu=1)))
        peers = bench.call(functools.partial(theirs, program, *inputs))
        bench.compare(f"search {name}, library call", ours, f"PyHMMER {program.__name__}", peers)


def stages(bench: Bench) -> None:
    """Where the time of Pfam x E. coli goes, on one core."""
    import profhmm
    from profhmm.search import group, library, proteins
    from profhmm.search.domains import envelopes
    from profhmm.search.filters import cascade

    steps = {
        "reading profiles, making their tables": (library.Lease.__dict__["group"], "_make"),
        "ungapped filter": (cascade, "best_segments"),
        "bias filter": (group, "bias_scores"),
        "multi-hit ungapped and Viterbi filters": (group, "best_ends"),
        "Forward filter, Backward, regions": (envelopes, "find_regions"),
        "sampled paths": (envelopes, "split_regions"),
        "aligning envelopes": (proteins, "align_envelopes"),
    }
    seconds = dict.fromkeys(steps, 0.0)

    def timed(name: str, function: Callable[..., object]) -> Callable[..., object]:
        def call(*arguments: object) -> object:
            start, result = time.perf_counter(), function(*arguments)
            seconds[name] += time.perf_counter() - start
            return result

        return functools.wraps(function)(call)

    inputs = make.library(bench, "pfam"), make.proteome(bench, "ecoli")
    profhmm.search(*inputs, cpu=1)
    with ExitStack() as stack:
        for name, (owner, attribute) in steps.items():
            stack.enter_context(
                patch.object(owner, attribute, timed(name, getattr(owner, attribute)))
            )
        start = time.perf_counter()
        profhmm.search(*inputs, cpu=1, output=os.devnull)
        seconds["scoring, ranking, writing, the rest"] = (
            time.perf_counter() - start - sum(seconds.values())
        )
    for name, spent in seconds.items():
        bench.figure(f"stages: {name}", f"{spent:.2f} s")


def memory(bench: Bench) -> None:
    content = make.proteins(bench, "uniprot")
    few = make.many_profiles(bench, 10)
    cases = {
        "25,000 profiles x 20,000 proteins, --cut_ga": lambda: (
            make.many_profiles(bench, 25_000),
            make.saved(bench, "20000.faa", make.repeated(make.proteins(bench, "scop40"), 20_000)),
            "--cut_ga",
        ),
        "10 profiles x 5 million proteins": lambda: (
            few,
            make.saved(bench, "5000000.faa", make.repeated(content, 5_000_000)),
        ),
    }
    for name, inputs in cases.items():
        seconds, megabytes = bench.profhmm("search", *inputs(), "--cpu", 2)
        bench.figure(f"memory: {name}", f"{megabytes:.0f} MB, {seconds:.0f} s")


def start_up(bench: Bench) -> None:
    tiny = (
        make.built(bench, "fn3.sto"),
        make.saved(
            bench,
            "tenascin.faa",
            [
                (header, letters)
                for header, letters in make.proteins(bench, "uniprot")
                if "GN=TNC " in header
            ],
        ),
    )
    bench.figure("start-up: --help", f"{bench.profhmm('--help').seconds:.2f} s")
    bench.figure("start-up: a tiny search", f"{bench.profhmm('search', *tiny).seconds:.2f} s")
    with patch.dict(os.environ, PROFHMM_CACHE=str(bench.scratch / "cold")):
        first = replace(bench, repeats=1).profhmm("search", *tiny)
    bench.figure("start-up: the same with nothing compiled", f"{first.seconds:.1f} s")


def run(bench: Bench) -> None:
    parts = {
        "--fast": fast,
        "library call": library_call,
        "stages": stages,
        "memory": memory,
        "start-up": start_up,
    }
    for name, part in parts.items():
        if bench.wants(name):
            part(bench)
    for name, (program, inputs) in _shapes(bench).items():
        for cores in (1, 2):
            work = f"search {name}, {cores} core{'s' * (cores > 1)}"
            if bench.wants(work):
                arguments = *inputs(), "--cpu", cores
                ours = bench.profhmm("search", *arguments)
                if bench.slow_peers:
                    bench.compare(
                        work, ours, f"PyHMMER {program}", peer(bench, program, *arguments)
                    )
                else:
                    bench.figure(work, ours)
