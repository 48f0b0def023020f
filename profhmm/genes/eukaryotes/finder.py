"""From contigs to genes, in overlapping windows that are stitched together."""

from bisect import bisect
from functools import partial
from typing import NamedTuple

import numpy as np

from profhmm.genes.contigs import Contigs
from profhmm.genes.eukaryotes.calls import best_genes
from profhmm.genes.eukaryotes.model import LONG_GAP, REACH
from profhmm.genes.eukaryotes.parts import build, step_scores
from profhmm.genes.eukaryotes.scores import Scores
from profhmm.genes.jobs import Plan
from profhmm.genes.strands import Strands
from profhmm.genes.table import Calls, GeneTable
from profhmm.genes.windows import batches, cover

_CORE, _MARGIN = 300_000, 40_000


class _Span(NamedTuple):
    """A gene, as far as stitching goes."""

    start: int
    end: int
    is_cut_left: bool
    is_cut_right: bool
    number: int


def _spans(genes: np.ndarray) -> list[_Span]:
    is_forward = genes["strand"] > 0
    is_cut_left = ~np.where(is_forward, genes["has_start"], genes["has_stop"])
    is_cut_right = ~np.where(is_forward, genes["has_stop"], genes["has_start"])
    columns = genes["start"], genes["end"], is_cut_left, is_cut_right, np.arange(genes.size)
    return list(map(_Span, *(column.tolist() for column in columns)))


def _stitched(
    before: list[_Span], after: list[_Span], cut: int, overlap: tuple[int, int]
) -> list[_Span]:
    """Change windows at the place nearest the cut that both take for intergenic."""
    first, last = overlap
    spans = [(g.start, last if g.is_cut_right else g.end) for g in before]
    spans += [(first if g.is_cut_left else g.start, g.end) for g in after if g.start <= last]
    places = [cut, *(end for _, end in spans), *(start - 1 for start, _ in spans)]
    nearest_first = sorted(places, key=lambda at: abs(at - cut))
    free = (x for x in nearest_first if first < x < last and not any(a <= x < b for a, b in spans))
    cut = next(free, cut)
    kept = [gene for gene in before if gene.start <= cut]
    cut = max(cut, kept[-1].end if kept else 0)
    return kept + [gene for gene in after if gene.start > cut]


def _without_overlaps(genes: np.ndarray, windows: np.ndarray, counts: list[int]) -> np.ndarray:
    """The genes come window by window, so many in each."""
    spans = _spans(genes)
    kept: list[_Span] = []
    done = last_end = first_of_piece = 0
    for (_, begin, end, core_begin, _), count in zip(windows.tolist(), counts, strict=True):
        own = spans[done : done + count]
        if begin < core_begin:
            near = bisect(kept, begin, first_of_piece, key=lambda gene: gene.end)
            kept[near:] = _stitched(kept[near:], own, core_begin, (begin, last_end))
        else:
            first_of_piece = len(kept)
            kept += own
        done, last_end = done + count, end
    return genes.take([span.number for span in kept])


def plan(contigs: Contigs, scores: Scores, allow_cuts: bool) -> Plan:
    """Circular contigs are read as linear ones."""
    contigs, model = contigs.as_linear(), scores.model
    windows = cover(contigs, np.arange(len(contigs)), _CORE, _MARGIN, LONG_GAP)

    def decode(batch: np.ndarray) -> tuple[Calls, np.ndarray]:
        graph, parts = build(Strands(contigs, batch, model.code, REACH), scores, allow_cuts)
        return best_genes(graph, graph.weighted(step_scores(graph, parts, model.weights)))

    def collect(results: list[tuple[Calls, np.ndarray]]) -> GeneTable:
        genes, exons = Calls.join([calls for calls, _ in results])
        counts = [count for _, by_window in results for count in by_window.tolist()]
        stitched = Calls(_without_overlaps(genes, windows, counts), exons)
        return GeneTable.of(contigs, model.genetic_code, stitched, has_introns=True)

    return Plan([partial(decode, batch) for batch in batches(windows, _CORE)], collect)
