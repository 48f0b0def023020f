"""Pieces laid end to end in one array."""

from collections.abc import Iterable, Sequence

import numpy as np


def offsets(lengths: Sequence[int] | np.ndarray) -> np.ndarray:
    """Where pieces of these lengths start when laid end to end, and where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    return starts


def join_records(parts: Iterable[np.ndarray], record: np.dtype) -> np.ndarray:
    """`np.concatenate` would copy records field by field, which takes many times as long."""
    return np.frombuffer(bytearray().join(part.view(np.uint8).data for part in parts), record)
