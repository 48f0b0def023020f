"""Where a profile lies in each sequence, and how much each sequence weighs in training."""

from typing import NamedTuple

import numpy as np

from profhmm.core.arrays import offsets
from profhmm.core.sequences import SequenceBlock
from profhmm.native.kernel import kernel
from profhmm.native.text import put_bytes
from profhmm.profile.align import accurate_paths
from profhmm.profile.model import Profile
from profhmm.profile.scores import null_score
from profhmm.profile.training.expectation import training_scores
from profhmm.profile.weights import position_based_weights

_MARGIN = 50  # residues of each flank that training sees
_COPY_NATS, _REPEAT_SHARE = 5.0, 0.2  # a repeat scores so much again in so many of the sequences


class Domains(NamedTuple):
    """Sequences cut down to their domains and a margin."""

    block: SequenceBlock
    states: np.ndarray  # of each residue, as in `Paths`
    weights: np.ndarray  # they sum to the number of members, or to 1
    members: int  # sequences that the profile explains better than the null model does


@kernel
def _join_runs(source: np.ndarray, firsts: np.ndarray, ends: np.ndarray, out: np.ndarray) -> None:
    at = 0
    for n in range(firsts.size):
        at = put_bytes(out, at, source[firsts[n] : ends[n]])


def _between(values: np.ndarray, firsts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    total, size = int((ends - firsts).sum()), values.itemsize
    if total == values.size:
        return values
    out = np.empty(total, values.dtype)
    _join_runs(values.view(np.uint8), firsts * size, ends * size, out.view(np.uint8))
    return out


def stretches(block: SequenceBlock, firsts: np.ndarray, ends: np.ndarray) -> SequenceBlock:
    """Nameless sequences letters[firsts[n]:ends[n]], which are in order and do not overlap."""
    letters, nameless = _between(block.letters, firsts, ends), np.zeros(firsts.size + 1, np.int64)
    return SequenceBlock(block.source, letters, offsets(ends - firsts), b"", nameless)


@kernel
def _matches(
    residues: np.ndarray,
    starts: np.ndarray,
    states: np.ndarray,
    codes: np.ndarray,
    spans: np.ndarray,
) -> None:
    """Fill [sequence, node - 1] codes, and the first and last matched residue of each sequence."""
    for n in range(len(codes)):
        spans[0, n], spans[1, n] = starts[n + 1] - 1, starts[n]
        for i in range(starts[n], starts[n + 1]):
            if states[i] > 0:
                codes[n, states[i] - 1] = residues[i]
                spans[0, n], spans[1, n] = min(spans[0, n], i), i
        spans[0, n] = min(spans[0, n], spans[1, n])


def find_domains(profile: Profile, block: SequenceBlock, cpu: int | None) -> Domains:
    """Of sequences that all have residues."""
    alphabet, starts = profile.alphabet, block.starts
    residues = block.encode(alphabet)
    (states, _), nats = accurate_paths(training_scores(profile), residues, starts, cpu)
    codes = np.full((len(block), profile.length), alphabet.gap, np.uint8)
    spans = np.empty((2, len(block)), np.int64)
    _matches(residues, starts, states, codes, spans)
    firsts = np.maximum(spans[0] - _MARGIN, starts[:-1])
    ends = np.minimum(spans[1] + 1 + _MARGIN, starts[1:])

    # A stray sequence is unlike all others, which would give it the largest weight of all.
    is_member = 1 / (1 + np.exp(np.clip(null_score(block.lengths) - nats, -30, 30)))
    weights = (position_based_weights(codes, alphabet, cpu=cpu) + 1e-6) * is_member
    weights *= max(is_member.sum(), 1) / weights.sum()
    cut = stretches(block, firsts, ends)
    return Domains(cut, _between(states, firsts, ends), weights, int((is_member > 0.5).sum()))


def is_repeat(profile: Profile, block: SequenceBlock, cpu: int | None) -> bool:
    """Whether the sequences often hold a second copy of the domain."""
    scores, residues = training_scores(profile), block.encode(profile.alphabet)
    (states, _), _ = accurate_paths(scores, residues, block.starts, cpu)
    residues[states != 0] = profile.alphabet.stop
    _, nats = accurate_paths(scores, residues, block.starts, cpu)
    return bool(np.mean(nats - null_score(block.lengths) > _COPY_NATS) >= _REPEAT_SHARE)
