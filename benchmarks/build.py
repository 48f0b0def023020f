"""`profhmm build` beside hmmbuild and PyHMMER."""

import sys

from benchmarks.harness import Bench

_PYHMMER = """
import sys
from pyhmmer import easel, plan7
with easel.MSAFile(sys.argv[1], digital=True) as file, open(sys.argv[2], "wb") as out:
    builder, background = plan7.Builder(file.alphabet), plan7.Background(file.alphabet)
    for alignment in file:
        builder.build_msa(alignment, background)[0].write(out)
"""


def run(bench: Bench) -> None:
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
