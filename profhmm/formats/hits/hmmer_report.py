"""HMMER's main text output, with the headings that its readers look for."""

from collections.abc import Iterator
from typing import NamedTuple

from profhmm import __version__
from profhmm.formats.hits.hmmer_tables import program_name, subject
from profhmm.search.results.hits import Domain, DomainAlignment, Hit, Report

_RULE = "#" + " -" * 36
_WIDTH = 120
_NO_HITS = "\n   [No {} detected that satisfy reporting thresholds]\n"
_NO_DOMAINS = (
    "   [No individual domains that satisfy reporting thresholds (although model did)]\n\n"
)
_DOMAIN_HEADINGS = (
    "   #    score  bias  c-Evalue  i-Evalue hmmfrom  hmm to    alifrom  ali to    envfrom  env to"
    "     acc\n"
    " ---   ------ ----- --------- --------- ------- -------    ------- -------    ------- -------"
    "    ----\n"
)


class Style(NamedTuple):
    scan: bool
    alignments: bool = True
    wrap: bool = True
    accessions: bool = False  # stand for names where there are any


def report_header(queries: str, targets: str, scan: bool) -> str:
    labels = ("query HMM file:", "target sequence database:")
    if scan:
        labels, queries, targets = (
            ("query sequence file:", "target HMM database:"),
            targets,
            queries,
        )
    files = [
        f"# {label:<33}{' '.join(name.splitlines())}"
        for label, name in zip(labels, (queries, targets), strict=True)
    ]
    title = f"# {program_name(scan)} :: the layout of HMMER 3, written by profhmm {__version__}"
    return "\n".join([title, _RULE, *files, _RULE, "\n"])


REPORT_FOOTER = "[ok]\n"


def _name(name: str, accession: str, style: Style) -> str:
    return accession if style.accessions and accession else name


def _score_table(report: Report, style: Style) -> Iterator[str]:
    subjects = [subject(hit, style.scan) for hit in report.hits]
    names = [_name(target.name, target.accession, style) for target in subjects]
    width, kind = max(map(len, ["Sequence", *names])), "Model" if style.scan else "Sequence"
    yield f"Scores for complete sequence{'' if style.scan else 's'} (score includes all domains):\n"
    yield "   --- full sequence ---   --- best 1 domain ---    -#dom-\n"
    headings = ("    E-value  score  bias" * 2) + "    exp  N"
    rules = ("    ------- ------ -----" * 2) + "   ---- --"
    yield f"{headings}  {kind:<{width}} Description\n{rules}  {'-' * 8:<{width}} -----------\n"
    below = False
    for hit, name, target in zip(report.hits, names, subjects, strict=True):
        if not hit.included and not below:
            below = True
            yield "  ------ inclusion threshold ------\n"
        best, room = hit.best_domain, max(32, _WIDTH - width - 62) if style.wrap else None
        yield (
            f"  {hit.evalue:9.2g} {hit.score:6.1f} {hit.bias:5.1f}  {best.i_evalue:9.2g} "
            f"{best.score:6.1f} {best.bias:5.1f}  {hit.counts.expected:5.1f} {len(hit.domains):2}  "
            f"{name:<{width}}  {target.description[:room]}\n"
        )
    if not report.hits:
        yield _NO_HITS.format("hits")


def _span(first: int, last: int, length: int) -> str:
    ends = ("[" if min(first, last) == 1 else ".") + ("]" if max(first, last) == length else ".")
    return f"{first:7} {last:7} {ends}"


def _alignment(hit: Hit, domain: Domain, lines: DomainAlignment, style: Style) -> Iterator[str]:
    names = _name(hit.profile.name, hit.profile.accession, style), subject(hit, False).name
    name_width = max(map(len, names))
    digits = len(str(max(domain.hmm_to, domain.ali_from, domain.ali_to)))
    room = max(40, _WIDTH - name_width - 2 * digits - 5) if style.wrap else len(lines.target)
    margin, direction = " " * (name_width + digits + 4), -1 if hit.strand == "-" else 1
    node, place = domain.hmm_from, domain.ali_from
    for start in range(0, len(lines.target), room):
        top, midline, bottom, confidence, reference, structure = (
            line[start : start + room] for line in lines
        )
        nodes, residues = len(top) - top.count("."), len(bottom) - bottom.count("-")
        ends = (place, place + (residues - 1) * direction) if residues else ("-", "-")
        yield from (
            f"{margin}{marks} {tag}\n"
            for marks, tag in ((structure, "CS"), (reference, "RF"))
            if marks
        )
        yield f"  {names[0]:>{name_width}} {node:{digits}} {top} {node + nodes - 1:<{digits}}\n"
        yield f"{margin}{midline}\n"
        yield f"  {names[1]:>{name_width}} {ends[0]:>{digits}} {bottom} {ends[1]:<{digits}}\n"
        yield f"{margin}{confidence} PP\n\n"
        node, place = node + nodes, place + residues * direction


def _domains(hit: Hit, style: Style) -> Iterator[str]:
    target = subject(hit, style.scan)
    yield f">> {_name(target.name, target.accession, style)}  {target.description}\n"
    if not hit.domains:
        yield _NO_DOMAINS
        return
    yield _DOMAIN_HEADINGS
    for number, domain in enumerate(hit.domains, 1):
        yield (
            f" {number:3} {'!' if domain.included else '?'} {domain.score:6.1f} {domain.bias:5.1f} "
            f"{domain.c_evalue:9.2g} {domain.i_evalue:9.2g} "
            f"{_span(domain.hmm_from, domain.hmm_to, hit.profile.length)} "
            f"{_span(domain.ali_from, domain.ali_to, hit.target_length)} "
            f"{_span(domain.env_from, domain.env_to, hit.target_length)} {domain.accuracy:4.2f}\n"
        )
    yield "\n  Alignments for each domain:\n" if style.alignments else "\n"
    for number, domain in enumerate(hit.domains, 1):
        if style.alignments and domain.alignment:
            yield (
                f"  == domain {number}  score: {domain.score:.1f} bits;  "
                f"conditional E-value: {domain.c_evalue:.2g}\n"
            )
            yield from _alignment(hit, domain, domain.alignment, style)


def report_lines(report: Report, style: Style) -> Iterator[str]:
    yield f"Query:       {report.name}  [{'L' if style.scan else 'M'}={report.length}]\n"
    if report.accession:
        yield f"Accession:   {report.accession}\n"
    if report.description:
        yield f"Description: {report.description}\n"
    yield from _score_table(report, style)
    kind, shown = "model" if style.scan else "sequence", " (and alignments)" * style.alignments
    yield f"\n\nDomain annotation for each {kind}{shown}:\n"
    for hit in report.hits:
        yield from _domains(hit, style)
    if not report.hits:
        yield _NO_HITS.format("targets")
    yield (
        "\n\nInternal pipeline statistics summary:\n-------------------------------------\n"
        f"Initial search space (Z):    {report.search_space:15.0f}\n"
        f"Domain search space  (domZ): {report.domain_space:15.0f}\n//\n"
    )
