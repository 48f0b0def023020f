"""Ordering keys without sorting them, for keys that lie in a known range.

A set of keys is a bit for each possible key, with the number of keys before each 64-bit word.
"""

from typing import NamedTuple

import numpy as np

from profhmm.native.kernel import inlined, kernel
from profhmm.native.vector import lowest_bit


class KeySet(NamedTuple):
    bits: np.ndarray
    earlier: np.ndarray  # [word], and then the size of the set

    @classmethod
    def of(cls, limit: int, *keys: np.ndarray) -> "KeySet":
        """All keys are below `limit`."""
        words = limit // 64 + 1
        made = cls(np.zeros(words, np.uint64), np.zeros(words + 1, np.int64))
        for some in keys:
            _insert(made, some)
        return made

    @property
    def size(self) -> int:
        return int(self.earlier[-1])

    def members(self) -> np.ndarray:
        """In increasing order."""
        members = np.empty(self.size, np.int64)
        _list_members(self.bits, members)
        return members

    def ranks(self, keys: np.ndarray) -> np.ndarray:
        """The place of each key among the members."""
        ranks = np.empty(keys.size, np.int64)
        _fill_ranks(self, keys, ranks)
        return ranks


@inlined
def _count_bits(word: np.uint64) -> int:
    count = 0
    while word:  # the compiler makes one instruction of this loop
        word &= word - np.uint64(1)
        count += 1
    return count


@inlined
def rank(keys: KeySet, key: int) -> int:
    """The number of members below the key."""
    below = (np.uint64(1) << np.uint64(key & 63)) - np.uint64(1)
    return keys.earlier[key >> 6] + _count_bits(keys.bits[key >> 6] & below)


@inlined
def rank_from(members: np.ndarray, known: int, key: int) -> int:
    """The same in a sorted array, given that so many are known to be below the key."""
    while known < members.size and members[known] < key:
        known += 1
    return known


@kernel
def _insert(keys: KeySet, added: np.ndarray) -> None:
    for key in added:
        keys.bits[key >> 6] |= np.uint64(1) << np.uint64(key & 63)
    count = 0
    for index, word in enumerate(keys.bits):
        count += _count_bits(word)
        keys.earlier[index + 1] = count


@kernel
def _list_members(bits: np.ndarray, members: np.ndarray) -> None:
    count = 0
    for index, word in enumerate(bits):
        while word:
            members[count] = 64 * index + lowest_bit(np.int64(word))
            word &= word - np.uint64(1)
            count += 1


@kernel
def _fill_ranks(keys: KeySet, given: np.ndarray, ranks: np.ndarray) -> None:
    for index, key in enumerate(given):
        ranks[index] = rank(keys, key)
