"""Genomes as callers give them: a FASTA or GenBank path, or Biopython records."""

import os
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from profhmm.api.inputs.sequences import Sequences, sequence_blocks
from profhmm.core.alphabets import AMINO, guess_alphabet
from profhmm.core.errors import InputError
from profhmm.core.sequences import SequenceBlock
from profhmm.formats.fasta import read_fasta
from profhmm.formats.files import InputFile
from profhmm.formats.genes import genbank
from profhmm.genes.contigs import Contigs

_BLOCK_BYTES = 1 << 24  # so that the contigs of each GC level fill a batch
# As NCBI, Unicycler, Flye, Canu and metaMDBG mark a header.
_CIRCULAR = re.compile(rb"topology=circular|circular[=:] ?(?:true|yes|y)\b", re.IGNORECASE)


class Part(NamedTuple):
    contigs: Contigs
    fraction_read: float | None
    records: list[genbank.Record]  # none, unless the input is a GenBank file


def _marked_circular(block: SequenceBlock) -> np.ndarray:
    marked = np.zeros(len(block), np.bool_)
    if b"circular" in block.headers.lower():
        marked[:] = [bool(_CIRCULAR.search(block.header(n).encode())) for n in range(len(block))]
    return marked


def _file_parts(path: Any) -> Iterator[Part]:
    with InputFile(path) as file:
        if genbank.is_genbank(file.head):
            for block, records in genbank.read_genbank(file, _BLOCK_BYTES):
                circular = np.array([record.circular for record in records])
                yield Part(Contigs(block, circular), file.fraction_read, records)
        else:
            for block in read_fasta(file, _BLOCK_BYTES):
                yield Part(Contigs(block, _marked_circular(block)), file.fraction_read, [])


def _record_parts(records: Any) -> Iterator[Part]:
    topologies: list[bool] = []

    def noted() -> Iterator[Any]:
        for record in [records] if hasattr(records, "seq") else records:
            topologies.append(getattr(record, "annotations", {}).get("topology") == "circular")
            yield record

    for block, _ in sequence_blocks(noted(), _BLOCK_BYTES):
        circular = _marked_circular(block) | topologies
        topologies.clear()
        yield Part(Contigs(block, circular), None, [])


def _check_names(contigs: Contigs, seen: set[int]) -> None:
    """Add the hashes of the names to those seen, which must not hold them yet."""
    hashes = set(map(hash, contigs.names))
    if len(hashes) < len(contigs) or not seen.isdisjoint(hashes):
        for name in contigs.names:
            if hash(name) in seen:
                raise InputError(
                    f"{contigs.block.source}, record {name}: an earlier contig has the same name, "
                    "so their genes could not be told apart; rename one"
                )
            seen.add(hash(name))
    seen |= hashes


def genome_parts(
    genome: Sequences, circular: bool = False, soft_masking: bool = True
) -> Iterator[Part]:
    """Stream the contigs in blocks, checked to be DNA and to have names of their own."""
    seen: set[int] = set()  # hashes take a fraction of the memory of a metagenome's names
    is_path = isinstance(genome, str | os.PathLike)
    for part in _file_parts(genome) if is_path else _record_parts(genome):
        block = part.contigs.block
        if not seen and guess_alphabet(block.letters) is AMINO:
            raise InputError(
                f"{block.source}: these are proteins, and genes are found in DNA; give a genome"
            )
        contigs = Contigs(block, part.contigs.circular | circular, soft_masking)
        _check_names(contigs, seen)
        yield part._replace(contigs=contigs)
