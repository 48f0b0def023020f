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
from profhmm.formats.hmmer_rows import parse_nodes
from profhmm.profile.model import MAX_NODES, Calibration, Profile

_FIRST_LINE = re.compile(rb"(?:\s|\xef\xbb\xbf|#[^\n]*\n)*+(HMMER3/([a-f])[^\n]*\n)?")
_NODES_START = re.compile(rb"\nHMM\s")
_NAMED_HEADER = re.compile(rb"\nNAME\s+(\S+).*?\nHMM\s", re.DOTALL)
_PIECE_BYTES = 1 << 23
_CUTOFFS = ("GA", "TC", "NC")
_STAGES = ("MSV", "VITERBI", "FORWARD")


class ProfileText(NamedTuple):
    """Whole profiles from a file, not yet parsed."""

    source: str
    text: bytes


def is_profile_file(file: InputFile) -> bool:
    start = _FIRST_LINE.match(file.head)
    return bool(start and (start[1] or file.head.startswith(b"HMMER", start.end())))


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
    while (start := _FIRST_LINE.match(text, at)) and start.end() < len(text) + bool(start[1]):
        if text.startswith(b"HMMER2", start.end()):
            raise InputError(f"{place}: a HMMER2 profile; convert it with `hmmconvert OLD > NEW`")
        if not start[1]:
            found = excerpt(text, start.end())
            raise InputError(f"{place}: expected 'HMMER3/a' to 'HMMER3/f' but found {found!r}")
        profile, at = _parse_profile(piece.source, text, start.end(), start[2].decode())
        place = f"{piece.source}, after profile {profile.name}"
        yield profile, slice(start.start(1), at + text.startswith(b"\n", at))


def _parse_profile(source: str, text: bytes, at: int, version: str) -> tuple[Profile, int]:
    header_end = found.start() if (found := _NODES_START.search(text, at)) else -1
    header = text[at : header_end if header_end >= 0 else at + 10_000].decode(errors="replace")
    tags = {}
    for line in header.split("\n"):
        tag, value, *_ = *line.split(maxsplit=1), "", ""
        if tag == "STATS":
            _, tag, value, *_ = *value.split(maxsplit=2), "", "", ""
        tags[tag] = value.strip()
    place = f"{source}, profile {tags.get('NAME') or 'without a name'}"
    if header_end < 0:
        raise InputError(f"{place}: the file ends inside the header; it is truncated")
    try:
        profile = _from_header(tags, version)
    except KeyError as error:
        raise InputError(f"{place}: the header lacks a valid {error.args[0]} line") from None
    except ValueError as error:
        raise InputError(f"{place}: the header has a bad value ({error})") from None
    try:
        return profile, _fill_nodes(profile, tags, text, header_end + 1, version)
    except ValueError as error:
        raise InputError(f"{place}, {error}; get a fresh copy of the file") from None


def _numbers(tags: dict[str, str], tag: str) -> list[float]:
    values = [float(word) for word in tags[tag].replace(";", " ").split()]
    if not values or not all(map(math.isfinite, values)):
        raise KeyError(tag)
    return values


def _from_header(tags: dict[str, str], version: str) -> Profile:
    """A profile whose arrays are yet to be filled."""
    length = int(tags["LENG"])
    if not 0 < length <= MAX_NODES:
        raise ValueError(f"LENG is {length}; the limit is {MAX_NODES:,} nodes")
    if not tags["NAME"] or tags["ALPH"].lower() not in ALPHABETS:
        raise KeyError("ALPH" if tags["NAME"] else "NAME")
    alphabet = ALPHABETS[tags["ALPH"].lower()]
    cutoffs = {tag: _numbers(tags, tag) for tag in _CUTOFFS if tag in tags}
    calibration = None
    if version == "a" and "VLAMBDA" in tags:
        mu, tau, slope = (_numbers(tags, tag)[0] for tag in ("VMU", "FTAU", "VLAMBDA"))
        calibration = Calibration(mu, mu, tau, slope)
    elif "FORWARD" in tags:
        (ungapped, _), (viterbi, _), (tau, slope) = (_numbers(tags, tag) for tag in _STAGES)
        calibration = Calibration(ungapped, viterbi, tau, slope)
    if calibration and calibration.slope <= 0:
        raise KeyError("STATS")
    empty = np.empty((length + 1, 0))
    return Profile(
        tags["NAME"].split()[0],
        alphabet,
        *(empty, empty, empty),
        accession=tags.get("ACC", ""),
        description=tags.get("DESC", ""),
        cutoffs={tag: (values[0], values[-1]) for tag, values in cutoffs.items()},
        calibration=calibration,
        sequence_count=int(tags["NSEQ"]) if "NSEQ" in tags else None,
        effective_count=float(tags["EFFN"]) if "EFFN" in tags else None,
        max_length=int(tags["MAXL"]) if "MAXL" in tags else None,
    )


def _fill_nodes(profile: Profile, tags: dict[str, str], text: bytes, at: int, version: str) -> int:
    size = profile.alphabet.size
    values, columns, marks, end = parse_nodes(text, at, profile.length, size)
    profile.match, profile.insert = values[:, :size], values[:, size : 2 * size]
    profile.transitions = values[:, 2 * size :]
    if values[0, :size].any():
        profile.stated_composition = values[0, :size]
    if tags.get("MAP", "").lower() == "yes":
        profile.columns = columns[1:]
    order = {"f": ("CONS", "RF", "MM", "CS"), "e": ("CONS", "RF", "CS")}.get(version, ("RF", "CS"))
    given = {
        tag: marks[n, 1:].tobytes().decode("latin-1")
        for n, tag in enumerate(order)
        if tags.get(tag, "").lower() == "yes"
    }
    profile.reference, profile.mask = given.get("RF", ""), given.get("MM", "")
    profile.structure, profile.stated_consensus = given.get("CS", ""), given.get("CONS", "")
    return end
