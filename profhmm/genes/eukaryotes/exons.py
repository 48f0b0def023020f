"""Candidate sites, and the exons that pairs of them enclose."""

from typing import NamedTuple

import numpy as np

from profhmm.core.genetic_codes import CODONS
from profhmm.genes.annotated import MIN_EXON
from profhmm.genes.eukaryotes.content import Content, before
from profhmm.genes.eukaryotes.model import ACCEPTOR, CUT, DONOR, SIGNALS, SITE_NAMES, START, STOP
from profhmm.genes.eukaryotes.scores import Scores
from profhmm.genes.ranks import rank_from
from profhmm.genes.strands import Strands
from profhmm.genes.windows import MIN_GAP
from profhmm.native.kernel import inlined, kernel

_SITE_FLOOR = 0.3  # nats that the signal of a splice site must reach
_EXON_FLOOR = 4.5  # for its two sites and half its content; nearly all real exons reach it
_PLAIN_END = 3.0  # what a stop codon or a cut counts towards that
_SINGLE_EXON_ALLOWANCE = 4.0  # it has no splice sites to gain from
_SITE_TRIPLETS = {  # [triplet]: whether it makes such a site; and how far on the site lies
    START: (np.array([codon == "ATG" for codon in CODONS]), 0),
    ACCEPTOR: (np.array([codon[1:] == "AG" for codon in CODONS]), 3),
    DONOR: (np.array([codon[:2] in ("GT", "GC") for codon in CODONS]), 0),
}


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
        return chosen, (self.begin if is_opening else self.end).take(chosen)

    @property
    def kind(self) -> np.ndarray:
        """Its place in EXON_KINDS."""
        return 2 * (self.opening != START) + (self.closing != STOP)

    @property
    def key(self) -> np.ndarray:
        """A number that only equal exons share."""
        place = (self.begin << 28 | self.end) * 3 + self.frame
        return place * 25 + 5 * self.opening + self.closing


@kernel
def _find_triplets(
    triplets: np.ndarray, is_wanted: np.ndarray, first: int, step: int, places: np.ndarray
) -> int:
    count = 0
    for at in range(first, triplets.size, step):
        places[np.uint64(count)] = at
        count += is_wanted[triplets[np.uint64(at)]]
    return count


def _where(triplets: np.ndarray, is_wanted: np.ndarray, frame: int | None = None) -> np.ndarray:
    """The positions of the wanted plain triplets, in one frame or in all."""
    places = np.empty(triplets.size, np.int64)
    first, step = (0, 1) if frame is None else (frame, 3)
    return places[: _find_triplets(triplets, np.append(is_wanted, False), first, step, places)]


def _sites(triplets: np.ndarray, scores: Scores, kind: int, frame: int | None = None) -> Sites:
    is_wanted, offset = _SITE_TRIPLETS[kind]
    places, name = _where(triplets, is_wanted, frame) + offset, SITE_NAMES[kind]
    found = SIGNALS[name].placement.scores(triplets, places, scores.signals[name])[:, 0]
    if kind != START:
        kept = np.flatnonzero(found >= _SITE_FLOOR)
        places, found = places.take(kept), found.take(kept)
    return Sites(places, found.astype(float))


@inlined
def longest_allowed(counts: np.ndarray, budget: int) -> int:
    """How many partners a site may have, for all together to stay within the budget.

    Only tandem repeats of splice sites reach it.
    """
    most = 0
    for count in counts:
        most = max(most, count)
    while True:
        total = 0
        for count in counts:
            total += min(count, most)
        if total <= max(budget, counts.size):
            return most
        most = (most + 1) // 2


class _Closings(NamedTuple):
    """Where exons of one reading frame can close."""

    frame: int
    donors: Sites
    donor_sums: np.ndarray  # of the content before each
    stops: np.ndarray  # the last lies beyond all segments
    lasts: np.ndarray  # of the segments
    allow_cuts: bool


