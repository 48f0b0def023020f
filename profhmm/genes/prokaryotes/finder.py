"""From contigs to genes: choose or train the models, then decode."""

from collections.abc import Callable
from functools import partial
from itertools import zip_longest
from operator import call
from typing import Any, NamedTuple

import numpy as np

from profhmm.core.genetic_codes import genetic_code
from profhmm.core.messages import log
from profhmm.genes.contigs import Contigs
from profhmm.genes.jobs import Map, Plan
from profhmm.genes.prokaryotes import origin
from profhmm.genes.prokaryotes.builtin import BACTERIAL_CODE, BuiltinModels, gc_level
from profhmm.genes.prokaryotes.calls import best_genes
from profhmm.genes.prokaryotes.candidates import Batch
from profhmm.genes.prokaryotes.codon_usage import with_own_usage
from profhmm.genes.prokaryotes.model import ProkaryoteModel
from profhmm.genes.prokaryotes.parse import Parse, parse_plausible
from profhmm.genes.prokaryotes.scores import Scores, builtin_scores
from profhmm.genes.prokaryotes.training import train
from profhmm.genes.strands import Strands
from profhmm.genes.table import Calls, GeneTable
from profhmm.genes.windows import batches, cover

MIN_TRAINING_BASES = 100_000
_MIN_BASES_ALONE = 200_000  # a contig among many must be longer, to be worth the time
_CORE, _MARGIN = 600_000, 10_000


class _Found(NamedTuple):
    """The genes of some contigs that share a genetic code."""

    contigs: np.ndarray
    code: int
    calls: list[Calls]


def _table(contigs: Contigs, results: list[list[_Found]]) -> GeneTable:
    codes, calls = np.empty(len(contigs), np.int64), []
    for found in (found for result in results for found in result):
        codes[found.contigs] = found.code
        calls += found.calls
    return GeneTable.of(contigs, codes, Calls.join(calls))


def _windows(contigs: Contigs, chosen: np.ndarray) -> list[np.ndarray]:
    return batches(cover(contigs, chosen, _CORE, _MARGIN), _CORE)


class Finder(NamedTuple):
    builtin: BuiltinModels
    code: int | None  # None to tell code 11 from code 4
    allow_cuts: bool
    spread: Map

    def _batch(self, contigs: Contigs, code: int, windows: np.ndarray) -> Batch:
        return Batch(Strands(contigs, windows, genetic_code(code)), self.allow_cuts)

    def trained(self, contigs: Contigs, prior: ProkaryoteModel, **options: Any) -> ProkaryoteModel:
        """The model that `train` makes of all the contigs."""
        parts = self._batches(contigs, np.arange(len(contigs)), prior.genetic_code)
        return train(parts, Scores(prior, self.builtin), self.spread, **options)[0].model

    def as_one_genome(self, contigs: Contigs) -> tuple[GeneTable, ProkaryoteModel | None]:
        """Train on the contigs and annotate them. Those of other organisms go on their own."""
        native, code = origin.main_genome(self.builtin, contigs, self.code)
        foreign = np.delete(np.arange(len(contigs)), native)
        results = list(self.spread(call, self._jobs(contigs, foreign)))
        if not native.size:
            return _table(contigs, results), None
        found, model = self._self_trained(contigs, native, code)
        size = contigs.plain_bases[native].sum()
        log.info(
            "genetic code %d (%s), %.1f%% GC; %s",
            code,
            "as given" if self.code else "detected",
            100 * contigs.pooled_gc(native),
            f"trained on {size:,} bases"
            if size >= MIN_TRAINING_BASES
            else f"{size:,} bases are too few to train on, so the built-in model is used",
        )
        return _table(contigs, [*results, [found]]), model

    def with_model(self, contigs: Contigs, scores: Scores) -> Plan:
        code, everything = scores.model.genetic_code, np.ones(len(contigs), np.bool_)

        def decode(windows: np.ndarray) -> Calls:
            batch = self._batch(contigs, code, windows)
            return best_genes(parse_plausible(batch, scores), everything)

        return Plan(
            [partial(decode, windows) for windows in _windows(contigs, np.arange(len(contigs)))],
            lambda calls: GeneTable.of(contigs, code, Calls.join(calls)),
        )

    def each_alone(self, contigs: Contigs) -> Plan:
        return Plan(self._jobs(contigs, np.arange(len(contigs))), partial(_table, contigs))

    def _jobs(self, contigs: Contigs, chosen: np.ndarray) -> list[Callable[[], list[_Found]]]:
        """A long contig trains its own model; a short one takes the built-in model of its GC.

        The largest jobs come first, so that the threads end together. The two kinds take turns,
        since training needs the GIL most.
        """
        sizes, serial = contigs.plain_bases, self._replace(spread=map)
        is_long = sizes[chosen] >= _MIN_BASES_ALONE
        long, short = chosen[is_long], chosen[~is_long]
        training = [
            partial(serial._trained_alone, contigs, one)
            for one in long[np.argsort(-sizes[long]), None]
        ]
        levels = gc_level(contigs.gc[short])
        by_level = [
            partial(serial._by_builtin, contigs, short[levels == level], level)
            for level in np.argsort(-np.bincount(levels, sizes[short])).tolist()
            if level in levels
        ]
        return [job for pair in zip_longest(training, by_level) for job in pair if job]

    def _batches(self, contigs: Contigs, chosen: np.ndarray, code: int) -> list[Batch]:
        return list(self.spread(partial(self._batch, contigs, code), _windows(contigs, chosen)))

    def _trained_alone(self, contigs: Contigs, one: np.ndarray) -> list[_Found]:
        code = self.code or origin.detected_code(self.builtin, contigs, one)
        return [self._self_trained(contigs, one, code)[0]]

    def _by_builtin(self, contigs: Contigs, chosen: np.ndarray, level: int) -> list[_Found]:
        """Annotate contigs of one GC level, each in the genetic code that explains it best."""
        code = self.code or BACTERIAL_CODE
        scores = builtin_scores(self.builtin, level, code)
        parses = [parse_plausible(batch, scores) for batch in self._batches(contigs, chosen, code)]
        is_other = np.zeros(len(contigs), np.bool_)
        if self.code is None:
            is_other = origin.users_of_code_4(self.builtin, level, contigs, parses)
        calls = [
            best_genes(Parse(parse.batch, scores, with_own_usage(parse, scores)), ~is_other)
            for parse in parses
        ]
        found = [_Found(chosen[~is_other[chosen]], code, calls)]
        if is_other.any():
            other = self._replace(code=origin.MYCOPLASMA_CODE)
            found += other._by_builtin(contigs, np.flatnonzero(is_other), level)
        return found

    def _self_trained(
        self, contigs: Contigs, chosen: np.ndarray, code: int
    ) -> tuple[_Found, ProkaryoteModel]:
        parts = self._batches(contigs, chosen, code)
        scores = builtin_scores(self.builtin, int(gc_level(contigs.pooled_gc(chosen))), code)
        if contigs.plain_bases[chosen].sum() >= MIN_TRAINING_BASES:
            scores = train(parts, scores, self.spread)[0]
        everything = np.ones(len(contigs), np.bool_)
        calls = self.spread(
            lambda part: best_genes(parse_plausible(part, scores), everything), parts
        )
        return _Found(chosen, code, list(calls)), scores.model
