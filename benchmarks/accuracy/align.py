"""`profhmm align` beside hmmalign, on sequences that hmmemit draws from a profile."""

from pathlib import Path

import numpy as np
from Bio import SeqIO

from benchmarks import inputs as make
from benchmarks.harness import Bench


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
        if not bench.wants(work := f"align {count:,} {Path(alignment).stem} sequences"):
            continue
        files = make.built(bench, alignment), make.emitted(bench, alignment, count)
        bench.profhmm("align", "--outformat", "a2m", "-o", ours, *files)
        bench.command("hmmalign", "--outformat", "a2m", "-o", theirs, *files)
        found, wanted = _nodes(ours), _nodes(theirs)
        same = np.mean((found == wanted)[wanted > 0])
        bench.figure(f"{work}: matches in hmmalign's column", f"{same:.4%}")
