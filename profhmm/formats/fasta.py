"""Unaligned FASTA."""

from collections.abc import Iterator

import numpy as np

from profhmm.core.errors import InputError
from profhmm.core.sequences import SequenceBlock
from profhmm.formats.files import CHUNK_BYTES, InputFile, excerpt
from profhmm.native.kernel import inlined, kernel
from profhmm.native.text import byte_set, line_end, put_bytes
from profhmm.native.vector import BYTE_LANES, lane_bits, load, lowest_bit, splat, store

_HEADER, _STOP, _SPACE, _SEMICOLON, _HASH, _LOWER_A = b">* ;#a"
_IGNORED = byte_set(b" \t\f\v0123456789-._~")  # spacing, position numbers and gaps
_OTHER_FORMATS: dict[bytes | tuple[bytes, ...], str] = {
    b"HMMER": "a profile file; are the arguments swapped? Profiles go first",
    (b"# STOCKHOLM", b"CLUSTAL"): "an alignment; `profhmm build` makes a profile of it",
    b"LOCUS": "GenBank; convert it, or find its proteins with `profhmm genes -a`",
    b"@": "FASTQ or SAM; convert it to FASTA",
}
_CLEAN, _NO_HEADER, _ILLEGAL_CHARACTER, _NO_NAME = range(4)


@inlined
def _is_letter(byte: int) -> bool:
    return bool(np.uint8((byte | 0x20) - _LOWER_A) < 26)


@inlined
def _copy_letters(text: np.ndarray, at: int, letters: np.ndarray, used: int) -> int:
    """Copy a run of letters by whole vectors, which may stop short; returns how many it copied."""
    count = 0
    while at + count + BYTE_LANES <= text.size:
        run = load(text, at + count)
        store(letters, used + count, run)
        from_a = (run | splat(np.uint8(0x20))) - splat(np.uint8(_LOWER_A))
        others = lane_bits(from_a >= splat(np.uint8(26)))
        if others != 0:
            return count + lowest_bit(others)
        count += BYTE_LANES
    return count


@kernel
def _count_header_marks(text: np.ndarray) -> int:
    count, whole = 0, text.size - text.size % BYTE_LANES
    for at in range(0, whole, BYTE_LANES):
        marks = lane_bits(load(text, at) == splat(np.uint8(_HEADER)))
        while marks:
            count, marks = count + 1, marks & (marks - 1)
    return count + text.size - whole  # any of the last bytes may be one


@kernel
def _parse(
    text: np.ndarray,
    letters: np.ndarray,
    starts: np.ndarray,
    headers: np.ndarray,
    header_starts: np.ndarray,
) -> tuple[int, int, int, int]:
    """Fill the arrays of a block. Returns (fault, records, line breaks passed, offset reached)."""
    records = used = header_used = 0
    line = end = -1
    while end < text.size:
        line, at, end = line + 1, end + 1, line_end(text, end + 1)
        while at < end and text[at] <= _SPACE and _IGNORED[text[at]]:
            at += 1
        if end - at > 3 and text[at] == 0xEF and text[at + 3] == _HEADER:
            at += 3  # the BOM of a file that was appended to another
        if at == end or text[at] == _SEMICOLON or text[at] == _HASH:
            continue
        if text[at] == _HEADER:
            at += 1
            while at < end and text[at] <= _SPACE:
                at += 1
            if at == end:
                return _NO_NAME, records, line, at
            header_used = put_bytes(headers, header_used, text[at:end])
            used = starts[records]
            records += 1
            starts[records], header_starts[records] = used, header_used
            continue
        if records == 0:
            return _NO_HEADER, records, line, at
        copied = _copy_letters(text, at, letters, used)
        if copied:
            used += copied
            starts[records] = used
        for i in range(at + copied, end):
            if _is_letter(text[i]) or text[i] == _STOP:
                letters[used] = text[i]
                used += 1
                if text[i] != _STOP:  # a final `*` is not part of the sequence
                    starts[records] = used
            elif not _IGNORED[text[i]]:
                return _ILLEGAL_CHARACTER, records, line, i
    return _CLEAN, records, line, 0


def parse_fasta(source: str, chunk: bytes, lines_before: int = 0) -> tuple[SequenceBlock, int]:
    """The records of a piece of text, and its number of lines."""
    text = np.frombuffer(chunk, np.uint8)
    letters, headers = np.empty_like(text), np.empty_like(text)
    starts, header_starts = np.zeros((2, _count_header_marks(text) + 1), np.int64)
    fault, records, line, at = _parse(text, letters, starts, headers, header_starts)
    block = SequenceBlock(
        source,
        letters[: starts[records]],
        starts[: records + 1],
        headers[: header_starts[records]].tobytes(),
        header_starts[: records + 1],
    )
    place = f"{source}, line {lines_before + line + 1}"
    found = excerpt(chunk, at)
    for start, remedy in _OTHER_FORMATS.items():
        if fault == _NO_HEADER and chunk.lstrip().startswith(start):
            raise InputError(f"{place}: expected FASTA, but this is {remedy}")
    if fault == _NO_HEADER:
        raise InputError(
            f"{place}: expected a FASTA header that starts with '>' but found {found!r}; "
            "give a FASTA file with nothing above its first header"
        )
    if fault == _NO_NAME:
        raise InputError(f"{place}: the header has no name; write one after the '>'")
    if fault == _ILLEGAL_CHARACTER:
        raise InputError(
            f"{place}, record {block.name(records - 1)}: {found[0]!r} is not a residue; remove it"
        )
    return block, line


def read_fasta(file: InputFile, chunk_bytes: int = CHUNK_BYTES) -> Iterator[SequenceBlock]:
    """Stream the records in blocks of about `chunk_bytes` of text. No block is empty."""
    if b">" not in file.head:  # say what is wrong before a huge file is read in search of a record
        parse_fasta(file.name, file.head[: file.head.rfind(b"\n") + 1] or file.head)
    lines_before = 0
    for chunk in file.chunks(b">", chunk_bytes):
        block, lines = parse_fasta(file.name, chunk, lines_before)
        lines_before += lines
        del chunk  # it may be a whole chromosome
        if len(block):
            yield block
