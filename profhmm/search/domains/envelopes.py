"""From pairs that passed the filters to aligned domains."""

from typing import NamedTuple

import numpy as np

from profhmm.native.kernel import kernel
from profhmm.profile.decode import Decoded, Stretches, decode
from profhmm.search.domains.regions import Regions, find_regions
from profhmm.search.domains.sampling import split_regions
from profhmm.search.modes import Mode
from profhmm.search.pairs import Pairs

# Columns of a summary. The residues are offsets in the envelope.
FIRST_NODE, LAST_NODE, FIRST_MATCH, LAST_MATCH, ACCURACY, CORRECTION = range(6)


class Envelopes(NamedTuple):
    """The stretches that hold one domain each, in order of pair and position."""

    pairs: np.ndarray
    stretches: Stretches
    corrections: np.ndarray  # nats that composition explains; NaN until a lone domain is aligned
    regions: Regions
    sampled_corrections: np.ndarray  # [pair]: the total over its regions with several domains
    forward: np.ndarray  # [pair]: the multi-hit score, nats
    expected: np.ndarray  # [pair]: the expected number of domains


class Aligned(NamedTuple):
    """Envelopes with their paths."""

    stretches: Stretches
    decoded: Decoded
    # [envelope, FIRST_NODE..CORRECTION]. The correction is its score under the mean composition
    # of the states that explain it.
    summary: np.ndarray


def find_envelopes(
    mode: Mode, residues: np.ndarray, pairs: Pairs, needed: np.ndarray
) -> Envelopes | None:
    """Those of the pairs whose Forward score reaches the nats `needed`, if there are any."""
    if needed.size == 0:
        return None
    regions, forward, expected = find_regions(mode.odds, residues, pairs, needed)
    if regions.pairs.size == 0:
        return None
    lengths, several, lone = pairs.stops - pairs.starts, regions.several, ~regions.several
    owners = regions.pairs[several]
    crowded = Pairs(pairs.profiles[owners], regions.starts[several], regions.stops[several])
    split, sampled = split_regions(
        mode.scores, mode.odds, residues, crowded, lengths[owners], mode.alphabet.even_shares
    )
    columns = [
        np.concatenate([regions.pairs[lone], owners[split.regions]]),
        np.concatenate([regions.starts[lone], split.starts]),
        np.concatenate([regions.stops[lone], split.stops]),
        np.concatenate([np.full(lone.sum(), np.nan), split.corrections]),
    ]
    order = np.lexsort((columns[1], columns[0]))
    owner, starts, stops, corrections = (column[order] for column in columns)
    stretches = Stretches(pairs.profiles[owner], starts, stops, lengths[owner])
    by_pair = np.bincount(owners, sampled, lengths.size)
    return Envelopes(owner, stretches, corrections, regions, by_pair, forward, expected)


@kernel
def _summarise(
    decoded: Decoded,
    residues: np.ndarray,
    starts: np.ndarray,
    log_odds: np.ndarray,
    out: np.ndarray,
) -> None:
    for n in range(len(out)):
        summary, first = out[n], decoded.path_starts[n]
        length = decoded.path_starts[n + 1] - first
        for i in range(length):
            summary[ACCURACY] += decoded.confidence[first + i] / length
            summary[CORRECTION] += log_odds[n, residues[starts[n] + i]]
            if decoded.paths[first + i] > 0:
                summary[LAST_NODE], summary[LAST_MATCH] = decoded.paths[first + i], i
                if summary[FIRST_NODE] == 0:
                    summary[FIRST_NODE], summary[FIRST_MATCH] = summary[LAST_NODE], i


def align_envelopes(mode: Mode, residues: np.ndarray, stretches: Stretches) -> Aligned:
    decoded = decode(mode.scores, mode.odds, residues, stretches)
    excess = decoded.mean_odds[:, None, : mode.alphabet.size] - 1
    odds = 1 + (excess * mode.alphabet.even_shares).sum(axis=2)
    summary = np.zeros((len(odds), CORRECTION + 1))
    _summarise(decoded, residues, stretches.starts, np.log(np.maximum(odds, 1e-30)), summary)
    if mode.glocal:
        summary[:, FIRST_NODE], summary[:, LAST_NODE] = 1, mode.odds.lengths[stretches.profiles]
    return Aligned(stretches, decoded, summary)