@kernel
def _close(
    openings: Sites,
    closings: _Closings,
    content: Content,
    floors: tuple[float, float],
    budget: int,
    ranges: np.ndarray,
    out: Exons,
) -> int:
    """Fill in begins, ends and closings. The second floor is for exons that end in a stop.

    ranges[:, opening] takes its first donor, their number, its stop and the end of its segment.
    """
    donors, frame = closings.donors, closings.frame
    next_stop = segment = first = beyond = count = 0
    for index, begin in enumerate(openings.places):
        next_stop = rank_from(closings.stops, next_stop, begin)
        segment = rank_from(closings.lasts, segment, begin)
        stop, last = closings.stops[next_stop], closings.lasts[segment]
        first = rank_from(donors.places, first, begin + MIN_EXON)
        beyond = rank_from(donors.places, beyond, min(stop + 3, last))
        ranges[0, index], ranges[1, index] = first, max(beyond - first, 0)
        ranges[2, index], ranges[3, index] = stop, last
    most = longest_allowed(ranges[1], budget)
    for index, begin in enumerate(openings.places):
        passed = before(content, begin, frame)
        for donor in range(ranges[0, index], ranges[0, index] + min(ranges[1, index], most)):
            score = openings.scores[index] + (closings.donor_sums[donor] - passed) / 2
            out.begin[count], out.end[count] = begin, donors.places[donor]
            out.closing[count] = DONOR
            count += score + donors.scores[donor] >= floors[0]
    for closing in (STOP, CUT):
        for index, begin in enumerate(openings.places):
            stop, last = ranges[2, index], ranges[3, index]
            if closing == STOP:
                end, floor, is_possible = stop + 3, floors[1], stop < last
            else:
                end, floor = last, floors[0]
                is_possible = closings.allow_cuts and begin + MIN_EXON <= last <= stop
            if is_possible:
                inside = before(content, min(stop, last), frame) - before(content, begin, frame)
                out.begin[count], out.end[count], out.closing[count] = begin, end, closing
                count += openings.scores[index] + inside / 2 + _PLAIN_END >= floor
    return count


def _exons_from(opening: int, openings: Sites, closings: _Closings, content: Content) -> Exons:
    sites, budget = openings.places.size, content.triplets.size // 4
    room = budget + 2 * sites + 1
    out = Exons(*np.empty((2, room), np.int64), *np.empty((3, room), np.int8))
    floors = _EXON_FLOOR, _EXON_FLOOR - _SINGLE_EXON_ALLOWANCE * (opening == START)
    count = _close(openings, closings, content, floors, budget, np.empty((4, sites), np.int64), out)
    out.frame[:count], out.opening[:count] = closings.frame, opening
    return Exons(*(column[:count].copy() for column in out))


def _without_gaps(strands: Strands, exons: Exons) -> Exons:
    unknown = np.flatnonzero(strands.bases > 3)
    is_run = unknown[MIN_GAP - 1 :] - unknown[: 1 - MIN_GAP] == MIN_GAP - 1
    runs = unknown[: 1 - MIN_GAP][is_run]  # where MIN_GAP of them begin
    lefts, rights = strands.on_forward_half(exons.begin, exons.end)
    return exons.take(np.searchsorted(runs, lefts - MIN_GAP + 1) == np.searchsorted(runs, rights))


def candidate_exons(strands: Strands, scores: Scores, content: Content, allow_cuts: bool) -> Exons:
    """The exons without an inner stop or a gap that their sites and content do not rule out."""
    triplets = strands.triplets
    firsts, lasts = strands.segments.T.copy()
    acceptors, donors = _sites(triplets, scores, ACCEPTOR), _sites(triplets, scores, DONOR)
    parts = []
    for frame in range(3):
        stops = np.append(_where(triplets, scores.model.code.is_stop, frame), strands.size)
        donor_sums = content.up_to(donors.places, frame)
        closings = _Closings(frame, donors, donor_sums, stops, lasts, allow_cuts)
        openings = {START: _sites(triplets, scores, START, frame), ACCEPTOR: acceptors}
        if allow_cuts:
            openings[CUT] = Sites(firsts, np.full(firsts.size, _PLAIN_END))
        parts += [_exons_from(kind, sites, closings, content) for kind, sites in openings.items()]
    exons = Exons(*map(np.concatenate, zip(*parts, strict=True)))
    return _without_gaps(strands, exons) if strands.has_ambiguity else exons
