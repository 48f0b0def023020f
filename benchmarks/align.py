"""`profhmm align` beside hmmalign, on sequences that hmmemit draws from a profile."""

from pathlib import Path

import numpy as np
from Bio import SeqIO

from benchmarks.harness import Bench

FAMILIES = Path(__file__).parents[1] / "data/families"


def emitted(bench: Bench, alignment: str, count: int) -> tuple[Path, Path]:
    """The profile of an example alignment, and so many sequences from it."""
    profile, sequences = bench.scratch / "family.hmm", bench.scratch / "family.fa"
    bench.profhmm("build", FAMILIES / alignment, "-o", profile)
    bench.command("hmmemit", "--seed", 1, "-N", count, "-o", sequences, profile)
    return profile, sequences


def _nodes(a2m: Path) -> np.ndarray:
    """The node of each residue, or 0."""
    nodes = []
    for record in SeqIO.parse(a2m, "fasta"):
        row = np.frombuffer(bytes(record.seq).replace(b".", b""), np.uint8)
        is_node = row < ord("a")
        nodes.append((np.cumsum(is_node) * is_node)[row != ord("-")])
    return np.concatenate(nodes)


def run(bench: Bench) -> None:
    count, ours, theirs = 10_000 * bench.scale, bench.scratch / "ours", bench.scratch / "theirs"
    for alignment in ("fn3.sto", "Pkinase.sto", "Aldedh.afa"):
        if not bench.wants(work := f"align {count:,} {Path(alignment).stem} sequences, --cpu 1"):
            continue
        files = emitted(bench, alignment, count)
        timing = bench.profhmm("align", "--cpu", 1, "-o", ours, *files)
        bench.compare(work, timing, "hmmalign", bench.command("hmmalign", "-o", theirs, *files))
        bench.profhmm("align", "--outformat", "a2m", "-o", ours, *files)
        bench.command("hmmalign", "--outformat", "a2m", "-o", theirs, *files)
        found, wanted = _nodes(ours), _nodes(theirs)
        same = np.mean((found == wanted)[wanted > 0])
        bench.figure(f"{work}: matches in hmmalign's column", f"{same:.4%}")
