"""Runs `work(item)` for many items, on threads or in processes.

`on_threads`, `on_processes` and `in_background` differ only in their workers. Each yields lists of
results as they finish, and leaving the loop stops the work.
"""

import os
import signal
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent import futures
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import joblib
from joblib.externals.loky.process_executor import ProcessPoolExecutor, ShutdownExecutorError
from threadpoolctl import threadpool_limits

from esncore import progress
from esncore.experiments.stages import clear_cache, limit_cache
from esncore.workers import memory

N_SHARED = min(max(joblib.cpu_count() - 1, 1), 3)
SHARED_IDLE_SECONDS = 300
SHARED_CACHE_BYTES = 100 * 2**20
# Visitors take turns by the batch, so this is about how long one waits for another.
BATCH_SECONDS = 0.1
# Quick items can be followed by slow ones, and a batch cannot be split.
MAX_BATCH = 32
SLOW_SECONDS = 1.0
# Processor time that unwanted work gets to reach its next report. A new worker takes about two.
ABANDONED_SECONDS = 1.0
_WATCH_EVERY_SECONDS = 0.1
_ONE_THREAD = {
    f"{library}_THREADS": "1"
    for library in ("OMP_NUM", "OPENBLAS_NUM", "MKL_NUM", "VECLIB_MAXIMUM")
}

Item = TypeVar("Item")
Result = TypeVar("Result")
Batches = Generator[list[Result], None, None]

# Between batches, loky renews a worker that has grown. Nothing is lost.
warnings.filterwarnings("ignore", "A worker stopped while some jobs")

_lock = threading.Lock()
_shared: ProcessPoolExecutor | None = None
_shared_unfinished: set[Future[Any]] = set()
# In a worker:
_private_leases: set[str] = set()
_current_lease: str | None = None


def on_threads(
    work: Callable[[Item], Result], items: Sequence[Item], count: int
) -> Batches[Result]:
    """Threads start at once and share cached stages, but light work queues for the interpreter."""
    is_wanted = threading.Event()
    is_wanted.set()
    with threadpool_limits(1), futures.ThreadPoolExecutor(count) as threads:
        try:
            wanted_work = partial(_while, is_wanted.is_set, work)
            yield from _batches(wanted_work, items, threads.submit, count, set())
        finally:
            is_wanted.clear()


def on_processes(
    work: Callable[[Item], Result], items: Sequence[Item], count: int
) -> Batches[Result]:
    """Processes take seconds to load, and each has its own cache of stages."""
    processes = _start(count, _prepare)
    try:
        yield from _batches(work, items, processes.submit, count, set())
    finally:
        processes.shutdown(kill_workers=True)


def in_background(
    work: Callable[[Item], Result], items: Sequence[Item], *, is_private: bool = False
) -> Batches[Result]:
    """In low-priority processes, which all of a server's visitors share in turns.

    In the server itself, the work would hold the interpreter and push stages out of the cache.
    After work that `is_private`, such as on an upload, the workers empty their own caches.
    """
    # Another process can see this folder, and stops its work when the folder has gone.
    with TemporaryDirectory(prefix="esncore-") as lease:
        wanted_work = partial(_while_leased, lease, is_private, work)
        yield from _batches(wanted_work, items, _submit_shared, N_SHARED, _shared_unfinished)


def stop() -> None:
    """End the processes of `in_background`, without waiting for their work."""
    with _lock:
        if _shared is not None:
            _shared.shutdown(kill_workers=True)


