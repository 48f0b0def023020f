"""What the stages hand to each other: JSON Lines, under a first line that gives the version."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from profhmm.core.errors import InputError
from profhmm.formats.files import FilePath, open_output

Record = TypeVar("Record")
_HEADER = '{"format": "profhmm work", "version": 1}\n'

STATUS_FILE, DOMAIN_FILE = ".status.jsonl", "domains.jsonl"  # no sample's name starts with a dot
TABLE_FILES = ("hits.tsv", "architectures.tsv", "overlapped.tsv")
GENE_FILES = ("proteins.faa", "annotation.gff")
SAMPLE_FILES = (*TABLE_FILES, *GENE_FILES, *(f"refined_{name}" for name in TABLE_FILES))


class Sample(NamedTuple):
    """A row of the sample sheet."""

    name: str
    path: str
    genetic_code: int | None = None
    meta: bool = False
    circular: bool = False
    model: str | None = None
    training_sequences: str | None = None
    training_annotation: str | None = None
    reestimate: bool = False


class Status(NamedTuple):
    """What reading a sample and finding its genes came to."""

    name: str
    path: str
    kind: str  # "genome", "proteins", or "failed"
    proteins: int
    messages: list[str]  # the warnings, or the one error

    def protein_file(self, folder: Path) -> Path:
        return folder / "proteins.faa" if self.kind == "genome" else Path(self.path)


class Family(NamedTuple):
    name: str
    accession: str
    description: str
    length: int
    shard: str  # its file's name


class Curve(NamedTuple):
    """The course of one Baum-Welch run."""

    label: str
    steps: list[tuple[int, float]]  # the round, and the log-likelihood in nats


class Domain(NamedTuple):
    """A row of the hit table. Domains sort by sample, then along the proteins."""

    sample: str
    target_index: int
    start: int
    end: int
    profile: str
    number: int  # among this profile's domains on this target
    accession: str
    target: str
    target_length: int
    hmm_from: int
    hmm_to: int
    score: float
    evalue: float  # independent
    threshold: str
    row: str  # as the table has it
    letters: str  # as aligned
    confidence: str


@contextmanager
def record_writer(path: FilePath) -> Iterator[Callable[[Any], object]]:
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open_output(path) as out:
        out.write(_HEADER)
        yield lambda record: out.write(json.dumps(record) + "\n")


def write_records(path: FilePath, records: Iterable[Any]) -> None:
    with record_writer(path) as write:
        for record in records:
            write(record)


def read_records(path: FilePath, kind: Callable[..., Record]) -> Iterator[Record]:
    with Path(path).open(encoding="utf-8") as file:
        if file.readline() != _HEADER:
            raise InputError(f"{path}: another version of profhmm wrote this; use a new folder")
        for line in file:
            yield kind(*json.loads(line))


def statuses(folders: Iterable[FilePath]) -> list[tuple[Status, Path]]:
    """The samples of these batches in order of name, each with its own folder."""
    return sorted(
        (status, Path(folder, status.name))
        for folder in folders
        for status in read_records(Path(folder, STATUS_FILE), Status)
    )


def domains_in(folder: Path) -> Iterator[Domain]:
    """Those that stand, of the sample whose folder this is. A failed sample has none."""
    return read_records(folder / DOMAIN_FILE, Domain) if folder.exists() else iter(())
