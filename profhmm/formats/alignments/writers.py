"""Writes alignments. Threads make the text of a run of rows each, while the caller writes."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Protocol

import numpy as np

from profhmm.core.alignments import GAPS, Alignment, row_slices
from profhmm.core.arrays import offsets
from profhmm.core.threads import ordered_map
from profhmm.formats.alignments.lines import IS_GAP
from profhmm.formats.alignments.stockholm import COLUMN_FIELDS
from profhmm.formats.fasta_writer import LINE_WIDTH, fasta_text
from profhmm.native.kernel import kernel
from profhmm.native.text import Words, put_line, put_word

Text = bytes | memoryview
_CLUSTAL_WIDTH = 60
_PAD, _DELETION, _SPACE, _STAR = b".- *"
_AS_MATCH = bytes.maketrans(GAPS, b"-" * len(GAPS)).upper()
# An insert is known by its lower case, which `*` lacks.
_AS_INSERT = bytes.maketrans(GAPS + b"*", b"." * len(GAPS) + b"x").lower()
_SPELLINGS = np.frombuffer(_AS_INSERT + _AS_MATCH, np.uint8).reshape(2, 256)  # [is match, letter]


class Rows(Protocol):
    """An Alignment, or something that makes any part of one and never holds the whole."""

    names: list[str]
    descriptions: list[str]

    @property
    def width(self) -> int: ...

    def part(self, rows: slice) -> Alignment: ...


def _in_runs(source: Rows, text_of: Callable[[slice], Text], cpu: int | None) -> Iterator[Text]:
    runs = row_slices((len(source.names), source.width))
    return map(text_of, runs) if len(runs) == 1 else ordered_map(text_of, runs, cpu)


def _encoded(lines: list[str]) -> Text:
    return "\n".join([*lines, ""]).encode(errors="replace")


def _unique(names: list[str]) -> list[str]:
    """Names for formats that join rows by name: if any repeats, all get their row's number."""
    joined = "\n".join(["", *names])
    usable = len(set(names)) == len(names) and "\n#" not in joined and "\n//" not in joined
    return names if usable else [f"{number}|{name}" for number, name in enumerate(names, 1)]


@kernel
def _put_labelled(labels: Words, rows: np.ndarray, out: np.ndarray, between: np.ndarray) -> int:
    """Each label and its row on a line. If there are rows `between`, the two take turns."""
    at = 0
    turns = 2 if len(between) else 1
    for line in range(turns * len(rows)):
        at = put_word(out, at, labels, line)
        at = put_line(out, at, (between if line % turns else rows)[line // turns])
    return at


def _labelled(labels: list[str], rows: np.ndarray, between: np.ndarray | None = None) -> Text:
    words, rows = Words.of(labels), np.ascontiguousarray(rows)
    between = rows[:0] if between is None else np.ascontiguousarray(between)
    out = np.empty(words.text.size + rows.size + between.size, np.uint8)
    return out[: _put_labelled(words, rows, out, between)].data


def _stockholm(source: Rows, cpu: int | None) -> Iterator[Text]:
    """One line for each row, as Pfam writes it."""
    frame, names = source.part(slice(0, 0)), _unique(source.names)
    longest = max(map(len, names), default=0)
    margin = max(longest + len("#=GR  PP"), len("#=GC PP_cons")) + 1
    tags = {"ID": frame.name, "AC": frame.accession, "DE": frame.description}
    tags |= {kind: f"{pair[0]:.2f} {pair[1]:.2f}" for kind, pair in frame.cutoffs.items()}
    head = ["# STOCKHOLM 1.0"]
    head += [f"#=GF {tag} {value}" for tag, value in tags.items() if value]
    if any(source.descriptions):
        described = zip(names, source.descriptions, strict=False)
        head += [f"#=GS {name.ljust(longest)} DE {text}" for name, text in described if text]
    yield _encoded([*head, ""])

    def text_of(rows: slice) -> Text:
        part, labels = source.part(rows), [name.ljust(margin) for name in names[rows]]
        if part.posteriors is not None:
            marked = [f"#=GR {name.ljust(longest)} PP".ljust(margin) for name in names[rows]]
            labels = [label for pair in zip(labels, marked, strict=True) for label in pair]
        return _labelled(labels, part.rows, part.posteriors)

    yield from _in_runs(source, text_of, cpu)
    marks = {f"#=GC {tag.decode()}": getattr(frame, name) for tag, name in COLUMN_FIELDS.items()}
    yield _encoded([label.ljust(margin) + line for label, line in marks.items() if line] + ["//"])


def _clustal(source: Rows, cpu: int | None) -> Iterator[Text]:
    rows, names = source.part(slice(None)).rows, _unique(source.names)
    margin = max(map(len, names), default=0) + 3
    labels = [name.ljust(margin) for name in names]
    yield b"CLUSTAL format multiple sequence alignment by profhmm\n\n"
    for start in range(0, source.width, _CLUSTAL_WIDTH):
        block = rows[:, start : start + _CLUSTAL_WIDTH]
        block = np.where(IS_GAP[block], np.uint8(_DELETION), block)
        identical = (((block | 0x20) == (block[:1] | 0x20)) & (block != _DELETION)).all(axis=0)
        yield b"\n"
        yield _labelled(labels, block)
        yield _labelled([" " * margin], np.where(identical, _STAR, _SPACE).astype(np.uint8)[None])


def _headers(part: Alignment) -> list[str]:
    return list(map(part.header, range(len(part)))) if any(part.descriptions) else part.names


def _afa(source: Rows, cpu: int | None) -> Iterator[Text]:
    def text_of(rows: slice) -> Text:
        part = source.part(rows)
        return fasta_text(_headers(part), part.rows.ravel(), offsets([part.width] * len(part)))

    return _in_runs(source, text_of, cpu)


@kernel
def _spell(
    rows: np.ndarray, is_match: np.ndarray, padded: bool, letters: np.ndarray, starts: np.ndarray
) -> None:
    at = 0
    for n in range(len(rows)):
        for column in range(is_match.size):
            letter = _SPELLINGS[np.uintp(is_match[column]), rows[n, column]]
            letters[np.uintp(at)] = letter
            at += padded or letter != _PAD
        starts[n + 1] = at


def _a2m(source: Rows, cpu: int | None, padded: bool = True) -> Iterator[Text]:
    """Without RF annotation, the residues of the first row define the match columns."""
    first = source.part(slice(0, 1))
    marked = first.reference_columns
    is_match = ~IS_GAP[first.rows[0]] if marked is None else marked

    def text_of(rows: slice) -> Text:
        part = source.part(rows)
        letters, starts = np.empty(part.rows.size, np.uint8), np.zeros(len(part) + 1, np.int64)
        _spell(np.ascontiguousarray(part.rows), is_match, padded, letters, starts)
        width = LINE_WIDTH if padded else max(part.width, 1)
        return fasta_text(_headers(part), letters, starts, width)

    return _in_runs(source, text_of, cpu)


WRITERS: dict[str, Callable[[Rows, int | None], Iterator[Text]]] = {
    "stockholm": _stockholm,
    "afa": _afa,
    "a2m": _a2m,
    "a3m": partial(_a2m, padded=False),
    "clustal": _clustal,
}
