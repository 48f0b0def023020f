"""Draws docs/speed.png from the tables of docs/performance.md that are at the usual size."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
_COLOURS = {"one core": "#2b6a99", "two cores": "#c8772c"}


def _rows() -> list[tuple[str, str, list[float]]]:
    """The work, the peer, and the ratio on each number of cores."""
    page = (DOCS / "performance.md").read_text(encoding="utf-8")
    usual = re.sub(r"## At ten times the size.*?(?=\n## )", "", page, flags=re.DOTALL)
    rows = [line.strip("|").split("|") for line in usual.splitlines() if line.endswith("x |")]
    return [
        (cells[0].replace("`", ""), cells[4], [float(x.strip(" x")) for x in cells[7].split("/")])
        for cells in rows
        if len(cells) == 8
    ]


def main() -> None:
    rows = _rows()[::-1]
    figure = Figure(figsize=(9, 0.9 + 0.17 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for cores, (label, colour) in enumerate(_COLOURS.items()):
        points = [(ratios[cores], y) for y, (*_, ratios) in enumerate(rows) if cores < len(ratios)]
        axes.scatter(*zip(*points, strict=True), s=16, color=colour, label=label, zorder=2)
    axes.set_yticks(
        range(len(rows)), [f"{work}({peer.strip()})" for work, peer, _ in rows], fontsize=7
    )
    axes.set(xscale="log", ymargin=0.01, xlabel="the peer's time over profhmm's")
    axes.set_xticks([0.5, 1, 2, 5, 10, 20], ["0.5", "1", "2", "5", "10", "20"])
    axes.grid(color="#e4e4e4", zorder=0)
    axes.axvline(1, color="black", linewidth=0.6)
    axes.legend(loc="upper right", fontsize=8)
    figure.savefig(DOCS / "speed.png", dpi=110)


if __name__ == "__main__":
    main()
