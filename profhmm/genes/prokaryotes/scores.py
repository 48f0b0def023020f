"""A model as the log-odds tables that the kernels read. Scores are in nats."""

from functools import cache

import numpy as np

from profhmm.core.genetic_codes import genetic_code
from profhmm.core.threads import lazy
from profhmm.genes.durations import at_least, bin_of, length_probabilities
from profhmm.genes.markov import by_triplet, codon_chain
from profhmm.genes.prokaryotes.builtin import LEVEL_RANGE, TOP_LEVEL, BuiltinModels
from profhmm.genes.prokaryotes.model import (
    CLASSES,
    CONVERGENT,
    GAP_EDGES,
    GAP_TAIL_MEAN,
    LEADERS,
    LENGTH_EDGES,
    LENGTH_TAIL_MEAN,
    MAX_GAP,
    MAX_OVERLAP,
    SAME_STRAND,
    START_CONTEXT,
    TYPICAL,
    ProkaryoteModel,
    Tables,
)
from profhmm.genes.signals import log_odds_table
from profhmm.genes.strands import TRIPLETS

SENSE, START, STOP = range(3)
CONTIG_END = 3  # follows the three orientations in the table of gaps
_CODONS, _DISTANCES = np.arange(LENGTH_EDGES[-1] + 1), np.arange(-MAX_OVERLAP, MAX_GAP + 1)
GAP_BINS = bin_of(GAP_EDGES, _DISTANCES)  # [distance + MAX_OVERLAP]
_GAP_WIDTHS = np.append(np.diff(GAP_EDGES), GAP_TAIL_MEAN)

# DNA varies far more from place to place than one Markov chain does, so the chains overstate
# their evidence. These factors discount it; the lack of stop codons keeps its full worth.
CONTENT_WEIGHT, CONTEXT_WEIGHT, OPEN_FRAME_WEIGHT = 0.5, 0.35, 1.1
# Most false genes are short, so the odds of a whole gene are tilted by a power of its length.
_TILT_POWER, _TILT_NEUTRAL, _TILT_UP_TO = 1.5, 80, 200  # codons
_TILT = (np.minimum(_CODONS, _TILT_UP_TO) / _TILT_NEUTRAL) ** _TILT_POWER
_CUT_BONUS = 0.5
_OVERLAP_COST = 0.03  # per base that two genes both claim as evidence
_BY_DISTANCE = _DISTANCES / GAP_TAIL_MEAN + _OVERLAP_COST * np.minimum(_DISTANCES + 4, 0)


def _log(probabilities: np.ndarray) -> np.ndarray:
    return np.log(np.maximum(probabilities, 1e-30))


@cache
def _local_content(builtin: BuiltinModels, code_number: int) -> np.ndarray:
    """[GC level, codon before, codon, class]. The typical class has the intergenic part alone."""
    code, (lowest, highest) = genetic_code(code_number), LEVEL_RANGE
    table = np.zeros((highest + 1, TRIPLETS, TRIPLETS, CLASSES), np.float32)
    for level in range(lowest, highest + 1):
        gc = level / TOP_LEVEL
        null = codon_chain(builtin.table("intergenic", gc).astype(np.float32))
        open_frame = -np.log(null @ ~code.is_stop)[:, None]
        shared = (OPEN_FRAME_WEIGHT - CONTENT_WEIGHT) * open_frame - CONTENT_WEIGHT * np.log(null)
        coding = CONTENT_WEIGHT * _log(builtin.atypical(gc, code).astype(np.float32))
        table[level, :64, :64, TYPICAL] = shared
        table[level, :64, :64, TYPICAL + 1 :] = np.moveaxis(coding + shared, 0, -1)
    return table


