"""States or symbols as callers give them, by index or by name, turned into indices."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import chain
from typing import Any

import numpy as np

from profhmm.core.errors import InputError
from profhmm.native.kernel import kernel

_INDEX = np.dtype(np.int64)
_SEQUENCES_PER_RUN = 4096


@kernel
def _all_below(indices: np.ndarray, count: int) -> bool:
    inside = True
    for i in range(indices.size):
        inside &= bool(np.uint64(indices[i]) < np.uint64(count))
    return inside


class Labels:
    """The `count` states or symbols of a model; `kind` says which."""

    def __init__(self, kind: str, count: int, names: Iterable[str] | None) -> None:
        self.kind, self.count = kind, count
        self.names = None if names is None else tuple(names)
        self._indices: dict[str, int] = {}
        if self.names is None:
            return
        if len(self.names) != count or not all(isinstance(name, str) for name in self.names):
            raise InputError(f"{kind}s: expected {count} strings, one name for each {kind}")
        self._indices = {name: index for index, name in enumerate(self.names)}
        if len(self._indices) < count:
            repeated = Counter(self.names).most_common(1)[0][0]
            raise InputError(f"{kind}s: {repeated!r} is given twice; make the names differ")

    @classmethod
    def of(cls, kind: str, count_or_names: int | Sequence[str]) -> "Labels":
        given = count_or_names
        labels = (
            cls(kind, len(given), given) if isinstance(given, Sized) else cls(kind, given, None)
        )
        if not isinstance(labels.count, int | np.integer) or labels.count < 1:
            raise InputError(f"{kind}s is {given!r}; expected names, or a count of 1 or more")
        return labels

    def encode(self, sequence: Any) -> np.ndarray:
        """The indices of one sequence, as integers of any width."""
        if not isinstance(sequence, np.ndarray):
            if isinstance(sequence, str) or hasattr(sequence, "transcribe"):  # or a Biopython Seq
                return self._encode_text(str(sequence))
            if not isinstance(sequence, Iterable):
                raise InputError(f"expected a sequence of {self.kind}s, got {sequence!r}")
            sequence = list(sequence)
            if set(map(type, sequence)) != {int}:
                return self._encode_each(sequence)
            sequence = np.array(sequence)
        if sequence.ndim != 1:
            if sequence.shape[1:] != (1,):
                raise InputError(
                    f"expected one sequence of {self.kind}s, got an array of shape {sequence.shape}"
                )
            sequence = sequence[:, 0]
        if sequence.dtype is _INDEX and sequence.flags.carray and _all_below(sequence, self.count):
            return sequence
        if sequence.dtype.kind not in "iu" or sequence.size == 0:
            return self._encode_each(sequence.tolist())
        if sequence.min() < 0 or sequence.max() >= self.count:
            position = int(((sequence < 0) | (sequence >= self.count)).argmax())
            raise self._unknown(sequence[position].item(), position)
        return sequence

    def encode_in_runs(self, sequences: Any) -> Iterator[list[np.ndarray]]:
        """A run at a time, so that threads can work on one while the next is encoded."""
        if isinstance(sequences, str) or not isinstance(sequences, Iterable):
            raise InputError("expected a list of sequences; put a single sequence in a list")
        run: list[np.ndarray] = []
        for number, sequence in enumerate(sequences):
            try:
                run.append(self.encode(sequence))
            except InputError as error:
                raise InputError(f"sequence {number}: {error}") from None
            if len(run) == _SEQUENCES_PER_RUN:
                yield run
                run = []
        if run:
            yield run

    def encode_all(self, sequences: Any) -> list[np.ndarray]:
        return list(chain.from_iterable(self.encode_in_runs(sequences)))

    def _encode_text(self, text: str) -> np.ndarray:
        if not text.isascii():
            return self._encode_each(list(text))
        table = np.full(128, self.count, np.min_scalar_type(self.count))
        for name, index in self._indices.items():
            if len(name) == 1 and name.isascii():
                table[ord(name)] = index
        indices = table[np.frombuffer(text.encode(), np.uint8)]
        if text and indices.max() == self.count:
            raise self._unknown(text[indices.argmax()], int(indices.argmax()))
        return indices

    def _encode_each(self, values: list[Any]) -> np.ndarray:
        indices = np.empty(len(values), _INDEX)
        for position, value in enumerate(values):
            if isinstance(value, str) and value in self._indices:
                indices[position] = self._indices[value]
            elif isinstance(value, int | np.integer) and 0 <= value < self.count:
                indices[position] = value
            else:
                raise self._unknown(value, position)
        return indices

    def _unknown(self, value: Any, position: int) -> InputError:
        expected = f"an integer from 0 to {self.count - 1}"
        if self.names:
            shown = ", ".join(map(repr, self.names[:25])) + (", ..." if self.count > 25 else "")
            expected = f"one of {shown} or {expected}"
        return InputError(
            f"unknown {self.kind} {value!r} at position {position}; expected {expected}"
        )
