"""Options and displays that several commands share."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Annotated

from typer import Option

Cpu = Annotated[
    int | None,
    Option("--cpu", metavar="N", help="Threads in all. [default: the CPUs available]"),
]
Output = Annotated[
    str, Option("-o", "--output", metavar="FILE", help="Where results go; - is standard output.")
]


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[float | None], None]]:
    """A `Progress` callback that draws on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda done: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done: bar.update(task, total=None if done is None else 1, completed=done)
