"""`profhmm build` beside hmmbuild and PyHMMER."""

import sys
from dataclasses import replace

from pyhmmer import hmmsearch
from pyhmmer.easel import MSAFile
from pyhmmer.plan7 import HMMFile

from benchmarks.harness import Bench

_PYHMMER = """
import sys
from dataclasses import replace

from pyhmmer import hmmsearch
from pyhmmer.easel import MSAFile
from pyhmmer.plan7 import HMMFile
from pyhmmer import easel, plan7
with easel.MSAFile(sys.argv[1], digital=True) as file, open(sys.argv[2], "wb") as out:
    builder, background = plan7.Builder(file.alphabet), plan7.Background(file.alphabet)
    for alignment in file:
        builder.build_msa(alignment, background)[0].write(out)
"""


def _agreement(bench: Bench, work: str) -> None:
    """PyHMMER scores each seed's members with our profile and with hmmbuild's."""
    seeds = bench.unpacked("alignments/pfam_seeds.sto.gz")
    paths = bench.scratch / "ours.hmm", bench.scratch / "theirs.hmm"
    once = replace(bench, repeats=1)
    once.profhmm("build", seeds, "-o", paths[0])
    once.command("hmmbuild", paths[1], seeds)
    same_length, differences = [], []
    with MSAFile(seeds, digital=True) as file, HMMFile(paths[0]) as a, HMMFile(paths[1]) as b:
        for alignment, *pair in zip(file, a, b, strict=True):
            same_length.append(pair[0].M == pair[1].M)
            searches = hmmsearch(pair, list(alignment.sequences), cpus=1)
            ours, theirs = ({hit.name: hit.score for hit in hits} for hits in searches)
            differences += [abs(ours.get(name, 0) / score - 1) for name, score in theirs.items()]
    figure = (
        f"{sum(same_length)} of {len(same_length)} equal lengths; "
        f"{len(differences):,} members' scores within {max(differences):.2%}"
    )
    bench.figure(work, figure, "hmmbuild")


def run(bench: Bench) -> None:
    if bench.wants(work := "build: agreement on Pfam seeds"):
        _agreement(bench, work)
    seeds, deep, out = (bench.scratch / name for name in ("seeds.sto", "deep.a2m", "built.hmm"))
    seeds.write_bytes(
        bench.unpacked("alignments/pfam_seeds.sto.gz").read_bytes() * 10 * bench.scale
    )
    for cpu in (1, 2):
        if bench.wants(work := f"build {400 * bench.scale} Pfam seeds, --cpu {cpu}"):
            ours = bench.profhmm("build", seeds, "-o", out, "--cpu", cpu)
            workers = 0 if cpu == 1 else cpu
            theirs = bench.command("hmmbuild", "--cpu", workers, out, seeds)
            bench.compare(work, ours, "hmmbuild", theirs)
            if cpu == 1:
                theirs = bench.command(sys.executable, "-c", _PYHMMER, seeds, out)
                bench.compare(work, ours, "PyHMMER", theirs)
    if bench.wants(work := f"build from one A3M file of {2544 * 20 * bench.scale:,} rows"):
        text = bench.unpacked("formats/a3m/hhsuite_test.a3m.gz").read_bytes()
        deep.write_bytes(text[text.index(b">1a7j_A") :] * 20 * bench.scale)
        ours = bench.profhmm("build", deep, "-o", out, "--cpu", 1)
        theirs = bench.command("hmmbuild", "--cpu", 0, "--informat", "a2m", out, deep)
        bench.compare(work, ours, "hmmbuild", theirs)
