"""Tables across samples, and the run's verdict."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from profhmm.core.errors import InputError
from profhmm.formats.files import open_output
from profhmm.formats.tables import cell
from profhmm.pipeline.records import Family, domains_in, read_records, statuses

_NAMED_FAILURES = 20


def write_counts(batches: Iterable[str], indexes: list[Path], output: Path) -> None:
    """The proteins of each sample that have a domain of each family. A failed sample has NA."""
    samples = statuses(batches)
    columns: list[Counter[str] | None] = []
    for status, folder in samples:
        members = {(domain.profile, domain.target_index) for domain in domains_in(folder)}
        columns.append(None if status.kind == "failed" else Counter(name for name, _ in members))
    with open_output(output) as out:
        out.write("\t".join(["family", *(cell(status.name) for status, _ in samples)]) + "\n")
        for family in sorted(f for index in indexes for f in read_records(index, Family)):
            counts = ("NA" if c is None else str(c.get(family.name, 0)) for c in columns)
            out.write("\t".join([cell(family.name), *counts]) + "\n")


def write_samples(batches: Iterable[str], output: Path) -> None:
    with open_output(output) as out:
        out.write("sample\tkind\tproteins\tpath\tmessages\n")
        for (name, path, kind, proteins, messages), _ in statuses(batches):
            fields = (
                name,
                kind,
                "NA" if kind == "failed" else str(proteins),
                path,
                " | ".join(messages),
            )
            out.write("\t".join(map(cell, fields)) + "\n")


def check_samples(batches: Iterable[str], results: Path) -> None:
    """Fail, naming the samples that did."""
    failed = [status for status, _ in statuses(batches) if status.kind == "failed"]
    reasons = [
        f"sample {status.name} failed"
        + " (its folder holds an earlier run's results)" * (results / status.name).exists()
        + f": {status.messages[0]}"
        for status in failed[:_NAMED_FAILURES]
    ]
    if len(failed) > _NAMED_FAILURES:
        reasons.append(f"samples.tsv names {len(failed) - _NAMED_FAILURES:,} more")
    if reasons:
        raise InputError(" | ".join(reasons))
