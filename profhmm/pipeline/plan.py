"""Which jobs there are: small samples, and family files, are batched so that they share one."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from profhmm import __version__
from profhmm.formats.files import COMPRESSION_SUFFIXES, InputFile
from profhmm.formats.profiles import is_profile_file
from profhmm.pipeline import WORK
from profhmm.pipeline.records import Sample, read_records, write_records
from profhmm.pipeline.settings import check_tables, load_samples, load_settings

_MOST_IN_A_BATCH = 200
_FAMILY_BATCH_MEGABYTES = 1
_COMPRESSION_RATIO = 3.5


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:12]


def _megabytes(path: str) -> float:
    ratio = _COMPRESSION_RATIO if path.endswith(COMPRESSION_SUFFIXES) else 1
    return Path(path).stat().st_size * ratio / 1e6


def _batches(
    folder: Path, members: Sequence[tuple], megabytes: Callable[[Any], float], limit: float
) -> dict[str, list[Any]]:
    """Batches by their digest, each listed in a file in `folder`.

    A batch of an earlier run stays for as long as all its members do, so that new members start
    new jobs and disturb none that is done.
    """
    waiting: dict[tuple, Any] = {tuple(member): member for member in members}
    batches = {}
    for file in sorted(folder.glob("*.jsonl"), key=lambda f: (-f.stat().st_mtime_ns, f.name)):
        earlier = list(read_records(file, lambda *fields: fields))
        if all(member in waiting for member in earlier):
            batches[file.stem] = [waiting.pop(member) for member in earlier]
    groups: list[list[Any]] = []
    filled = float("inf")
    for member in waiting.values():
        filled += (size := megabytes(member))
        if filled >= limit or len(groups[-1]) == _MOST_IN_A_BATCH:
            groups.append([])
            filled = size
        groups[-1].append(member)
    for group in groups:
        batches[digest(group)] = group
        write_records(folder / f"{digest(group)}.jsonl", group)
    return dict(sorted(batches.items()))


def _is_library(path: str, among_many: bool) -> bool:
    # KOfam comes as 27,000 files, and every cluster job plans again.
    if among_many and ".hmm" in Path(path).suffixes:
        return True
    with InputFile(path) as file:
        return is_profile_file(file)


class Plan:
    """All that the rules need to know."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        self.settings = settings = load_settings(config)
        self.samples = load_samples(settings)
        check_tables(settings)
        self.results = Path(settings["results"])
        self.work = self.results / WORK
        # The plan's files are the jobs' inputs, so after an upgrade no old result is kept.
        self.folder = self.work / f"plan-{__version__}"
        files = settings["families"]
        self.libraries = [path for path in files if _is_library(path, len(files) > 100)]
        self.family_batches = _batches(
            self.folder / "families",
            [(path,) for path in sorted(set(files) - set(self.libraries))],
            lambda member: _megabytes(member[0]),
            _FAMILY_BATCH_MEGABYTES,
        )
        limit = settings["batch_megabytes"]
        self.batches: dict[str, list[Sample]] = _batches(
            self.folder / "samples",
            self.samples,
            # A sample that waits for its gene model holds up no other.
            lambda s: limit if s.training_sequences or s.reestimate else _megabytes(s.path),
            limit,
        )
        self.batch_of = {s.name: key for key, batch in self.batches.items() for s in batch}
        self.shards = range(settings["shards"])

    def listing(self, values: Sequence[Any]) -> Path:
        """A file that holds the values, for lists that may be too long for a command line."""
        path = self.folder / f"{digest(values)}.jsonl"
        if not path.exists():
            write_records(path, [[value] for value in values])
        return path

    def megabytes(self, batch: str) -> float:
        """The size of a batch's largest sample."""
        return max(_megabytes(sample.path) for sample in self.batches[batch])
