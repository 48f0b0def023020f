"""Search on every shape of work, beside PyHMMER."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import profhmm
from benchmarks import inputs as make
from benchmarks import peers
from benchmarks.harness import Bench, Timing


class Shape(NamedTuple):
    program: str  # PyHMMER's
    queries: Callable[[], Path]
    targets: Callable[[], Path]
    flags: str = ""
    peer_options: tuple[tuple[str, object], ...] = ()


def _shapes(bench: Bench) -> dict[str, Shape]:
    scale = bench.scale
    pfam, tigrfam, kofam = (partial(make.library, bench, n) for n in ("pfam", "tigrfam", "kofam"))
    ecoli, uniprot, scop = (
        partial(make.proteome, bench, n) for n in ("ecoli", "uniprot", "scop40")
    )
    fn3, pkinase = (partial(make.built, bench, name) for name in ("fn3.sto", "Pkinase.sto"))
    hmmsearch, nhmmer = partial(Shape, "hmmsearch"), partial(Shape, "nhmmer")
    subtilis = partial(make.genome, bench, "Bsubtilis_168")
    return {
        "Pfam × E. coli": hmmsearch(pfam, ecoli),
        "Pfam × E. coli, --cut_ga": hmmsearch(
            pfam, ecoli, "--cut_ga", (("bit_cutoffs", "gathering"),)
        ),
        "Pfam × E. coli, gzip": hmmsearch(pfam, partial(ecoli, ".faa.gz")),
        "Pfam × E. coli, --scan": Shape("hmmscan", pfam, ecoli, "--scan"),
        "Pfam × UniProt": hmmsearch(pfam, uniprot),
        "TIGRFAM × UniProt": hmmsearch(tigrfam, uniprot),
        "KOfam × UniProt": hmmsearch(kofam, uniprot),
        "KOfam × UniProt, --glocal": hmmsearch(kofam, uniprot, "--glocal"),
        "Pkinase × UniProt": hmmsearch(pkinase, uniprot),
        "Pkinase × 10,000 kinases": hmmsearch(
            pkinase, lambda: make.emitted(bench, "Pkinase.sto", 10_000 * scale)
        ),
        "fn3 × a million proteins": hmmsearch(fn3, lambda: make.many(bench, 10**6 * scale)),
        "fn3 × 300,000 proteins, gzip": hmmsearch(
            fn3, lambda: make.many(bench, 300_000 * scale, ".faa.gz")
        ),
        "25,000 profiles × one protein": hmmsearch(
            lambda: make.many_profiles(bench, 25_000), lambda: make.many(bench, scale)
        ),
        "Pfam × 100,000 peptides": hmmsearch(pfam, lambda: make.pieces(bench, 30, 100_000 * scale)),
        "Pfam × five 90,000-residue targets": hmmsearch(
            pfam, lambda: make.pieces(bench, 90_000, 5 * scale)
        ),
        "KOfam × B. subtilis in six frames": hmmsearch(kofam, subtilis, "", (("translate", True),)),
        "200 sequences × SCOP40": Shape("phmmer", lambda: make.queries(bench, 200), scop),
        "100 sequences × SCOP40, -N 3": Shape(
            "jackhmmer", lambda: make.queries(bench, 100), scop, "-N 3", (("max_iterations", 3),)
        ),
        "rRNA × B. subtilis": nhmmer(
            lambda: bench.unpacked("profiles/nucleotide/barrnap_bac.hmm.gz"), subtilis
        ),
        "Rfam × B. subtilis": nhmmer(lambda: make.built(bench, "rfam_seeds.sto"), subtilis),
        "four DNA sequences × M. mycoides": nhmmer(
            lambda: make.dna_queries(bench, "Mgenitalium_G37", 4),
            lambda: make.genome(bench, "Mmycoides_GM12"),
        ),
    }


def _command(bench: Bench, shape: Shape, cores: int) -> Timing:
    files = shape.queries(), shape.targets()
    return bench.profhmm("search", *files, *shape.flags.split(), "--cpu", cores)


def _peer(timed: Callable[..., Timing], shape: Shape, cores: int) -> Timing:
    return timed(shape.program, shape.queries(), shape.targets(), cores, **dict(shape.peer_options))


def all_hits(queries: Path, targets: Path, cores: int) -> list[object]:
    return list(profhmm.search(queries, targets, cpu=cores))


def _call(bench: Bench, shape: Shape, cores: int) -> Timing:
    return bench.call(all_hits, shape.queries(), shape.targets(), cores)


def run(bench: Bench) -> None:
    shapes = _shapes(bench)
    for name, shape in shapes.items():
        peer = partial(_peer, partial(bench.script, peers.pyhmmer_search), shape)
        bench.race(name, partial(_command, bench, shape), {shape.program: peer})
    for name in ("TIGRFAM × UniProt", "Pkinase × UniProt", "rRNA × B. subtilis"):
        shape = shapes[name]
        peer = partial(_peer, partial(bench.call, peers.pyhmmer_call), shape)
        bench.race(f"{name}, library", partial(_call, bench, shape), {shape.program: peer})
