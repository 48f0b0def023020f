"""Profiles that are searched together, with the tables and scores of each filter."""

from collections.abc import Sequence

import numpy as np

from profhmm.core.threads import lazy
from profhmm.profile.model import Profile
from profhmm.profile.scores import configure, null_score
from profhmm.profile.stripes import Stripes, stripe
from profhmm.search.filters.bias import bias_scores, composition_odds
from profhmm.search.filters.seeds import ProfileWords, TargetWords, index_profiles, seeded_segments
from profhmm.search.filters.ungapped import THIRDS_PER_NAT, UngappedTable, in_thirds, ungapped_table
from profhmm.search.filters.viterbi import CEILING, UNITS_PER_NAT, best_ends, stripe_words
from profhmm.search.modes import Mode
from profhmm.search.pairs import Pairs
from profhmm.search.results.hits import ProfileInfo

_FLANK_LOOPS = 3.0  # nats that the filters charge for all flank loops together
_REPEAT_THIRDS, _REPEAT_UNITS = -3, -500  # one bit, for either way out of a domain
_HMMER_BYTE_ROOM = 65  # thirds of a bit between HMMER's zero and the top of a byte


def _rounded(nats: np.ndarray, units: float) -> np.ndarray:
    return np.rint(nats * units).astype(np.int64)


def _move(lengths: np.ndarray, units: float) -> np.ndarray:
    """The score of leaving a flank."""
    return _rounded(np.log(3 / (lengths + 3)), units)


class ProfileGroup:
    """Scores are in nats unless a name says otherwise. A score past a filter's range is +inf."""

    def __init__(self, profiles: Sequence[Profile]) -> None:
        self.profiles, self.alphabet = profiles, profiles[0].alphabet
        self.infos = [ProfileInfo.of(profile) for profile in profiles]
        self.scores = configure(profiles)
        rows = self.scores.starts
        self.lengths = np.diff(rows) - 1
        self.max_lengths = np.array([info.max_length or 0 for info in self.infos])
        self._thirds = in_thirds(self.scores)
        self._entry_thirds = _rounded(np.log(2 / self.lengths / (self.lengths + 1)), THIRDS_PER_NAT)
        # Where HMMER's byte overflows it lets the pair through, however biased the target is.
        largest = np.maximum.reduceat(self._thirds.ravel(), rows[:-1] * self._thirds.shape[1])
        self._overflow_thirds = _HMMER_BYTE_ROOM - np.maximum(largest, 0).astype(np.int64)

    @lazy
    def ungapped(self) -> UngappedTable:
        return ungapped_table(self._thirds, self.scores.starts)

    @lazy
    def _seeds(self) -> ProfileWords:
        return index_profiles(self.scores)

    @lazy
    def _words(self) -> Stripes:
        return stripe_words(self.scores)

    @lazy
    def _ungapped_words(self) -> Stripes:
        return stripe(self.scores.starts, self._thirds.astype(np.int16))

    @lazy
    def _composition_odds(self) -> np.ndarray:
        return composition_odds(self.alphabet, np.array([p.composition for p in self.profiles]))

    @lazy
    def marks(self) -> np.ndarray:
        """[consensus, RF or structure; row] as ASCII."""
        lines = [
            "".join(f".{getattr(p, name) or '.' * p.length}" for p in self.profiles)
            for name in ("consensus", "reference", "structure")
        ]
        return np.array(
            [np.frombuffer(line.encode("ascii", "replace"), np.uint8) for line in lines]
        )

    @lazy
    def local(self) -> Mode:
        return Mode(self.profiles, self.scores)

    @lazy
    def _glocal(self) -> Mode:
        return Mode(self.profiles, configure(self.profiles, glocal=True), glocal=True)

    def mode(self, glocal: bool) -> Mode:
        return self._glocal if glocal else self.local

    def seeded_segments(
        self, words: TargetWords, residues: np.ndarray, starts: np.ndarray
    ) -> np.ndarray:
        return seeded_segments(
            self._seeds, words, self._thirds, self.scores.starts, residues, starts
        )

    def bias_scores(self, residues: np.ndarray, pairs: Pairs) -> np.ndarray:
        return bias_scores(self._composition_odds, self.lengths, residues, pairs)

    def window_bars(self, nats: np.ndarray) -> np.ndarray:
        """The segment, in thirds of a bit, that scores `nats` in a window of the longest hit."""
        move = _move(self.max_lengths, THIRDS_PER_NAT)
        rest = (nats + null_score(self.max_lengths) + _FLANK_LOOPS) * THIRDS_PER_NAT
        return np.ceil(np.clip(rest - 2 * move - self._entry_thirds - _REPEAT_THIRDS, 0, 255))

    def segment_scores(self, residues: np.ndarray, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
        """The best segment of each pair, in thirds of a bit up to 255, and about where it ends."""
        free, top = np.zeros(pairs.profiles.size, np.int64), np.full(pairs.profiles.size, 255)
        ends, nodes = best_ends(self._ungapped_words, False, residues, pairs, free, -255, top)
        return np.clip(ends, 0, 255), nodes

    def segment_bars(self, nats: np.ndarray, lengths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Parts, by profile and by target, of the lowest segment score that may lead to `nats`."""
        move = _move(lengths, THIRDS_PER_NAT)
        rest = (null_score(lengths) + _FLANK_LOOPS) * THIRDS_PER_NAT - move
        # A segment that pays for its entry can be joined by others, so it counts in any case.
        by_profile = np.minimum(nats * THIRDS_PER_NAT, 1 - rest.max())
        by_profile -= self._entry_thirds + _REPEAT_THIRDS
        return by_profile, rest - move

    def ungapped_scores(
        self, residues: np.ndarray, pairs: Pairs, segments: np.ndarray, enough: np.ndarray
    ) -> np.ndarray:
        """Multi-hit scores, given the best segments. Past `enough` they may be too low."""
        move = _move(pairs.stops - pairs.starts, THIRDS_PER_NAT)
        entering, overflow = move + self._entry_thirds[pairs.profiles], self._overflow_thirds
        ends, leaving = segments + entering, move + _REPEAT_THIRDS
        needed = (enough + _FLANK_LOOPS) * THIRDS_PER_NAT - leaving
        needed = np.minimum(needed, overflow[pairs.profiles])
        if (again := np.flatnonzero((ends > -_REPEAT_THIRDS) & (ends < needed))).size:
            ends[again], _ = best_ends(
                self._ungapped_words,
                False,
                residues,
                pairs.take(again),
                entering[again],
                _REPEAT_THIRDS,
                needed[again],
            )
        nats = (ends + leaving) / THIRDS_PER_NAT - _FLANK_LOOPS
        return np.where(ends >= overflow[pairs.profiles], np.inf, nats)

    def viterbi_scores(self, residues: np.ndarray, pairs: Pairs, enough: np.ndarray) -> np.ndarray:
        """Multi-hit scores, but on DNA single-hit ones. Past `enough` they may be too low."""
        move = _move(pairs.stops - pairs.starts, UNITS_PER_NAT)
        leaving = move + _REPEAT_UNITS
        needed = (enough + _FLANK_LOOPS) * UNITS_PER_NAT - leaving
        # Each locus stands alone, and in biased DNA many weak ones would add up.
        repeat = -CEILING if self.alphabet.is_nucleic else _REPEAT_UNITS
        ends, _ = best_ends(self._words, True, residues, pairs, move, repeat, needed)
        return np.where(ends >= CEILING, np.inf, (ends + leaving) / UNITS_PER_NAT - _FLANK_LOOPS)
