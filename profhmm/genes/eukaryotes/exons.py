"""Candidate sites, and the exons that pairs of them enclose."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from profhmm.core.genetic_codes import CODONS
from profhmm.core.sequences import offsets
from profhmm.genes.annotated import MIN_EXON
from profhmm.genes.eukaryotes.model import ACCEPTOR, CUT, DONOR, SIGNALS, SITE_NAMES, START, STOP
from profhmm.genes.eukaryotes.scores import Scores
from profhmm.genes.strands import TRIPLETS, Strands
from profhmm.genes.windows import MIN_GAP
from profhmm.native.kernel import kernel
from profhmm.native.vector import convert, load_four, store

_SITE_FLOOR = 0.3  # nats that the signal of a splice site must reach
_EXON_FLOOR = 4.5  # for its two sites and half its content; nearly all real exons reach it
_PLAIN_END = 3.0  # what a stop codon or a cut counts towards that


class Sites(NamedTuple):
    places: np.ndarray
    scores: np.ndarray


class Exons(NamedTuple):
    """Arrays with an entry for each exon. Positions are on the exon's own strand."""

    begin: np.ndarray
    end: np.ndarray
    frame: np.ndarray  # the position % 3 of its codons
    opening: np.ndarray  # START, ACCEPTOR or CUT
    closing: np.ndarray  # DONOR, STOP or CUT

    def take(self, chosen: np.ndarray) -> "Exons":
        return Exons(*(column[chosen] for column in self))

    def sites(self, kind: int) -> tuple[np.ndarray, np.ndarray]:
        """The exons that have such a site, and its position."""
        is_opening = kind in (START, ACCEPTOR)
        chosen = np.flatnonzero((self.opening if is_opening else self.closing) == kind)
        return chosen, (self.begin if is_opening else self.end)[chosen]

    @property
    def kind(self) -> np.ndarray:
        """Its place in EXON_KINDS."""
        return 2 * (self.opening != START) + (self.closing != STOP)

    @property
    def key(self) -> np.ndarray:
        return (
            ((self.begin << 28 | self.end) * 3 + self.frame) * 25 + 5 * self.opening + self.closing
        )


@kernel
def _accumulate(triplets: np.ndarray, table: np.ndarray, sums: np.ndarray) -> None:
    total, place = load_four(sums, 0), 0
    for at in range(6, triplets.size):
        cell = (place * TRIPLETS + triplets[np.uint64(at - 5)]) * TRIPLETS + triplets[
            np.uint64(at - 2)
        ]
        store(sums, 4 * at, total)
        total += convert(load_four(table, 4 * cell), np.float64)
        place = 0 if place == 2 else place + 1


def running_sums(strands: Strands, table: np.ndarray) -> np.ndarray:
    """[position, lane]: the content score of all bases before it."""
    sums = np.empty((strands.size, 4))
    sums[:6] = 0
    _accumulate(strands.triplets, table, sums)
    return sums


