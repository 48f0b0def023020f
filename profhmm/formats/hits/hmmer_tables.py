"""HMMER's --tblout and --domtblout, as its User's Guide specifies them."""

from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from profhmm import __version__
from profhmm.search.results.hits import Domain, Hit, Report

_ORF = attrgetter("orf")
# Heading and width of each column; a negative width aligns to the left.
_NAMES = "target name:-20,accession:-10,query name:-20,accession:-10,"
_SCORES = "E-value:9,score:6,bias:5,"
_DESCRIPTION = "description of target:0"


class Table:
    def __init__(self, columns: str, groups: dict[int, str]) -> None:
        """`groups` are the headings of the first line, by the column where each starts."""
        headings, widths = zip(*(column.split(":") for column in columns.split(",")), strict=True)
        self._row = " ".join(f"%{width}s" for width in widths) + "\n"
        sizes = [abs(int(width)) or len(h) for h, width in zip(headings, widths, strict=True)]
        top = "#"
        for column, heading in groups.items():
            top = top.ljust(sum(sizes[:column]) + column) + heading
        rule = "#" + " ".join("-" * size for size in sizes)[1:]
        self.header = f"{top}\n{self.row(f'# {headings[0]}', *headings[1:])}{rule}\n"

    def row(self, *fields: object) -> str:
        return self._row % fields


TARGETS = Table(
    f"{_NAMES}{_SCORES}{_SCORES}exp:5,reg:3,clu:3,ov:3,env:3,dom:3,rep:3,inc:3,{_DESCRIPTION}",
    {
        4: "--- full sequence ----",
        7: "--- best 1 domain ----",
        10: "--- domain number estimation ----",
    },
)
DOMAINS = Table(
    f"target name:-20,accession:-10,tlen:5,query name:-20,accession:-10,qlen:5,{_SCORES}#:3,of:3,"
    f"c-Evalue:9,i-Evalue:9,score:6,bias:5,from:5,to:5,from:5,to:5,from:5,to:5,acc:4,{_DESCRIPTION}",
    {6: "--- full sequence ----", 11: "---------- this domain -----------"}
    | {15: "  hmm coord", 17: "  ali coord", 19: "  env coord"},
)
LOCI = Table(
    f"{_NAMES}hmmfrom:7,hmm to:7,alifrom:7,ali to:7,envfrom:7,env to:7,sq len:7,strand:6,"
    f"{_SCORES}{_DESCRIPTION}",
    {},
)


class Subject(NamedTuple):
    """What HMMER calls the target: the sequence, or in a scan the profile."""

    name: str
    accession: str
    description: str
    length: int


def _in_orf(hit: Hit) -> Hit:
    """A hit on DNA as one on its ORF's protein, which is named for its place."""
    assert hit.orf
    (first, last), step = hit.orf, -3 if hit.strand == "-" else 3

    def in_residues(domain: Domain) -> Domain:
        ends = ("ali_from", "ali_to", "env_from", "env_to")
        places: dict[str, Any] = {end: (getattr(domain, end) - first) // step + 1 for end in ends}
        return domain._replace(**places)

    return hit._replace(
        target=f"{hit.target}/{first}-{last}",
        target_length=(last - first) // step + 1,
        strand="",
        domains=list(map(in_residues, hit.domains)),
        best_domain=in_residues(hit.best_domain),
    )


def as_hmmer_reports(report: Report, scan: bool) -> list[Report]:
    """HMMER's layouts know no translation, so in them each ORF is a protein of its own."""
    if not (report.hits and report.hits[0].orf):
        return [report]
    hits = list(map(_in_orf, report.hits))
    if not scan:
        return [report._replace(hits=hits)]
    by_orf = (list(group) for _, group in groupby(sorted(hits, key=_ORF), _ORF))
    return [
        report._replace(name=own[0].target, length=own[0].target_length, hits=own) for own in by_orf
    ]


def sequence_name(hit: Hit) -> str:
    """Each locus needs a name of its own, since readers take one hit for each name."""
    best = hit.best_domain
    return f"{hit.target}/{best.ali_from}-{best.ali_to}" if hit.profile.max_length else hit.target


def subject(hit: Hit, scan: bool) -> Subject:
    if scan:
        return Subject(*hit.profile[:4])
    return Subject(sequence_name(hit), "", hit.description, hit.target_length)


def _scores(evalue: float, score: float, bias: float) -> tuple[str, str, str]:
    return f"{evalue:.2g}", f"{score:.1f}", f"{bias:.1f}"


def _target_row(report: Report, hit: Hit, scan: bool) -> str:
    target, best = subject(hit, scan), hit.best_domain
    names = target.name, target.accession or "-", report.name, report.accession or "-"
    scores, description = _scores(hit.evalue, hit.score, hit.bias), target.description or "-"
    if hit.profile.max_length:
        place = best.hmm_from, best.hmm_to, best.ali_from, best.ali_to, best.env_from, best.env_to
        return LOCI.row(
            hit.target, *names[1:], *place, target.length, f"{hit.strand}  ", *scores, description
        )
    return TARGETS.row(
        *(*names, *scores, *_scores(best.i_evalue, best.score, best.bias)),
        *(f"{hit.counts.expected:.1f}", *hit.counts[1:], hit.counts.envelopes),
        *(len(hit.domains), sum(domain.included for domain in hit.domains), description),
    )


def _domain_rows(report: Report, hit: Hit, scan: bool) -> Iterator[str]:
    target = subject(hit, scan)
    start = target.name, target.accession or "-", target.length
    query = report.name, report.accession or "-", report.length
    for number, domain in enumerate(hit.domains, 1):
        score, bias, c_evalue, i_evalue, *place, accuracy, _, _ = domain
        yield DOMAINS.row(
            *(*start, *query, *_scores(hit.evalue, hit.score, hit.bias), number, len(hit.domains)),
            *(f"{c_evalue:.2g}", *_scores(i_evalue, score, bias), *place),
            *(f"{accuracy:.2f}", target.description or "-"),
        )


def target_rows(report: Report, scan: bool) -> Iterator[str]:
    return (_target_row(report, hit, scan) for hit in report.hits)


def domain_rows(report: Report, scan: bool) -> Iterator[str]:
    return (row for hit in report.hits for row in _domain_rows(report, hit, scan))


def program_name(scan: bool) -> str:
    return "hmmscan" if scan else "hmmsearch"


def table_footer(scan: bool, nucleotide: bool) -> str:
    """Scripts look for the last line to know that a run ended well."""
    program = "nhmmer" if nucleotide else program_name(scan)
    return f"#\n# Program:         {program}\n# Version:         profhmm {__version__}\n# [ok]\n"