def _genome_content(model: ProkaryoteModel, builtin: BuiltinModels) -> np.ndarray:
    """[codon before, codon, class]: what the genome adds to the local content.

    Intergenic DNA follows the local GC content, and departs from that as this genome does.
    """
    departure = model.tables.intergenic / builtin.table("intergenic", model.gc)
    table = np.zeros((TRIPLETS, TRIPLETS, CLASSES), np.float32)
    table[:64, :64, TYPICAL] = CONTENT_WEIGHT * _log(model.tables.coding / codon_chain(departure))
    return table


def _roles(model: ProkaryoteModel) -> np.ndarray:
    """[triplet]: SENSE, START or STOP."""
    roles = np.where(model.code.is_stop, STOP, START * (model.tables.start_codons > 0))
    return np.append(roles, SENSE).astype(np.uint8)


def _end_codons(model: ProkaryoteModel) -> np.ndarray:
    """[triplet], as a start or a stop."""
    either = model.tables.start_codons + model.tables.stop_codons
    return by_triplet(_log(either / model.backgrounds.words.sum(axis=1)))


def _lengths(tables: Tables) -> np.ndarray:
    """[ends that are cut off, codons], up to the geometric tail."""
    whole = length_probabilities(LENGTH_EDGES, tables.lengths, LENGTH_TAIL_MEAN)
    one_cut = at_least(whole, LENGTH_TAIL_MEAN)
    two_cuts = 3 * at_least(one_cut, LENGTH_TAIL_MEAN)
    table = _log(np.array([whole * _TILT, one_cut, two_cuts]))
    return table + 3 * _CODONS / GAP_TAIL_MEAN + _CUT_BONUS * np.arange(3)[:, None]


def _gaps(tables: Tables) -> np.ndarray:
    """[orientation or CONTIG_END, distance + MAX_OVERLAP]; the last column is the tail."""
    same, opposite = tables.orientations
    gaps = (tables.gaps / _GAP_WIDTHS).take(GAP_BINS, axis=1) * [[same], [opposite], [opposite]]
    any_gap = gaps[SAME_STRAND] + gaps[CONVERGENT:].mean(axis=0)
    table = _log(np.vstack([gaps, at_least(any_gap, GAP_TAIL_MEAN)]))
    # In ATGA, TAATG and TTAA two codons share bases, which must not count as evidence twice.
    table[SAME_STRAND, MAX_OVERLAP - 1] -= np.log(4)
    table[[SAME_STRAND, CONVERGENT], MAX_OVERLAP - 4] -= np.log(16)
    return table + _BY_DISTANCE


def _start_context(model: ProkaryoteModel) -> np.ndarray:
    background, codon = model.backgrounds.start_context, -START_CONTEXT.offset
    context = model.tables.start_context.copy()
    context[codon : codon + 3] = background[codon : codon + 3]  # it has a table of its own
    return log_odds_table(context, background) * np.float32(CONTEXT_WEIGHT)


class Scores:
    """Gap and length scores are relative to the geometric tail of the gaps, which so scores 0."""

    def __init__(self, model: ProkaryoteModel, builtin: BuiltinModels) -> None:
        self.model, self.builtin, self.tables = model, builtin, model.tables
        self.local_content = _local_content(builtin, model.genetic_code)
        self.classes = _log(self.tables.classes).astype(np.float32)
        self.end_codons = _end_codons(model)
        self.lengths = _lengths(self.tables)
        self.gaps = _gaps(self.tables)
        self.start_context = _start_context(model)
        motifs = log_odds_table(self.tables.motifs, model.backgrounds.intergenic)
        self.motifs = motifs.reshape(len(LEADERS), -1, TRIPLETS, TRIPLETS)

    @lazy
    def genome_content(self) -> np.ndarray:
        """Like `roles`, only a scan needs it, and most rounds of training have none."""
        return _genome_content(self.model, self.builtin)

    @lazy
    def roles(self) -> np.ndarray:
        return _roles(self.model)


@cache
def builtin_scores(builtin: BuiltinModels, level: int, code_number: int) -> Scores:
    return Scores(builtin.at_level(level, code_number), builtin)
