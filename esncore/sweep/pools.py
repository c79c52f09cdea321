"""Spreads cells over this machine's cores or a Dask cluster, yielding them as they finish."""

import logging
import os
import threading
import time
from collections.abc import Generator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import joblib
from threadpoolctl import threadpool_limits

from esncore.experiments.user_file import UserFile
from esncore.sweep.cells import Outcome, run_cell
from esncore.sweep.grid import Cell, Sweep

# Processes take seconds to load. Threads start at once and share cached stages, but light cells
# queue for the interpreter, so beyond this many cells processes win.
MOST_CELLS_ON_THREADS = 1000
CONNECT_SECONDS = 10
_IN_FLIGHT = 2000


def end_with(parent: int) -> None:
    """Make this worker process exit once `parent` has gone, however that went."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    if os.name == "posix":  # elsewhere a process keeps its first parent's id
        threading.Thread(target=watch, daemon=True).start()


def on_joblib(
    sweep: Sweep, cells: Sequence[Cell], jobs: int | None
) -> Generator[Outcome, None, None]:
    n_jobs = min(joblib.effective_n_jobs(jobs or -1), len(cells))
    if len(cells) <= MOST_CELLS_ON_THREADS:
        backend = joblib.parallel_config("threading")
    else:
        backend = joblib.parallel_config(
            "loky", inner_max_num_threads=1, initializer=end_with, initargs=(os.getpid(),)
        )
    # The experiment's libraries must be loaded for the limit to reach them.
    assert sweep.experiment
    with backend, threadpool_limits(1):
        parallel = joblib.Parallel(n_jobs, return_as="generator_unordered")
        yield from parallel(joblib.delayed(run_cell)(sweep, cell) for cell in cells)


def on_dask(sweep: Sweep, cells: Sequence[Cell], address: str) -> Generator[Outcome, None, None]:
    """The scheduler reruns what a lost worker had. Workers need esncore, and any file's path."""
    try:
        import distributed
    except ImportError:
        raise ValueError("A scheduler needs Dask; run: pip install distributed") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise ValueError(
            f"No Dask scheduler answers at {address}; check the address, and that it is running."
        ) from None

    # Dask logs a traceback for a lost scheduler, which the error below says in a sentence.
    with distributed.utils.silence_logging_cmgr(logging.CRITICAL), client:
        shared, waiting = _with_absolute_paths(sweep), iter(cells)
        running: dict[distributed.Future[Outcome], Cell] = {}
        finished = distributed.as_completed(loop=client.loop)

        def submit(count: int) -> None:
            for cell in islice(waiting, count):
                # Closed over, as Dask would take dataclasses and tuples apart.
                future = client.submit(lambda cell=cell: run_cell(shared, cell), pure=False)
                running[future] = cell
                finished.add(future)

        submit(_IN_FLIGHT)
        for future in finished:
            cell = running.pop(future)
            try:
                outcome = future.result()
            except distributed.KilledWorker:
                outcome = Outcome(cell, error="This run ended every worker that tried it.")
            except Exception as error:
                raise ValueError(
                    f"The cluster failed ({type(error).__name__}); check that it is up and that "
                    "its workers have esncore, then run the same command to resume."
                ) from error
            yield outcome
            submit(1)


def _with_absolute_paths(sweep: Sweep) -> Sweep:
    files = {
        name: replace(value, content=value.content.resolve())
        for name, value in vars(sweep.settings).items()
        if isinstance(value, UserFile) and isinstance(value.content, Path)
    }
    return replace(sweep, settings=replace(sweep.settings, **files))
