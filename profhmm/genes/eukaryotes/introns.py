"""The steps of all introns that can join a set of exons, each in the direction of its strand.

A long intron passes through a chain of nodes, one chain for each set of stop codons that the bases
before it could become.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from profhmm.core.genetic_codes import GeneticCode
from profhmm.genes.annotated import MIN_INTRON
from profhmm.genes.eukaryotes.exons import Exons, longest_allowed
from profhmm.genes.eukaryotes.model import ACCEPTOR, DONOR, LONG_INTRON
from profhmm.genes.ranks import KeySet, rank_from
from profhmm.genes.strands import Strands
from profhmm.native.kernel import inlined, kernel

# The steps of an intron: all of a short one; into, along and out of a chain; from or to a cut.
SHORT, ENTRY, ALONG, EXIT, CUT_OFF = range(5)
INTERGENIC, AFTER_EXON, BEFORE_EXON, _CHAIN = 0, 1, 4, 7  # states; add the phase or the chain
_MAX_CUT_INTRON = 20_000


class Introns(NamedTuple):
    """Arrays with an entry for each step."""

    begin: np.ndarray
    end: np.ndarray
    step: np.ndarray
    begin_state: np.ndarray
    end_state: np.ndarray


class _Junctions(NamedTuple):
    """The splice sites of one phase, in the order of their positions."""

    phase: int
    donors: np.ndarray
    acceptors: np.ndarray
    triplets: np.ndarray
    firsts: np.ndarray  # of the segments
    lasts: np.ndarray
    classes: np.ndarray  # from `_split_stops`
    dangers: np.ndarray


@cache
def _split_stops(code: GeneticCode, phase: int) -> tuple[np.ndarray, np.ndarray]:
    """Classes of the triplets that begin a split codon, and [class, triplet that ends it]: whether
    the codon may be a stop. Each triplet lies where the codon would if there were no intron."""
    kept = 4 ** (3 - phase)
    is_stop = code.is_stop[np.arange(64)[:, None] // kept * kept + np.arange(64) % kept]
    is_stop = np.pad(is_stop & (phase > 0), (0, 1), mode="maximum")
    dangers, classes = np.unique(is_stop, axis=0, return_inverse=True)
    return classes, np.ascontiguousarray(dangers)


@inlined
def _add(out: Introns, count: int, begin: int, end: int, step: int, states: tuple[int, int]) -> int:
    out.begin[count], out.end[count], out.step[count] = begin, end, step
    out.begin_state[count], out.end_state[count] = states
    return count + 1


@inlined
def _add_short(sites: _Junctions, budget: int, ranges: np.ndarray, out: Introns) -> int:
    """ranges[0 or 1, donor] takes the first of its acceptors, and their number."""
    phase, segment, first, beyond, count = sites.phase, 0, 0, 0, 0
    for index, donor in enumerate(sites.donors):
        segment = rank_from(sites.lasts, segment, donor)
        first = rank_from(sites.acceptors, first, donor + MIN_INTRON)
        beyond = rank_from(sites.acceptors, beyond, min(donor + LONG_INTRON, sites.lasts[segment]))
        ranges[0, index], ranges[1, index] = first, max(beyond - first, 0)
    most = longest_allowed(ranges[1], budget)
    for index, donor in enumerate(sites.donors):
        danger = sites.dangers[sites.classes[sites.triplets[donor - phase]]]
        for acceptor in sites.acceptors[ranges[0, index] :][: min(ranges[1, index], most)]:
            if not danger[sites.triplets[acceptor - phase]]:
                states = AFTER_EXON + phase, BEFORE_EXON + phase
                count = _add(out, count, donor, acceptor, SHORT, states)
    return count


@inlined
def _add_chain(sites: _Junctions, number: int, chain: int, out: Introns, count: int) -> int:
    """Long introns after the triplets of class `number`. `chain` is their state."""
    phase, first_entry, segment = sites.phase, count, 0
    for donor in sites.donors:
        segment = rank_from(sites.lasts, segment, donor)
        is_in_class = sites.classes[sites.triplets[donor - phase]] == number
        if is_in_class and donor + LONG_INTRON < sites.lasts[segment]:
            states = AFTER_EXON + phase, chain
            count = _add(out, count, donor, donor + LONG_INTRON - 1, ENTRY, states)
    links, segment = out.end[first_entry:count], 0
    for index in range(links.size - 1):
        segment = rank_from(sites.lasts, segment, links[index])
        if links[index + 1] < sites.lasts[segment]:
            count = _add(out, count, links[index], links[index + 1], ALONG, (chain, chain))
    passed = segment = 0
    for acceptor in sites.acceptors:
        segment = rank_from(sites.lasts, segment, acceptor)
        passed = rank_from(links, passed, acceptor)
        is_safe = not sites.dangers[number, sites.triplets[acceptor - phase]]
        if is_safe and passed > 0 and links[passed - 1] >= sites.firsts[segment]:
            states = chain, BEFORE_EXON + phase
            count = _add(out, count, links[passed - 1], acceptor, EXIT, states)
    return count


@inlined
def _add_cut(sites: _Junctions, out: Introns, count: int) -> int:
    segment = 0
    for acceptor in sites.acceptors:
        segment = rank_from(sites.lasts, segment, acceptor)
        if acceptor - sites.firsts[segment] < _MAX_CUT_INTRON:
            states = INTERGENIC, BEFORE_EXON + sites.phase
            count = _add(out, count, sites.firsts[segment], acceptor, CUT_OFF, states)
    segment = 0
    for donor in sites.donors:
        segment = rank_from(sites.lasts, segment, donor)
        if sites.lasts[segment] - donor < _MAX_CUT_INTRON:
            states = AFTER_EXON + sites.phase, INTERGENIC
            count = _add(out, count, donor, sites.lasts[segment], CUT_OFF, states)
    return count


@kernel
def _fill_steps(
    sites: _Junctions,
    first_chain: int,
    allow_cuts: bool,
    budget: int,
    ranges: np.ndarray,
    out: Introns,
) -> int:
    count = _add_short(sites, budget, ranges, out)
    for number in range(len(sites.dangers)):
        count = _add_chain(sites, number, first_chain + number, out, count)
    return _add_cut(sites, out, count) if allow_cuts else count


def _by_phase(strands: Strands, exons: Exons, kind: int) -> list[np.ndarray]:
    """The distinct sites of this kind that exons have in each phase."""
    chosen, places = exons.sites(kind)
    phases = (places - exons.frame.take(chosen)) % 3
    keys = KeySet.of(3 * strands.size, phases * strands.size + places).members()
    parts = np.split(keys, np.searchsorted(keys, [strands.size, 2 * strands.size]))
    return [part - phase * strands.size for phase, part in enumerate(parts)]


def intron_steps(strands: Strands, exons: Exons, code: GeneticCode, allow_cuts: bool) -> Introns:
    donors, acceptors = _by_phase(strands, exons, DONOR), _by_phase(strands, exons, ACCEPTOR)
    firsts, lasts = strands.segments.T.copy()
    parts, chain, budget = [], _CHAIN, strands.size // 2
    for phase in range(3):
        classes, dangers = _split_stops(code, phase)
        near, far = donors[phase], acceptors[phase]
        sites = _Junctions(phase, near, far, strands.triplets, firsts, lasts, classes, dangers)
        room = budget + 4 * near.size + (len(dangers) + 1) * far.size
        out = Introns(*np.empty((2, room), np.int64), *np.empty((3, room), np.int8))
        ranges = np.empty((2, near.size), np.int64)
        count = _fill_steps(sites, chain, allow_cuts, budget, ranges, out)
        parts.append([column[:count].copy() for column in out])
        chain += len(dangers)
    return Introns(*map(np.concatenate, zip(*parts, strict=True)))
