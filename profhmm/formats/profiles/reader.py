"""HMMER3 profile text: versions 3/a to 3/f are read.

The format is specified in the HMMER User's Guide. Probabilities stand as negative natural
logarithms, with `*` for zero.
"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from profhmm.core.alphabets import ALPHABETS
from profhmm.core.errors import InputError
from profhmm.formats.files import InputFile, excerpt
from profhmm.formats.profiles import FIRST_LINE, is_profile_file, rows
from profhmm.formats.profiles.rows import Nodes, Table
from profhmm.profile.model import MAX_NODES, Calibration, Profile

_TAG = re.compile(r"\n\s*(?:STATS\s+\S+\s+)?(\S+)[^\S\n]*(.*\S|)")
_NAMED_HEADER = re.compile(rb"\nNAME\s+(\S+).*?\nHMM\s", re.DOTALL)
_PIECE_BYTES = 1 << 23
_CUTOFFS = ("GA", "TC", "NC")
_MARKS = {"f": ("CONS", "RF", "MM", "CS"), "e": ("CONS", "RF", "CS")}  # by version, in a node's row
_FAULTS = {
    rows.TRUNCATED: "the profile is truncated here",
    rows.BAD_NUMBER: "a row has a missing, extra or malformed number",
    rows.BAD_NODE: "expected this node's number; the profile is truncated or has lost a line",
    rows.BAD_SUM: "the probabilities of a state do not sum to 1",
    rows.BAD_RESIDUES: "the HMM line does not list the residues of the ALPH line",
}


class ProfileText(NamedTuple):
    """Whole profiles from a file, not yet parsed."""

    source: str
    text: bytes


def profile_texts(file: InputFile) -> Iterator[ProfileText]:
    """The file in pieces that threads can parse side by side."""
    if not is_profile_file(file):
        found = excerpt(file.head.lstrip())
        remedy = "are the arguments swapped?" if found.startswith(">") else "give an HMM file here"
        raise InputError(
            f"{file.name}, line 1: expected a profile that starts with 'HMMER3' but found "
            f"{repr(found) if found else 'nothing'}; {remedy}"
        )
    return (ProfileText(file.name, chunk) for chunk in file.chunks(b"HMMER", _PIECE_BYTES))


def raw_profiles(file: InputFile) -> Iterator[tuple[Profile, bytes]]:
    """Each profile with its text as the file has it."""
    for text in profile_texts(file):
        yield from ((profile, text.text[span]) for profile, span in _parse_with_spans(text))


def names_without_cutoff(file: InputFile, tag: str) -> list[str]:
    """By a skim of the headers, which is far quicker than reading the profiles."""
    headers = (
        header for chunk in file.chunks(b"HMMER") for header in _NAMED_HEADER.finditer(chunk)
    )
    line = f"\n{tag} ".encode()
    return [header[1].decode(errors="replace") for header in headers if line not in header[0]]


def read_profiles(file: InputFile) -> Iterator[Profile]:
    for text in profile_texts(file):
        yield from parse_profiles(text)


def parse_profiles(piece: ProfileText) -> list[Profile]:
    return [profile for profile, _ in _parse_with_spans(piece)]


def _parse_with_spans(piece: ProfileText) -> Iterator[tuple[Profile, slice]]:
    text, at, place = piece.text, 0, piece.source
    nodes = rows.parse_nodes(text)
    tables = iter(nodes.tables)
    while (start := FIRST_LINE.match(text, at)) and start.end() < len(text) + bool(start[1]):
        if text.startswith(b"HMMER2", start.end()):
            raise InputError(f"{place}: a HMMER2 profile; convert it with `hmmconvert OLD > NEW`")
        if not start[1]:
            found = excerpt(text, start.end())
            raise InputError(f"{place}: expected 'HMMER3/a' to 'HMMER3/f' but found {found!r}")
        table = next(tables, None)
        header = text[start.end() - 1 : table.start if table else start.end() + 10_000]
        tags = dict(_TAG.findall(header.decode(errors="replace")))
        name = f"profile {tags.get('NAME') or 'without a name'}"
        if table is None:
            raise InputError(
                f"{piece.source}, {name}: the file ends inside the header; it is truncated"
            )
        try:
            _check_table(table, tags, text)
            profile = _profile(tags, start[2].decode(), table, nodes)
        except KeyError as error:
            cause = f"the header lacks a valid {error.args[0]} line"
            raise InputError(f"{piece.source}, {name}: {cause}") from None
        except _NodeError as error:
            remedy = "get a fresh copy of the file"
            raise InputError(f"{piece.source}, {name}, {error}; {remedy}") from None
        except ValueError as error:
            cause = f"the header has a bad value ({error})"
            raise InputError(f"{piece.source}, {name}: {cause}") from None
        at, place = table.end, f"{piece.source}, after {name}"
        yield profile, slice(start.start(1), at + text.startswith(b"\n", at))


class _NodeError(Exception):
    pass


def _check_table(table: Table, tags: dict[str, str], text: bytes) -> None:
    """That the nodes are whole, and are those that the header announces."""
    length, node, fault = int(tags["LENG"]), table.last_node, table.fault
    if not 0 < length <= MAX_NODES:
        raise ValueError(f"LENG is {length}; the limit is {MAX_NODES:,} nodes")
    if not tags["NAME"] or tags["ALPH"].lower() not in ALPHABETS:
        raise KeyError("ALPH" if tags["NAME"] else "NAME")
    if table.size != ALPHABETS[tags["ALPH"].lower()].size:
        node, fault = 0, rows.BAD_RESIDUES
    elif fault == rows.CLEAN and node < length:
        node, fault = node + 1, rows.BAD_NODE
    if fault != rows.CLEAN and text.find(b"\n//", table.start) < 0:
        raise _NodeError(f"node {min(node, length)}: {_FAULTS[rows.TRUNCATED]}")
    if node > length:
        raise _NodeError(f"node {length}: expected '//' after the last node")
    if fault != rows.CLEAN:
        raise _NodeError(f"node {node}: {_FAULTS[fault]}")


def _numbers(tags: dict[str, str], tag: str) -> list[float]:
    values = list(map(float, tags[tag].replace(";", " ").split()))
    if not values or not math.isfinite(sum(values)):
        raise KeyError(tag)
    return values


def _calibration(tags: dict[str, str], version: str) -> Calibration[float] | None:
    if version == "a" and "VLAMBDA" in tags:
        viterbi, tau, slope = (_numbers(tags, tag)[0] for tag in ("VMU", "FTAU", "VLAMBDA"))
        ungapped = viterbi
    elif "FORWARD" in tags:
        (ungapped, _), (viterbi, _) = _numbers(tags, "MSV"), _numbers(tags, "VITERBI")
        tau, slope = _numbers(tags, "FORWARD")
    else:
        return None
    if slope <= 0:
        raise KeyError("STATS")
    return Calibration(ungapped, viterbi, tau, slope)


def _own(part: np.ndarray) -> np.ndarray:
    """A copy, so that one kept profile does not keep its whole piece.

    NumPy's `copy` lets go of the GIL, and winning that back takes longer than the copying.
    """
    return np.frombuffer(bytearray(part), part.dtype)


def _profile(tags: dict[str, str], version: str, table: Table, nodes: Nodes) -> Profile:
    size, count = table.size, table.last_node + 1
    values = _own(nodes.values[table.first_value :][: count * (2 * size + 7)]).reshape(count, -1)
    own_rows = slice(table.first_row + 1, table.first_row + count)
    marks = {
        tag: letters[own_rows]
        for tag, letters in zip(_MARKS.get(version, ("RF", "CS")), nodes.marks, strict=False)
        if tags.get(tag, "").lower() == "yes"
    }
    cutoffs = {tag: _numbers(tags, tag) for tag in _CUTOFFS if tag in tags}
    return Profile(
        tags["NAME"].split()[0],
        ALPHABETS[tags["ALPH"].lower()],
        match=values[:, :size],
        insert=values[:, size : 2 * size],
        transitions=values[:, 2 * size :],
        accession=tags.get("ACC", ""),
        description=tags.get("DESC", ""),
        cutoffs={tag: (bits[0], bits[-1]) for tag, bits in cutoffs.items()},
        calibration=_calibration(tags, version),
        sequence_count=int(tags["NSEQ"]) if "NSEQ" in tags else None,
        effective_count=float(tags["EFFN"]) if "EFFN" in tags else None,
        max_length=int(tags["MAXL"]) if "MAXL" in tags else None,
        columns=_own(nodes.columns[own_rows]) if tags.get("MAP", "").lower() == "yes" else None,
        reference=marks.get("RF", ""),
        structure=marks.get("CS", ""),
        mask=marks.get("MM", ""),
        stated_consensus=marks.get("CONS", ""),
        stated_composition=values[0, :size] if any(values[0, :size].tolist()) else None,
    )
