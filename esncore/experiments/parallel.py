"""Runs independent parts of one experiment side by side, where the server has cores to spare."""

import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any, TypeVar

T = TypeVar("T")
# The server releases these. Elsewhere BLAS or a sweep uses the cores, and parts run in turn.
spare_cores = threading.Semaphore(0)


def side_by_side(*parts: Callable[[], T]) -> list[T]:
    """Each part's result, in order. It pays for parts of over 5 ms that release the GIL."""
    waiting, results = deque(enumerate(parts)), list[Any]([None] * len(parts))

    def take_parts() -> None:
        try:
            while True:
                try:
                    place, part = waiting.popleft()
                except IndexError:
                    return
                results[place] = part()
        finally:
            waiting.clear()  # after a failure, the other threads stop too

    def help_out() -> None:
        try:
            take_parts()
        finally:
            spare_cores.release()

    with ThreadPoolExecutor(len(parts) or 1) as threads:
        helpers = [
            threads.submit(copy_context().run, help_out)
            for _ in parts[1:]
            if spare_cores.acquire(blocking=False)
        ]
        take_parts()
    for helper in helpers:
        helper.result()
    return results
