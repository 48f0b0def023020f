"""Draws docs/speed.png from the rows of docs/performance.md that have a ratio of times."""

import re
from pathlib import Path

from matplotlib.figure import Figure

DOCS = Path(__file__).parents[1] / "docs"
_ROW = re.compile(r"^\| ([^|]+) \|[^|]+\| ([A-Za-z][^|]*) \|[^|]+\| ([\d.]+)x \|$", re.MULTILINE)


def main() -> None:
    rows = _ROW.findall((DOCS / "performance.md").read_text(encoding="utf-8"))[::-1]
    figure = Figure(figsize=(9, 0.8 + 0.2 * len(rows)), layout="constrained")
    axes = figure.subplots()
    ratios = [float(ratio) for *_, ratio in rows]
    colours = ["#2b6a99" if ratio >= 2 else "#c8772c" for ratio in ratios]
    bars = axes.barh(range(len(rows)), [ratio - 1 for ratio in ratios], left=1, color=colours)
    axes.bar_label(bars, [f" {ratio}x {peer}" for _, peer, ratio in rows], fontsize=7)
    axes.set_yticks(range(len(rows)), [work.replace("`", "") for work, *_ in rows], fontsize=7)
    axes.set(xscale="log", xlim=(min(*ratios, 1) / 2.5, max(ratios) * 4), ymargin=0.01)
    axes.set_xticks([1, 2, 5, 10, 20, 50], ["1", "2", "5", "10", "20", "50"])
    axes.set_xlabel("the peer's time over profhmm's")
    axes.axvline(1, color="black", linewidth=0.6)
    figure.savefig(DOCS / "speed.png", dpi=110)


if __name__ == "__main__":
    main()
