"""`profhmm train` on the balifam families, beside Clustal Omega and hmmalign + hmmbuild."""

import runpy
from itertools import cycle, islice
from pathlib import Path

import numpy as np
from Bio import SeqIO
from Bio.SeqRecord import SeqRecord

import profhmm
from benchmarks.harness import Bench

_DECOYS = 1000
_UNFILTERED = "--max", "-E", 1


def _write_shuffled(records: list[SeqRecord], path: Path) -> None:
    random = np.random.default_rng(0)
    with path.open("wb") as out:
        for n, record in enumerate(islice(cycle(records), _DECOYS)):
            letters = np.frombuffer(bytes(record.seq).rstrip(b"*"), np.uint8)
            out.write(b">d%d\n%b\n" % (n, random.permutation(letters).tobytes()))


def _families(bench: Bench) -> list[tuple[Path, Path]]:
    """Each family's unaligned sequences as plain text, and its reference alignment."""
    references = sorted((bench.corpus / "balifam/ref").iterdir())
    inputs = sorted((bench.corpus / "balifam/in").iterdir())
    return [
        (bench.unpacked(f"balifam/in/{sequences.name}"), reference)
        for sequences, reference in zip(inputs, references, strict=True)
    ]


def _from_nothing(bench: Bench, work: str) -> None:
    sum_of_pairs = runpy.run_path(bench.corpus.parent / "tools/score_alignment.py")["sum_of_pairs"]
    afa, rows = bench.scratch / "family.afa", []
    for sequences, reference in _families(bench):
        profhmm.train(sequences, alignment=afa)
        our_score = sum_of_pairs(afa, reference)
        bench.command("clustalo", "--force", "-i", sequences, "-o", afa)
        rows.append((our_score, sum_of_pairs(afa, reference)))
    ours, theirs = (f"{score:.3f}" for score in np.mean(rows, axis=0))
    bench.figure(f"{work}: mean sum-of-pairs", ours, "Clustal Omega", theirs)


def _hmmsearch(bench: Bench, profile: Path, targets: Path, *options: object) -> list[float]:
    table = bench.scratch / "hits"
    bench.command("hmmsearch", "--cpu", 0, *options, "--tblout", table, profile, targets)
    return [float(row.split()[5]) for row in table.read_text().splitlines() if row[0] != "#"]


def _refining(bench: Bench, work: str) -> None:
    names = "three.afa first.hmm ours.hmm theirs.hmm theirs.sto half.fa rest.fa own.fa other.fa"
    three, first, ours, theirs, aligned, half, rest, shuffled, unrelated = (
        bench.scratch / name for name in names.split()
    )
    _write_shuffled(list(SeqIO.parse(bench.unpacked("proteins/ecoli.faa.gz"), "fasta")), unrelated)
    searches = {
        "shuffled members, default search": (shuffled,),
        "shuffled members, no filters, E <= 1": (shuffled, *_UNFILTERED),
        "shuffled E. coli proteins, no filters, E <= 1": (unrelated, *_UNFILTERED),
    }
    gains, decoy_hits = [], []
    for sequences, reference in _families(bench):
        members = list(SeqIO.parse(sequences, "fasta"))
        rows = SeqIO.parse(bench.unpacked(f"balifam/ref/{reference.name}"), "fasta")
        SeqIO.write([row.upper() for row in rows][:3], three, "fasta")
        SeqIO.write(members[::2], half, "fasta")
        SeqIO.write(members[1::2], rest, "fasta")
        _write_shuffled(members[1::2], shuffled)
        bench.command("hmmbuild", "--amino", "--informat", "afa", first, three)
        bench.command("hmmalign", "-o", aligned, first, half)
        bench.command("hmmbuild", "--amino", theirs, aligned)
        profhmm.train(half, init=first, output=ours)
        totals = [
            sum(_hmmsearch(bench, profile, rest, "--max", "-T", 0)) for profile in (ours, theirs)
        ]
        gains.append((totals[0] - totals[1]) / len(members[1::2]))
        decoy_hits.append(
            [
                [len(_hmmsearch(bench, profile, *search)) for profile in (ours, theirs)]
                for search in searches.values()
            ]
        )
    wins = (
        f"{np.sum(np.greater(gains, 0))} of {len(gains)}, by {np.mean(gains):.1f} bits on average"
    )
    bench.figure(f"{work}: higher held-out score than hmmalign + hmmbuild", wins)
    for search, hits in zip(searches, np.transpose(decoy_hits, (1, 2, 0)), strict=True):
        ours, theirs = (f"mean {np.mean(own):.2f}, median {np.median(own):g}" for own in hits)
        bench.figure(f"{work}: hits on {search}", ours, "hmmbuild's", theirs)


def run(bench: Bench) -> None:
    if bench.wants(work := "train on balifam from nothing"):
        _from_nothing(bench, work)
    if bench.wants(work := "train --init on balifam"):
        _refining(bench, work)
