"""How many threads the maths may use."""

import os
from functools import cache

import joblib
from threadpoolctl import ThreadpoolController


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


@cache
def _machine() -> tuple[ThreadpoolController, int]:
    import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be found)

    return ThreadpoolController().select(user_api="blas"), joblib.cpu_count()
