"""Runs the dashboard's sweeps in low-priority processes that all visitors share.

In the server itself a sweep would hold the interpreter and push visitors' stages out of the cache.
"""

import hashlib
import os
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Hashable
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import suppress
from dataclasses import replace
from typing import Any, TypeVar, cast

import joblib
from cachetools import LRUCache
from joblib.externals.loky import ProcessPoolExecutor

from esncore import progress
from esncore.experiments.stages import limit_cache
from esncore.sweep.cells import Outcome, run_cell
from esncore.sweep.grid import Cell, Sweep
from esncore.sweep.pools import end_with

N_WORKERS = min(max(joblib.cpu_count() - 1, 1), 3)
IDLE_SECONDS = 300
WORKER_CACHE_BYTES = 100 * 2**20
# Visitors take turns by the batch, so this is about how long one waits for another.
BATCH_SECONDS = 0.1
_ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
}

T = TypeVar("T")

_lock = threading.Lock()
_pool: ProcessPoolExecutor | None = None
# About a kilobyte each. Finished cells come back at once after a change of metric or of seeds.
_outcomes: LRUCache[Hashable, Outcome] = LRUCache(20_000)


def stop_workers() -> None:
    with _lock:
        if _pool is not None:
            _pool.shutdown(kill_workers=True)


def in_background(sweep: Sweep) -> Generator[list[Outcome], None, None]:
    """Outcomes in batches, coarse to fine. It reports progress; leaving the loop stops the work."""
    # The settings' text holds an upload's digest but not its bytes.
    fixed = sweep.name, hashlib.sha256(repr(sweep.settings).encode()).digest()
    keys = {cell: (fixed, *sweep.changes(*cell).items()) for cell in sweep.cells()}
    with _lock:
        known = [replace(_outcomes[key], cell=c) for c, key in keys.items() if key in _outcomes]
        waiting = deque(cell for cell, key in keys.items() if key not in _outcomes)
    if known:
        yield known
    running: deque[tuple[Future[tuple[list[Outcome], float]], list[Cell]]] = deque()
    n_done, size = len(known), 1
    try:
        while waiting or running:
            progress.report("Filling in the map", n_done / sweep.n_runs)
            while waiting and len(running) <= N_WORKERS:
                batch = [waiting.popleft() for _ in range(min(size, len(waiting)))]
                running.append((submit(_timed, sweep, batch), batch))
            if not wait([running[0][0]], BATCH_SECONDS).done:
                continue
            future, batch = running.popleft()
            try:
                outcomes, seconds = future.result()
            except BrokenExecutor:
                raise ValueError(
                    "The sweep's worker stopped, perhaps for lack of memory; start the sweep "
                    "again to go on from here."
                ) from None
            size = min(max(int(BATCH_SECONDS * len(batch) / (seconds + 1e-6)), 1), 2 * size)
            with _lock:
                _outcomes.update({keys[each.cell]: each for each in outcomes if not each.error})
            n_done += len(outcomes)
            yield outcomes
    finally:
        for future, _ in running:
            future.cancel()


def submit(work: Callable[..., T], *arguments: Any) -> Future[T]:
    global _pool
    with _lock:
        if _pool is not None:
            with suppress(BrokenExecutor):
                return cast(Future[T], _pool.submit(work, *arguments))
        # Unlike multiprocessing, loky does not rerun the main script, which Streamlit swaps.
        _pool = ProcessPoolExecutor(
            N_WORKERS,
            timeout=IDLE_SECONDS,
            initializer=_prepare,
            initargs=(os.getpid(),),
            env=_ONE_THREAD,
        )
        return cast(Future[T], _pool.submit(work, *arguments))


def _prepare(server: int) -> None:
    end_with(server)
    limit_cache(WORKER_CACHE_BYTES)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    if sys.platform != "win32":
        os.nice(10)


def _timed(sweep: Sweep, cells: list[Cell]) -> tuple[list[Outcome], float]:
    start = time.perf_counter()
    return [run_cell(sweep, cell) for cell in cells], time.perf_counter() - start
