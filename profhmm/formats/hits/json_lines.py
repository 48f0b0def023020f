"""Hits as JSON Lines, one line for each."""

import json
from typing import Any

from profhmm.search.results.hits import Domain, Hit

JSON_VERSION = 1


def _rounded(fields: dict[str, Any]) -> dict[str, Any]:
    return {
        name: value
        if not isinstance(value, float)
        else float(f"{value:.3g}" if name.endswith("evalue") else f"{value:.2f}")
        for name, value in fields.items()
    }


def _domain_object(domain: Domain, alignments: bool) -> dict[str, Any]:
    fields = _rounded(domain._asdict())
    lines = fields.pop("alignment")
    return fields | {"alignment": lines._asdict()} if alignments and lines else fields


def json_line(hit: Hit, alignments: bool = False) -> str:
    fields = {
        "version": JSON_VERSION,
        "target": hit.target,
        "target_description": hit.description,
        "target_length": hit.target_length,
        "profile": hit.profile.name,
        "accession": hit.profile.accession,
        "profile_description": hit.profile.description,
        "profile_length": hit.profile.length,
        "strand": hit.strand or None,
        "orf": hit.orf,
        "score": hit.score,
        "evalue": hit.evalue,
        "bias": hit.bias,
        "included": hit.included,
        "threshold": hit.threshold,
        "domains": [_domain_object(domain, alignments) for domain in hit.domains],
    }
    return json.dumps(_rounded(fields)) + "\n"
