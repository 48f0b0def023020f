"""Stockholm, with any number of alignments to a file."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from typing import TextIO

from profhmm.core.alignments import Alignment
from profhmm.core.errors import InputError
from profhmm.formats.alignments.rows import (
    SPACING,
    RowCollector,
    as_matrix,
    text_of,
    unique_names,
)

_COLUMN_FIELDS = {
    b"SS_cons": "structure",
    b"PP_cons": "posterior_consensus",
    b"RF": "reference",
    b"MM": "mask",
}


def recognises(head: bytes) -> bool:
    return bool(re.match(rb"(?:\s|#.*\n)*?# ?STOCKHOLM", head, re.IGNORECASE))


class _Record(RowCollector):
    def __init__(self, source: str) -> None:
        super().__init__(source)
        self.descriptions: dict[bytes, list[bytes]] = {}
        self.posteriors: dict[bytes, list[bytes]] = {}

    def add_markup(self, line: bytes) -> None:
        kind, first, rest, *_ = *line.split(maxsplit=2), b"", b""
        if kind == b"#=GF":
            earlier = self.tags.get(first, b"") + b" " if first == b"DE" else b""
            self.tags[first] = earlier + rest
        elif kind == b"#=GC" and first in _COLUMN_FIELDS:
            self.columns.setdefault(_COLUMN_FIELDS[first], []).append(b"".join(rest.split()))
        elif kind == b"#=GS" and rest[:3].rstrip() == b"DE":
            self.descriptions.setdefault(first, []).append(rest[3:].strip())
        elif kind == b"#=GR" and rest[:3].rstrip() == b"PP":
            self.posteriors.setdefault(first, []).append(rest[3:].strip())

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


def parse(source: str, chunks: Iterable[bytes]) -> Iterator[Alignment]:
    """`chunks` hold whole lines."""
    record, finished, number = _Record(source), 0, 0
    lines = (line for chunk in chunks for line in chunk.splitlines())
    for number, raw in enumerate(lines, 1):
        line = raw.removeprefix(BOM_UTF8).strip()
        if not line:
            continue
        if line.startswith(b"#="):
            record.add_markup(line)
        elif line.startswith(b"//"):
            yield record.finish()
            record, finished = _Record(source), finished + 1
        elif not line.startswith(b"#"):
            name = line.split(maxsplit=1)[0]
            record.add(number, name, line[len(name) :].translate(None, SPACING))
        elif record.pieces and recognises(line):
            break
    if record.pieces or record.tags or not finished:
        raise InputError(
            f"{source}, line {number}: the alignment does not end with '//'; "
            "the file may be cut short, so copy it again"
        )


def write(out: TextIO, alignment: Alignment) -> None:
    """One line for each row, as Pfam writes it."""
    tags = {"ID": alignment.name, "AC": alignment.accession, "DE": alignment.description}
    tags |= {kind: f"{pair[0]:.2f} {pair[1]:.2f}" for kind, pair in alignment.cutoffs.items()}
    out.write("# STOCKHOLM 1.0\n")
    out.writelines(f"#=GF {tag} {value}\n" for tag, value in tags.items() if value)
    names = unique_names(alignment.names)
    longest = max(map(len, names), default=0)
    for name, description in zip(names, alignment.descriptions, strict=False):
        if description:
            out.write(f"#=GS {name:{longest}} DE {description}\n")
    out.write("\n")
    margin = max(longest + len("#=GR  PP"), len("#=GC PP_cons"))
    for index, name in enumerate(names):
        out.write(f"{name:{margin}} {alignment.row(index)}\n")
        if alignment.posteriors is not None:
            label = f"#=GR {name:{longest}} PP"
            out.write(f"{label:{margin}} {alignment.posteriors[index].tobytes().decode()}\n")
    for tag, field in _COLUMN_FIELDS.items():
        if marks := getattr(alignment, field):
            out.write(f"{'#=GC ' + tag.decode():{margin}} {marks}\n")
    out.write("//\n")
