"""Writes profiles as HMMER3/f text. Probabilities stand as negative natural logarithms."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TextIO

import numpy as np

from profhmm import __version__
from profhmm.core.alphabets import Alphabet
from profhmm.native.kernel import inlined, kernel
from profhmm.native.text import literal, put_bytes, put_integer
from profhmm.profile.model import Profile

_SPACE, _NEWLINE, _POINT, _ZERO, _NO_MARK = b" \n.0-"
_FIELD = 9  # HMMER writes a number as "  1.23456"
_LABEL = 7  # the width of a node's number and of its column's
_LINE_ROOM = 40  # bytes that a line takes besides its fields
_IMPOSSIBLE, _COMPO = literal("*".rjust(_FIELD)), literal("  COMPO ")
_STAGES = ("MSV", "VITERBI", "FORWARD")
_NOT_A_MARK = re.compile(r"[^!-~]")


@inlined
def _put_spaces(out: np.ndarray, at: int, count: int) -> int:
    for place in range(at, at + count):
        out[place] = _SPACE
    return at + max(count, 0)


@inlined
def _put_label(out: np.ndarray, at: int, number: int) -> int:
    digits = put_integer(out, at, number) - at
    return put_integer(out, _put_spaces(out, at, max(_LABEL - digits, 1)), number)


@kernel
def _put_fields(out: np.ndarray, at: int, logs: np.ndarray) -> int:
    for n in range(logs.size):
        field = out[at + n * _FIELD :]
        if logs[n] < -99.9:
            put_bytes(field, 0, _IMPOSSIBLE)
            continue
        whole, rest = divmod(np.uint32(max(-logs[n], 0.0) * 1e5 + 0.5), np.uint32(100_000))
        field[0], field[3] = _SPACE, _POINT
        field[1] = _ZERO + whole // 10 if whole >= 10 else _SPACE
        field[2] = _ZERO + whole % 10
        for place in range(_FIELD - 1, 3, -1):
            rest, digit = divmod(np.uint32(rest), np.uint32(10))
            field[place] = _ZERO + digit
    return at + logs.size * _FIELD


@kernel
def _put_nodes(logs: np.ndarray, columns: np.ndarray, marks: np.ndarray, out: np.ndarray) -> int:
    """`logs` is [node, match + insert + transitions], with the composition as node 0's match."""
    size, at = (logs.shape[1] - 7) // 2, 0
    for node in range(len(logs)):
        if node == 0:
            at = _put_fields(out, put_bytes(out, at, _COMPO), logs[0, :size])
        else:
            at = _put_spaces(out, _put_label(out, at, node), 1)
            at = _put_fields(out, at, logs[node, :size])
            if columns.size:
                at = _put_label(out, at, columns[node - 1])
            else:
                at = _put_spaces(out, at, _LABEL)
                out[at - 1] = _NO_MARK
            for kind in range(len(marks)):
                out[at], out[at + 1] = _SPACE, marks[kind, node - 1]
                at += 2
        for first, stop in ((size, 2 * size), (2 * size, 2 * size + 7)):
            out[at] = _NEWLINE
            at = _put_fields(out, _put_spaces(out, at + 1, _LABEL + 1), logs[node, first:stop])
        out[at] = _NEWLINE
        at += 1
    return at


def _nodes(profile: Profile) -> memoryview:
    parts = profile.match, profile.insert, profile.transitions
    logs = np.concatenate(parts, axis=1, dtype=np.float64)
    logs[0, : profile.alphabet.size] = profile.composition
    with np.errstate(divide="ignore"):
        np.log(logs, out=logs)
    lines = profile.consensus, profile.reference, profile.mask, profile.structure
    text = _NOT_A_MARK.sub(".", "".join(line or "-" * profile.length for line in lines))
    marks = np.frombuffer(text.encode(), np.uint8).reshape(len(lines), profile.length)
    columns = np.empty(0, np.int64)
    if profile.columns is not None:
        columns = np.array(profile.columns, np.int64).reshape(profile.length)
    out = np.empty(logs.size * _FIELD + len(logs) * 3 * _LINE_ROOM, np.uint8)
    end = _put_nodes(np.ascontiguousarray(logs), columns, marks, out)
    return out[:end].data


@cache
def _column_titles(alphabet: Alphabet) -> str:
    residues = "".join(f"     {residue}   " for residue in alphabet.residues)
    transitions = "            m->m     m->i     m->d     i->m     i->i     d->m     d->d"
    return f"HMM     {residues}\n{transitions}"


def _header(profile: Profile) -> Iterator[str]:
    def flag(present: object) -> str:
        return "yes" if present else "no"

    fields = {
        "NAME": "_".join(profile.name.split()),
        "ACC": "_".join(profile.accession.split()),
        "DESC": " ".join(profile.description.split()),
        "LENG": profile.length,
        "MAXL": profile.max_length,
        "ALPH": profile.alphabet.name,
        "RF": flag(profile.reference),
        "MM": flag(profile.mask),
        "CONS": "yes",
        "CS": flag(profile.structure),
        "MAP": flag(profile.columns is not None),
        "NSEQ": profile.sequence_count,
        "EFFN": profile.effective_count and f"{profile.effective_count:f}",
    }
    fields |= {tag: "{:.2f} {:.2f}".format(*pair) for tag, pair in profile.cutoffs.items()}
    yield f"HMMER3/f [profhmm {__version__}]"
    yield from (f"{tag:<5} {value}" for tag, value in fields.items() if value)
    if profile.calibration:
        for stage, location in zip(_STAGES, profile.calibration, strict=False):
            yield f"STATS LOCAL {stage:<9} {location:8.4f} {profile.calibration.slope:8.5f}"
    yield _column_titles(profile.alphabet)


def format_profiles(profiles: Iterable[Profile]) -> bytes:
    pieces: list[bytes | memoryview] = []
    for profile in profiles:
        header = "\n".join(_header(profile)) + "\n"
        pieces += header.encode(errors="replace"), _nodes(profile), b"//\n"
    return b"".join(pieces)


def write_profile(out: TextIO, profile: Profile) -> None:
    out.write(format_profiles([profile]).decode())
