"""Sequences as callers give them: a path, or Biopython records."""

import os
from collections.abc import Generator, Iterable, Iterator
from typing import Any

from profhmm.core.errors import OptionError
from profhmm.core.sequences import SequenceBlock
from profhmm.formats.fasta import parse_fasta, read_fasta
from profhmm.formats.files import CHUNK_BYTES, FilePath, InputFile, source_name

# A FASTA path, a Bio.SeqRecord.SeqRecord, or any number of those records.
Sequences = FilePath | Iterable[Any] | Any
_IN_MEMORY = "the given sequences"


def record_header(record: Any) -> str:
    """The FASTA header of a Biopython record."""
    if not hasattr(record, "seq"):
        raise OptionError(f"expected a path or Biopython SeqRecords, got {type(record).__name__}")
    name = "unnamed" if record.id in (None, "", "<unknown id>") else record.id
    words = record.description.replace("<unknown description>", "").split()
    return " ".join(words if words[:1] == [name] else [name, *words])


def _record_blocks(records: Any, chunk_bytes: int) -> Iterator[SequenceBlock]:
    # Records go through the FASTA parser, so that they are cleaned and checked as files are.
    texts: list[bytes] = []
    size = 0
    for record in [records] if hasattr(records, "seq") else records:
        texts.append(b">%b\n%b\n" % (record_header(record).encode(), bytes(record.seq)))
        size += len(texts[-1])
        if size >= chunk_bytes:
            yield parse_fasta(_IN_MEMORY, b"".join(texts))[0]
            texts, size = [], 0
    if texts:
        yield parse_fasta(_IN_MEMORY, b"".join(texts))[0]


def sequence_blocks(
    sequences: Sequences, chunk_bytes: int = CHUNK_BYTES
) -> Generator[tuple[SequenceBlock, float | None], None, None]:
    """Stream blocks, each with the fraction of the input that has been read, if that is known."""
    if isinstance(sequences, str | os.PathLike):
        with InputFile(sequences) as file:
            for block in read_fasta(file, chunk_bytes):
                yield block, file.fraction_read
    else:
        for block in _record_blocks(sequences, chunk_bytes):
            yield block, None


def sequences_name(sequences: Sequences) -> str:
    return source_name(sequences) if isinstance(sequences, str | os.PathLike) else _IN_MEMORY


def read_sequences(sequences: Sequences) -> SequenceBlock:
    """All the sequences in one block."""
    blocks = (block for block, _ in sequence_blocks(sequences))
    return SequenceBlock.join(sequences_name(sequences), blocks)
