"""From samples to proteins. A broken sample is noted, and the rest of its batch goes on."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from logging.handlers import BufferingHandler
from pathlib import Path

from profhmm.api.inputs.sequences import sequence_blocks
from profhmm.core.alphabets import AMINO, guess_alphabet
from profhmm.core.errors import InputError, OptionError
from profhmm.formats.fasta import read_fasta
from profhmm.formats.files import InputFile
from profhmm.formats.genes.genbank import is_genbank
from profhmm.formats.profiles import is_profile_file
from profhmm.pipeline.gene_models import usable_model
from profhmm.pipeline.records import STATUS_FILE, Sample, Status, write_records
from profhmm.search import targets


@contextmanager
def _warnings() -> Iterator[list[logging.LogRecord]]:
    log, held = logging.getLogger("profhmm"), BufferingHandler(10_000)
    held.setLevel(logging.WARNING)
    log.addHandler(held)
    try:
        yield held.buffer
    finally:
        log.removeHandler(held)


def _is_genome(path: str) -> bool:
    with InputFile(path) as file:
        if is_genbank(file.head):
            return True
        if is_profile_file(file):
            raise InputError(f"{path}: these are profiles; put --families before each such file")
        block = next((block for block in read_fasta(file, 1 << 18) if block.letters.size), None)
    if block is None:
        raise InputError(f"{path}: there are no sequences; give a genome or protein FASTA")
    if alphabet := guess_alphabet(block.letters):
        return alphabet is not AMINO
    return set(block.letters.tobytes().upper()) <= set(b"ACGTN")


def _count_proteins(path: str | Path) -> int:
    """Whatever the search would refuse is refused here, where it costs one sample alone."""
    return sum(targets.proteins(block).records.size for block, _ in sequence_blocks(path))


def _prepare(sample: Sample, folder: Path, cpu: int | None) -> tuple[str, int]:
    if not _is_genome(sample.path):
        return "proteins", _count_proteins(sample.path)
    from profhmm.api.genes import find_genes

    folder.mkdir(parents=True, exist_ok=True)
    find_genes(
        sample.path,
        genetic_code=sample.genetic_code,
        meta=sample.meta,
        circular=sample.circular,
        model=usable_model(sample.model),
        output=folder / "genes.gff",
        proteins=folder / "proteins.faa",
        keep=False,
        cpu=cpu,
    )
    return "genome", _count_proteins(folder / "proteins.faa")


def _status(sample: Sample, folder: Path, cpu: int | None) -> Status:
    with _warnings() as warnings:
        try:
            kind, proteins = _prepare(sample, folder / sample.name, cpu)
        except (InputError, OptionError) as error:
            return Status(sample.name, sample.path, "failed", 0, [str(error)])
        return Status(sample.name, sample.path, kind, proteins, [w.getMessage() for w in warnings])


def find_proteins(samples: Iterable[Sample], folder: Path, cpu: int | None) -> None:
    """Write each genome's genes and proteins to a folder of its name, and every sample's status."""
    write_records(folder / STATUS_FILE, (_status(sample, folder, cpu) for sample in samples))
