"""The parts of each step's score, before they are weighted."""

from collections.abc import Iterator

import numpy as np

from profhmm.core.genetic_codes import CODONS
from profhmm.genes.contigs import LOWER_CASE
from profhmm.genes.eukaryotes.content import Content
from profhmm.genes.eukaryotes.exons import Exons, candidate_exons
from profhmm.genes.eukaryotes.graph import Graph
from profhmm.genes.eukaryotes.introns import ALONG, CUT_OFF, ENTRY, EXIT, SHORT
from profhmm.genes.eukaryotes.model import (
    ACCEPTOR,
    BRANCH_POINT,
    CUT,
    DONOR,
    EXON_KINDS,
    EXON_TAIL_MEAN,
    LONG_INTRON,
    NO_INTRON,
    SIGNALS,
    SITE_NAMES,
    START,
    STOP,
)
from profhmm.genes.eukaryotes.scores import INTRON_LANE, Scores
from profhmm.genes.ranks import KeySet
from profhmm.genes.strands import Strands
from profhmm.native.kernel import kernel

Part = tuple[str, np.ndarray, np.ndarray | float]  # its name, some steps, and its values there
_ATG = CODONS.index("ATG")
_SCANNED = 300  # bases before a start


@kernel
def _fill_transitions(exons: Exons, cells: np.ndarray) -> None:
    for index, frame in enumerate(exons.frame):
        opened = NO_INTRON if exons.opening[index] == START else (exons.begin[index] - frame) % 3
        closed = NO_INTRON if exons.closing[index] == STOP else (exons.end[index] - frame) % 3
        cells[index] = opened * (NO_INTRON + 1) + closed


def transitions(exons: Exons) -> np.ndarray:
    """Each exon's cell in the flattened table of transitions."""
    cells = np.empty(exons.begin.size, np.int64)
    _fill_transitions(exons, cells)
    return cells


def branch_odds(triplets: np.ndarray, acceptors: np.ndarray, scores: Scores) -> np.ndarray:
    """[acceptor, shift of the branch point or none]"""
    log_odds = BRANCH_POINT.scores(triplets, acceptors, scores.signals["branch point"])
    shifts = scores.tables["branch shifts"].astype(np.float32)
    odds = np.ones((acceptors.size, shifts.size), np.float32)
    odds[:, :-1] = np.exp(log_odds)
    return odds * shifts


def _site_parts(strands: Strands, exons: Exons, scores: Scores) -> Iterator[Part]:
    triplets = strands.triplets
    for kind, site_name in enumerate(SITE_NAMES):
        steps, places = exons.sites(kind)
        distinct = KeySet.of(strands.size, places)
        sites, which = distinct.members(), distinct.ranks(places)
        found = {
            name: signal.placement.scores(triplets, sites, scores.signals[name])[:, 0]
            for name, signal in SIGNALS.items()
            if signal.site == kind
        }
        found[f"{site_name} squared"] = (found[site_name] - 5) ** 2 / 10
        if kind == ACCEPTOR:
            found["branch point"] = np.log(np.einsum("as->a", branch_odds(triplets, sites, scores)))
        if kind == DONOR:
            found["GC donor"] = triplets[sites - 1] & 3 == 1
        if kind == START:
            found |= _scanning_parts(triplets, sites, scores)
        yield from ((name, steps, values.take(which)) for name, values in found.items())


@kernel
def _look_upstream(
    triplets: np.ndarray,
    starts: np.ndarray,
    is_stop: np.ndarray,
    distances: np.ndarray,
    is_later: np.ndarray,
) -> None:
    for index, start in enumerate(starts):
        distance = 1
        while distance < _SCANNED and triplets[start - distance] != _ATG:
            distance += 1
        distances[index], at = distance, start - 3
        while start - at < _SCANNED and triplets[at] != _ATG and not is_stop[triplets[at]]:
            at -= 3
        is_later[index] = triplets[at] == _ATG


def _scanning_parts(
    triplets: np.ndarray, starts: np.ndarray, scores: Scores
) -> dict[str, np.ndarray]:
    """A ribosome takes the first ATG that it meets, so a true start has none shortly before it."""
    distances, is_later = np.empty(starts.size), np.empty(starts.size, np.bool_)
    _look_upstream(
        triplets, starts, np.append(scores.model.code.is_stop, False), distances, is_later
    )
    return {"later ATG": is_later, "ATG distance": np.log((distances + 9) / 60)}


