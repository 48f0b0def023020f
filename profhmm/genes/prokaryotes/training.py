"""Self-training by Baum-Welch, with the built-in model of the genome's GC content as the prior."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from profhmm.genes.jobs import Map
from profhmm.genes.prokaryotes.builtin import BuiltinModels
from profhmm.genes.prokaryotes.candidates import Batch
from profhmm.genes.prokaryotes.model import ProkaryoteModel, Tables, no_counts
from profhmm.genes.prokaryotes.parse import Parse, plausible_genes
from profhmm.genes.prokaryotes.scores import Scores

# Content changes little after its first update, but it alone needs a new scan of the genome.
_SIGNAL_UPDATES = (3, 4)  # for each update of the content
_FLOOR, _MARGIN = 0.0, 5.0  # counts do not need the unlikely candidates that decoding considers
_CONTENDER = 0.007  # a candidate with a lower posterior is left out until the next scan


Scan = Callable[[Batch, Scores], np.ndarray]  # gives the candidates of a batch


def _all_plausible(batch: Batch, scores: Scores) -> np.ndarray:
    return plausible_genes(batch, scores, _FLOOR, _MARGIN)


def only_annotated(places: set[tuple[int, int, int]]) -> Scan:
    """A scan for training on known genes, given as (contig, 0-based left end, signed length)."""

    def scan(batch: Batch, scores: Scores) -> np.ndarray:
        strands, genes = batch.strands, batch.candidates(scores, -np.inf, np.inf)
        contigs = strands.windows["contig"][genes["window"]]
        lefts = genes["left"] + strands.shifts[genes["window"]]
        lengths = (genes["right"] - genes["left"]) * np.where(genes["is_reverse"], -1, 1)
        keys = zip(contigs.tolist(), lefts.tolist(), lengths.tolist(), strict=True)
        return genes.compress([key in places for key in keys])

    return scan


def _expect(
    batches: list[Batch],
    genes: list[np.ndarray | None],
    scores: Scores,
    scan: Scan,
    spread: Map,
) -> tuple[Tables, list[np.ndarray | None]]:
    """Expected counts, and the candidates that remain. A batch with None is scanned anew."""

    def step(work: tuple[Batch, np.ndarray | None]) -> tuple[Tables, np.ndarray]:
        batch, known = work
        if known is not None:
            return replace(no_counts(), **Parse(batch, scores, known).signal_counts()), known
        parse = Parse(batch, scores, scan(batch, scores))
        counts = Tables(**parse.content_counts(), **parse.signal_counts())
        return counts, parse.genes.compress(parse.posteriors > _CONTENDER)

    results = list(spread(step, zip(batches, genes, strict=True)))
    return reduce(add, (counts for counts, _ in results)), [kept for _, kept in results]


def train(
    batches: list[Batch],
    prior: ProkaryoteModel,
    builtin: BuiltinModels,
    spread: Map,
    schedule: tuple[int, ...] = _SIGNAL_UPDATES,
    scan: Scan = _all_plausible,
) -> tuple[ProkaryoteModel, Tables]:
    """The model, and the counts that it was estimated from."""
    model = prior
    for updates in schedule:
        content, genes = _expect(
            batches, [None] * len(batches), Scores(model, builtin), scan, spread
        )
        counts = content
        for _ in range(updates - 1):
            model = model.with_signals(counts, prior)
            counts, genes = _expect(batches, genes, Scores(model, builtin), scan, spread)
        model = model.with_content(content, prior).with_signals(counts, prior)
    return model, replace(counts, coding=content.coding, intergenic=content.intergenic)
