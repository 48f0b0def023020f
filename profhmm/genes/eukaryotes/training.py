"""Training from annotated genes, and re-estimation on plain DNA."""

from dataclasses import replace
from functools import partial

import numpy as np

from profhmm.core.arrays import offsets
from profhmm.core.genetic_codes import genetic_code
from profhmm.core.sequences import SequenceBlock
from profhmm.core.threads import Progress, ordered_map
from profhmm.genes.contigs import Contigs
from profhmm.genes.eukaryotes.content import Content
from profhmm.genes.eukaryotes.counts import expected_counts, total
from profhmm.genes.eukaryotes.estimation import estimate, reestimate
from profhmm.genes.eukaryotes.exons import Exons, candidate_exons
from profhmm.genes.eukaryotes.graph import Graph
from profhmm.genes.eukaryotes.loci import Locus, annotated_exons
from profhmm.genes.eukaryotes.model import (
    HMM_WEIGHTS,
    LONG_GAP,
    REACH,
    SHAPES,
    EukaryoteModel,
    Tables,
)
from profhmm.genes.eukaryotes.parts import build, step_scores
from profhmm.genes.eukaryotes.scores import Scores
from profhmm.genes.eukaryotes.weights import Example, fit_weights
from profhmm.genes.strands import Strands
from profhmm.genes.windows import WINDOW, batches, cover

_FOLDS, _BRANCH_ROUNDS = 8, 6
_BATCH_BASES = 400_000
_MAX_FITTING_BASES = 6_000_000  # enough for a few dozen weights
_GENE_LIKE = 25.0  # nats of coding content that chance does not give
MIN_FITTING_LOCI = 40
_ROUNDS, _MAX_ADAPTING_BATCHES = 4, 100  # of Baum-Welch


def _in_batches(loci: list[Locus]) -> list[list[Locus]]:
    sizes = [len(batch) for batch in batches(_windows(loci), _BATCH_BASES)]
    return [loci[end - size : end] for size, end in zip(sizes, np.cumsum(sizes), strict=True)]


def _windows(loci: list[Locus]) -> np.ndarray:
    return np.array([locus.window for locus in loci], WINDOW)


def _model(counts: list[Tables], code: int) -> EukaryoteModel:
    return EukaryoteModel(code, estimate(total(counts)), HMM_WEIGHTS)


def _fold_counts(
    contigs: Contigs, folds: list[list[Locus]], code: int, cpu: int | None
) -> list[Tables]:
    """Branch points are not annotated, so they are placed anew in each round."""

    def annotated(loci: list[Locus]) -> tuple[Graph, np.ndarray]:
        strands = Strands(contigs, _windows(loci), genetic_code(code), REACH)
        exons = annotated_exons([locus.gene for locus in loci], strands.shifts, strands.size)
        graph = Graph(strands, exons, genetic_code(code), allow_cuts=False)
        return graph, graph.path_through(np.ones(exons.begin.size, np.bool_)).astype(float)

    graphs = [list(ordered_map(annotated, _in_batches(fold), cpu)) for fold in folds]
    counts = [{name: np.zeros(shape) for name, shape in SHAPES.items()}]
    for _ in range(_BRANCH_ROUNDS):
        scores = Scores(_model(counts, code))
        counts = [total([expected_counts(*pair, scores) for pair in fold]) for fold in graphs]
    return counts


def _end_to_end(contigs: Contigs, loci: list[Locus], scores: Scores) -> tuple[Strands, Exons]:
    """The loci as one sequence, so that joining two genes is a mistake to learn from; its exons."""
    windows = _windows(loci)
    letters = [contigs.block.sequence(contig)[begin:end] for contig, begin, end, *_ in windows]
    block = SequenceBlock.from_records("", [("", np.concatenate(letters).tobytes())])
    joined = Contigs(block, np.zeros(1, np.bool_), contigs.soft_masking)
    whole = np.array([(0, 0, block.letters.size, 0, block.letters.size)], WINDOW)
    strands = Strands(joined, whole, scores.model.code, REACH)
    shifts = windows["begin"] - offsets(windows["end"] - windows["begin"])[:-1] - strands.begins[0]
    return strands, annotated_exons([locus.gene for locus in loci], shifts, strands.size)


