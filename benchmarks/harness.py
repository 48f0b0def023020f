"""What every benchmark shares. A topic is a module with a function `run(bench)`."""

import json
import os
import pickle
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from xopen import xopen

_ENOUGH_SECONDS = 12  # a measurement that has taken so long is not repeated
HEADER = (
    "| work | profhmm, s | gain | MB | fastest peer | its s | its MB | ratio |\n"
    "| --- | --- | --- | --- | --- | --- | --- | --- |"
)


class Timing(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process


Contestant = Callable[[int], Timing]  # given the number of cores
Timings = dict[int, Timing]  # by the number of cores


class OneThread:
    """A peer that has no use for more cores, and is timed once."""

    def __init__(self, measure: Callable[[], Timing]) -> None:
        self.measure = measure

    def __call__(self, cores: int) -> Timing:
        return self.measure()


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def _seconds(timings: Timings) -> str:
    return " / ".join(f"{timing.seconds:.3g}" for timing in timings.values())


def _peak(timings: Timings) -> str:
    return f"{max(timing.megabytes for timing in timings.values()):.0f}"


@dataclass
class Bench:
    corpus: Path
    scratch: Path
    scale: int  # 10 asks for ten times the usual size
    repeats: int
    only: str
    cores: Sequence[int]
    peer_cores: Sequence[int]

    def wants(self, work: str) -> bool:
        return bool(re.search(self.only, work))

    def unpacked(self, name: str) -> Path:
        """A corpus file as plain text."""
        plain = self.scratch / Path(name).stem
        if not plain.exists():
            with xopen(self.corpus / name, "rb") as packed, plain.open("wb") as out:
                shutil.copyfileobj(packed, out)
        return plain

    @property
    def stdout(self) -> Path:
        """What the last command printed."""
        return self.scratch / "stdout"

    def _measure(self, given: Iterable[object], *arguments: str, call: bytes = b"") -> Timing:
        for path in given:  # both sides read from the page cache
            if isinstance(path, Path) and path.is_file():
                subprocess.run(["cat", path], stdout=subprocess.DEVNULL, check=True)
        for _ in range(2):  # again if the first run had to compile
            done = subprocess.run(
                [sys.executable, "-m", "benchmarks.measure", *arguments],
                input=call,
                capture_output=True,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
            )
            if done.returncode:
                raise RuntimeError(done.stderr.decode())
            if b"compiling kernels" not in done.stderr:
                break
        return Timing(*map(float, done.stdout.split()[-2:]))

    def command(self, *arguments: object) -> Timing:
        """One whole process."""
        return self._measure(arguments, str(self.stdout), *map(str, arguments))

    def profhmm(self, *arguments: object) -> Timing:
        return self.command(sys.executable, "-m", "profhmm", *arguments)

    def script(
        self, function: Callable[..., object], *arguments: object, **options: object
    ) -> Timing:
        """A function of `peers` as a whole process."""
        call = json.dumps([function.__name__, arguments, options], default=str)
        return self._measure(
            arguments, str(self.stdout), sys.executable, "-m", "benchmarks.peers", call
        )

    def call(
        self, function: Callable[..., object], *arguments: object, **options: object
    ) -> Timing:
        """A library call, without the start of Python or the imports."""
        return self._measure(arguments, call=pickle.dumps(partial(function, *arguments, **options)))

    def best(self, contestant: Contestant, cores: Sequence[int]) -> Timings:
        """The numbers of cores take turns, so that they meet the same noise."""
        if isinstance(contestant, OneThread):
            return dict.fromkeys(cores, self.best(contestant.__call__, [1])[1])
        rounds: list[Timings] = []
        spent = 0.0
        while len(rounds) < self.repeats and spent < _ENOUGH_SECONDS * len(cores):
            rounds.append({count: contestant(count) for count in cores})
            spent += sum(timing.seconds for timing in rounds[-1].values())
        return {count: min(timings[count] for timings in rounds) for count in cores}

    def race(self, work: str, ours: Contestant, peers: Mapping[str, Contestant]) -> None:
        """Time all on each number of cores, and print the row."""
        if self.wants(work):
            own = self.best(ours, self.cores)
            entered = peers if self.peer_cores else {}
            self.show(work, own, {n: self.best(c, self.peer_cores) for n, c in entered.items()})

    def show(self, work: str, ours: Timings, peers: Mapping[str, Timings]) -> None:
        """The peer's time is that of whichever is fastest on that number of cores."""
        first, *_, last = *ours.values(), *ours.values()
        gain = f"{first.seconds / last.seconds:.2f}" if len(ours) > 1 else ""
        if not peers:
            return _row(work, _seconds(ours), gain, _peak(ours), "", "", "", "")
        winners = {
            count: min(peers, key=lambda name, count=count: peers[name][count])
            for count in next(iter(peers.values()))
        }
        theirs = {count: peers[name][count] for count, name in winners.items()}
        ratios = " / ".join(f"{theirs[n].seconds / ours[n].seconds:.1f}x" for n in theirs)
        names = " / ".join(dict.fromkeys(winners.values()))
        _row(
            work, _seconds(ours), gain, _peak(ours), names, _seconds(theirs), _peak(theirs), ratios
        )

    def figure(self, work: str, ours: object, peer: str = "", theirs: object = "") -> None:
        """Print a row that is not a ratio of times."""
        _row(work, ours, "", "", peer, theirs, "", "")
