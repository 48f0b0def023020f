"""Tables of a bit-score threshold for each profile, such as KOfam's ko_list."""

import re
from typing import NamedTuple

from profhmm.core.errors import InputError
from profhmm.formats.files import InputFile
from profhmm.formats.sheets import read_sheet

_SYNONYMS = {"knum": "profile", "family": "profile", "cutoff": "threshold"}
_NONE = "-"
# A comma before three digits might be either kind of separator.
_NUMBER = re.compile(r"[-+]?(\d{1,9}(\.\d*|,\d\d?)?|\.\d+)([eE]\+?0?\d)?")


class ScoreThreshold(NamedTuple):
    bits: float
    per_domain: bool  # whether a domain must reach it, not the whole sequence


def read_thresholds(file: InputFile) -> dict[str, ScoreThreshold]:
    """By profile name or accession. A profile whose threshold is `-` or empty is left out."""
    table: dict[str, ScoreThreshold] = {}
    for place, row in read_sheet(file, {"profile", "threshold"}, _SYNONYMS):
        text, kind = row.get("threshold", _NONE), row.get("score_type", "full").lower()
        if text == _NONE:
            continue
        if not _NUMBER.fullmatch(text):
            raise InputError(
                f"{place}: the threshold is {text!r}; expected bits, such as 25.5, or -"
            )
        if kind not in ("full", "domain", _NONE):
            raise InputError(f"{place}: the score_type is {kind!r}; expected full or domain")
        if "profile" not in row:
            raise InputError(f"{place}: the threshold names no profile; add its name")
        threshold = ScoreThreshold(float(text.replace(",", ".")), kind == "domain")
        if table.setdefault(row["profile"], threshold) != threshold:
            raise InputError(f"{place}: {row['profile']} has another threshold above; drop one")
    return table
