"""The thread pool. Kernels release the GIL, so Python threads run them side by side."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from threading import Lock
from typing import Any, Generic, TypeVar

from profhmm.core.errors import OptionError

Item = TypeVar("Item")
Result = TypeVar("Result")
_OVERTAKING = 6

# Told the fraction of the work that is done, or None when the total is unknown.
Progress = Callable[[float | None], None]


def no_progress(done: float | None) -> None:
    """The default `Progress`."""


class lazy(Generic[Result]):
    """A property made on first use, once. Before Python 3.12, `functools.cached_property` makes
    all instances share one lock, and from then on it takes none."""

    def __init__(self, make: Callable[[Any], Result]) -> None:
        self._make = make

    def __get__(self, owner: Any, _: type | None = None) -> Result:
        name, made = self._make.__name__, vars(owner)
        with made.setdefault(f"{name}_lock", Lock()):
            if name not in made:
                made[name] = self._make(owner)
            return made[name]


def thread_count(cpu: int | None) -> int:
    """`cpu`, or by default the number of CPUs that this process may use."""
    if cpu is None:
        return (
            len(os.sched_getaffinity(0))
            if hasattr(os, "sched_getaffinity")
            else os.cpu_count() or 1
        )
    if cpu < 0:
        raise OptionError(f"cpu is {cpu}; expected 1 or more")
    return max(cpu, 1)  # to HMMER, 0 means no parallel work


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], cpu: int | None
) -> Iterator[Result]:
    """`map` on `cpu` threads. It reads only a few items ahead, so streams stay small."""
    threads = thread_count(cpu)
    # One thread, too, works in the pool while the caller waits: only a waiting caller sees Ctrl-C.
    ahead = 0 if threads == 1 else 3 * threads
    pool = ThreadPoolExecutor(threads)
    in_order: deque[Future[Result]] = deque()
    unfinished: set[Future[Result]] = set()
    try:
        for item in items:
            in_order.append(pool.submit(function, item))
            unfinished.add(in_order[-1])
            if len(unfinished) > ahead:
                unfinished = wait(unfinished, return_when=FIRST_COMPLETED).not_done
            # Quick items pass a slow one, up to a point, so that it keeps no thread waiting.
            while in_order and (in_order[0].done() or len(in_order) > _OVERTAKING * ahead):
                yield in_order.popleft().result()
        while in_order:
            yield in_order.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
