"""What lies under the other rows: start-up, a search's stages, memory, and the machine itself."""

import functools
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from unittest.mock import patch

import profhmm
from benchmarks import inputs as make
from benchmarks.harness import Bench
from profhmm.search import group, library, proteins
from profhmm.search.domains import envelopes
from profhmm.search.filters import cascade


def stages(bench: Bench) -> None:
    """Where the time of Pfam × E. coli goes, on one core."""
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
    scop = make.repeated(make.proteins(bench, "scop40"), 20_000)
    cases = {
        "25,000 profiles × 20,000 proteins, --cut_ga": lambda: (
            make.many_profiles(bench, 25_000),
            make.saved(bench, "scop_20000.faa", scop),
            "--cut_ga",
        ),
        "10 profiles × 5 million proteins": lambda: (
            make.many_profiles(bench, 10),
            make.many(bench, 5_000_000),
        ),
    }
    for name, inputs in cases.items():
        bench.show(f"memory: {name}", {2: bench.profhmm("search", *inputs(), "--cpu", 2)}, {})


def start_up(bench: Bench) -> None:
    tenascins = [record for record in make.proteins(bench, "uniprot") if "GN=TNC " in record[0]]
    tiny = "search", make.built(bench, "fn3.sto"), make.saved(bench, "tenascin.faa", tenascins)
    bench.show("start-up: --help", bench.best(lambda _: bench.profhmm("--help"), [1]), {})
    bench.show("start-up: a tiny search", bench.best(lambda _: bench.profhmm(*tiny), [1]), {})
    with TemporaryDirectory() as empty:
        start = time.perf_counter()
        command = [sys.executable, "-m", "profhmm", *tiny]
        subprocess.run(
            command, env=os.environ | {"PROFHMM_CACHE": empty}, check=True, capture_output=True
        )
        seconds = time.perf_counter() - start
    bench.figure("start-up: the same with nothing compiled", f"{seconds:.1f}")


def ceiling(bench: Bench) -> None:
    """The gain of a second core where nothing is shared: two searches in turn, or side by side."""
    files = make.library(bench, "tigrfam"), make.many(bench, 30_000)
    search = shlex.join(map(str, [sys.executable, "-m", "profhmm", "search", *files, "--cpu", 1]))
    scripts = {1: f"{search}; {search}", 2: f"{search} & {search}; wait"}
    timings = bench.best(lambda cores: bench.command("sh", "-c", scripts[cores]), [1, 2])
    bench.show("ceiling: two searches that share nothing", timings, {})


def run(bench: Bench) -> None:
    for part in (start_up, stages, memory, ceiling):
        if bench.wants(part.__name__.replace("_", "-")):
            part(bench)
