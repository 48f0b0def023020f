"""Sharing the work on a stream of blocks among threads."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

from profhmm.core.threads import ordered_map
from profhmm.genes.table import GeneTable

# `map` itself inside a job, which has one thread, and otherwise `on_threads`.
Map = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]


def on_threads(cpu: int) -> Map:
    return partial(ordered_map, cpu=cpu)


class Plan(NamedTuple):
    """The work on one block: jobs that may run side by side, and what to make of their results."""

    jobs: list[Callable[[], Any]]
    collect: Callable[[list[Any]], GeneTable]


def carry_out(plans: Iterable[Plan], cpu: int) -> Iterator[GeneTable]:
    """The threads work on the next block while the caller writes one and reads another."""
    pool = ThreadPoolExecutor(cpu)
    begun: deque[tuple[Plan, list[Future[Any]]]] = deque()

    def is_enough_queued() -> bool:
        later = sum(max(len(futures), 1) for _, futures in islice(begun, 1, None))
        return bool(begun) and later >= (0 if cpu == 1 else 2 * cpu)

    def finish_oldest() -> GeneTable:
        plan, futures = begun.popleft()
        # Waiting for the last job first spares waking up for each of the others.
        return plan.collect([future.result() for future in reversed(futures)][::-1])

    try:
        for plan in plans:
            begun.append((plan, [pool.submit(job) for job in plan.jobs]))
            while is_enough_queued():
                yield finish_oldest()
        while begun:
            yield finish_oldest()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
