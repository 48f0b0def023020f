"""The result of a search, and writing it out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TextIO

from profhmm.formats.alignments import write_alignment
from profhmm.formats.hits import hmmer_report, hmmer_tables
from profhmm.formats.hits.columns import table_header
from profhmm.formats.hits.json_lines import json_line
from profhmm.formats.hits.table import table_rows
from profhmm.search.results.hits import Hit, Report
from profhmm.search.results.members import included_members, member_alignment
from profhmm.search.results.pages import Page

FORMATS = ("tsv", "json", "hmmer")


@dataclass(frozen=True)
class SearchResult:
    """Iterate over it for the hits, by query and then best first. They wait in a temporary file."""

    pages: Callable[[], Iterator[Page]]
    queries: str
    targets: str
    scan: bool
    nucleotide: bool

    def reports(self) -> Iterator[Report]:
        """One for each query, with or without hits."""
        return (report for page in self.pages() for report in page.reports())

    def __iter__(self) -> Iterator[Hit]:
        return (hit for page in self.pages() for hit in page.hits())

    def __len__(self) -> int:
        return sum(page.findings.hits.size for page in self.pages())

    def __repr__(self) -> str:
        return f"<SearchResult of {self.queries} against {self.targets}>"


class Layout(NamedTuple):
    format: str
    alignments: bool
    wrap: bool
    accessions: bool
    members_format: str


class _Writer(NamedTuple):
    header: str
    text: Callable[[Page], Iterable[str]]
    footer: str = ""


def _hmmer_writer(
    header: str, lines: Callable[[Report], Iterable[str]], footer: str, scan: bool
) -> _Writer:
    def text(page: Page) -> Iterator[str]:
        for report in page.reports():
            for part in hmmer_tables.as_hmmer_reports(report, scan):
                yield from lines(part)

    return _Writer(header, text, footer)


def _main_writer(result: SearchResult, layout: Layout) -> _Writer:
    shown = layout.alignments
    if layout.format == "json":
        return _Writer("", lambda page: (json_line(hit, shown) for hit in page.hits()))
    if layout.format == "tsv":
        return _Writer(table_header(shown), partial(table_rows, alignments=shown))
    style = hmmer_report.Style(result.scan, shown, layout.wrap, layout.accessions)
    return _hmmer_writer(
        hmmer_report.report_header(result.queries, result.targets, result.scan),
        partial(hmmer_report.report_lines, style=style),
        hmmer_report.REPORT_FOOTER,
        result.scan,
    )


def _write_members(out: TextIO, page: Page, format: str) -> None:
    for own in page.by_query():
        if members := included_members(own.findings):
            (profile,) = own.profiles.values()
            write_alignment(out.buffer, member_alignment(profile.info, members), format)


def write_result(result: SearchResult, handles: list[TextIO | None], layout: Layout) -> None:
    """`handles` are the main output, --tblout, --domtblout and -A."""
    *tables, members = handles
    scan, footer = result.scan, hmmer_tables.table_footer(result.scan, result.nucleotide)
    targets = hmmer_tables.LOCI if result.nucleotide else hmmer_tables.TARGETS
    writers = [
        _main_writer(result, layout),
        _hmmer_writer(targets.header, partial(hmmer_tables.target_rows, scan=scan), footer, scan),
        _hmmer_writer(
            hmmer_tables.DOMAINS.header, partial(hmmer_tables.domain_rows, scan=scan), footer, scan
        ),
    ]
    wanted = [(out, writer) for out, writer in zip(tables, writers, strict=True) if out]
    for out, writer in wanted:
        out.write(writer.header)
    for page in result.pages() if any(handles) else ():
        for out, writer in wanted:
            out.writelines(writer.text(page))
        if members:
            _write_members(members, page, layout.members_format)
    for out, writer in wanted:
        out.write(writer.footer)
