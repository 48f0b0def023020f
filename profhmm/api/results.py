"""The result of a search, and writing it out."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple, TextIO

from profhmm.formats import hit_table, hmmer_report, hmmer_tables
from profhmm.formats.alignments import write_alignment
from profhmm.search.hits import Hit, Report
from profhmm.search.members import included_members, member_alignment

FORMATS = ("tsv", "json", "hmmer")


@dataclass(frozen=True)
class SearchResult:
    """Iterate over it for the hits, by query and then best first. They wait in a temporary file."""

    reports: Callable[[], Iterator[Report]]  # one for each query, with or without hits
    queries: str
    targets: str
    scan: bool
    nucleotide: bool

    def __iter__(self) -> Iterator[Hit]:
        return (hit for report in self.reports() for hit in report.hits)

    def __len__(self) -> int:
        return sum(len(report.hits) for report in self.reports())

    def __repr__(self) -> str:
        return f"<SearchResult of {self.queries} against {self.targets}>"


class Layout(NamedTuple):
    format: str
    alignments: bool
    wrap: bool
    accessions: bool
    members_format: str


class _Writer(NamedTuple):
    out: TextIO | None
    header: str
    lines: Callable[[Report], Iterable[str]]
    footer: str = ""  # only HMMER's layouts have one


def _main_writer(result: SearchResult, out: TextIO | None, layout: Layout, program: str) -> _Writer:
    shown = layout.alignments
    if layout.format == "json":
        return _Writer(out, "", lambda r: (hit_table.json_line(hit, shown) for hit in r.hits))
    if layout.format == "tsv":
        header = hit_table.table_header(shown)
        return _Writer(
            out,
            header,
            lambda r: (row for hit in r.hits for row in hit_table.table_rows(hit, shown)),
        )
    style = hmmer_report.Style(result.scan, shown, layout.wrap, layout.accessions)
    header = hmmer_report.report_header(program, result.queries, result.targets, result.scan)
    return _Writer(
        out, header, lambda r: hmmer_report.report_lines(r, style), hmmer_report.REPORT_FOOTER
    )


def write_result(result: SearchResult, handles: list[TextIO | None], layout: Layout) -> None:
    """`handles` are the main output, --tblout, --domtblout and -A."""
    out, tblout, domtblout, members = handles
    scan, program = result.scan, "hmmscan" if result.scan else "hmmsearch"
    footer = hmmer_tables.table_footer("nhmmer" if result.nucleotide else program)
    writers = [
        _main_writer(result, out, layout, program),
        _Writer(
            tblout,
            (hmmer_tables.LOCI if result.nucleotide else hmmer_tables.TARGETS).header,
            lambda r: (hmmer_tables.target_row(r, hit, scan) for hit in r.hits),
            footer,
        ),
        _Writer(
            domtblout,
            hmmer_tables.DOMAINS.header,
            lambda r: (row for hit in r.hits for row in hmmer_tables.domain_rows(r, hit, scan)),
            footer,
        ),
    ]
    wanted = [(writer.out, writer) for writer in writers if writer.out]
    for handle, writer in wanted:
        handle.write(writer.header)
    for report in result.reports() if any(handles) else ():
        for handle, writer in wanted:
            for part in hmmer_tables.as_hmmer_reports(report, scan) if writer.footer else [report]:
                handle.writelines(writer.lines(part))
        if members and (rows := included_members(report.hits)):
            alignment = member_alignment(report.hits[0].profile, rows)
            write_alignment(members, alignment, layout.members_format)
    for handle, writer in wanted:
        handle.write(writer.footer)
