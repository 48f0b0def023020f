"""From contigs to genes, in overlapping windows that are stitched together."""

from bisect import bisect
from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np

from profhmm.core.threads import ordered_map
from profhmm.genes.contigs import Contigs, batches
from profhmm.genes.eukaryotes.graph import Graph
from profhmm.genes.eukaryotes.model import LONG_GAP, REACH, START, STOP, EukaryoteModel
from profhmm.genes.eukaryotes.parts import build, step_scores
from profhmm.genes.eukaryotes.scores import Scores
from profhmm.genes.lattice import Lattice
from profhmm.genes.results import Contig, Exon, Gene
from profhmm.genes.strands import Strands

_CORE, _MARGIN = 300_000, 40_000


def _best_genes(graph: Graph, lattice: Lattice, results: list[Contig]) -> list[list[Gene]]:
    """[window]: the genes of the Viterbi path, from left to right."""
    strands, exons = graph.strands, graph.exons
    posteriors, path = lattice.posteriors(), np.flatnonzero(lattice.viterbi())
    path = path[graph.steps[path] < graph.intron_steps.stop]
    steps, chances = graph.steps[path], posteriors.edges[path]
    openings: dict[int, float] = defaultdict(float)
    by_exon = graph.by_step(posteriors.edges)[graph.exon_steps]
    for exon in np.flatnonzero(np.isin(exons.begin, exons.begin[steps[steps < by_exon.size]])):
        openings[exons.begin[exon]] += float(by_exon[exon])
    found: list[list[Gene]] = [[] for _ in strands.windows]
    ends = np.flatnonzero(graph.leads_outside[steps]) + 1
    for first, last in pairwise([0, *ends.tolist()]):
        # Each step after the first is likely in its share of the node that it leaves.
        inner = posteriors.nodes[lattice.sources[path[first + 1 : last]]]
        whole = chances[first] * np.prod(chances[first + 1 : last] / np.maximum(inner, 1e-300))
        is_exon = steps[first:last] < graph.exon_steps.stop
        own, likely = exons.take(steps[first:last][is_exon]), chances[first:last][is_exon].tolist()
        lefts, rights = strands.on_forward_half(own.begin, own.end)
        window = int(strands.window_of(lefts[0]))
        shift, strand = strands.shifts[window], 1 if own.begin[0] < strands.half else -1
        head, tail = (0, -1)[::strand]
        gene = Gene(
            results[strands.windows["contig"][window]],
            strand,
            tuple(map(Exon, (lefts + shift + 1).tolist(), (rights + shift).tolist(), likely)),
            has_start=bool(own.opening[head] == START),
            has_stop=bool(own.closing[tail] == STOP),
            phase=int(own.frame[head] - own.begin[head]) % 3,
            posterior=float(whole),
            start_posterior=openings[own.begin[head]],
        )
        if gene.bases.size - gene.phase >= 3 + 3 * gene.has_stop:
            found[window].append(gene)
    return found


def _stitched(
    before: list[Gene], after: list[Gene], cut: int, overlap: tuple[int, int]
) -> list[Gene]:
    """Change windows at the place nearest the cut that both take for intergenic."""
    first, last = overlap
    spans = [(g.start, last if g.partial[1] else g.end) for g in before]
    spans += [(first if g.partial[0] else g.start, g.end) for g in after if g.start <= last]
    places = [cut, *(end for _, end in spans), *(start - 1 for start, _ in spans)]
    free = [at for at in places if first < at < last and not any(a <= at < b for a, b in spans)]
    if free:
        cut = min(free, key=lambda at: abs(at - cut))
    kept = [gene for gene in before if gene.start <= cut]
    return kept + [gene for gene in after if gene.start > max(cut, kept[-1].end if kept else 0)]


def find(
    contigs: Contigs, model: EukaryoteModel, allow_cuts: bool, cpu: int | None
) -> list[Contig]:
    """Circular contigs are read as linear ones."""
    contigs, scores = replace(contigs, circular=np.zeros(len(contigs), np.bool_)), Scores(model)
    results = [contigs.result(n, model.genetic_code, has_introns=True) for n in range(len(contigs))]
    windows = contigs.windows(np.arange(len(contigs)), _CORE, _MARGIN, LONG_GAP)

    def decode(batch: np.ndarray) -> list[list[Gene]]:
        graph, parts = build(Strands(contigs, batch, model.code, REACH), scores, allow_cuts)
        return _best_genes(graph, graph.weighted(step_scores(graph, parts, model.weights)), results)

    decoded = (
        genes for found in ordered_map(decode, batches(windows, _CORE), cpu) for genes in found
    )
    last_end = 0
    for window, genes in zip(windows.tolist(), decoded, strict=True):
        index, begin, end, core_begin, _ = window
        contig = results[index]
        if begin < core_begin:
            near = bisect(contig.genes, begin, key=lambda gene: gene.end)
            contig.genes[near:] = _stitched(
                contig.genes[near:], genes, core_begin, (begin, last_end)
            )
        else:
            contig.genes += genes
        last_end = end
    for contig in results:
        contig.name_genes()
    return results
