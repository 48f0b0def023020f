"""`profhmm run` beside a plain Pyrodigal and PyHMMER script, and the time to plan many samples."""

import shutil
import sys
from dataclasses import replace

from benchmarks.harness import Bench, Timing

# Genes in two threads, the library read once, and each genome searched on both cores.
_PEER = """
import gzip, sys
from concurrent.futures import ThreadPoolExecutor
import pyhmmer, pyrodigal
from Bio.SeqIO.FastaIO import SimpleFastaParser

def proteins(path):
    with gzip.open(path, "rt") as file:
        contigs = [(title.split()[0], bases) for title, bases in SimpleFastaParser(file)]
    finder = pyrodigal.GeneFinder()
    code = 4 if "Mgenitalium" in path or "Mmycoides" in path else 11
    finder.train(*(bases for _, bases in contigs), translation_table=code)
    return [
        pyhmmer.easel.TextSequence(name=f"{name}_{n}", sequence=gene.translate(include_stop=False))
        .digitize(pyhmmer.easel.Alphabet.amino())
        for name, bases in contigs
        for n, gene in enumerate(finder.find_genes(bases), 1)
    ]

with ThreadPoolExecutor(2) as pool:
    samples = list(pool.map(proteins, sys.argv[2:]))
with pyhmmer.plan7.HMMFile(sys.argv[1]) as file:
    profiles = list(file)
for sample in samples:
    for hits in pyhmmer.hmmsearch(profiles, sample, cpus=2, bit_cutoffs="gathering"):
        hits.write(sys.stdout.buffer, format="domains", header=False)
"""


def run(bench: Bench) -> None:
    pfam, out = bench.unpacked("profiles/pfam.hmm.xz"), bench.scratch / "results"
    genomes = sorted((bench.corpus / "genomes").glob("*.fna.gz"))
    once = replace(bench, repeats=1)  # a second run would find its work done

    def workflow(*arguments: object) -> Timing:
        shutil.rmtree(out, ignore_errors=True)
        return once.profhmm("run", *arguments, "--families", pfam, "-o", out, "--cpu", 2)

    if bench.wants(work := f"run: {len(genomes)} genomes x Pfam, two cores"):
        workflow(genomes[-1])  # compiles the kernels
        ours = workflow(*genomes)
        theirs = once.command(sys.executable, "-c", _PEER, pfam, *genomes)
        bench.compare(work, ours, "Pyrodigal + PyHMMER", theirs)
    if bench.wants(work := f"run: plan {1000 * bench.scale:,} small samples"):
        folder = bench.scratch / "small"
        folder.mkdir()
        for number in range(1000 * bench.scale):
            shutil.copy(genomes[-1], folder / f"sample{number}.fna.gz")
        bench.figure(work, f"{workflow(folder, '--dry-run').seconds:.1f} s")
