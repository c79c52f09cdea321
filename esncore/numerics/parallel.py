"""Runs independent parts of one computation side by side, where the server has cores to spare."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")
# The server releases these. Elsewhere BLAS or a sweep uses the cores, and parts run in turn.
spare_cores = threading.Semaphore(0)


def side_by_side(*parts: Callable[[], T]) -> list[T]:
    """Each part's result, in order. It pays for parts of over 5 ms that release the GIL.

    Put the longest parts first. A core that runs out of parts helps with those nested in the rest.
    """
    waiting, results = deque(enumerate(parts)), list[Any]([None] * len(parts))
    helpers: list[Future[None]] = []
    lock, n_at_work = threading.Lock(), 1

    def take_parts(before_each: Callable[[], None] = lambda: None) -> None:
        nonlocal n_at_work
        try:
            while True:
                try:
                    place, part = waiting.popleft()
                except IndexError:
                    return
                before_each()
                results[place] = part()
        finally:
            waiting.clear()  # after a failure, the other threads stop too
            with lock:
                n_at_work -= 1
                if n_at_work:  # the last to finish leaves its core to the caller
                    spare_cores.release()

    def find_help() -> None:
        nonlocal n_at_work
        for _ in range(len(waiting)):
            if not spare_cores.acquire(blocking=False):
                return
            with lock:
                n_at_work += 1
            helpers.append(threads.submit(copy_context().run, take_parts))

    with ThreadPoolExecutor(len(parts) or 1) as threads:
        take_parts(find_help)
    for helper in helpers:
        helper.result()
    return results


def two_at_a_time(work: Callable[[Any], T], items: Iterable[Any]) -> Iterator[T]:
    """Like `map`, but with an idle core's help. More at once would take too much memory."""
    waiting = iter(items)
    while parts := [partial(work, item) for item in islice(waiting, 2)]:
        yield from side_by_side(*parts)
