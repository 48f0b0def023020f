"""Envelopes, as clusters of the domains of sampled paths. The thresholds are HMMER's."""

import math

import numpy as np

from profhmm.native.kernel import inlined, kernel

SAMPLES = 200
# Columns of a sampled domain. Residues and nodes count from 1.
SAMPLE, FIRST, LAST, FIRST_NODE, LAST_NODE, _NEXT, _QUEUE = range(7)
DOMAIN_COLUMNS = 7
_MIN_OVERLAP = 0.8  # of the shorter
SHORTEST_DOMAIN = 5  # nodes; a shorter one overlaps nothing by that measure, not even itself
_MAX_DIAGONAL_SHIFT = 4
_MIN_SUPPORT = 0.25  # share of the samples that have a domain in the cluster
_MIN_END_SUPPORT = 0.02  # share of those that must agree on an end
_NONE = -1


@inlined
def _overlap(first_a: int, last_a: int, first_b: int, last_b: int, slack: int) -> bool:
    shared = min(last_a, last_b) - max(first_a, first_b) + 1 - slack
    return shared >= _MIN_OVERLAP * (min(last_a - first_a, last_b - first_b) + 1) - 1e-9


@inlined
def _linked(a: np.ndarray, b: np.ndarray) -> bool:
    start_shift = abs(a[FIRST] - a[FIRST_NODE] - b[FIRST] + b[FIRST_NODE])
    end_shift = abs(a[LAST] - a[LAST_NODE] - b[LAST] + b[LAST_NODE])
    return (
        min(start_shift, end_shift) <= _MAX_DIAGONAL_SHIFT
        and _overlap(a[FIRST], a[LAST], b[FIRST], b[LAST], 0)
        and _overlap(a[FIRST_NODE], a[LAST_NODE], b[FIRST_NODE], b[LAST_NODE], 1)
    )


@inlined
def _chain_by_start(domains: np.ndarray, length: int, scratch: np.ndarray) -> int:
    """Link the domains through _NEXT in order of their first residue; returns the head."""
    for i in range(length + 1):
        scratch[i] = _NONE
    for n in range(len(domains)):
        domains[n, _QUEUE], scratch[domains[n, FIRST]] = scratch[domains[n, FIRST]], n
    head = _NONE
    for i in range(length, 0, -1):
        n, scratch[i] = scratch[i], 0
        while n != _NONE:
            domains[n, _NEXT], head, n = head, n, domains[n, _QUEUE]
    return head


@inlined
def _widest_end(domains: np.ndarray, size: int, column: int, needed: int, votes: np.ndarray) -> int:
    """The outermost end with `needed` votes among the queued domains, or else the commonest."""
    outward = -1 if column == FIRST else 1
    for member in range(size):
        votes[domains[domains[member, _QUEUE], column]] += 1
    best = domains[domains[0, _QUEUE], column]
    for member in range(size):
        end = domains[domains[member, _QUEUE], column]
        gain = min(votes[end], needed) - min(votes[best], needed)
        if gain > 0 or (gain == 0 and (end - best) * outward > 0):
            best = end
    for member in range(size):
        votes[domains[domains[member, _QUEUE], column]] = 0
    return best


@kernel
def cluster_domains(
    domains: np.ndarray, length: int, scratch: np.ndarray, envelopes: np.ndarray
) -> int:
    """Single-linkage clusters as rows (first, last, support) of `envelopes`; returns their number.

    `scratch` has room for length + 1 + SAMPLES numbers.
    """
    head, count = _chain_by_start(domains, length, scratch), 0
    last_seen = scratch[length + 1 :]
    for sample in range(SAMPLES):
        last_seen[sample] = _NONE
    while head != _NONE:
        seed, head = head, domains[head, _NEXT]
        domains[0, _QUEUE], size, member, support = seed, 1, 0, 0
        while member < size:
            domain = domains[domains[member, _QUEUE]]
            support += last_seen[domain[SAMPLE]] != seed
            last_seen[domain[SAMPLE]], member = seed, member + 1
            previous, other = _NONE, head
            while other != _NONE and domains[other, FIRST] <= domain[LAST]:
                following = domains[other, _NEXT]
                if not _linked(domain, domains[other]):
                    previous = other
                else:
                    domains[size, _QUEUE], size = other, size + 1
                    if previous == _NONE:
                        head = following
                    else:
                        domains[previous, _NEXT] = following
                other = following
        if support >= _MIN_SUPPORT * SAMPLES and count < len(envelopes):
            needed = math.ceil(support * _MIN_END_SUPPORT - 1e-9)
            envelopes[count, 0] = _widest_end(domains, size, FIRST, needed, scratch)
            envelopes[count, 1] = _widest_end(domains, size, LAST, needed, scratch)
            envelopes[count, 2], count = support, count + 1
    return _drop_dominated(envelopes[:count])


@inlined
def _drop_dominated(envelopes: np.ndarray) -> int:
    """Sort by start, and of two that lie on the same residues keep the better supported."""
    for n in range(1, len(envelopes)):
        while n > 0 and envelopes[n, 0] < envelopes[n - 1, 0]:
            for column in range(3):
                held = envelopes[n, column]
                envelopes[n, column], envelopes[n - 1, column] = envelopes[n - 1, column], held
            n -= 1
    kept = 0
    for n in range(len(envelopes)):
        a = envelopes[n]
        for later in range(n + 1, len(envelopes)):
            b = envelopes[later]
            if b[0] > a[1]:
                break
            if _overlap(a[0], a[1], b[0], b[1], 0):
                loser = b if abs(a[2]) > abs(b[2]) else a
                loser[2] = -abs(loser[2])
        if a[2] > 0:
            envelopes[kept, 0], envelopes[kept, 1], kept = a[0], a[1], kept + 1
    return kept
