"""A general HMM as JSON. docs/hmm.md describes the fields."""

import json
from typing import Any, TextIO

from profhmm.core.errors import InputError
from profhmm.formats.files import InputFile

_FORMAT, _VERSION = "profhmm-hmm", 1
_NAMES, _PROBABILITIES = ("states", "symbols"), ("start", "transitions", "emissions")


def read_hmm(file: InputFile) -> dict[str, Any]:
    """The arguments of `HMM`, whose values are not checked yet."""
    try:
        document = json.loads(file.text())
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{file.name}: not JSON ({error}); give a file that HMM.save wrote"
        ) from None
    if not isinstance(document, dict) or document.get("format") != _FORMAT:
        raise InputError(
            f'{file.name}: it lacks "format": "{_FORMAT}"; give a file that HMM.save wrote'
        )
    if document.get("version") != _VERSION:
        raise InputError(
            f"{file.name}: format version {document.get('version')!r} is not {_VERSION}, "
            "which this release reads; upgrade profhmm"
        )
    for field in _NAMES + _PROBABILITIES:
        value = document.get(field)
        if not (isinstance(value, list) or (value is None and field in _NAMES)):
            raise InputError(f'{file.name}: "{field}" is missing or not a list; add the list')
    return {field: document.get(field) for field in _NAMES + _PROBABILITIES}


def write_hmm(out: TextIO, model: Any) -> None:
    """Matrices get a line for each row. Floats are written in full, so they read back exactly."""
    lines = [f'"format": "{_FORMAT}"', f'"version": {_VERSION}']
    lines += [f'"{field}": {json.dumps(getattr(model, field))}' for field in _NAMES]
    for field in _PROBABILITIES:
        values = json.dumps(getattr(model, field).tolist())
        if values.startswith("[["):
            values = "[\n    " + values[1:-1].replace("], ", "],\n    ") + "\n  ]"
        lines.append(f'"{field}": {values}')
    out.write("{\n  " + ",\n  ".join(lines) + "\n}\n")
