"""The one runner: prints a table of our figures beside the peers'."""

import argparse
import compileall
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import HEADER, Bench

ROOT = Path(__file__).parents[1]
TOPICS = [
    f"{kind}.{path.stem}"
    for kind in ("speed", "accuracy")
    for path in sorted((ROOT / "benchmarks" / kind).glob("[a-z]*.py"))
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument(
        "topics",
        nargs="*",
        metavar="TOPIC",
        help=f"speed, accuracy or some of {', '.join(TOPICS)}; by default all",
    )
    parser.add_argument("--corpus", type=Path, default=ROOT.parent / "shared/corpus")
    parser.add_argument("--scale", type=int, default=1, help="multiply the size of the inputs")
    parser.add_argument("--repeats", type=int, default=3, help="keep the best of so many runs")
    parser.add_argument("--only", default="", help="run the rows whose name this pattern finds")
    parser.add_argument("--cores", type=int, nargs="+", default=[1, 2], help="default: 1 2")
    parser.add_argument("--peer-cores", type=int, nargs="*", help="default: as --cores")
    parser.add_argument("--scratch", type=Path, help="keep the inputs here, for one --scale")
    options = parser.parse_args()
    chosen = [t for start in options.topics or [""] for t in TOPICS if t.startswith(start)]
    if not chosen:
        parser.error(f"the topics are {', '.join(TOPICS)}")
    compileall.compile_dir(ROOT / "profhmm", quiet=1)  # as an installer leaves it, and the peers
    print(HEADER)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            options.corpus,
            options.scratch or Path(scratch),
            options.scale,
            options.repeats,
            options.only,
            options.cores,
            options.cores if options.peer_cores is None else options.peer_cores,
        )
        for topic in chosen:
            import_module(f"benchmarks.{topic}").run(bench)


if __name__ == "__main__":
    main()
