"""Compiled kernels on disk.

Numba's own cache misses edits to a callee in another file, takes no lock between processes and
fails without a writable folder. Here a kernel's file is named by a digest of its module, of every
module of ours that it imports, and of the compiler and CPU.
"""

import hashlib
import os
import pickle
import re
import sys
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from profhmm.native.target import CHECK_BOUNDS, CPU_FEATURES, CPU_NAME, VECTOR_BYTES

_INSTALL_FOLDER = Path(__file__).parents[2]
_OUR_IMPORT = re.compile(rb"^from (profhmm[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_COMPILER = (
    *(sys.version, numba.__version__, llvmlite.__version__, np.__version__),
    *(CPU_NAME, CPU_FEATURES, VECTOR_BYTES, CHECK_BOUNDS),
)


@cache
def cache_folder() -> Path | None:
    """The first usable of: $PROFHMM_CACHE, the user's cache folder, a private temporary folder."""
    home_cache = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    choices: list[Callable[[], Path]] = [
        lambda: Path(os.environ["PROFHMM_CACHE"]),
        lambda: Path(home_cache).expanduser() / "profhmm",
        lambda: Path(tempfile.gettempdir()) / f"profhmm-{os.getuid()}",
    ]
    for choice in choices:
        with suppress(KeyError, OSError, RuntimeError):
            folder = choice()
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # The files are code, so a folder that someone else made is not trusted.
            if folder.stat().st_uid == os.getuid() and os.access(folder, os.W_OK):
                return folder
    return None


@cache
def _digest_and_imports(path: Path) -> tuple[str, list[Path]]:
    source = path.read_bytes()
    modules = []
    for package, names in _OUR_IMPORT.findall(source):
        modules += [package, *(package + b"." + name for name in re.findall(rb"[a-z_]\w*", names))]
    paths = [_INSTALL_FOLDER / f"{module.decode().replace('.', '/')}.py" for module in modules]
    return hashlib.sha256(source).hexdigest(), [path for path in paths if path.is_file()]


@cache
def _source_digests(path: Path) -> list[str]:
    """Digests of a module and of all that it imports from this package, directly or not."""
    reached = [path]
    for module in reached:
        reached += set(_digest_and_imports(module)[1]) - set(reached)
    return sorted(_digest_and_imports(module)[0] for module in reached)


class KernelCache(NullCache):
    """The compiled versions of one function, one file for each signature."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        # Read at import: an upgrade during a long run must not label old code as new.
        self._sources = _source_digests(Path(function.__code__.co_filename))

    def _path(self, signature: Any) -> Path | None:
        folder = cache_folder()
        key = hashlib.sha256(str((self._sources, _COMPILER, signature)).encode()).hexdigest()
        return folder and folder / f"{self._name}-{key[:24]}"

    def holds(self, signature: Any) -> bool:
        path = self._path(signature)
        return path is not None and path.exists()

    def lock(self, signature: Any) -> AbstractContextManager[Any]:
        """Held while compiling, so that processes which start together compile once."""
        from filelock import FileLock

        path = self._path(signature)
        return FileLock(f"{path}.lock") if path else nullcontext()

    def load_overload(self, signature: Any, context: Any) -> Any:
        path = self._path(signature)
        if path is None:
            return None
        try:
            stored = pickle.loads(path.read_bytes())
        except (OSError, EOFError, pickle.UnpicklingError):
            return None
        # Numba's own cache first sets up the whole compiler, which is most of a short run.
        return CompileResult._rebuild(context, *stored)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        path = self._path(signature)
        # Code that holds the address of a large global array is valid in this process alone.
        if path is None or compiled.library.has_dynamic_globals:
            return
        unfinished = Path(f"{path}.{os.getpid()}")
        with suppress(OSError):  # a full disk only costs the next run a compilation
            unfinished.write_bytes(dumps(compiled._reduce()))
            unfinished.replace(path)