def _batches(
    work: Callable[[Item], Result],
    items: Sequence[Item],
    submit: Callable[..., Future[Any]],
    n_workers: int,
    unfinished: set[Future[Any]],
) -> Batches[Result]:
    """`unfinished` holds the batches of every loop that uses these workers."""
    waiting, mine = deque(items), dict[Future[Any], list[Item]]()
    size, may_queue, rests_until, may_retry = 1, 1, 0.0, True
    budget, next_batch = memory.budget, object()

    def has_turn() -> bool:
        is_any_idle = sum(not future.done() for future in unfinished.copy()) < n_workers
        return is_any_idle or (len(mine) < may_queue and time.monotonic() >= rests_until)

    try:
        while waiting or mine:
            progress.report("")
            if not budget.has_room(memory.estimate().step):
                raise ValueError(memory.TOO_LARGE)
            while waiting and len(mine) <= n_workers and has_turn():
                if not budget.claim(next_batch, memory.estimate().start):
                    budget.refuse_if_hopeless(next_batch)
                    time.sleep(0 if mine else BATCH_SECONDS)
                    break
                batch = [waiting.popleft() for _ in range(min(size, len(waiting)))]
                mine[future := submit(_timed, work, batch)] = batch
                unfinished.add(future)
                future.add_done_callback(unfinished.discard)
                future.add_done_callback(partial(_release, budget, next_batch))
                next_batch = object()
            futures.wait(mine or unfinished.copy(), BATCH_SECONDS, futures.FIRST_COMPLETED)
            if done := next((future for future in mine if future.done()), None):
                if may_retry and isinstance(done.exception(), futures.BrokenExecutor):
                    # Another loop's work may have ended the workers.
                    futures.wait(mine)
                    waiting.extendleft(reversed([item for each in mine.values() for item in each]))
                    mine, may_retry = {}, False
                    continue
                del mine[done]
                (results, seconds), may_retry = done.result(), True
                fitting = int(BATCH_SECONDS * len(results) / (seconds + 1e-6))
                size = min(max(fitting, 1), 2 * size, MAX_BATCH)
                # After a slow batch, others get the workers for as long as it had them.
                is_slow = seconds > SLOW_SECONDS
                may_queue = 1 if is_slow else n_workers + 1
                rests_until = time.monotonic() + seconds if is_slow else 0
                yield results
    except futures.BrokenExecutor:
        raise ValueError("A worker was ended, perhaps for lack of memory; start again.") from None
    except ShutdownExecutorError:
        raise ValueError("The server is stopping; start it again.") from None
    finally:
        budget.release(next_batch)
        for future in mine:
            future.cancel()


def _release(budget: memory.Budget, batch: object, _: Future[Any]) -> None:
    budget.release(batch)


def _while(is_wanted: Callable[[], bool], work: Callable[[Item], Result], item: Item) -> Result:
    def call_off(doing: str, fraction: float | None) -> None:
        if not is_wanted():
            raise futures.CancelledError

    with progress.listening(call_off):
        progress.report("")
        return work(item)


def _while_leased(
    lease: str, is_private: bool, work: Callable[[Item], Result], item: Item
) -> Result:
    global _current_lease
    if is_private:
        _private_leases.add(lease)
    _current_lease = lease
    try:
        return _while(Path(lease).exists, work, item)
    finally:
        _current_lease = None


def _watch_leases() -> None:
    """Forget private work that has ended, and end the process if unwanted work does not stop."""
    last_wanted = time.process_time()
    while True:
        time.sleep(_WATCH_EVERY_SECONDS)
        if ended := {lease for lease in _private_leases.copy() if not Path(lease).exists()}:
            _private_leases.difference_update(ended)
            clear_cache()
        if (lease := _current_lease) is None or Path(lease).exists():
            last_wanted = time.process_time()
        elif time.process_time() - last_wanted > ABANDONED_SECONDS:
            os._exit(1)


def _timed(work: Callable[[Item], Result], batch: list[Item]) -> tuple[list[Result], float]:
    start = time.perf_counter()
    return [work(item) for item in batch], time.perf_counter() - start


def _submit_shared(*call: Any) -> Any:
    global _shared
    with _lock:
        if _shared is not None:
            with suppress(futures.BrokenExecutor):
                return _shared.submit(*call)
            _shared.shutdown()  # frees its semaphores
        _shared = _start(N_SHARED, _prepare_shared, SHARED_IDLE_SECONDS)
        return _shared.submit(*call)


def _start(
    count: int, prepare: Callable[[int], None], idle_seconds: float | None = None
) -> ProcessPoolExecutor:
    # Unlike multiprocessing, loky does not rerun the main script, which Streamlit swaps.
    return ProcessPoolExecutor(
        count, timeout=idle_seconds, initializer=partial(prepare, os.getpid()), env=_ONE_THREAD
    )


def _prepare(parent: int) -> None:
    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    if os.name == "posix":  # elsewhere a process keeps its first parent's id
        threading.Thread(target=end_with_parent, daemon=True).start()


def _prepare_shared(parent: int) -> None:
    _prepare(parent)
    limit_cache(SHARED_CACHE_BYTES)
    threading.Thread(target=_watch_leases, daemon=True).start()
    if sys.platform != "win32":
        os.nice(10)