def _usable(contigs: Contigs, loci: list[Locus], scores: Scores) -> list[Locus]:
    """Leave out loci with an exon that is no candidate, or with signs of a gene not annotated."""
    strands = Strands(contigs, _windows(loci), scores.model.code, REACH)
    wanted = annotated_exons([locus.gene for locus in loci], strands.shifts, strands.size)
    content = Content.of(strands, scores.content)
    exons = candidate_exons(strands, scores, content, allow_cuts=False)
    strong = exons.take(content.between(exons.begin, exons.end - 3, exons.frame) > _GENE_LIKE)
    lefts, rights = map(np.sort, strands.on_forward_half(wanted.begin, wanted.end))
    left, right = strands.on_forward_half(strong.begin, strong.end)
    unexplained = left[np.searchsorted(lefts, right) == np.searchsorted(rights, left)]
    alike = exons.take(np.flatnonzero(np.isin(exons.begin, wanted.begin)))
    lost = strands.on_forward_half(wanted.begin, wanted.end)[0][~np.isin(wanted.key, alike.key)]
    spoiled = set(strands.window_of(np.append(unexplained, lost)).tolist())
    return [locus for number, locus in enumerate(loci) if number not in spoiled]


def _example(contigs: Contigs, loci: list[Locus], scores: Scores) -> Example:
    strands, wanted = _end_to_end(contigs, loci, scores)
    graph, parts = build(strands, scores, allow_cuts=False)
    return Example(graph, parts, graph.path_through(np.isin(graph.exons.key, wanted.key)))


def train(
    contigs: Contigs, loci: list[Locus], code: int, discriminative: bool, cpu: int | None
) -> EukaryoteModel:
    """Count the tables, then weigh the parts on loci that were held out of their tables."""
    folds = [loci[first::_FOLDS] for first in range(min(_FOLDS, len(loci)))]
    counts = _fold_counts(contigs, folds, code, cpu)
    model = _model(counts, code)
    if not discriminative or len(loci) < MIN_FITTING_LOCI:
        return model
    windows = _windows(loci)
    stride = int((windows["end"] - windows["begin"]).sum() // _MAX_FITTING_BASES) + 1

    def held_out(fold: int) -> list[Example]:
        scores = Scores(_model(counts[:fold] + counts[fold + 1 :], code))
        usable = (_usable(contigs, batch, scores) for batch in _in_batches(folds[fold][::stride]))
        return [_example(contigs, batch, scores) for batch in usable if batch]

    examples = [x for found in ordered_map(held_out, range(_FOLDS), cpu) for x in found]
    return replace(model, weights=fit_weights(examples, cpu)) if examples else model


def adapt(
    contigs: Contigs, initial: EukaryoteModel, cpu: int | None, progress: Progress
) -> EukaryoteModel:
    """Baum-Welch on plain DNA, with the initial tables as the prior. The weights stay."""
    contigs = contigs.as_linear()
    windows = cover(contigs, np.arange(len(contigs)), _BATCH_BASES, 0, LONG_GAP)
    pieces = batches(windows, _BATCH_BASES)
    pieces = pieces[:: len(pieces) // _MAX_ADAPTING_BATCHES + 1]

    def expect(scores: Scores, windows: np.ndarray) -> Tables:
        graph, parts = build(Strands(contigs, windows, initial.code, REACH), scores, True)
        posteriors = graph.weighted(step_scores(graph, parts, initial.weights)).posteriors()
        return expected_counts(graph, graph.by_step(posteriors.edges), scores)

    model = initial
    for done in range(1, _ROUNDS + 1):
        counts = total(list(ordered_map(partial(expect, Scores(model)), pieces, cpu)))
        model = replace(model, tables=reestimate(counts, initial.tables))
        progress(done / _ROUNDS)
    return model
