"""The report: one HTML file that holds its styles, scripts and data."""

import base64
import gzip
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined


class SampleRow(NamedTuple):
    name: str
    kind: str
    proteins: int
    annotated: int  # proteins with a domain
    domains: list[int]  # in each round
    notes: list[str]


def render_report(
    samples: list[SampleRow],
    totals: Mapping[str, int],
    settings: Mapping[str, Any],
    versions: Mapping[str, str],
    data: Mapping[str, Any],
) -> str:
    """The scripts draw `data`. It travels as base64, where no text can become markup."""
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).parent / "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["thousands"] = "{:,}".format
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 4, mtime=0)
    return templates.get_template("report.html").render(
        samples=samples,
        totals=totals,
        settings=settings,
        versions=versions,
        data=base64.b64encode(packed).decode(),
    )
