"""The decorators that hold all compiler settings."""

import logging
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar, cast

import numba
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from profhmm.native.cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# NumPy's error model makes 1/0 infinite, not an exception, which lets loops vectorise.
# Without Numba's runtime, views cost no atomic reference counts, but kernels cannot allocate.
_SETTINGS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


@cache
def _announce_compilation() -> None:
    logging.getLogger("profhmm").info("compiling kernels for this machine; later runs reuse them")


class _CachedKernel(CPUDispatcher):
    def compile(self, signature: Any) -> Any:
        with global_compiler_lock:
            if signature in self.overloads or self._cache.holds(signature):
                return super().compile(signature)
            _announce_compilation()
            with self._cache.lock(signature):
                return super().compile(signature)


def kernel(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and run without the GIL.

    A kernel neither allocates nor returns arrays: its caller passes outputs and workspaces in.
    """
    dispatcher = _CachedKernel(function, targetoptions={"nopython": True, **_SETTINGS})
    dispatcher._cache = KernelCache(function)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """A step of a kernel that becomes part of its callers. Only kernels may call it."""
    compile_step = numba.njit(forceinline=True, no_cpython_wrapper=True, **_SETTINGS)
    return cast(Function, compile_step(function))
