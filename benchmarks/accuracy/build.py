"""`profhmm build` beside hmmbuild."""

from pyhmmer import hmmsearch
from pyhmmer.easel import MSAFile
from pyhmmer.plan7 import HMMFile

from benchmarks.harness import Bench


def _agreement(bench: Bench, work: str) -> None:
    """PyHMMER scores each seed's members with our profile and with hmmbuild's."""
    seeds = bench.unpacked("alignments/pfam_seeds.sto.gz")
    paths = bench.scratch / "ours.hmm", bench.scratch / "theirs.hmm"
    bench.profhmm("build", seeds, "-o", paths[0])
    bench.command("hmmbuild", paths[1], seeds)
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
