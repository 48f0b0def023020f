"""What contigs tell of their origin: the genetic code, and whether they are one genome."""

import numpy as np

from profhmm.core.genetic_codes import genetic_code
from profhmm.core.messages import log
from profhmm.genes.contigs import Contigs
from profhmm.genes.prokaryotes.builtin import BACTERIAL_CODE, TOP_LEVEL, BuiltinModels, gc_level
from profhmm.genes.prokaryotes.candidates import Batch
from profhmm.genes.prokaryotes.parse import Parse, parse_plausible
from profhmm.genes.prokaryotes.scores import builtin_scores
from profhmm.genes.strands import Strands
from profhmm.genes.windows import WINDOW

MYCOPLASMA_CODE = 4
_SAMPLES, _SAMPLE_BASES = 40, 4000  # stretches that vote on the genetic code
_CODE_EVIDENCE = 4.0  # nats by which a stretch must favour code 4
# Nearly all users of code 4 are AT-rich, so a short contig needs more evidence the richer in GC.
_CODE_4_GC, _CODE_4_MAX_GC = 0.35, 0.5
# An assembly is mixed when over a twentieth of it lies this far from its median GC content.
_FOREIGN_GC, _FOREIGN_SHARE = 0.12, 0.05
_NATIVE_GC, _NATIVE_SHARE = 0.08, 0.6  # what a mixed assembly needs for training to go on


def _code_votes(
    builtin: BuiltinModels, contigs: Contigs, chosen: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spread stretches: their contigs, and the nats by which each favours code 4."""
    lengths = contigs.lengths[chosen]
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
    usual = parse_plausible(batch, builtin_scores(builtin, level, BACTERIAL_CODE))
    other = parse_plausible(batch, builtin_scores(builtin, level, MYCOPLASMA_CODE))
    return samples["contig"], other.log_odds - usual.log_odds


def _majority_code(votes: np.ndarray) -> int:
    return MYCOPLASMA_CODE if votes.sum() > _CODE_EVIDENCE else BACTERIAL_CODE


def detected_code(builtin: BuiltinModels, contigs: Contigs, chosen: np.ndarray) -> int:
    return _majority_code(_code_votes(builtin, contigs, chosen)[1])


def users_of_code_4(
    builtin: BuiltinModels, level: int, contigs: Contigs, parses: list[Parse]
) -> np.ndarray:
    """[contig], judged one by one. The parses are by the built-in model of this GC level."""
    evidence, gc = np.zeros(len(contigs)), level / TOP_LEVEL
    if gc <= _CODE_4_MAX_GC:
        for usual in parses:
            other = parse_plausible(usual.batch, builtin_scores(builtin, level, MYCOPLASMA_CODE))
            np.add.at(evidence, usual.strands.windows["contig"], other.log_odds - usual.log_odds)
    return evidence > _CODE_EVIDENCE * max((gc / _CODE_4_GC) ** 3, 1)


def main_genome(
    builtin: BuiltinModels, contigs: Contigs, code: int | None
) -> tuple[np.ndarray, int]:
    """The contigs to treat as one genome, which are all unless the input is mixed; its code."""
    everything, sizes, gc = np.arange(len(contigs)), contigs.plain_bases, contigs.gc
    if not sizes.any():
        return everything, code or BACTERIAL_CODE
    away = np.abs(gc - np.quantile(gc, 0.5, weights=sizes, method="inverted_cdf"))
    away -= 1 / np.sqrt(np.maximum(sizes, 1))  # what chance gives a short contig
    native = everything
    if sizes[away > _FOREIGN_GC].sum() > _FOREIGN_SHARE * sizes.sum():
        native = everything[away < _NATIVE_GC]
    if code is None:
        owners, votes = _code_votes(builtin, contigs, native)
        code = _majority_code(votes)
        # Single stretches often lean the wrong way, but seldom by much.
        if code == MYCOPLASMA_CODE:
            dissent = votes < -5 * _CODE_EVIDENCE
        else:
            dissent = votes > 2 * _CODE_EVIDENCE
        if dissent.sum() >= 3 and owners.min() < owners.max():
            native = native[:0]
    if sizes[native].sum() < _NATIVE_SHARE * sizes.sum():
        native = native[:0]
    if native.size < everything.size:
        log.warning(
            "%s: this looks like a mix of genomes, so %s of its %s contigs are each annotated "
            "on their own, as with --meta",
            contigs.block.source,
            f"{everything.size - native.size:,}",
            f"{everything.size:,}",
        )
    return native, code
