"""The order in which to merge sequences, from their longest common subsequences."""

import numpy as np

from profhmm.native.kernel import kernel

_NEAREST_SHARE = 0.2  # of single linkage in the distance between clusters; the rest is the mean
_SHORTER_SHARE = 0.35  # a fragment is far from the whole, so that it joins late, but not as far


@kernel
def _common_lengths(
    residues: np.ndarray, starts: np.ndarray, a: int, masks: np.ndarray, common: np.ndarray
) -> None:
    """Sequence a against those before it, 64 positions at a time (Hyyro 2004).

    `masks` is zeroed [code, word], with a spare last row.
    """
    one, unmatched, length = np.uint64(1), masks[-1], starts[a + 1] - starts[a]
    for i in range(length):
        masks[residues[starts[a] + i], i // 64] |= one << np.uint64(i % 64)
    for b in range(a):
        for word in range(unmatched.size):
            unmatched[word] = ~np.uint64(0)
        for residue in residues[starts[b] : starts[b + 1]]:
            carry, mask = np.uint64(0), masks[residue]
            for word in range(unmatched.size):
                before = unmatched[word]
                hits = before & mask[word]
                total = before + hits + carry
                carry = (hits | (before & ~total)) >> np.uint64(63)
                unmatched[word] = total | (before - hits)
        for word in range(unmatched.size):
            matched = ~unmatched[word]
            while matched:
                matched &= matched - one
                common[b] += 1


def common_lengths(residues: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """[a, b]: the length of the longest common subsequence, with zeros on the diagonal."""
    common = np.zeros((starts.size - 1, starts.size - 1))
    for a, length in enumerate(np.diff(starts)):
        masks = np.zeros((33, length // 64 + 1), np.uint64)
        _common_lengths(residues, starts, a, masks, common[a])
    return common + common.T


def sequence_distances(residues: np.ndarray, starts: np.ndarray) -> np.ndarray:
    lengths = np.diff(starts)
    shorter, longer = np.minimum.outer(lengths, lengths), np.maximum.outer(lengths, lengths)
    return 1 - common_lengths(residues, starts) / (
        longer**_SHORTER_SHARE * shorter ** (1 - _SHORTER_SHARE)
    )


def merge_order(distances: np.ndarray) -> list[tuple[int, int]]:
    """Pairs (a, b): cluster b joins cluster a."""
    distances, merges = distances.copy(), []
    np.fill_diagonal(distances, np.inf)
    for _ in range(len(distances) - 1):
        a, b = divmod(int(distances.argmin()), len(distances))
        mean, nearest = (distances[a] + distances[b]) / 2, np.minimum(distances[a], distances[b])
        distances[a] = distances[:, a] = (1 - _NEAREST_SHARE) * mean + _NEAREST_SHARE * nearest
        distances[b] = distances[:, b] = np.inf
        merges.append((a, b))
    return merges
