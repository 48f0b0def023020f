"""Draw paths backwards through a multi-hit Forward matrix.

Each choice takes one random number and weighs its options in HMMER's order, so the paths are
HMMER's but for rounding. The matrix has no delete states; a row gets them when a path needs them.
"""

from typing import NamedTuple

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import reshaped
from profhmm.profile.logspace import AFTER, BEFORE, BEGIN, BETWEEN, END
from profhmm.profile.model import DELETE, DELETE_TO_DELETE, INSERT, MATCH, MATCH_TO_DELETE
from profhmm.profile.scaled import SCALE
from profhmm.profile.scores import Flanks
from profhmm.profile.stripes import EMISSIONS, ENTRY, OPEN_INSERT, STEP
from profhmm.search.domains.clusters import FIRST, FIRST_NODE, LAST, LAST_NODE, SAMPLE, SAMPLES
from profhmm.search.generator import FIRST_STATE, advance

_HMMER_LANES = 4


class Nodes(NamedTuple):
    """One profile by node, from 1."""

    channels: np.ndarray  # [node, channel] of the striped table, with emission odds inverted
    places: np.ndarray  # where a node lies in a plane of the matrix
    odds_sums: np.ndarray  # [node, residue], over the nodes up to this one
    transitions: np.ndarray
    exit: np.ndarray


class RowCache(NamedTuple):
    slots: np.ndarray  # [row, deletes or ends]: where it lies in `values`, or 0; row 0 is the top
    values: np.ndarray


class Draws(NamedTuple):
    domains: np.ndarray  # [domain, SAMPLE..LAST_NODE]
    odds: np.ndarray  # [residue], summed over the states of the domain that is being drawn
    changes: np.ndarray  # [row, residue] in the excess odds, summed over the samples


@inlined
def unstripe(table: np.ndarray, nodes: Nodes) -> None:
    for k in range(1, nodes.exit.size):
        lane, segment = divmod(k - 1, len(table))
        nodes.places[k], node = segment * table.shape[2] + lane, nodes.channels[k]
        for channel in range(node.size):
            node[channel] = table[segment, channel, lane]
        for residue in range(nodes.odds_sums.shape[1]):
            odds = node[EMISSIONS + residue] / node[STEP]
            nodes.odds_sums[k, residue] = nodes.odds_sums[k - 1, residue] + odds
        for channel in range(EMISSIONS, node.size):
            node[channel] = 1 / node[channel]


@inlined
def _claim(cache: RowCache, i: int, kind: int, size: int) -> int:
    cache.slots[i, kind] = cache.slots[0, 0]
    cache.slots[0, 0] += size
    return cache.slots[i, kind]


@inlined
def _deletes(cells: np.ndarray, i: int, nodes: Nodes, cache: RowCache) -> int:
    """Where row i's delete values lie in the cache, by node."""
    if cache.slots[i, 0] == 0:
        at, t, delete = _claim(cache, i, 0, nodes.exit.size), nodes.transitions, 0.0
        for k in range(1, nodes.exit.size):
            cache.values[np.uintp(at + k)] = delete
            opened = cells[np.uintp(i - 1), MATCH, nodes.places[k]] * t[k, MATCH_TO_DELETE]
            delete = delete * t[k, DELETE_TO_DELETE] + opened
    return cache.slots[i, 0]


