"""Proteins and coding sequences as FASTA, with the header that Prodigal writes."""

from typing import Any

import numpy as np

from profhmm.core.alphabets import AMINO, DNA
from profhmm.core.genetic_codes import COMPLEMENT, genetic_code
from profhmm.formats.genes.text import (
    Columns,
    put_attributes,
    put_id,
    spliced_place,
)
from profhmm.native.kernel import inlined, kernel
from profhmm.native.lookup import lookup
from profhmm.native.target import VECTOR_BYTES
from profhmm.native.text import literal, put_byte, put_bytes, put_integer
from profhmm.native.vector import load, store

_WIDTH = 60
_HEADER, _NEWLINE, _METHIONINE, _STOP = b">\nM*"
_BETWEEN, _ID = literal(" # "), literal(" # ID=")
_BASE_LETTERS, _RESIDUE_LETTERS = literal(DNA.symbols), literal(AMINO.symbols)


@inlined
def _put_header(out: np.ndarray, at: int, table: Columns, index: int) -> int:
    gene = table.genes[index]
    at = put_byte(out, at, _HEADER)
    at = put_id(out, at, table.names, table, index)
    for number in (gene.start, gene.end, 1 if gene.strand > 0 else -1):
        at = put_bytes(out, at, _BETWEEN)
        at = put_integer(out, at, number)
    at = put_bytes(out, at, _ID)
    at = put_id(out, at, table.values, table, index)
    at = put_attributes(out, at, table, index)
    return put_byte(out, at, _NEWLINE)


@inlined
def _recode(codes: np.ndarray, count: int, table: np.ndarray, out: np.ndarray) -> None:
    """Contigs hold no gaps, so their 16 codes fit a vector's table."""
    for at in range(0, count, VECTOR_BYTES):
        store(out, at, lookup(table, 0, load(codes, at)))


@inlined
def _splice(table: Columns, gene: Any, spliced: np.ndarray) -> None:
    """An exon that runs past the end of its circular contig goes on at the beginning."""
    contig = table.bases[table.contig_starts[gene.contig] : table.contig_starts[gene.contig + 1]]
    done = 0
    for exon in table.exons[gene.first_exon :][: gene.exon_count]:
        at = exon.start - 1
        while at < exon.end:
            piece = contig[at % contig.size :][: exon.end - at]
            room = spliced[spliced_place(gene, done, piece.size) :]
            if gene.strand > 0:
                put_bytes(room, 0, piece)
            else:
                for i in range(piece.size):
                    room[i] = piece[np.uint64(piece.size - 1 - i)]
            at += piece.size
            done += piece.size
    if gene.strand < 0:
        _recode(spliced, gene.length, COMPLEMENT, spliced)


@inlined
def _translate(gene: Any, spliced: np.ndarray, code: np.ndarray, letters: np.ndarray) -> int:
    """Any start codon reads as M, and any stop codon as `*`. Returns the number of letters."""
    count, codons = (gene.length - gene.phase) // 3, spliced[gene.phase :]
    for i in range(count):
        at = np.uint64(3 * i)
        letters[i] = code[codons[at], codons[at + np.uint64(1)], codons[at + np.uint64(2)]]
    if gene.has_start:
        letters[0] = _METHIONINE
    if gene.has_stop:
        letters[count - 1] = _STOP
    return count


@kernel
def _fill(
    table: Columns,
    codes: np.ndarray,
    spliced: np.ndarray,
    letters: np.ndarray,
    out: np.ndarray,
) -> int:
    """codes[genetic code, base, base, base] is a letter. Without any, the DNA is written."""
    at = 0
    for index, gene in enumerate(table.genes):
        at = _put_header(out, at, table, index)
        _splice(table, gene, spliced)
        count = gene.length
        if codes.size:
            count = _translate(gene, spliced, codes[table.genetic_codes[gene.contig]], letters)
        else:
            _recode(spliced, count, _BASE_LETTERS, letters)
        for line in range(0, count, _WIDTH):
            at = put_bytes(out, at, letters[line : min(line + _WIDTH, count)])
            at = put_byte(out, at, _NEWLINE)
    return at


def _text(table: Columns, codes: np.ndarray) -> np.ndarray:
    lengths = table.genes["length"]
    spliced, letters = np.zeros((2, lengths.max(initial=0) + VECTOR_BYTES), np.uint8)
    out = np.empty(table.room(per_gene=1) + lengths.sum() * (_WIDTH + 1) // _WIDTH, np.uint8)
    return out[: _fill(table, codes, spliced, letters, out)]


def protein_text(table: Columns) -> np.ndarray:
    is_used = np.bincount(table.genetic_codes)
    codes = np.zeros((is_used.size, *[len(DNA.symbols)] * 3), np.uint8)
    for number in np.flatnonzero(is_used).tolist():
        codes[number] = _RESIDUE_LETTERS[genetic_code(number).table]
    return _text(table, codes)


def coding_text(table: Columns) -> np.ndarray:
    return _text(table, np.empty((0, 0, 0, 0), np.uint8))
