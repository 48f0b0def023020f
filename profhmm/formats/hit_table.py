"""Our own hit formats: a TSV with a row for each domain, and JSON Lines with one for each hit."""

import json
from collections.abc import Iterator
from typing import Any

from profhmm.formats.tables import cell
from profhmm.search.hits import Domain, Hit

JSON_VERSION = 1
_COLUMNS = (
    "target profile accession score evalue bias domain domain_score c_evalue i_evalue hmm_from "
    "hmm_to ali_from ali_to env_from env_to strand domains domain_bias accuracy target_length "
    "profile_length included threshold target_description profile_description"
)
_ALIGNMENT_COLUMNS = "profile_alignment target_alignment confidence"


def table_header(alignments: bool = False) -> str:
    return "\t".join(f"{_COLUMNS} {_ALIGNMENT_COLUMNS * alignments}".split()) + "\n"


def table_rows(hit: Hit, alignments: bool = False) -> Iterator[str]:
    profile = hit.profile
    start = (
        f"{cell(hit.target)}\t{cell(profile.name)}\t{cell(profile.accession)}\t"
        f"{hit.score:.1f}\t{hit.evalue:.2g}\t{hit.bias:.1f}"
    )
    end = f"{cell(hit.threshold)}\t{cell(hit.description)}\t{cell(profile.description)}"
    for number, domain in enumerate(hit.domains, 1):
        score, bias, c_evalue, i_evalue, *place, accuracy, included, lines = domain
        shown = (
            f"\t{lines.profile}\t{lines.target}\t{lines.confidence}" if alignments and lines else ""
        )
        coordinates = "\t".join(map(str, place))
        yield (
            f"{start}\t{number}\t{score:.1f}\t{c_evalue:.2g}\t{i_evalue:.2g}\t{coordinates}\t"
            f"{hit.strand or '.'}\t{len(hit.domains)}\t{bias:.1f}\t{accuracy:.2f}\t"
            f"{hit.target_length}\t{profile.length}\t{'yes' if included else 'no'}\t{end}{shown}\n"
        )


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
