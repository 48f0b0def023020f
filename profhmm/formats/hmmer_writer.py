"""Writes profiles as HMMER3/f text."""

import re
from collections.abc import Iterator
from typing import TextIO

import numpy as np

from profhmm import __version__
from profhmm.native.kernel import kernel
from profhmm.profile.model import Profile

_SPACE, _STAR, _POINT, _ZERO = b" *.0"
_FIELD = 9  # HMMER writes a number as "  1.23456"
_STAGES = ("MSV", "VITERBI", "FORWARD")


@kernel
def _format(costs: np.ndarray, out: np.ndarray) -> None:
    for n in range(costs.size):
        field = out[n]
        if costs[n] > 99.9:
            field[-1] = _STAR
            continue
        rest = int(max(costs[n], 0.0) * 1e5 + 0.5)
        for place in range(_FIELD - 1, 0, -1):
            if place == 3:
                field[place] = _POINT
            elif place > 1 or rest:
                field[place], rest = _ZERO + rest % 10, rest // 10


def format_rows(probabilities: np.ndarray) -> list[str]:
    with np.errstate(divide="ignore"):
        costs = -np.log(probabilities, dtype=np.float64).ravel()
    fields = np.full((costs.size, _FIELD), _SPACE, np.uint8)
    _format(costs, fields)
    text, width = fields.tobytes().decode(), probabilities.shape[1] * _FIELD
    return [text[at : at + width] for at in range(0, len(text), width)]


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
    yield "HMM     " + "".join(f"     {residue}   " for residue in profile.alphabet.residues)
    yield "            m->m     m->i     m->d     i->m     i->i     d->m     d->d"


def format_profile(profile: Profile) -> str:
    length = profile.length
    matches = format_rows(np.vstack([profile.composition, profile.match[1:]]))
    inserts, transitions = format_rows(profile.insert), format_rows(profile.transitions)
    columns = ["-"] * length if profile.columns is None else profile.columns.tolist()
    marks = [
        re.sub(r"[^!-~]", ".", text) or "-" * length
        for text in (profile.consensus, profile.reference, profile.mask, profile.structure)
    ]
    lines = list(_header(profile))
    lines += [f"  COMPO {matches[0]}", f"        {inserts[0]}", f"        {transitions[0]}"]
    for node, (column, a, b, c, d) in enumerate(zip(columns, *marks, strict=True), 1):
        lines.append(
            f" {node:6} {matches[node]} {column:>6} {a} {b} {c} {d}\n"
            f"        {inserts[node]}\n        {transitions[node]}"
        )
    return "\n".join([*lines, "//\n"])


def write_profile(out: TextIO, profile: Profile) -> None:
    out.write(format_profile(profile))
