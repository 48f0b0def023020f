"""The E-step: expected counts of a profile's emissions and transitions.

In training a sequence holds one domain, between flanks of background composition. The domain runs
through the whole profile, by delete states if need be, or at a fixed cost it is a fragment that
starts or ends at any node.
"""

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.core.threads import ordered_map
from profhmm.profile.align import batches
from profhmm.profile.counts import Counts
from profhmm.profile.model import (
    DELETE_TO_DELETE,
    DELETE_TO_MATCH,
    INSERT_TO_INSERT,
    INSERT_TO_MATCH,
    MATCH_TO_DELETE,
    MATCH_TO_INSERT,
    MATCH_TO_MATCH,
    Profile,
    background_shares,
)
from profhmm.profile.scores import ProfileScores, configure, null_score
from profhmm.profile.stripes import stripe_odds
from profhmm.profile.training.tally import CONTINUED, EMITTED, FIRST, INSERTED, LAST, OPENED, tally

FRAGMENT_SHARE = 0.05  # of sequences that lack the start of the domain, and likewise the end


def _fragment_weight(nodes: int) -> float:
    return FRAGMENT_SHARE / nodes


def training_scores(profile: Profile) -> ProfileScores:
    scores, fragment = configure([profile], glocal=True), _fragment_weight(profile.length)
    scores.entry[1] = profile.transitions[0, MATCH_TO_MATCH]
    scores.entry[1:] += fragment
    scores.exit[1:-1] = fragment
    return scores


def _leading_deletes(scores: ProfileScores, first: np.ndarray, counts: np.ndarray) -> None:
    """Count the ways from the begin state to the first match state."""
    fragment = _fragment_weight(first.size - 1)
    whole = first[1:] * (1 - fragment / scores.entry[1:])
    later = np.cumsum(whole[::-1])[::-1] - whole  # [k - 1]: paths that pass delete state k
    counts[0, MATCH_TO_MATCH], counts[0, MATCH_TO_DELETE] = whole[0], later[0]
    counts[1:-1, DELETE_TO_MATCH] += whole[1:]
    counts[1:-1, DELETE_TO_DELETE] += later[1:]


def _trailing_deletes(scores: ProfileScores, last: np.ndarray, counts: np.ndarray) -> None:
    """Count the ways from the last match state to the end."""
    nodes, exits = last.size - 1, scores.exit.tolist()
    opens, extends = scores.transitions[:, [MATCH_TO_DELETE, DELETE_TO_DELETE]].T.tolist()
    ending = [0.0] * (nodes + 2)  # the weight of all ways to the end from each delete state
    for k in range(nodes, 0, -1):
        ending[k] = exits[k] + extends[k] * ending[k + 1]
    opened, extended, passing = [0.0] * (nodes + 1), [0.0] * (nodes + 1), 0.0
    for k, leaving in enumerate(last[1:-1].tolist(), 1):
        opened[k] = leaving * (1 - exits[k] / (exits[k] + opens[k] * ending[k + 1]))
        extended[k] = passing * (1 - exits[k] / ending[k])
        passing = opened[k] + extended[k]
    counts[:, MATCH_TO_DELETE] += opened
    counts[:, DELETE_TO_DELETE] += extended


def counts_of(uses: np.ndarray, scores: ProfileScores, alphabet: Alphabet) -> Counts:
    """From a tally. Insert states emit at background frequencies, so they get no counts."""
    matches, continued, opened = uses[EMITTED:].sum(axis=0), uses[CONTINUED], uses[OPENED]
    # Deletes that lie between two match states, by the balance of paths at each state.
    to_delete = matches - continued - opened - uses[LAST]
    from_delete = np.append((matches - uses[FIRST])[1:] - (continued + opened)[:-1], 0)
    counts = np.zeros((matches.size, 7))
    counts[:, MATCH_TO_MATCH], counts[:, MATCH_TO_DELETE] = continued, to_delete
    counts[:, MATCH_TO_INSERT] = counts[:, INSERT_TO_MATCH] = opened
    counts[:, INSERT_TO_INSERT] = uses[INSERTED] - opened
    counts[:, DELETE_TO_MATCH] = from_delete
    counts[:, DELETE_TO_DELETE] = np.cumsum(to_delete - from_delete) - to_delete
    _leading_deletes(scores, uses[FIRST], counts)
    _trailing_deletes(scores, uses[LAST], counts)
    # An ambiguity code scores a weighted mean of its residues, so it counts by the same weights.
    match = uses[EMITTED : EMITTED + alphabet.stop].T @ background_shares(alphabet)[: alphabet.stop]
    return Counts(match, np.zeros_like(match), np.maximum(counts, 0))


def expected_counts(
    profile: Profile, residues: np.ndarray, starts: np.ndarray, weights: np.ndarray, cpu: int | None
) -> tuple[np.ndarray, Counts]:
    """Each sequence's log-likelihood over the null model's, in nats, and the weighted counts."""
    scores = training_scores(profile)
    table = stripe_odds(scores).table

    def one_batch(batch: slice) -> tuple[np.ndarray, np.ndarray]:
        return tally(scores, table, residues, starts[batch.start : batch.stop + 1], weights[batch])

    found, total = [], np.zeros(())
    for nats, uses in ordered_map(one_batch, batches(starts, profile.length), cpu):
        found.append(nats)
        total = total + uses
    likelihoods = np.concatenate(found) - null_score(np.diff(starts))
    return likelihoods, counts_of(total, scores, profile.alphabet)
