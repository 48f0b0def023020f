"""Building, aligning and training, and the commands on libraries, beside HMMER and others."""

from functools import partial
from pathlib import Path

import profhmm
from benchmarks import inputs as make
from benchmarks import peers
from benchmarks.harness import Bench, OneThread, Timing


def _hmmbuild(bench: Bench, alignments: Path, cores: int, *options: str) -> Timing:
    workers = 0 if cores == 1 else cores
    return bench.command("hmmbuild", "--cpu", workers, *options, bench.scratch / "out", alignments)


def building(bench: Bench) -> None:
    out, seeds = bench.scratch / "out", partial(make.pfam_seeds, bench, 10 * bench.scale)
    bench.race(
        "build 400 Pfam seeds",
        lambda cores: bench.profhmm("build", seeds(), "-o", out, "--cpu", cores),
        {
            "hmmbuild": lambda cores: _hmmbuild(bench, seeds(), cores),
            "PyHMMER": lambda cores: bench.script(peers.pyhmmer_build, seeds(), out, cores),
        },
    )
    few = partial(make.pfam_seeds, bench, bench.scale)
    bench.race(
        "build 40 Pfam seeds, library",
        lambda cores: bench.call(profhmm.build, few(), output=out, cpu=cores),
        {"PyHMMER": lambda cores: bench.call(peers.pyhmmer_build, few(), out, cores)},
    )
    deep = partial(make.deep_alignment, bench, 20 * bench.scale)
    bench.race(
        "build from an A3M file of 50,880 rows",
        lambda cores: bench.profhmm("build", deep(), "-o", out, "--cpu", cores),
        {"hmmbuild": OneThread(lambda: _hmmbuild(bench, deep(), 1, "--informat", "a2m"))},
    )


def aligning(bench: Bench, alignment: str) -> None:
    def files() -> tuple[Path, Path]:
        return make.built(bench, alignment), make.emitted(bench, alignment, 10_000 * bench.scale)

    work, out = f"align 10,000 {Path(alignment).stem} sequences", bench.scratch / "out"
    bench.race(
        work,
        lambda cores: bench.profhmm("align", *files(), "-o", out, "--cpu", cores),
        {
            "hmmalign": OneThread(lambda: bench.command("hmmalign", "-o", out, *files())),
            "PyHMMER": lambda cores: bench.script(peers.pyhmmer_align, *files(), out, cores),
        },
    )
    if alignment == "fn3.sto":
        bench.race(
            f"{work}, library",
            lambda cores: bench.call(profhmm.align, *files(), output=out, cpu=cores),
            {"PyHMMER": lambda cores: bench.call(peers.pyhmmer_align, *files(), out, cores)},
        )


def training(bench: Bench, count: int) -> None:
    def family() -> Path:
        return make.emitted(bench, "Pkinase.sto", count * bench.scale)

    def clustalo(cores: int) -> Timing:
        return bench.command("clustalo", "--threads", cores, "--force", "-i", family(), "-o", out)

    work, out = f"train on {count:,} Pkinase sequences", bench.scratch / "out.afa"
    # Clustal Omega takes minutes for a thousand of these.
    rivals = {"Clustal Omega": clustalo} if count * bench.scale <= 100 else {}
    bench.race(
        work,
        lambda cores: bench.profhmm("train", family(), "--alignment", out, "--cpu", cores),
        rivals,
    )
    if count <= 1000:
        bench.race(
            f"{work}, library",
            lambda cores: bench.call(profhmm.train, family(), alignment=out, cpu=cores),
            rivals,
        )


def libraries(bench: Bench) -> None:
    """These commands have no --cpu, so each is timed once."""

    def race(work: str, ours: list[object], peer: list[object]) -> None:
        own = bench.best(lambda _: bench.profhmm(*ours), [1])
        bench.show(work, own, {str(peer[0]): bench.best(lambda _: bench.command(*peer), [1])})

    if bench.wants("list, extract, sample"):
        library, names = make.many_profiles(bench, 2500 * bench.scale), bench.scratch / "names"
        names.write_text("".join(f"{p.name}\n" for p in list(profhmm.read_profiles(library))[::25]))
        race("list 2,500 profiles", ["list", library], ["hmmstat", library])
        race(
            "extract 100 of 2,500 profiles",
            ["extract", library, "-f", names],
            ["hmmfetch", "-f", library, names],
        )
        options = ["-N", 100_000 * bench.scale, make.built(bench, "Pkinase.sto")]
        race("sample 100,000 Pkinase sequences", ["sample", *options], ["hmmemit", *options])


def run(bench: Bench) -> None:
    building(bench)
    for alignment in ("fn3.sto", "Pkinase.sto", "Aldedh.afa"):
        aligning(bench, alignment)
    for count in (100, 10_000):
        training(bench, count)
    libraries(bench)