@inlined
def _draw_last_state(
    cells: np.ndarray, i: int, uniform: float, nodes: Nodes, cache: RowCache
) -> tuple[int, int]:
    """The state and the node from which a domain ends in row i."""
    length, deletes = nodes.exit.size - 1, _deletes(cells, i, nodes, cache)
    segments = max(2, -(-length // _HMMER_LANES))
    size = 2 * _HMMER_LANES * segments
    if cache.slots[i, 1] == 0:
        at, total = _claim(cache, i, 1, size), 0.0
        for segment in range(segments):
            for option in range(2 * _HMMER_LANES):
                k = np.uintp(option % _HMMER_LANES * segments + segment + 1)
                if k <= length and option < _HMMER_LANES:
                    total += cells[np.uintp(i - 1), MATCH, nodes.places[k]] * nodes.exit[k]
                elif k <= length:
                    total += cache.values[np.uintp(deletes) + k] * nodes.exit[k]
                cache.values[np.uintp(at)], at = total, at + 1
    sums = cache.values[cache.slots[i, 1] :]
    roll, low = uniform * sums[size - 1], 0
    while size > 1:
        half = size >> 1
        low, size = low + half * (sums[np.uintp(low + half - 1)] <= roll), size - half
    segment, option = low >> 3, low & 7
    node = option % _HMMER_LANES * segments + segment + 1
    return (MATCH if option < _HMMER_LANES else DELETE), min(node, length)


@inlined
def _leave_deletes(
    cells: np.ndarray, i: int, k: int, random: int, nodes: Nodes, cache: RowCache
) -> tuple[int, int]:
    """From delete state k to the match state that opened the deletion."""
    deletes = _deletes(cells, i, nodes, cache)
    while k > 1:
        random, uniform = advance(random)
        k -= 1
        opened = cells[i - 1, MATCH, nodes.places[k]] * nodes.transitions[k, MATCH_TO_DELETE]
        if uniform * cache.values[deletes + k + 1] < opened:
            break
    return k, random


@inlined
def _add_odds(nodes: Nodes, first_node: int, last_node: int, times: int, odds: np.ndarray) -> None:
    high, low = nodes.odds_sums[last_node], nodes.odds_sums[first_node - 1]
    for residue in range(odds.size):
        odds[residue] += times * (high[residue] - low[residue])


@inlined
def _follow_matches(
    cells: np.ndarray,
    flanks: np.ndarray,
    residues: np.ndarray,
    i: int,
    k: int,
    random: int,
    nodes: Nodes,
) -> tuple[int, float, int]:
    """Go back along a run of match states; most of a path is this loop, hence the flat indices.

    Returns its steps, and how far the last draw lies past the match option; below 0 it is a begin.
    """
    matches, channels = (
        reshaped(cells, (cells.size,)),
        reshaped(nodes.channels, (nodes.channels.size,)),
    )
    row_size, node_size = cells[0].size, nodes.channels.shape[1]
    row_at, node_at, here = (
        (i - 2) * row_size,
        k * node_size,
        np.float64(cells[i - 1, MATCH, nodes.places[k]]),
    )
    longest = min(i, k) - 1
    for steps in range(longest):
        random, uniform = advance(random)
        row = np.uintp(i - 1 - steps)
        total = here * channels[np.uintp(node_at + EMISSIONS + residues[row])]
        if flanks[row, SCALE] != 1:
            total /= flanks[row, SCALE]
        roll = uniform * total - flanks[row, BEGIN] * channels[np.uintp(node_at + ENTRY)]
        here = np.float64(matches[np.uintp(row_at + nodes.places[np.uintp(k - 1 - steps)])])
        if not 0 <= roll < here:
            return steps, roll - here if roll >= 0 else -1.0, random
        row_at, node_at = row_at - row_size, node_at - node_size
    return longest, -1.0, advance(random)[0]


@inlined
def _draw_domain(
    cells: np.ndarray,
    flanks: np.ndarray,
    residues: np.ndarray,
    i: int,
    k: int,
    random: int,
    nodes: Nodes,
    cache: RowCache,
    odds: np.ndarray,
) -> tuple[int, int, int]:
    """From a domain's last match state to its first."""
    channels, places = nodes.channels, nodes.places
    while True:
        steps, roll, random = _follow_matches(cells, flanks, residues, i, k, random, nodes)
        i, k = i - steps, k - steps
        _add_odds(nodes, k, k + steps, 1, odds)
        if not roll >= 0:
            return i, k, random
        i, k = i - 1, k - 1
        if roll >= cells[i - 1, INSERT, places[k]]:
            k, random = _leave_deletes(cells, i, k, random, nodes, cache)
            continue
        inserted = 0
        while i > 1:
            random, uniform = advance(random)
            roll = uniform * cells[i - 1, INSERT, places[k]] / flanks[i - 1, SCALE]
            i, inserted = i - 1, inserted + 1
            if roll < cells[i - 1, MATCH, places[k]] * channels[k, OPEN_INSERT]:
                break
        # HMMER counts an inserted residue towards the composition of its node's match state.
        _add_odds(nodes, k, k, inserted, odds)


@kernel
def draw_paths(
    cells: np.ndarray,
    flanks: np.ndarray,
    residues: np.ndarray,
    model: Flanks,
    nodes: Nodes,
    cache: RowCache,
    draws: Draws,
) -> int:
    """Fill `draws` from cells [row - 1, state, place]; returns the number of domains."""
    for i in range(residues.size + 1):
        cache.slots[i, 0] = cache.slots[i, 1] = 0
    cache.slots[0, 0], random, count = 1, FIRST_STATE, 0
    for sample in range(SAMPLES):
        flank, share, last = AFTER, 1 - model.repeat, residues.size
        while last > 0:
            while True:
                random, uniform = advance(random)
                row = flanks[np.uintp(last)]
                if last == 1 or (1 - uniform) * row[np.uintp(flank)] <= row[END] * share:
                    break
                last -= 1
            random, uniform = advance(random)
            state, last_node = _draw_last_state(cells, last, uniform, nodes, cache)
            if state == DELETE:
                last_node, random = _leave_deletes(cells, last, last_node, random, nodes, cache)
            first, first_node, random = _draw_domain(
                cells, flanks, residues, last, last_node, random, nodes, cache, draws.odds
            )
            domain, count = draws.domains[count], count + 1
            domain[SAMPLE], domain[FIRST], domain[LAST] = sample, first, last
            domain[FIRST_NODE], domain[LAST_NODE] = first_node, last_node
            per_residue = 1 / (last - first + 1)
            for residue in range(draws.odds.size):
                excess, draws.odds[residue] = draws.odds[residue] * per_residue - 1, 0
                draws.changes[first + 1, residue] += excess  # HMMER leaves out the first residue
                draws.changes[last + 1, residue] -= excess
            flank, share, last = BETWEEN, model.repeat, first - 1
            random, uniform = advance(random)
            if uniform * (flanks[last, BEFORE] + flanks[last, BETWEEN]) < flanks[last, BEFORE]:
                break
    return count
