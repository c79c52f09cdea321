"""How many threads the maths may use, and lending BLAS's threads to our own."""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any

import joblib
from threadpoolctl import ThreadpoolController

_borrowed = threading.Lock()


def thread_limit(n_jobs: int | None = None) -> int:
    """`n_jobs` if it is positive, all cores for -1, and otherwise the limit that BLAS has."""
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    libraries, n_cores = _machine()
    if n_jobs == -1:
        return n_cores
    limits = [library["num_threads"] for library in libraries.info()]
    if (asked := os.environ.get("OMP_NUM_THREADS", "")).isdigit():
        limits.append(int(asked))  # Apple's BLAS has no limit to read
    return min([n_cores, *filter(None, limits)])


@contextmanager
def instead_of_blas(is_worthwhile: bool = True) -> Iterator[Callable[..., Iterator[Any]]]:
    """Gives a `map` on as many threads as BLAS had, and holds BLAS to one meanwhile.

    Idle BLAS threads spin for a while, and numpy and scipy each have their own, so between
    products of middling size they take the cores from the work itself.
    """
    # The limit is the whole process's, so only one caller at a time may change it.
    if not is_worthwhile or (n_threads := thread_limit()) == 1 or not _borrowed.acquire(False):
        yield map
        return
    try:
        with _machine()[0].limit(limits=1), ThreadPoolExecutor(min(n_threads, 8)) as pool:
            yield pool.map
    finally:
        _borrowed.release()


@cache
def _machine() -> tuple[ThreadpoolController, int]:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)

    return ThreadpoolController().select(user_api="blas"), joblib.cpu_count()
