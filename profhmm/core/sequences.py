"""Many sequences packed into a few arrays, so that kernels need no Python per record."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from profhmm.core.alphabets import Alphabet
from profhmm.core.arrays import offsets
from profhmm.core.encoding import encode_until_illegal
from profhmm.core.errors import InputError


def _title(header: str) -> list[str]:
    return [*header.rstrip().split(maxsplit=1), "", ""][:2]


@dataclass(frozen=True)
class SequenceBlock:
    """Sequence n is letters[starts[n]:starts[n + 1]], and likewise for its header."""

    source: str  # the file, for messages
    letters: np.ndarray  # ASCII in the case of the input, without gaps or a final `*`
    starts: np.ndarray
    headers: bytes
    header_starts: np.ndarray

    @classmethod
    def from_records(cls, source: str, records: Iterable[tuple[str, bytes]]) -> "SequenceBlock":
        """Pack (header, letters) pairs that are already clean."""
        pairs = [(header.encode(), letters) for header, letters in records]
        return cls(
            source,
            np.frombuffer(bytearray().join(letters for _, letters in pairs), np.uint8),
            offsets([len(letters) for _, letters in pairs]),
            b"".join(header for header, _ in pairs),
            offsets([len(header) for header, _ in pairs]),
        )

    @classmethod
    def join(cls, source: str, blocks: Iterable["SequenceBlock"]) -> "SequenceBlock":
        parts = [cls.from_records(source, []), *blocks]
        return cls(
            source,
            np.concatenate([part.letters for part in parts]),
            offsets(np.concatenate([part.lengths for part in parts])),
            b"".join(part.headers for part in parts),
            offsets(np.concatenate([np.diff(part.header_starts) for part in parts])),
        )

    def __len__(self) -> int:
        return self.starts.size - 1

    @property
    def lengths(self) -> np.ndarray:
        return np.diff(self.starts)

    def sequence(self, index: int) -> np.ndarray:
        return self.letters[self.starts[index] : self.starts[index + 1]]

    def header(self, index: int) -> str:
        text = self.headers[self.header_starts[index] : self.header_starts[index + 1]]
        return text.decode(errors="replace").strip()

    def name_and_description(self, index: int) -> tuple[str, str]:
        name, description = _title(self.header(index))
        return name, description

    def titles(self, indices: np.ndarray) -> list[list[str]]:
        """The name and the description of each of these sequences."""
        starts, stops = self.header_starts[indices], self.header_starts[indices + 1]
        headers = map(self.headers.__getitem__, map(slice, starts.tolist(), stops.tolist()))
        return [_title(header.decode(errors="replace")) for header in headers]

    def name(self, index: int) -> str:
        return self.name_and_description(index)[0]

    def encode(self, alphabet: Alphabet) -> np.ndarray:
        """The residue codes of all letters."""
        codes = np.empty_like(self.letters)
        if (at := encode_until_illegal(self.letters, alphabet.code_table, codes)) < codes.size:
            index = int(np.searchsorted(self.starts, at, side="right")) - 1
            raise InputError(
                f"{self.source}, record {self.name(index)}: {chr(self.letters[at])!r} at residue "
                f"{at - self.starts[index] + 1} is not a {alphabet} letter; correct or remove it"
            )
        return codes
