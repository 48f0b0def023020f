"""Forward, Backward and Viterbi of a profile in log space. These define all scores.

Each takes the `ProfileScores` of one profile and residue codes. Cell [i, k, state] of a table
concerns node k after i residues; flank tables are [i, BEFORE..END]. Scores are in nats over the
background composition.
"""

import math
from typing import NamedTuple

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.profile.model import (
    DELETE,
    DELETE_TO_DELETE,
    DELETE_TO_MATCH,
    INSERT,
    INSERT_TO_INSERT,
    INSERT_TO_MATCH,
    MATCH,
    MATCH_TO_DELETE,
    MATCH_TO_INSERT,
    MATCH_TO_MATCH,
)
from profhmm.profile.scores import Flanks, ProfileScores

# HMMER calls these N, J, C, B and E.
BEFORE, BETWEEN, AFTER, BEGIN, END = range(5)


class Tables(NamedTuple):
    score: float
    cells: np.ndarray
    flanks: np.ndarray


class _LogModel(NamedTuple):
    emissions: np.ndarray
    transitions: np.ndarray
    entry: np.ndarray
    exit: np.ndarray  # from the match or the delete state
    loop: float
    move: float
    repeat: float
    finish: float


@inlined
def _combine(a: float, b: float, best_only: bool = False) -> float:
    high, low = max(a, b), min(a, b)
    return high if best_only or low == -np.inf else high + math.log1p(math.exp(low - high))


@kernel
def _fill_forward(
    model: _LogModel, residues: np.ndarray, best_only: bool, cells: np.ndarray, flanks: np.ndarray
) -> None:
    t, nodes = model.transitions, cells.shape[1] - 1
    flanks[0, BEFORE], flanks[0, BEGIN] = 0.0, model.move
    for i in range(1, residues.size + 1):
        above, row, end = cells[i - 1], cells[i], -np.inf
        for k in range(1, nodes + 1):
            into = flanks[i - 1, BEGIN] + model.entry[k]
            into = _combine(into, above[k - 1, MATCH] + t[k - 1, MATCH_TO_MATCH], best_only)
            into = _combine(into, above[k - 1, INSERT] + t[k - 1, INSERT_TO_MATCH], best_only)
            into = _combine(into, above[k - 1, DELETE] + t[k - 1, DELETE_TO_MATCH], best_only)
            row[k, MATCH] = into + model.emissions[k, residues[i - 1]]
            row[k, INSERT] = _combine(
                above[k, MATCH] + t[k, MATCH_TO_INSERT],
                above[k, INSERT] + t[k, INSERT_TO_INSERT],
                best_only,
            )
            row[k, DELETE] = _combine(
                row[k - 1, MATCH] + t[k - 1, MATCH_TO_DELETE],
                row[k - 1, DELETE] + t[k - 1, DELETE_TO_DELETE],
                best_only,
            )
            leaving = _combine(row[k, MATCH], row[k, DELETE], best_only) + model.exit[k]
            end = _combine(end, leaving, best_only)
        before = flanks[i - 1, BEFORE] + model.loop
        between = _combine(flanks[i - 1, BETWEEN] + model.loop, end + model.repeat, best_only)
        flanks[i, AFTER] = _combine(
            flanks[i - 1, AFTER] + model.loop, end + model.finish, best_only
        )
        flanks[i, BEGIN] = _combine(before, between, best_only) + model.move
        flanks[i, BEFORE], flanks[i, BETWEEN], flanks[i, END] = before, between, end


@kernel
def _fill_backward(
    model: _LogModel, residues: np.ndarray, cells: np.ndarray, flanks: np.ndarray
) -> None:
    t, nodes, last = model.transitions, cells.shape[1] - 1, residues.size
    before, between, after = -np.inf, -np.inf, model.move - model.loop
    for i in range(last, -1, -1):
        row, begin = cells[i], -np.inf
        if i < last:
            for k in range(1, nodes + 1):
                matched = cells[i + 1, k, MATCH] + model.emissions[k, residues[i]]
                begin = _combine(begin, model.entry[k] + matched)
        before = _combine(before + model.loop, begin + model.move)
        between = _combine(between + model.loop, begin + model.move)
        after += model.loop
        end = _combine(between + model.repeat, after + model.finish)
        flanks[i, BEFORE], flanks[i, BETWEEN], flanks[i, AFTER] = before, between, after
        flanks[i, BEGIN], flanks[i, END] = begin, end
        for k in range(nodes, 0, -1):
            matched = inserted = deleted = -np.inf
            if k < nodes:
                deleted = row[k + 1, DELETE]
                if i < last:
                    matched = cells[i + 1, k + 1, MATCH] + model.emissions[k + 1, residues[i]]
                    inserted = cells[i + 1, k, INSERT]
            leaving = model.exit[k] + end
            row[k, MATCH] = _combine(
                _combine(t[k, MATCH_TO_MATCH] + matched, t[k, MATCH_TO_INSERT] + inserted),
                _combine(t[k, MATCH_TO_DELETE] + deleted, leaving),
            )
            row[k, INSERT] = _combine(
                t[k, INSERT_TO_MATCH] + matched, t[k, INSERT_TO_INSERT] + inserted
            )
            row[k, DELETE] = _combine(
                _combine(t[k, DELETE_TO_MATCH] + matched, t[k, DELETE_TO_DELETE] + deleted), leaving
            )


def _prepare(
    scores: ProfileScores, residues: np.ndarray, flanks: Flanks
) -> tuple[_LogModel, np.ndarray, np.ndarray]:
    rows = len(scores.entry)
    with np.errstate(divide="ignore"):
        model = _LogModel(
            scores.emissions,
            np.log(scores.transitions),
            np.log(scores.entry),
            np.log(scores.exit),
            *np.log([flanks.loop, 1 - flanks.loop, flanks.repeat, 1 - flanks.repeat]),
        )
    length = residues.size + 1
    return model, np.full((length, rows, 3), -np.inf), np.full((length, 5), -np.inf)


def forward(
    scores: ProfileScores, residues: np.ndarray, flanks: Flanks, best_only: bool = False
) -> Tables:
    """The sum over all paths."""
    model, cells, outside = _prepare(scores, residues, flanks)
    _fill_forward(model, residues, best_only, cells, outside)
    return Tables(outside[-1, AFTER] + model.move, cells, outside)


def viterbi(scores: ProfileScores, residues: np.ndarray, flanks: Flanks) -> Tables:
    """The best path's score."""
    return forward(scores, residues, flanks, best_only=True)


def backward(scores: ProfileScores, residues: np.ndarray, flanks: Flanks) -> Tables:
    model, cells, outside = _prepare(scores, residues, flanks)
    _fill_backward(model, residues, cells, outside)
    return Tables(outside[0, BEFORE], cells, outside)


def posteriors(scores: ProfileScores, residues: np.ndarray, flanks: Flanks) -> Tables:
    """Probabilities that a path visits each cell, and that each flank emits residue i."""
    ahead, behind = forward(scores, residues, flanks), backward(scores, residues, flanks)
    total = ahead.score if np.isfinite(ahead.score) else 0.0
    arriving = ahead.flanks.copy()
    arriving[1:, :BEGIN] = ahead.flanks[:-1, :BEGIN] + np.log(flanks.loop)
    arriving[0, :BEGIN] = -np.inf
    cells = np.add(ahead.cells, behind.cells, out=ahead.cells)
    cells -= total
    return Tables(ahead.score, np.exp(cells, out=cells), np.exp(arriving + behind.flanks - total))