def pairs(firsts: np.ndarray, lasts: np.ndarray, budget: int) -> tuple[np.ndarray, np.ndarray]:
    """Each (n, m) with firsts[n] <= m < lasts[n].

    Past the budget, which only tandem repeats of splice sites reach, the longest ranges are cut.
    """
    counts = np.maximum(lasts - firsts, 0)
    while counts.sum() > max(budget, counts.size):
        counts = np.minimum(counts, (counts.max() + 1) // 2)
    owners = np.repeat(np.arange(counts.size), counts)
    return owners, np.arange(owners.size) + (firsts - offsets(counts)[:-1])[owners]


def _where(triplets: np.ndarray, is_wanted: list[bool] | np.ndarray) -> np.ndarray:
    table = bytes(map(bool, is_wanted)).ljust(256, b"\0")
    return np.flatnonzero(np.frombuffer(triplets.tobytes().translate(table), np.bool_))


def _sites(strands: Strands, scores: Scores, allow_cuts: bool, floor: float) -> dict[int, Sites]:
    triplets = strands.triplets
    dinucleotides = {
        START: _where(triplets, [codon == "ATG" for codon in CODONS]),
        ACCEPTOR: _where(triplets, [codon[1:] == "AG" for codon in CODONS]) + 3,
        DONOR: _where(triplets, [codon[:2] in ("GT", "GC") for codon in CODONS]),
    }
    firsts = strands.segments[: None if allow_cuts else 0, 0]
    sites = {CUT: Sites(firsts, np.full(firsts.size, _PLAIN_END))}
    for kind, places in dinucleotides.items():
        name = SITE_NAMES[kind]
        found = SIGNALS[name].placement.scores(triplets, places, scores.signals[name])[:, 0]
        kept = np.flatnonzero((found >= floor) | (kind == START))
        sites[kind] = Sites(places[kept], found[kept])
    return sites


def _closings(
    strands: Strands, begins: np.ndarray, stops: np.ndarray, donors: Sites, allow_cuts: bool
) -> Iterator[tuple[int, np.ndarray, Sites]]:
    """For each way to close an exon: which of the begins, and where. `stops` are in their frame."""
    lasts = strands.segments[:, 1]
    stop, last = stops[np.searchsorted(stops, begins)], lasts[np.searchsorted(lasts, begins)]
    which, chosen = pairs(
        np.searchsorted(donors.places, begins + MIN_EXON),
        np.searchsorted(donors.places, np.minimum(stop + 3, last)),
        strands.size // 4,
    )
    yield DONOR, which, Sites(donors.places[chosen], donors.scores[chosen])
    which = np.flatnonzero(stop < last)
    yield STOP, which, Sites(stop[which] + 3, np.full(which.size, _PLAIN_END))
    which = np.flatnonzero((stop >= last) & (last >= begins + MIN_EXON) & allow_cuts)
    yield CUT, which, Sites(last[which], np.full(which.size, _PLAIN_END))


def _without_gaps(strands: Strands, exons: Exons) -> Exons:
    unknown = np.flatnonzero(strands.bases > 3)
    is_run = unknown[MIN_GAP - 1 :] - unknown[: 1 - MIN_GAP] == MIN_GAP - 1
    runs = unknown[: 1 - MIN_GAP][is_run]  # where MIN_GAP of them begin
    lefts, rights = strands.on_forward_half(exons.begin, exons.end)
    return exons.take(np.searchsorted(runs, lefts - MIN_GAP + 1) == np.searchsorted(runs, rights))


def candidate_exons(strands: Strands, scores: Scores, sums: np.ndarray, allow_cuts: bool) -> Exons:
    """The exons without an inner stop or a gap that their sites and content do not rule out."""
    sites = _sites(strands, scores, allow_cuts, _SITE_FLOOR)
    all_stops, parts = _where(strands.triplets, scores.model.code.is_stop), []
    stops = [np.append(all_stops[all_stops % 3 == frame], strands.size) for frame in range(3)]
    for frame, opening in product(range(3), (START, ACCEPTOR, CUT)):
        begins, opened = sites[opening]
        if opening == START:
            begins, opened = begins[begins % 3 == frame], opened[begins % 3 == frame]
        for closing, which, (ends, closed) in _closings(
            strands, begins, stops[frame], sites[DONOR], allow_cuts
        ):
            near = begins[which]
            content = sums[ends - 3 * (closing == STOP), frame] - sums[near, frame]
            is_gene = opening == START and closing == STOP  # it has no splice sites to gain from
            floor = _EXON_FLOOR - 4 * is_gene
            kept = np.flatnonzero(opened[which] + content / 2 + closed >= floor)
            labels = (np.full(kept.size, label, np.int8) for label in (frame, opening, closing))
            parts.append((near[kept], ends[kept], *labels))
    exons = Exons(*map(np.concatenate, zip(*parts, strict=True)))
    return _without_gaps(strands, exons) if strands.has_ambiguity else exons