def _exon_parts(exons: Exons, scores: Scores, content: Content) -> Iterator[Part]:
    steps, lengths, kinds = np.arange(exons.begin.size), exons.end - exons.begin, exons.kind
    # The signals account for the first and last bases.
    first = exons.begin + np.where(exons.opening == START, 8, 4)
    last = np.maximum(exons.end - np.where(exons.closing == STOP, 8, 4), first)
    coding = content.between(first, last, exons.frame)
    yield "coding", steps, coding
    yield "exon as intron", steps, content.between(first, last, INTRON_LANE)
    yield "coding bases", steps, lengths / 100
    cuts = (exons.opening == CUT) * 1 + (exons.closing == CUT)
    yield "cut", steps, cuts
    yield "transitions", steps, np.log(scores.tables["transitions"]).take(transitions(exons))
    listed = np.minimum(lengths, scores.exon_lengths.shape[-1] - 1)
    # The two phases leave a third of the lengths.
    rows = np.minimum(cuts, 1) * len(EXON_KINDS) + kinds
    length = scores.exon_lengths.take(rows * scores.exon_lengths.shape[-1] + listed) + np.log(3)
    length -= (lengths - listed) / EXON_TAIL_MEAN
    for number, kind in enumerate(EXON_KINDS):
        chosen = np.flatnonzero(kinds == number)
        yield f"{kind} exon", chosen, 1.0
        yield f"{kind} length", chosen, length.take(chosen)
        bases = lengths.take(chosen)
        yield f"{kind} log length", chosen, np.log(bases / 150)
        yield f"{kind} density", chosen, coding.take(chosen) / np.sqrt(bases / 100 + 1)
    yield "gene entry", exons.sites(START)[0], np.log(scores.tables["intergenic ends"][0] / 2)


def _intron_parts(graph: Graph, scores: Scores, content: Content) -> Iterator[Part]:
    introns, steps = graph.introns, np.arange(graph.intron_steps.start, graph.intron_steps.stop)
    lengths, is_short = introns.end - introns.begin, introns.step == SHORT
    inside = content.between(introns.begin, introns.end, INTRON_LANE)
    short, long = np.flatnonzero(is_short), np.flatnonzero(~is_short)
    yield "intron content", steps, inside
    yield "long intron content", steps.take(long), inside.take(long)
    yield "short intron", steps.take(short), 1.0
    yield "intron log length", steps.take(short), np.log(lengths.take(short) / 100)
    yield "long intron", steps.compress(introns.step == ENTRY), 1.0
    yield "cut", steps.compress(introns.step == CUT_OFF), 1.0
    in_tail = lengths * (
        (introns.step == ALONG) | (introns.step == EXIT) | (introns.step == CUT_OFF)
    )
    yield "intron bases", steps, in_tail / 1000
    # An intron's bases are spared the cost of staying intergenic.
    slope = np.log(scores.tables["long intron ends"][1] / scores.tables["intergenic ends"][1])
    by_step = scores.intron_lengths[np.where(is_short, lengths, LONG_INTRON)]
    yield "intron length", steps, by_step * (is_short | (introns.step == ENTRY)) + slope * in_tail


def _masked_bases(strands: Strands, exons: Exons) -> Iterator[Part]:
    contigs = strands.contigs
    is_masked = contigs.is_masked[strands.windows["contig"]]
    if is_masked.any():
        is_lower = strands.lay_out(contigs.block.letters, 0) & LOWER_CASE > 0
        before = np.zeros(strands.half + 1, np.int32)
        np.cumsum(is_lower, out=before[1:])
        lefts, rights = strands.on_forward_half(exons.begin, exons.end)
        counts = (before[rights] - before[lefts]) * is_masked[strands.window_of(lefts)]
        yield "masked bases", np.arange(exons.begin.size), counts


def build(strands: Strands, scores: Scores, allow_cuts: bool) -> tuple[Graph, Iterator[Part]]:
    """The graph of all candidates, and the parts of its scores."""
    content = Content.of(strands, scores.content)
    exons = candidate_exons(strands, scores, content, allow_cuts)
    graph = Graph(strands, exons, scores.model.code, allow_cuts)

    def parts() -> Iterator[Part]:
        yield from _site_parts(strands, exons, scores)
        yield from _exon_parts(exons, scores, content)
        yield from _intron_parts(graph, scores, content)
        yield from _masked_bases(strands, exons)

    return graph, parts()


@kernel
def _add_part(steps: np.ndarray, values: np.ndarray, weight: float, total: np.ndarray) -> None:
    """There is a value for each step, or one for all."""
    for index, step in enumerate(steps):
        total[np.uint64(step)] += weight * values[index if values.size > 1 else 0]


def step_scores(graph: Graph, parts: Iterator[Part], weights: dict[str, float]) -> np.ndarray:
    total = np.zeros(graph.steps.size)
    for name, steps, values in parts:
        _add_part(steps, np.ascontiguousarray(values, float), float(weights[name]), total)
    return total
