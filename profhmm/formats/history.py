"""The history of training as a tab-separated table."""

from collections.abc import Iterable
from typing import TextIO

from profhmm.profile.training.schedule import Step


def write_history(out: TextIO, steps: Iterable[Step]) -> None:
    out.write("\t".join(Step._fields) + "\n")
    for step in steps:
        cells = (f"{value:.4f}" if isinstance(value, float) else str(value) for value in step)
        out.write("\t".join(cells) + "\n")
