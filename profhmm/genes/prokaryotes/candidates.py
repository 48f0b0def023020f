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
        ("frame", np.int32),  # a number that only the candidates with this stop have
        ("is_reverse", np.bool_),
        ("has_start", np.bool_),
        ("has_stop", np.bool_),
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
def _place(gene: Any, segments: np.ndarray, segment: int, size: int) -> None:
    near = gene.begin if gene.has_start else segments[segment, 0]
    far = gene.end if gene.has_stop else segments[segment, 1]
    gene.is_reverse = 2 * segment >= len(segments)
    if gene.is_reverse:
        gene.left, gene.right, gene.window = size - far, size - near, len(segments) - 1 - segment
    else:
        gene.left, gene.right, gene.window = near, far, segment


@kernel
def _scan(
    triplets: np.ndarray,
    levels: np.ndarray,
    segments: np.ndarray,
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
                    gene.frame = orf_first
                    _place(gene, segments, segment, triplets.size)
    return count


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
        return found.take(
            np.argsort(found["right"][:count].astype(np.int64) << 32 | np.arange(count))
        )

    def base_scores(self, genes: np.ndarray, scores: Scores) -> np.ndarray:
        """[gene, class]: all of a gene's score but that of the signals around its start."""
        triplets, codons = self.strands.triplets, (genes["end"] - genes["begin"]) // 3
        listed = np.minimum(codons, scores.lengths.shape[1] - 1)
        shared = (
            scores.lengths[2 - genes["has_start"].astype(int) - genes["has_stop"], listed]
            + (codons - listed) * _TAIL_SLOPE
            + scores.end_codons[triplets[genes["begin"]]] * genes["has_start"]
            + scores.end_codons[triplets[genes["end"] - 3]] * genes["has_stop"]
        )
        return genes["content"] + scores.classes + shared[:, None]
