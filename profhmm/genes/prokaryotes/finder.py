"""From contigs to genes: choose the genetic code and the models, then decode."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import repeat
from operator import call
from typing import Any, NamedTuple

import numpy as np

from profhmm.core.genetic_codes import CODONS, genetic_code
from profhmm.core.threads import ordered_map, thread_count
from profhmm.genes.contigs import WINDOW, Contigs, batches
from profhmm.genes.prokaryotes.builtin import BACTERIAL_CODE, TOP_LEVEL, BuiltinModels, gc_level
from profhmm.genes.prokaryotes.candidates import Batch
from profhmm.genes.prokaryotes.codon_usage import with_own_usage
from profhmm.genes.prokaryotes.model import TYPICAL, ProkaryoteModel
from profhmm.genes.prokaryotes.parse import Parse, plausible_genes
from profhmm.genes.prokaryotes.scores import Scores, builtin_scores
from profhmm.genes.prokaryotes.training import train
from profhmm.genes.results import Contig, Exon, Gene
from profhmm.genes.strands import Strands

log = logging.getLogger("profhmm")

MYCOPLASMA_CODE = 4
MIN_TRAINING_BASES = 100_000
_MIN_BASES_ALONE = 200_000  # a contig among many must be longer, to be worth the time
_MAX_STREAMING_THREADS = 8  # more would only wait for the interpreter, holding blocks in memory
_CORE, _MARGIN = 600_000, 10_000
_SAMPLES, _SAMPLE_BASES = 40, 4000  # stretches that vote on the genetic code
_CODE_EVIDENCE = 4.0  # nats by which a stretch must favour code 4
# Nearly all users of code 4 are AT-rich, so a short contig needs more evidence the richer in GC.
_CODE_4_GC, _CODE_4_MAX_GC = 0.35, 0.5
# An assembly is mixed when over a twentieth of it lies this far from its median GC content.
_FOREIGN_GC, _FOREIGN_SHARE = 0.12, 0.05
_NATIVE_GC, _NATIVE_SHARE = 0.08, 0.6  # what a mixed assembly needs for training to go on
_CALIBRATION = 0.28  # the power to which the odds of a gene are raised


class Finder(NamedTuple):
    builtin: BuiltinModels
    code: int | None  # None to tell code 11 from code 4
    allow_cuts: bool
    cpu: int | None

    def batches(self, contigs: Contigs, windows: np.ndarray) -> list[Batch]:
        code = genetic_code(self.code or BACTERIAL_CODE)

        def lay_out(part: np.ndarray) -> Batch:
            return Batch(Strands(contigs, part, code), self.allow_cuts)

        return list(ordered_map(lay_out, batches(windows, _CORE), self.cpu))

    def trained(self, contigs: Contigs, prior: ProkaryoteModel, **options: Any) -> ProkaryoteModel:
        """The model that `train` makes of all the contigs."""
        parts = self.batches(contigs, contigs.windows(np.arange(len(contigs)), _CORE, _MARGIN))
        return train(parts, prior, self.builtin, self.cpu, **options)[0]

    def as_one_genome(self, contigs: Contigs) -> tuple[list[Contig], ProkaryoteModel | None]:
        """Train on the contigs and annotate them. Those of other organisms go on their own."""
        everything = np.arange(len(contigs))
        native, code = self._main_genome(contigs)
        results = self.each_alone(contigs, np.setdiff1d(everything, native))
        model = None
        if native.size:
            found, model = self._self_trained(contigs, native, code)
            results |= found
            size = contigs.plain_bases[native].sum()
            log.info(
                "genetic code %d (%s), %.1f%% GC; %s",
                *(code, "as given" if self.code else "detected", 100 * contigs.pooled_gc(native)),
                f"trained on {size:,} bases"
                if size >= MIN_TRAINING_BASES
                else f"{size:,} bases are too few to train on, so the built-in model is used",
            )
        return [results[contig] for contig in everything.tolist()], model

    def with_model(self, contigs: Contigs, model: ProkaryoteModel) -> list[Contig]:
        everything = np.arange(len(contigs))
        parts = self.batches(contigs, contigs.windows(everything, _CORE, _MARGIN))
        return list(self._decode(contigs, everything, parts, model).values())

    def each_alone(self, contigs: Contigs, chosen: np.ndarray) -> dict[int, Contig]:
        done = ordered_map(call, self._jobs(contigs, chosen), self.cpu)
        return {index: contig for found in done for index, contig in found.items()}

    def stream_alone(self, blocks: Iterable[Contigs]) -> Iterator[list[Contig]]:
        """`each_alone` for whole blocks, where the threads need not wait at the end of each."""
        jobs = ((job, len(x)) for x in blocks for job in self._jobs(x, np.arange(len(x))))
        results: dict[int, Contig] = {}
        threads = min(thread_count(self.cpu), _MAX_STREAMING_THREADS)
        for found, size in ordered_map(lambda work: (work[0](), work[1]), jobs, threads):
            results |= found
            if len(results) == size:
                yield [results.pop(index) for index in range(size)]

    def _jobs(
        self, contigs: Contigs, chosen: np.ndarray
    ) -> Iterator[Callable[[], dict[int, Contig]]]:
        """A long contig trains its own model; a short one takes the built-in model of its GC."""
        is_long, serial = contigs.plain_bases[chosen] >= _MIN_BASES_ALONE, self._replace(cpu=1)
        for one in chosen[is_long, None]:
            yield partial(serial._trained_alone, contigs, one)
        short = chosen[~is_long]
        levels = gc_level(contigs.gc[short])
        for level in np.unique(levels).tolist():
            yield partial(serial._by_builtin, contigs, short[levels == level], level)

    def _trained_alone(self, contigs: Contigs, one: np.ndarray) -> dict[int, Contig]:
        code = self.code or _majority_code(self._code_votes(contigs, one)[1])
        return self._self_trained(contigs, one, code)[0]

    def _by_builtin(self, contigs: Contigs, chosen: np.ndarray, level: int) -> dict[int, Contig]:
        """Annotate contigs of one GC level, each in the genetic code that explains it best."""
        parts = self.batches(contigs, contigs.windows(chosen, _CORE, _MARGIN))
        usual = self.code or BACTERIAL_CODE
        scores = builtin_scores(self.builtin, level, usual)
        parses = [_parse(part, scores) for part in parts]
        evidence = np.zeros(len(contigs))
        gc = level / TOP_LEVEL
        if self.code is None and gc <= _CODE_4_MAX_GC:
            for part, parse in zip(parts, parses, strict=True):
                other = _parse(part, builtin_scores(self.builtin, level, MYCOPLASMA_CODE))
                np.add.at(evidence, part.strands.windows["contig"], other.log_odds - parse.log_odds)
        is_other = evidence[chosen] > _CODE_EVIDENCE * max((gc / _CODE_4_GC) ** 3, 1)
        results = {contig: contigs.result(contig, usual) for contig in chosen[~is_other].tolist()}
        adapted = (with_own_usage(parse, scores) for parse in parses)
        _add_genes(results, map(Parse, parts, repeat(scores), adapted))
        if is_other.any():
            results |= self._replace(code=MYCOPLASMA_CODE)._by_builtin(
                contigs, chosen[is_other], level
            )
        return results

    def _self_trained(
        self, contigs: Contigs, chosen: np.ndarray, code: int
    ) -> tuple[dict[int, Contig], ProkaryoteModel]:
        parts = self._replace(code=code).batches(contigs, contigs.windows(chosen, _CORE, _MARGIN))
        model = self.builtin.at(contigs.pooled_gc(chosen), code)
        if contigs.plain_bases[chosen].sum() >= MIN_TRAINING_BASES:
            model = train(parts, model, self.builtin, self.cpu)[0]
        return self._decode(contigs, chosen, parts, model), model

    def _decode(
        self, contigs: Contigs, chosen: np.ndarray, parts: list[Batch], model: ProkaryoteModel
    ) -> dict[int, Contig]:
        scores = Scores(model, self.builtin)
        results = {contig: contigs.result(contig, model.genetic_code) for contig in chosen.tolist()}
        _add_genes(results, ordered_map(lambda part: _parse(part, scores), parts, self.cpu))
        return results

    def _code_votes(self, contigs: Contigs, chosen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Evenly spread stretches: their contigs, and the nats by which each favours code 4."""
        lengths = contigs.block.lengths[chosen]
        ends = np.cumsum(lengths)
        total = int(ends[-1])
        places = np.arange(0, total, max(total // _SAMPLES, _SAMPLE_BASES))
        owners = np.searchsorted(ends, places, side="right")
        samples = np.zeros(places.size, WINDOW)
        samples["contig"] = chosen[owners]
        latest = np.maximum(lengths[owners] - _SAMPLE_BASES, 0)
        samples["begin"] = np.minimum(places - (ends - lengths)[owners], latest)
        samples["end"] = np.minimum(samples["begin"] + _SAMPLE_BASES, lengths[owners])
        batch = Batch(Strands(contigs, samples, genetic_code(BACTERIAL_CODE)), allow_cuts=True)
        level = int(gc_level(contigs.pooled_gc(chosen)))
        usual, other = (
            _parse(batch, builtin_scores(self.builtin, level, code)).log_odds
            for code in (BACTERIAL_CODE, MYCOPLASMA_CODE)
        )
        return samples["contig"], other - usual

    def _main_genome(self, contigs: Contigs) -> tuple[np.ndarray, int]:
        """The contigs to treat as one genome, which are all unless the input is mixed; its code."""
        everything, sizes, gc = np.arange(len(contigs)), contigs.plain_bases, contigs.gc
        if not sizes.any():
            return everything, self.code or BACTERIAL_CODE
        away = np.abs(gc - np.quantile(gc, 0.5, weights=sizes, method="inverted_cdf"))
        away -= 1 / np.sqrt(np.maximum(sizes, 1))  # what chance gives a short contig
        native = everything
        if sizes[away > _FOREIGN_GC].sum() > _FOREIGN_SHARE * sizes.sum():
            native = everything[away < _NATIVE_GC]
        code = self.code
        if code is None:
            owners, votes = self._code_votes(contigs, native)
            code = _majority_code(votes)
            # Single stretches often lean the wrong way, but seldom by much.
            dissent = (
                votes < -5 * _CODE_EVIDENCE
                if code == MYCOPLASMA_CODE
                else votes > 2 * _CODE_EVIDENCE
            )
            if dissent.sum() >= 3 and np.unique(owners).size > 1:
                native = native[:0]
        if sizes[native].sum() < _NATIVE_SHARE * sizes.sum():
            native = native[:0]
        if native.size < everything.size:
            log.warning(
                "%s: this looks like a mix of genomes, so %s of its %s contigs are each annotated "
                "on their own, as with --meta",
                *(
                    contigs.block.source,
                    f"{everything.size - native.size:,}",
                    f"{everything.size:,}",
                ),
            )
        return native, code


def _majority_code(votes: np.ndarray) -> int:
    return MYCOPLASMA_CODE if votes.sum() > _CODE_EVIDENCE else BACTERIAL_CODE


def _parse(batch: Batch, scores: Scores) -> Parse:
    return Parse(batch, scores, plausible_genes(batch, scores))


def _calibrated(posteriors: np.ndarray) -> np.ndarray:
    """The HMM knows no pseudogenes, RNA genes or repeats, so it is too sure of its genes."""
    bounded = np.clip(posteriors, 1e-9, 1 - 1e-9)
    return 1 / (1 + (1 / bounded - 1) ** _CALIBRATION)


def _add_genes(results: dict[int, Contig], parses: Iterable[Parse]) -> None:
    """Add the genes of the best paths to those contigs that are in `results`."""
    for parse in parses:
        strands, best = parse.strands, parse.best()
        genes, stops = parse.genes.take(best), parse.stop_posteriors[best]
        lefts = np.where(genes["is_reverse"], strands.size - genes["end"], genes["begin"])
        places = zip(
            strands.windows["contig"][genes["window"]].tolist(),
            (lefts + strands.shifts[genes["window"]]).tolist(),
            (genes["end"] - genes["begin"]).tolist(),
            genes[["is_reverse", "has_start", "has_stop"]].tolist(),
            strict=True,
        )
        details = zip(
            _calibrated(stops).tolist(),
            (parse.posteriors[best] / stops).tolist(),
            strands.triplets[genes["begin"]].tolist(),
            (parse.class_shares[TYPICAL, best] >= 0.5).tolist(),
            strict=True,
        )
        for (index, left, size, flags), detail in zip(places, details, strict=True):
            is_reverse, has_start, has_stop = flags
            posterior, exact, codon, is_typical = detail
            contig = results.get(index)
            if contig is None or size > len(contig):  # a frame without a stop, around a circle
                continue
            left %= len(contig)
            notes = {
                "start_type": CODONS[codon] if has_start else "Edge",
                "gene_class": "typical" if is_typical else "atypical",
            }
            exons, strand = (Exon(left + 1, left + size, posterior),), -1 if is_reverse else 1
            gene = Gene(contig, strand, exons, has_start, has_stop, 0, posterior, exact, notes)
            contig.genes.append(gene)
    for contig in results.values():
        contig.name_genes()
