"""Self-training by Baum-Welch, with the built-in model of the genome's GC content as the prior."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from profhmm.genes.jobs import Map
from profhmm.genes.prokaryotes.candidates import Batch
from profhmm.genes.prokaryotes.counts import content_counts, signal_counts
from profhmm.genes.prokaryotes.model import Tables
from profhmm.genes.prokaryotes.parse import Parse, plausible_genes
from profhmm.genes.prokaryotes.scores import Scores

# Content changes little after its first update, but it alone needs a new scan of the genome.
_SIGNAL_UPDATES = (3, 4)  # for each update of the content
_FLOOR, _MARGIN = 0.0, 5.0  # counts do not need the unlikely candidates that decoding considers
_CONTENDER = 0.007  # a candidate with a lower posterior is left out until the next scan


Counts = dict[str, np.ndarray]  # some fields of `Tables`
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


def _scan_and_count(scan: Scan, scores: Scores, batch: Batch) -> tuple[Counts, np.ndarray]:
    """Expected counts, and the candidates that stay in contention."""
    parse = Parse(batch, scores, scan(batch, scores))
    counts = content_counts(parse) | signal_counts(parse)
    return counts, parse.genes.compress(parse.posteriors > _CONTENDER)


def _recount_signals(scores: Scores, work: tuple[Batch, np.ndarray]) -> Counts:
    batch, contenders = work
    return signal_counts(Parse(batch, scores, contenders))


def _total(counts: Iterable[Counts]) -> Counts:
    return reduce(lambda sums, more: {name: sums[name] + more[name] for name in sums}, counts)


def train(
    batches: list[Batch],
    initial: Scores,
    spread: Map,
    schedule: tuple[int, ...] = _SIGNAL_UPDATES,
    scan: Scan = _all_plausible,
) -> tuple[Scores, Tables]:
    """The scores of the model, and the counts that it was estimated from."""
    scores, prior, builtin = initial, initial.model, initial.builtin
    for updates in schedule:
        scanned = list(spread(partial(_scan_and_count, scan, scores), batches))
        counts = Tables(**_total(found for found, _ in scanned))
        work = [(batch, kept) for batch, (_, kept) in zip(batches, scanned, strict=True)]
        for _ in range(updates - 1):
            scores = Scores(scores.model.with_signals(counts, prior), builtin)
            counts = replace(counts, **_total(spread(partial(_recount_signals, scores), work)))
        model = scores.model.with_content(counts, prior).with_signals(counts, prior)
        scores = Scores(model, builtin)
    return scores, counts
