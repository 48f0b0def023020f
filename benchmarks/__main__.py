"""The one runner: prints a table of our figures beside the peers'."""

import argparse
import pkgutil
import tempfile
from importlib import import_module
from pathlib import Path

from benchmarks.harness import Bench

FOLDER = Path(__file__).parent
TOPICS = [
    module.name
    for module in pkgutil.iter_modules([FOLDER])
    if "\ndef run(bench" in (FOLDER / f"{module.name}.py").read_text()
]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", help=f"default: all of {', '.join(TOPICS)}")
    parser.add_argument("--corpus", type=Path, default=FOLDER.parents[1] / "shared/corpus")
    parser.add_argument("--scale", type=int, default=1, help="multiply the size of the inputs")
    parser.add_argument("--repeats", type=int, default=3, help="keep the best of so many runs")
    parser.add_argument("--only", default="", help="run the rows whose name holds this text")
    parser.add_argument("--no-peers", action="store_true", help="time our searches alone")
    parser.add_argument("--scratch", type=Path, help="keep the inputs here, for one --scale")
    options = parser.parse_args()
    print("| work | profhmm | peer | its figure | ratio |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(
            options.corpus,
            options.scratch or Path(scratch),
            options.scale,
            options.repeats,
            options.only,
            not options.no_peers,
        )
        for topic in options.topics or TOPICS:
            import_module(f"benchmarks.{topic}").run(bench)


main()
