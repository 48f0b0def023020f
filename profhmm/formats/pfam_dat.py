"""Pfam-A.hmm.dat: each family's Stockholm header, with its clan (CL) and nested families (NE)."""

import re

from profhmm.core.errors import InputError
from profhmm.formats.files import InputFile
from profhmm.search.results.overlaps import Kinship

_FIELD = re.compile(r"^[ \t]*(?:#=GF\s+(ID|AC|CL|NE)[ \t]+([^\s;]+)|//)", re.MULTILINE)


def read_clans(file: InputFile) -> dict[str, Kinship]:
    """By family name."""
    records: list[dict[str, list[str]]] = [{}]
    for tag, value in _FIELD.findall(file.text()):
        if tag:
            records[-1].setdefault(tag, []).append(value)
        else:
            records.append({})
    families = [record for record in records if "ID" in record]
    if not families:
        raise InputError(f"{file.name}: there is no '#=GF ID' line; give Pfam's Pfam-A.hmm.dat")
    if records[-1]:
        raise InputError(f"{file.name}: the last family does not end with '//'; it is truncated")
    # Pfam's other Stockholm files name a nested family by its accession.
    names = {a.partition(".")[0]: f["ID"][0] for f in families for a in f.get("AC", [])}
    return {
        family["ID"][0]: Kinship(
            family.get("CL", [""])[0],
            frozenset(names.get(nested, nested) for nested in family.get("NE", [])),
        )
        for family in families
    }
