"""The prefilter of --fast: score only the diagonals on which a spaced word scores well.

Both sides are indexed by word. For each word, the targets' windows around it lie one to a lane and
meet the window of each node that likes the word. A window that scores well has its whole diagonal
scored as the ungapped filter would. Residues are merged into 16 classes, so that looking up a
node's scores is one instruction.
"""

from typing import NamedTuple

import numpy as np

from profhmm.core.alphabets import AMINO
from profhmm.core.arrays import offsets
from profhmm.native.kernel import inlined, kernel
from profhmm.native.lookup import NO_ENTRY, lookup
from profhmm.native.vector import (
    BYTE_LANES,
    Vec,
    add_saturated,
    aligned_empty,
    lane_bits,
    load,
    lowest_bit,
    splat,
    vmax,
)
from profhmm.profile.model import background
from profhmm.profile.scores import ProfileScores
from profhmm.search.filters.ungapped import FLOOR, THIRDS_PER_NAT

WORD_THIRDS = 17  # the least score of a word, in thirds of a bit
WINDOW_THIRDS = 54  # and of the best segment in its window
_CLASSES = "A C D EQ FY G H IV KR L M N P S T W".split()  # noqa: SIM905
_SECOND, _THIRD = 1, 3  # offsets of a word's other residues
_WORDS = 16**3
_WINDOW, _BEFORE = 48, 22  # residues in all, and before the word
_MEMBERS = np.array([[residue in members for residue in AMINO.residues] for members in _CLASSES])
_CLASS_OF = np.full(len(AMINO.symbols), NO_ENTRY, np.int8)
_CLASS_OF[: AMINO.size] = _MEMBERS.argmax(axis=0)


class TargetWords(NamedTuple):
    """Word w is at places[starts[w]:stops[w]]; its first place is the first lane of a block."""

    starts: np.ndarray
    stops: np.ndarray
    places: np.ndarray  # [place, target or residue within it]
    windows: np.ndarray  # [block, offset, lane] classes; NO_ENTRY beyond the target's ends


class ProfileWords(NamedTuple):
    """Word w scores well from the rows rows[starts[w]:starts[w + 1]] of `scores`."""

    starts: np.ndarray
    rows: np.ndarray
    scores: np.ndarray  # [row, class], with a window's length of padding around each profile
    owners: np.ndarray  # [row]: the profile
    first_rows: np.ndarray  # [profile]: the row of its node 1


