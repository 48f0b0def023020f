"""The entry point, where every expected error becomes one line and an exit status.

The library is imported only once a command runs, so that `--help` stays quick.
"""

import gc
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

import click

from profhmm import __version__
from profhmm.cli.align import align
from profhmm.cli.build import build
from profhmm.cli.genes import genes
from profhmm.cli.libraries import extract, list_profiles, sample
from profhmm.cli.logo import logo
from profhmm.cli.run import run_workflow
from profhmm.cli.search import search
from profhmm.cli.stage import stage
from profhmm.cli.train import train
from profhmm.cli.train_genes import train_genes
from profhmm.core.errors import OptionError, ProfhmmError

BAD_INPUT, BAD_USAGE = 1, 2
KILLED_BY = 128  # shells add the signal's number to this


_PROFILE_COMMANDS = [build, search, align, train, list_profiles, extract, sample, logo]
_GENOME_COMMANDS = [genes, train_genes, run_workflow, stage]


@click.group(
    commands=_PROFILE_COMMANDS + _GENOME_COMMANDS,
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, message="profhmm %(version)s")
def app() -> None:
    """Build and train profile HMMs, search for protein families, and find genes."""


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        level = f"{record.levelname.lower()}: " if record.levelno > logging.INFO else ""
        # Names from users' files may hold line breaks or terminal escapes.
        text = "".join(c if c.isprintable() else repr(c)[1:-1] for c in record.getMessage())
        print(f"profhmm: {level}{text}", file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    log, messages = logging.getLogger("profhmm"), _Messages()
    log.setLevel(logging.INFO)
    log.addHandler(messages)
    try:
        app.main(arguments, prog_name="profhmm")
    except SystemExit as end:
        return int(end.code or 0)
    except ProfhmmError as error:
        log.error("%s", error)
        return BAD_USAGE if isinstance(error, OptionError) else BAD_INPUT
    except OSError as error:  # a disk that fills or vanishes under a file of our own
        log.error("%s%s", f"{error.filename}: " if error.filename else "", error.strerror or error)
        return BAD_INPUT
    except MemoryError:
        log.error("out of memory; give the job more, or fewer threads with --cpu")
        return BAD_INPUT
    finally:
        log.removeHandler(messages)
    return 0


def run() -> None:
    """`main` as a process of its own."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # --cpu counts all threads
    gc.set_threshold(200_000)  # importing Numba makes many objects and little garbage
    sys.stderr = sys.stderr or io.StringIO()  # it is None after `2>&-`
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, lambda number, _: sys.exit(KILLED_BY + number))
    status = main()
    try:
        sys.stdout.flush()
    finally:
        # Outputs are closed by now. A normal exit would wait for kernels that are still running.
        os._exit(status)
