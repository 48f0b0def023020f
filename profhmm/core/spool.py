"""Objects that wait in a temporary file, so that memory does not grow with the input."""

import pickle
import threading
import weakref
from collections import defaultdict
from collections.abc import Iterator
from tempfile import SpooledTemporaryFile, gettempdir
from typing import Any

from profhmm.core.errors import ProfhmmError

_MEMORY_BYTES = 1 << 26  # a smaller spool never touches the disk


class Spool:
    """Objects filed under keys. Threads may share it."""

    def __init__(self) -> None:
        self._file = SpooledTemporaryFile(_MEMORY_BYTES)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._places: dict[Any, list[tuple[int, int]]] = defaultdict(list)
        self._lock = threading.Lock()

    def add(self, item: Any, *keys: Any) -> None:
        data = pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
        with self._lock:
            try:
                start = self._file.seek(0, 2)
                self._file.write(data)
                self._file.flush()
            except OSError as error:
                raise ProfhmmError(
                    f"{gettempdir()}: cannot write a temporary file ({error.strerror}); "
                    "set TMPDIR to a folder with free space"
                ) from None
            for key in keys:
                self._places[key].append((start, len(data)))

    def read(self, key: Any) -> Iterator[Any]:
        """The objects under a key, in the order they were added."""
        for start, size in self._places.get(key, []):
            with self._lock:
                self._file.seek(start)
                data = self._file.read(size)
            yield pickle.loads(data)