@kernel
def _file_targets(
    classes: np.ndarray, starts: np.ndarray, index: TargetWords, counting: bool
) -> None:
    """Advance index.stops for each word of the targets, and unless `counting` file it there."""
    for target in range(starts.size - 1):
        own = classes[starts[target] : starts[target + 1]]
        for i in range(own.size - _THIRD):
            word = own[i] << 8 | own[i + _SECOND] << 4 | own[i + _THIRD]
            if word < 0:
                continue
            place = index.stops[word]
            index.stops[word] += 1
            if counting:
                continue
            index.places[place, 0], index.places[place, 1] = target, i
            window, lane = index.windows[place // BYTE_LANES], np.uintp(place % BYTE_LANES)
            for offset in range(max(0, _BEFORE - i), min(_WINDOW, own.size + _BEFORE - i)):
                window[np.uintp(offset), lane] = own[np.uintp(i - _BEFORE + offset)]


def index_targets(residues: np.ndarray, starts: np.ndarray) -> TargetWords:
    classes, starts = _CLASS_OF[residues[starts[0] : starts[-1]]], starts - starts[0]

    def room_for(counts: np.ndarray) -> TargetWords:
        firsts = offsets(-(-counts // BYTE_LANES)) * BYTE_LANES
        windows = aligned_empty((firsts[-1] // BYTE_LANES, _WINDOW, BYTE_LANES), np.int8)
        windows.fill(NO_ENTRY)
        return TargetWords(firsts, firsts[:-1].copy(), np.empty((firsts[-1], 2), np.int32), windows)

    counted = room_for(np.zeros(_WORDS, np.int64))
    _file_targets(classes, starts, counted, True)
    index = room_for(counted.stops)
    _file_targets(classes, starts, index, False)
    return index


@kernel
def _file_rows(
    scores: np.ndarray, tops: np.ndarray, least: int, places: np.ndarray, rows: np.ndarray
) -> None:
    """Advance `places` for each word that scores well, and file its row if `rows` has room."""
    for row in range(len(scores) - _THIRD):
        for a in range(16):
            if scores[row, a] + tops[row + _SECOND] + tops[row + _THIRD] < least:
                continue
            for b in range(16):
                needed = least - scores[row, a] - scores[row + _SECOND, b]
                if tops[row + _THIRD] < needed:
                    continue
                for c in range(16):
                    if scores[row + _THIRD, c] >= needed:
                        word = a << 8 | b << 4 | c
                        if rows.size:
                            rows[places[word]] = row
                        places[word] += 1


def index_profiles(scores: ProfileScores) -> ProfileWords:
    weights = _MEMBERS * background(AMINO)
    odds = np.exp(scores.emissions[:, : AMINO.size])
    merged = np.transpose([(odds[:, w > 0] * w[w > 0]).sum(axis=1) / w.sum() for w in weights])
    sizes = np.diff(scores.starts)
    shifts = (np.arange(sizes.size) + 1) * _WINDOW
    table = np.full((len(odds) + shifts[-1] + _WINDOW, 16), FLOOR, np.int8)
    rows, owners = np.arange(len(odds)) + np.repeat(shifts, sizes), np.zeros(len(table), np.int32)
    table[rows] = np.rint(np.log(np.maximum(merged, 1e-12)) * THIRDS_PER_NAT)
    owners[rows] = np.repeat(np.arange(sizes.size), sizes)
    counts, tops = np.zeros(_WORDS, np.int64), table.max(axis=1)
    _file_rows(table, tops, WORD_THIRDS, counts, np.empty(0, np.int32))
    starts, filed = offsets(counts), np.empty(counts.sum(), np.int32)
    _file_rows(table, tops, WORD_THIRDS, starts.copy(), filed)
    return ProfileWords(starts, filed, table, owners, scores.starts[:-1] + shifts + 1)


@inlined
def _window_scores(scores: np.ndarray, a: int, b: int, window: np.ndarray) -> tuple[Vec, Vec]:
    """The best segments in a block's windows from two rows; two sums keep the core busy."""
    sum_a = sum_b = top_a = top_b = splat(np.int8(FLOOR))
    for offset in range(_WINDOW):
        classes = load(window, offset * BYTE_LANES)
        sum_a = add_saturated(sum_a, lookup(scores, (a - _BEFORE + offset) * 16, classes))
        sum_b = add_saturated(sum_b, lookup(scores, (b - _BEFORE + offset) * 16, classes))
        top_a, top_b = vmax(top_a, sum_a), vmax(top_b, sum_b)
    return top_a, top_b


@inlined
def _best_on_diagonal(thirds: np.ndarray, target: np.ndarray, node: int, i: int) -> int:
    back = min(node, i)
    total = best = 0
    for step in range(back + min(len(thirds) - node, target.size - i)):
        code = target[np.uintp(i - back + step)]
        total = max(total + thirds[np.uintp(node - back + step), code], 0)
        best = max(best, total)
    return min(best, 255)


@kernel
def _meet(
    profiles: ProfileWords,
    targets: TargetWords,
    least: int,
    thirds: np.ndarray,
    rows: np.ndarray,
    residues: np.ndarray,
    starts: np.ndarray,
    best: np.ndarray,
) -> None:
    bar = splat(np.int8(FLOOR + least))
    for word in range(_WORDS):
        liking = profiles.rows[profiles.starts[word] : profiles.starts[word + 1]]
        for first in range(targets.starts[word], targets.stops[word], BYTE_LANES):
            window = targets.windows[first // BYTE_LANES]
            for n in range(0, liking.size, 2):
                couple = liking[n], liking[min(n + 1, liking.size - 1)]
                tops = _window_scores(profiles.scores, couple[0], couple[1], window)
                passing = lane_bits(tops[0] >= bar), lane_bits(tops[1] >= bar)
                for side in range(2 if passing[0] | passing[1] else 0):
                    lanes, p = passing[side], profiles.owners[couple[side]]
                    while lanes:
                        place, lanes = first + lowest_bit(lanes), lanes & (lanes - 1)
                        target, i = targets.places[place, 0], targets.places[place, 1]
                        if best[p, target] < 255:
                            score = _best_on_diagonal(
                                thirds[rows[p] + 1 : rows[p + 1]],
                                residues[starts[target] : starts[target + 1]],
                                couple[side] - profiles.first_rows[p],
                                i,
                            )
                            best[p, target] = max(best[p, target], score)


def seeded_segments(
    profiles: ProfileWords,
    targets: TargetWords,
    thirds: np.ndarray,
    rows: np.ndarray,
    residues: np.ndarray,
    starts: np.ndarray,
) -> np.ndarray:
    """As `best_segments`, over the seeded diagonals alone."""
    best = np.zeros((rows.size - 1, starts.size - 1), np.uint8)
    _meet(profiles, targets, WINDOW_THIRDS, thirds, rows, residues, starts, best)
    return best
