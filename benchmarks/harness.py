"""What every benchmark shares. A topic is a module here with a function `run(bench)`."""

import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

# Peak memory is inherited across exec, so a small process of its own starts the command.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
open(sys.argv[1], "w").write(f"{time.perf_counter() - start} {usage.ru_maxrss / 1024}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Timing(NamedTuple):
    seconds: float
    megabytes: float | None = None  # peak resident memory, of whole processes only

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s" + (f", {self.megabytes:.0f} MB" if self.megabytes else "")


@dataclass
class Bench:
    corpus: Path
    scratch: Path
    scale: int = 1  # 10 asks for ten times the usual size
    repeats: int = 3
    only: str = ""  # run the rows whose name holds this text
    slow_peers: bool = True  # without them, the search rows at ten times the size take minutes

    def wants(self, work: str) -> bool:
        return self.only in work

    def unpacked(self, name: str) -> Path:
        """A corpus file as plain text."""
        plain = self.scratch / Path(name).stem
        if not plain.exists():
            with xopen(self.corpus / name, "rb") as packed, plain.open("wb") as out:
                shutil.copyfileobj(packed, out)
        return plain

    def _fastest(self, measure: Callable[[], Timing]) -> Timing:
        timings = [measure()]
        while len(timings) < self.repeats and sum(t.seconds for t in timings) < 10:
            timings.append(measure())
        return min(timings)

    def command(self, *arguments: object) -> Timing:
        """A whole process, best of a few. Its standard output is left in scratch/stdout."""
        figures = self.scratch / "timing"

        def measure() -> Timing:
            with (self.scratch / "stdout").open("wb") as out:
                subprocess.run(
                    [sys.executable, "-S", "-c", _MEASURE, figures, *map(str, arguments)],
                    stdout=out,
                    env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
                    check=True,
                )
            return Timing(*map(float, figures.read_text().split()))

        return self._fastest(measure)

    def profhmm(self, *arguments: object) -> Timing:
        return self.command(sys.executable, "-m", "profhmm", *arguments)

    def call(self, function: Callable[[], object]) -> Timing:
        """A call in this process, best of a few."""

        def measure() -> Timing:
            start = time.perf_counter()
            function()
            return Timing(time.perf_counter() - start)

        return self._fastest(measure)

    def compare(self, work: str, ours: Timing, peer: str, theirs: Timing) -> None:
        """Print one row of the speed table."""
        ratio = theirs.seconds / ours.seconds
        print(f"| {work} | {ours} | {peer} | {theirs} | {ratio:.1f}x |", flush=True)

    def figure(self, work: str, ours: object, peer: str = "", theirs: object = "") -> None:
        """Print a row that is not a ratio of times."""
        print(f"| {work} | {ours} | {peer} | {theirs} | |", flush=True)
