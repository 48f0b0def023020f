"""Windows of a long strand that are worth a closer look: those around a good ungapped segment."""

import numpy as np

from profhmm.core.arrays import offsets
from profhmm.profile.scores import null_score
from profhmm.search.filters.cascade import Bars
from profhmm.search.filters.ungapped import best_segments
from profhmm.search.group import ProfileGroup
from profhmm.search.pairs import Pairs
from profhmm.search.targets import Slice

_TILE = 128  # a segment that is longer scores enough in a part of this length
_RUN = 16 * _TILE  # scanned without a restart
_SLACK = 0.1  # of the longest hit, added to either side of a window
# Each filter counts only this many residues' worth of a window's bias, as nhmmer does.
_BIASED_RESIDUES = (110, 240, 1000)


def _tiles(starts: np.ndarray, stops: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The range that each tile belongs to, and its start."""
    counts = -(-(stops - starts) // size)
    owners = np.repeat(np.arange(counts.size), counts)
    return owners, starts[owners] + (np.arange(owners.size) - offsets(counts)[owners]) * size


def _merged(windows: Pairs, segments: np.ndarray, kin: np.ndarray) -> tuple[Pairs, np.ndarray]:
    """Join the windows of one profile and kin that overlap, and keep their best segment."""
    order = np.lexsort((windows.starts, kin, windows.profiles))
    (profiles, starts, stops), segments, kin = windows.take(order), segments[order], kin[order]
    opens = np.ones(profiles.size, bool)
    opens[1:] = (profiles[1:] != profiles[:-1]) | (kin[1:] != kin[:-1])
    apart = np.cumsum(opens) * (stops.max(initial=0) + 1)  # puts each set beyond the one before
    opens[1:] = (starts + apart)[1:] >= np.maximum.accumulate(stops + apart)[:-1]
    firsts = np.flatnonzero(opens)
    merged = Pairs(profiles[firsts], starts[firsts], np.maximum.reduceat(stops, firsts))
    return merged, np.maximum.reduceat(segments, firsts)


def _promising_tiles(
    group: ProfileGroup, piece: Slice, needed: np.ndarray
) -> tuple[Pairs, np.ndarray]:
    """Small tiles near the slice in which a segment may reach `needed`, and their strands' ends."""
    targets, reach = piece.targets, group.max_lengths.max()
    low, high = max(piece.start - reach, 0), min(piece.stop + reach, targets.residues.size)
    first, last = targets.containing(np.array([low, high - 1]))
    edges = targets.starts[first : last + 2]
    # Runs lie on a grid from each strand's start, whatever the slice and the other profiles are.
    skipped = np.maximum(low - edges[:-1], 0) // _RUN * _RUN
    strands, run_starts = _tiles(edges[:-1] + skipped, np.minimum(edges[1:], high), _RUN)
    run_stops = np.minimum(run_starts + _RUN + _TILE, edges[strands + 1])
    runs, starts = _tiles(run_starts, run_stops, _TILE)
    stops, resumes = np.minimum(starts + _TILE, run_stops[runs]), starts > run_starts[runs]
    no_bars = np.zeros(starts.size)
    best = best_segments(group.ungapped, targets.residues, starts, stops, needed, no_bars, resumes)
    # A tile is looked at together with the next, so a run's last serves that purpose alone.
    promising = best >= needed.astype(np.uint8)[:, None]
    promising[:, :-1] |= promising[:, 1:] & resumes[1:]
    profiles, tiles = np.nonzero(promising & (starts < run_starts[runs] + _RUN))
    starts, strands = starts[tiles], strands[runs[tiles]]
    stops = np.minimum(starts + 2 * _TILE, edges[strands + 1])
    return Pairs(profiles, starts, stops), np.array([edges[strands], edges[strands + 1]])


def _seed_windows(group: ProfileGroup, piece: Slice, bars: Bars) -> tuple[Pairs, np.ndarray]:
    """Windows that cover each locus that starts in the slice, and their best segments."""
    reach, needed = group.max_lengths, group.window_bars(bars.ungapped)
    tiles, (strand_starts, strand_stops) = _promising_tiles(group, piece, needed)
    profiles, starts, stops = tiles
    segments, nodes = group.segment_scores(piece.targets.residues, tiles)
    # The nodes before the segment need room before it, and those after it room after.
    share = nodes / group.lengths[profiles]
    before, after = (
        (np.minimum(part + _SLACK, 1) * reach[profiles]).astype(np.int64)
        for part in (share, 1 - share)
    )
    windows = Pairs(
        profiles,
        np.maximum(starts - before, strand_starts),
        np.minimum(stops + after, strand_stops),
    )
    seeded = segments >= needed[profiles]
    seeded &= (stops > piece.start - reach[profiles]) & (starts < piece.stop + reach[profiles])
    # In biased DNA seeds are everywhere; one long window would pass all of it for one true locus.
    cells = (starts - strand_starts) // np.maximum(reach[profiles], _RUN)
    return _merged(windows.take(seeded), segments[seeded], cells[seeded])


def _needed(group: ProfileGroup, residues: np.ndarray, windows: Pairs, bars: Bars) -> np.ndarray:
    """[ungapped, Viterbi or Forward filter; window]: the score that passes, in nats."""
    lengths, reach = windows.stops - windows.starts, group.max_lengths[windows.profiles]
    needed = np.array([bars.ungapped, bars.viterbi, bars.forward])[:, windows.profiles]
    # A tile makes a short profile's window longer than it needs, which must not count against it.
    needed += null_score(lengths) - np.log(np.maximum(2 * _TILE / reach, 1))
    if bars.bias:
        shares = np.minimum(np.divide.outer(_BIASED_RESIDUES, lengths), 1)
        needed += shares * group.bias_scores(residues, windows)
    return needed


def passing_windows(group: ProfileGroup, piece: Slice, bars: Bars) -> tuple[Pairs, np.ndarray]:
    """The windows that pass the filters, joined, and the Forward score that each needs."""
    residues = piece.targets.residues
    windows, segments = _seed_windows(group, piece, bars)
    ungapped, viterbi, _ = _needed(group, residues, windows, bars)
    passed = group.ungapped_scores(residues, windows, segments, ungapped) >= ungapped
    windows, segments, viterbi = windows.take(passed), segments[passed], viterbi[passed]
    passed = group.viterbi_scores(residues, windows, viterbi) >= viterbi
    joined, _ = _merged(windows.take(passed), segments[passed], np.zeros(passed.sum()))
    return joined, _needed(group, residues, joined, bars)[-1]
