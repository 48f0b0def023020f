"""From pairs that passed the filters to aligned domains."""

from typing import NamedTuple

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.native.kernel import kernel
from profhmm.profile.decode import Decoded, Stretches, decode
from profhmm.profile.scores import ProfileScores
from profhmm.profile.stripes import Stripes
from profhmm.search.regions import Regions, find_regions
from profhmm.search.sampling import split_regions
from profhmm.search.viterbi import Pairs

# Columns of a summary. The residues are offsets in the envelope.
FIRST_NODE, LAST_NODE, FIRST_MATCH, LAST_MATCH, ACCURACY, CORRECTION = range(6)


class Envelopes(NamedTuple):
    """The stretches that hold one domain each, in order of pair and position."""

    pairs: np.ndarray
    stretches: Stretches
    corrections: np.ndarray  # nats that composition explains; NaN until a lone domain is aligned
    regions: Regions
    sampled_corrections: np.ndarray  # [pair]: the total over its regions with several domains
    expected: np.ndarray  # [pair]: the expected number of domains


def code_averaging(alphabet: Alphabet) -> np.ndarray:
    """[code, residue]: equal weights on the residues that a code stands for."""
    return alphabet.meanings / np.maximum(alphabet.meanings.sum(axis=1, keepdims=True), 1)


def find_envelopes(
    scores: ProfileScores, stripes: Stripes, alphabet: Alphabet, residues: np.ndarray, pairs: Pairs
) -> Envelopes:
    regions, expected = find_regions(stripes, residues, pairs)
    lengths, several, lone = pairs.stops - pairs.starts, regions.several, ~regions.several
    owners = regions.pairs[several]
    crowded = Pairs(pairs.profiles[owners], regions.starts[several], regions.stops[several])
    split, sampled = split_regions(
        scores, stripes, residues, crowded, lengths[owners], code_averaging(alphabet)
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
    return Envelopes(owner, stretches, corrections, regions, by_pair, expected)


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


def align_envelopes(
    scores: ProfileScores,
    stripes: Stripes,
    alphabet: Alphabet,
    residues: np.ndarray,
    stretches: Stretches,
) -> tuple[Decoded, np.ndarray]:
    """The paths, and a summary [envelope, FIRST_NODE..CORRECTION].

    The correction is the envelope's score under the mean composition of the states that explain it.
    """
    decoded = decode(scores, stripes, residues, stretches)
    excess = decoded.mean_odds[:, None, : alphabet.size] - 1
    odds = 1 + (excess * code_averaging(alphabet)).sum(axis=2)
    summary = np.zeros((len(odds), CORRECTION + 1))
    _summarise(decoded, residues, stretches.starts, np.log(np.maximum(odds, 1e-30)), summary)
    return decoded, summary
