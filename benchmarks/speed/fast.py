"""Speed and recall of `search --fast`, as it is and with other bars on its later filters."""

from pathlib import Path

from benchmarks import inputs as make
from benchmarks import peers
from benchmarks.harness import Bench

_SETTINGS = (
    "",
    "--fast --F1 0.02 --F2 1e-3",
    "--fast",
    "--fast --F1 1e-3 --F2 1e-5",
    "--fast --F1 1e-4 --F2 1e-6",
)


def _pairs(table: Path, profile_column: int, header_lines: int) -> set[tuple[str, str]]:
    rows = (line.split() for line in table.read_text().splitlines()[header_lines:])
    return {(row[0], row[profile_column]) for row in rows}


def run(bench: Bench) -> None:
    if not bench.wants("--fast"):
        return
    files = make.library(bench, "pfam"), make.all_proteins(bench)
    theirs = bench.script(peers.pyhmmer_search, "hmmsearch", *files, 1, bit_cutoffs="gathering")
    expected = _pairs(bench.stdout, 3, 0)
    for flags in _SETTINGS:
        ours = bench.profhmm("search", *files, "--cut_ga", "--cpu", 1, *flags.split())
        recall = len(_pairs(bench.stdout, 1, 1) & expected) / len(expected)
        work = f"`{flags}`" if flags else "no `--fast`"
        bench.show(f"{work}: recall {recall:.2%}", {1: ours}, {"hmmsearch": {1: theirs}})
