"""Run the workflow through Snakemake."""

import fcntl
import json
import os
import re
import signal
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from profhmm.core.errors import ProfhmmError
from profhmm.core.messages import log
from profhmm.core.threads import Progress, no_progress, thread_count
from profhmm.formats.files import FilePath, open_output
from profhmm.pipeline import SNAKEFILE, WORK, WORKFLOW_ROOT
from profhmm.pipeline.settings import check_tables, load_samples, load_settings

_SNAKEMAKE_LOG = "snakemake.log"
_STEPS = re.compile(r"(\d+) of (\d+) steps")
_MESSAGE = re.compile(r"^profhmm: (warning|error): (.*)", re.MULTILINE)


@contextmanager
def _locked(work: Path) -> Iterator[int]:
    """The system frees this lock with the last process that holds it, however that ends."""
    try:
        work.mkdir(parents=True, exist_ok=True)
        lock = (work / "lock").open("w")
    except OSError as error:
        raise ProfhmmError(
            f"{work.parent}: cannot write ({error.strerror}); choose a writable folder"
        ) from None
    with lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            log.info("another run is writing to %s; waiting for it to end", work.parent)
            fcntl.flock(lock, fcntl.LOCK_EX)
        except OSError:
            log.warning("%s has no file locks; start one run there at a time", work.parent)
        yield lock.fileno()


def _stop(snakemake: subprocess.Popen[str], on_cluster: bool) -> None:
    """On an interrupt Snakemake cancels its cluster jobs, but it waits for its local ones."""
    with suppress(psutil.Error):
        jobs = psutil.Process(snakemake.pid).children(recursive=True)
        snakemake.send_signal(signal.SIGINT)
        for job in jobs:
            with suppress(psutil.Error):
                job.terminate()
    with suppress(subprocess.TimeoutExpired):
        snakemake.communicate(timeout=60 if on_cluster else 1)
    snakemake.kill()


def _cache_variables(work: Path) -> dict[str, str]:
    """Snakemake fails without a writable cache folder, which it looks for in the home."""
    try:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache").expanduser()
        folder.mkdir(parents=True, exist_ok=True)
        usable = os.access(folder, os.W_OK)
    except (OSError, RuntimeError):
        usable = False
    return {} if usable else {"XDG_CACHE_HOME": str(work / "cache")}


def _snakemake(
    arguments: list[str], results: Path, lock: int, on_cluster: bool, progress: Progress
) -> int:
    with (
        (results / WORK / _SNAKEMAKE_LOG).open("w", buffering=1, encoding="utf-8") as transcript,
        subprocess.Popen(
            [sys.executable, "-m", "profhmm.pipeline.engine", *arguments],
            cwd=results,
            env=os.environ | _cache_variables(results / WORK),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            pass_fds=[lock],
        ) as snakemake,
    ):
        try:
            for line in snakemake.stdout or ():
                transcript.write(line)
                if steps := _STEPS.match(line):
                    progress(int(steps[1]) / int(steps[2]))
        except BaseException:
            _stop(snakemake, on_cluster)
            raise
    return snakemake.returncode


def _pass_on_messages(work: Path, since: float, failed: bool) -> None:
    """Repeat the warnings of the jobs that ran, and raise their errors."""
    errors: list[str] = []
    for file in sorted((work / "logs").rglob("*.log")):
        if file.stat().st_mtime >= since:
            for level, text in _MESSAGE.findall(file.read_text(errors="replace")):
                if level == "warning":
                    log.warning("%s", text)
                else:
                    errors.append(text)
    if failed:
        raise ProfhmmError(" | ".join(dict.fromkeys(errors)) or _snakemake_fault(work))


def _snakemake_fault(work: Path) -> str:
    text = (work / _SNAKEMAKE_LOG).read_text(errors="replace").strip()
    rules = ", ".join(dict.fromkeys(re.findall(r"^Error in rule (\w+)", text, re.MULTILINE)))
    cause = f"{rules} failed, or was killed" if rules else text.rpartition("\n")[2][:300]
    return f"the workflow stopped ({cause}); see {work / _SNAKEMAKE_LOG}"


def _tell_jobs(work: Path) -> None:
    text = (work / _SNAKEMAKE_LOG).read_text(errors="replace")
    jobs = dict(re.findall(r"^(?!total|all )(\w+) +(\d+)$", text, re.MULTILINE))
    log.info("jobs to run: %s", ", ".join(f"{n} {rule}" for rule, n in jobs.items()) or "none")


def _paths(given: FilePath | Iterable[FilePath]) -> list[str]:
    paths = [given] if isinstance(given, str | os.PathLike) else given
    return [os.fspath(path) for path in paths]


def run(
    inputs: FilePath | Iterable[FilePath] = (),
    *,
    families: FilePath | Iterable[FilePath],
    output: FilePath,
    samples: FilePath | None = None,
    evalue: float | None = None,
    thresholds: FilePath | None = None,
    pfam_dat: FilePath | None = None,
    resolve_overlaps: bool = True,
    refine: bool = False,
    genetic_code: int | None = None,
    meta: bool = False,
    model: FilePath | None = None,
    shards: int | None = None,
    batch_megabytes: float | None = None,
    profile: FilePath | None = None,
    snakemake_arguments: Sequence[str] = (),
    dry_run: bool = False,
    cpu: int | None = None,
    progress: Progress = no_progress,
) -> Path:
    """Annotate genomes and proteomes into the folder `output`, and return the report's path.

    What an earlier run finished there is kept. `profile` is "slurm", or the folder of a Snakemake
    profile. If a sample is broken the others finish, and then the error is raised.
    """
    files = {"samples": samples, "thresholds": thresholds, "pfam_dat": pfam_dat}
    genes = {"genetic_code": genetic_code, "meta": meta, "model": model and os.fspath(model)}
    config: dict[str, Any] = {
        "inputs": _paths(inputs),
        "families": _paths(families),
        "results": os.fspath(output),
        **{key: os.fspath(path) for key, path in files.items() if path},
        "evalue": evalue,
        "resolve_overlaps": resolve_overlaps,
        "refine": refine,
        "genes": {key: value for key, value in genes.items() if value},
        "shards": shards,
        "batch_megabytes": batch_megabytes,
        "threads": None if profile else thread_count(cpu),
    }
    settings = load_settings({key: value for key, value in config.items() if value is not None})
    load_samples(settings)
    check_tables(settings)
    results, work = Path(output).absolute(), Path(output, WORK).absolute()
    arguments = [
        *("--snakefile", SNAKEFILE, "--configfile", f"{WORK}/config.json"),
        *("--nolock", "--rerun-incomplete", "--keep-going", "--scheduler", "greedy"),
        *("--local-cores" if profile else "--cores", str(thread_count(cpu))),
        *["--dry-run"] * dry_run,
    ]
    if profile:
        shipped = WORKFLOW_ROOT / "workflows/profiles/slurm"
        arguments += ["--profile", str(shipped if profile == "slurm" else Path(profile).absolute())]
    with _locked(work) as lock:
        with open_output(work / "config.json") as out:
            json.dump(settings | {"results": "."}, out, indent=1)
        started = (work / "config.json").stat().st_mtime
        status = _snakemake(
            [*arguments, *snakemake_arguments], results, lock, bool(profile), progress
        )
        _pass_on_messages(work, started, status != 0)
        if dry_run:
            _tell_jobs(work)
    return Path(output, "report.html")
