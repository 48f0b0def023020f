"""Candidate genes: every start of every open reading frame that the content does not rule out."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from profhmm.core.threads import lazy
from profhmm.genes.prokaryotes.builtin import LEVEL_RANGE, TOP_LEVEL
from profhmm.genes.prokaryotes.model import (
    CLASSES,
    GAP_TAIL_MEAN,
    LENGTH_TAIL_MEAN,
    MIN_CODONS,
    MIN_CUT_CODONS,
)
from profhmm.genes.prokaryotes.scores import START, STOP, Scores
from profhmm.genes.strands import AMBIGUOUS, TRIPLETS, Strands
from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import lane_max, load_four, store

GC_RADIUS = 400  # bases on each side that set the local GC content
_ZEROS = CLASSES * AMBIGUOUS  # a cell of the content tables that scores nothing
_TAIL_SLOPE = 3 / GAP_TAIL_MEAN - 1 / LENGTH_TAIL_MEAN

CANDIDATE = np.dtype(
    [
        ("begin", np.int64),  # on its own strand, of the first whole codon
        ("end", np.int64),  # after the stop codon
        ("left", np.int32),  # on the forward half; a cut gene reaches the end of its window
        ("right", np.int32),
        ("window", np.int32),
        ("stop_number", np.int32),  # only the candidates with this stop share it
        ("is_reverse", np.bool_),
        ("has_start", np.bool_),
        ("has_stop", np.bool_),
        ("is_owned", np.bool_),  # its left end lies in the core of its window
        ("content", np.float32, CLASSES),  # [class]: the score of the codons between start and stop
        ("rough_score", np.float64),  # in its better class, without the start signals
    ],
    align=True,
)


@inlined
def _length_score(lengths: np.ndarray, cuts: int, codons: int) -> float:
    listed = min(codons, lengths.shape[1] - 1)
    return lengths[cuts, listed] + (codons - listed) * _TAIL_SLOPE


@inlined
def _keep_best_starts(found: np.ndarray, first: int, count: int, least: float) -> int:
    for index in range(first, count):
        found[first] = found[index]
        first += found[index].rough_score >= least
    return first


@inlined
def _record(gene: Any, begin: int, end: int, has_start: bool, has_stop: bool, score: float) -> None:
    gene.begin, gene.end, gene.rough_score = begin, end, score
    gene.has_start, gene.has_stop = has_start, has_stop


@inlined
def _place(gene: Any, segments: np.ndarray, cores: np.ndarray, segment: int, size: int) -> None:
    near = gene.begin if gene.has_start else segments[segment, 0]
    far = gene.end if gene.has_stop else segments[segment, 1]
    gene.is_reverse = 2 * segment >= len(segments)
    if gene.is_reverse:
        gene.left, gene.right, gene.window = size - far, size - near, len(segments) - 1 - segment
    else:
        gene.left, gene.right, gene.window = near, far, segment
    gene.is_owned = cores[gene.window, 0] <= gene.left < cores[gene.window, 1]


@kernel
def _scan(
    triplets: np.ndarray,
    levels: np.ndarray,
    segments: np.ndarray,
    cores: np.ndarray,
    roles: np.ndarray,
    genome_content: np.ndarray,
    local_content: np.ndarray,
    classes: np.ndarray,
    end_codons: np.ndarray,
    lengths: np.ndarray,
    allow_cuts: bool,
    floor: float,
    margin: float,
    stops: np.ndarray,
    found: np.ndarray,
) -> int:
    """Walk upstream from each stop, a class in each lane. Returns -1 if `found` is too small."""
    count = 0
    for segment in range(len(segments)):
        first, last = segments[segment, 0], segments[segment, 1]
        for frame in range(3):
            stops[0], listed = first + frame - 3, 1
            for at in range(first + frame, last - 2, 3):
                stops[np.uint64(listed)] = at
                listed += roles[triplets[np.uint64(at)]] == STOP
            stops[listed] = last - (last - first - frame) % 3  # where the open end would stop
            for orf in range(listed):
                begin, has_stop = stops[orf] + 3, orf + 1 < listed
                end = stops[orf + 1] + 3 * has_stop
                shortest = 3 * (MIN_CODONS if has_stop and orf else MIN_CUT_CODONS)
                if end - begin < shortest or not (has_stop or allow_cuts):
                    continue
                if count + (end - begin) // 3 >= found.size:
                    return -1
                orf_first, best, content = count, -np.inf, load_four(genome_content, _ZEROS)
                stop_score = end_codons[triplets[end - 3]] if has_stop else 0.0
                following = AMBIGUOUS if has_stop else triplets[end - 3]
                for at in range(end - 6, begin - 1, -3):
                    codon = triplets[np.uint64(at)]
                    cell = CLASSES * (codon * TRIPLETS + following)
                    content += load_four(genome_content, cell) + load_four(
                        local_content, cell + levels[np.uint64(at + 4)] * genome_content.size
                    )
                    following = codon
                    if roles[codon] == START:
                        codons = (end - at) // 3
                        score = lane_max(content + load_four(classes, 0)) + stop_score
                        score += _length_score(lengths, 1 - has_stop, codons) + end_codons[codon]
                        _record(found[count], at, end, True, has_stop, score)
                        store(found[count].content, 0, content)
                        long_enough = codons >= (MIN_CODONS if has_stop else MIN_CUT_CODONS)
                        count += long_enough & (score >= floor)
                        best = max(best, score if long_enough else -np.inf)
                if orf == 0 and allow_cuts:
                    score = lane_max(content + load_four(classes, 0)) + stop_score
                    score += _length_score(lengths, 2 - has_stop, (end - begin) // 3)
                    _record(found[count], begin, end, False, has_stop, score)
                    store(found[count].content, 0, content)
                    count += score >= floor
                count = _keep_best_starts(found, orf_first, count, best - margin)
                for gene in found[orf_first:count]:
                    gene.stop_number = orf_first
                    _place(gene, segments, cores, segment, triplets.size)
    return count


@inlined
def _order_by_digit(
    genes: np.ndarray, shift: int, counters: np.ndarray, given: np.ndarray, ordered: np.ndarray
) -> None:
    """A pass of a radix sort by right end. The counters are zero, and a power of two."""
    mask, earlier = counters.size - 1, 0
    for gene in genes:
        counters[gene.right >> shift & mask] += 1
    for digit, count in enumerate(counters):
        counters[digit] = earlier
        earlier += count
    for index in given:
        digit = genes[index].right >> shift & mask
        ordered[counters[digit]] = index
        counters[digit] += 1


@kernel
def _sort_by_right(
    genes: np.ndarray, bits: int, counters: np.ndarray, orders: np.ndarray, out: np.ndarray
) -> None:
    for index in range(genes.size):
        orders[0, index] = index
    for digit in range(2):
        _order_by_digit(genes, digit * bits, counters[digit], orders[digit], orders[1 - digit])
    for place, index in enumerate(orders[0]):
        out[place] = genes[index]


@kernel
def _score_classes(
    genes: np.ndarray,
    triplets: np.ndarray,
    classes: np.ndarray,
    end_codons: np.ndarray,
    lengths: np.ndarray,
    best: np.ndarray,
    below: np.ndarray,
) -> None:
    for index, gene in enumerate(genes):
        cuts = 2 - gene.has_start - gene.has_stop
        shared = _length_score(lengths, cuts, (gene.end - gene.begin) // 3)
        shared += end_codons[triplets[gene.begin]] if gene.has_start else 0.0
        shared += end_codons[triplets[gene.end - 3]] if gene.has_stop else 0.0
        best[index] = lane_max(load_four(gene.content, 0) + load_four(classes, 0)) + shared
        for kind in range(CLASSES):
            below[kind, index] = gene.content[kind] + classes[kind] + shared - best[index]


@dataclass(frozen=True)
class Batch:
    """Windows that are parsed together."""

    strands: Strands
    allow_cuts: bool

    @lazy
    def gc_levels(self) -> np.ndarray:
        return self.strands.gc_levels(GC_RADIUS, TOP_LEVEL).clip(*LEVEL_RANGE)

    def candidates(self, scores: Scores, floor: float, margin: float) -> np.ndarray:
        """Those that score at least `floor`, and within `margin` of the best with the same stop.

        They come in the order of their right ends.
        """
        strands, count, capacity = self.strands, -1, self.strands.half // 16
        stops = np.empty(strands.half // 3, np.int64)
        while count < 0:
            capacity *= 2
            found = np.empty(capacity, CANDIDATE)
            count = _scan(
                strands.triplets,
                self.gc_levels,
                strands.segments,
                strands.cores,
                scores.roles,
                scores.genome_content,
                scores.local_content,
                scores.classes,
                scores.end_codons,
                scores.lengths,
                self.allow_cuts,
                float(floor),
                float(margin),
                stops,
                found,
            )
        bits, ordered = (strands.half.bit_length() + 1) // 2, np.empty(count, CANDIDATE)
        counters, orders = np.zeros((2, 1 << bits), np.int32), np.empty((2, count), np.int32)
        _sort_by_right(found[:count], bits, counters, orders, ordered)
        return ordered

    def base_scores(self, genes: np.ndarray, scores: Scores) -> tuple[np.ndarray, np.ndarray]:
        """All of each gene's score but that of the signals around its start; and [class, gene],
        the share of each class in it."""
        triplets = self.strands.triplets
        best, odds = np.empty(genes.size), np.empty((CLASSES, genes.size))
        _score_classes(
            genes, triplets, scores.classes, scores.end_codons, scores.lengths, best, odds
        )
        total = np.exp(odds, out=odds).sum(axis=0)
        return best + np.log(total), odds / total
