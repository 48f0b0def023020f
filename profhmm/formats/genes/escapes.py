"""Users' text in GFF3, percent-encoded as its specification says."""

import re

OUTSIDE_SEQID = re.compile(r"[^a-zA-Z0-9.:^*$@!+_?|-]")
_RESERVED = re.compile(r"[\x00-\x20\x7f%;=&,\"]")


def _percent_encoded(match: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in match[0].encode())


def escape_seqid(name: str) -> str:
    return OUTSIDE_SEQID.sub(_percent_encoded, name)


def escape_value(text: str) -> str:
    return _RESERVED.sub(_percent_encoded, text)
