"""Reads Stockholm, with any number of alignments to a file."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from profhmm.core.alignments import Alignment
from profhmm.core.errors import InputError
from profhmm.formats.alignments.lines import (
    IS_LEGAL,
    IS_SPACING,
    after_bom,
    copy_letters,
    skip_spaces,
    word_end,
)
from profhmm.formats.alignments.rows import RowCollector, as_matrix, illegal_character, text_of
from profhmm.native.kernel import inlined, kernel
from profhmm.native.text import line_end, literal, put_line

COLUMN_FIELDS = {
    b"SS_cons": "structure",
    b"PP_cons": "posterior_consensus",
    b"RF": "reference",
    b"MM": "mask",
}
_HASH, _EQUALS, _SLASH, _NEWLINE, _F, _C = b"#=/\nFC"
_FILE_TAGS, _ROW_TAGS = literal("IDACDEGATCNC"), literal("DEPP")  # those that are kept
_CHUNK_ENDS, _RECORD_ENDS, _COMMENT, _ILLEGAL = range(4)


def recognises(head: bytes) -> bool:
    return bool(re.match(rb"(?:\s|#.*\n)*?# ?STOCKHOLM", head, re.IGNORECASE))


class _Record(RowCollector):
    def __init__(self, source: str) -> None:
        super().__init__(source)
        self.descriptions: dict[bytes, list[bytes]] = {}
        self.posteriors: dict[bytes, list[bytes]] = {}

    def add_markup(self, line: bytes) -> None:
        words = line.split(maxsplit=2)
        kind, first, rest = words + [b""] * (3 - len(words))
        if kind == b"#=GF":
            earlier = self.tags.get(first, b"") + b" " if first == b"DE" else b""
            self.tags[first] = earlier + rest
        elif kind == b"#=GC" and first in COLUMN_FIELDS:
            self.columns.setdefault(COLUMN_FIELDS[first], []).append(b"".join(rest.split()))
        elif kind == b"#=GS" and rest[:3].rstrip() == b"DE":
            self.descriptions.setdefault(first, []).append(rest[3:].strip())
        elif kind == b"#=GR" and rest[:3].rstrip() == b"PP":
            self.posteriors.setdefault(first, []).append(rest[3:].strip())

    def add_sifted(self, rows: bytes, markup: bytes) -> None:
        fields = rows.split(b"\n")
        for name, piece in zip(fields[:-1:2], fields[1::2], strict=True):
            self.pieces.setdefault((name, 0), []).append(piece)
        for line in markup.splitlines():
            self.add_markup(line.rstrip())

    def finish(self) -> Alignment:
        alignment = self.alignment()
        names = [name for name, _ in self.pieces]
        if self.descriptions:
            alignment.descriptions = [
                text_of(b" ".join(self.descriptions.get(name, []))) for name in names
            ]
        if self.posteriors:
            rows = [b"".join(self.posteriors.get(name, [])) for name in names]
            if all(len(row) == alignment.width and row.isascii() for row in rows):
                alignment.posteriors = as_matrix(rows)
        return alignment


@inlined
def _starts_with_tag(text: np.ndarray, at: int, end: int, tags: np.ndarray) -> bool:
    found = False
    for tag in range(0, tags.size if at + 2 <= end else 0, 2):
        found |= text[at] == tags[tag] and text[at + 1] == tags[tag + 1]
    return found


@inlined
def _may_be_kept(text: np.ndarray, at: int, end: int, is_first: bool) -> bool:
    """Of a line that starts with `#=`. Most of Pfam's say nothing that a profile holds, but the
    first tag shows that a record has begun."""
    if at + 4 > end or text[at + 3] == _C:
        return True
    second = skip_spaces(text, word_end(text, at, end), end)
    if text[at + 3] == _F:
        return is_first or _starts_with_tag(text, second, end, _FILE_TAGS)
    third = skip_spaces(text, word_end(text, second, end), end)
    return _starts_with_tag(text, third, end, _ROW_TAGS)


@kernel
def _sift(
    text: np.ndarray, start: int, rows: np.ndarray, markup: np.ndarray
) -> tuple[int, int, int, int, int]:
    """Copy each row's name and letters, a line each, and the markup, until something happens.

    Returns (the event, its offset, the lines read, the bytes of rows, the bytes of markup).
    """
    lines = rows_used = markup_used = 0
    while start < text.size:
        end = line_end(text, start)
        at = skip_spaces(text, after_bom(text, start), end)
        start, lines = end + 1, lines + 1
        if at == end:
            continue
        second = text[at + 1] if at + 1 < end else 0
        if text[at] == _HASH and second == _EQUALS:
            if _may_be_kept(text, at, end, markup_used == 0):
                markup_used = put_line(markup, markup_used, text[at:end])
        elif text[at] == _HASH:
            return _COMMENT, at, lines, rows_used, markup_used
        elif text[at] == _SLASH and second == _SLASH:
            return _RECORD_ENDS, at, lines, rows_used, markup_used
        else:
            name_end = word_end(text, at, end)
            rows_used = put_line(rows, rows_used, text[at:name_end])
            at = skip_spaces(text, name_end, end)
            if copy_letters(text[at:end], rows[rows_used:]):
                rows_used += end - at
            else:
                for i in range(at, end):
                    if IS_LEGAL[text[i]]:
                        rows[rows_used] = text[i]
                        rows_used += 1
                    elif not IS_SPACING[text[i]]:
                        return _ILLEGAL, i, lines, rows_used, markup_used
            rows[rows_used] = _NEWLINE
            rows_used += 1
    return _CHUNK_ENDS, text.size, lines, rows_used, markup_used


def _cut_short(source: str, line: int) -> InputError:
    return InputError(
        f"{source}, line {line}: the alignment does not end with '//'; "
        "the file may be cut short, so copy it again"
    )


def parse(source: str, chunks: Iterable[bytes]) -> Iterator[Alignment]:
    """`chunks` hold whole lines."""
    record, finished, line = _Record(source), 0, 0
    for chunk in chunks:
        text, start = np.frombuffer(chunk, np.uint8), 0
        # A line that holds a name alone grows by a line break.
        rows, markup = np.empty(2 * text.size + 2, np.uint8), np.empty(text.size + 1, np.uint8)
        while start < text.size:
            event, at, lines, rows_end, markup_end = _sift(text, start, rows, markup)
            line, start = line + lines, chunk.find(b"\n", at) + 1 or text.size
            sifted = rows[:rows_end].tobytes()
            if event == _ILLEGAL:
                name = text_of(sifted.split(b"\n")[-2])
                raise illegal_character(source, line, name, chunk[at : at + 4])
            record.add_sifted(sifted, markup[:markup_end].tobytes())
            if event == _RECORD_ENDS:
                yield record.finish()
                record, finished = _Record(source), finished + 1
            elif event == _COMMENT and record.pieces and recognises(chunk[at:start]):
                raise _cut_short(source, line)
    if record.pieces or record.tags or not finished:
        raise _cut_short(source, line)
