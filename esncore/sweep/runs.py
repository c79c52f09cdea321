"""Runs a sweep's cells: on this machine's cores, on a cluster, or behind a page."""

import hashlib
import threading
from collections.abc import Hashable, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import joblib
from cachetools import LRUCache

from esncore import progress
from esncore.experiments.user_file import UserFile
from esncore.sweep.grid import Cell, Sweep
from esncore.workers import cluster, pool

# Beyond this many cells, processes make up for the seconds that they take to load.
MOST_CELLS_ON_THREADS = 1000


@dataclass(frozen=True)
class Outcome:
    """A run's metrics and the codes of its diagnoses, or the `error` that it ended in."""

    cell: Cell
    metrics: dict[str, float] = field(default_factory=dict)
    diagnoses: tuple[str, ...] = ()
    error: str = ""


_lock = threading.Lock()
# About a kilobyte each. A map comes back at once after a reload, or a change of metric or seeds.
_finished: LRUCache[Hashable, Outcome] = LRUCache(20_000)


def run_cell(sweep: Sweep, cell: Cell) -> Outcome:
    """The single run with the cell's settings. A failure is returned, so that the sweep goes on."""
    try:
        result = sweep.experiment.run(replace(sweep.settings, **sweep.changes(*cell)))
    except Exception as error:
        is_plain = isinstance(error, ValueError) and str(error)
        message = str(error) if is_plain else f"{type(error).__name__}: {error}"
        return Outcome(cell, error=" ".join(message.split()))
    metrics = {name: float(value) for name, value in result.metrics.items()}
    return Outcome(cell, metrics, tuple(diagnosis.code for diagnosis in result.diagnoses))


def on_cores(sweep: Sweep, cells: Sequence[Cell], jobs: int | None) -> pool.Batches[Outcome]:
    run = pool.on_threads if len(cells) <= MOST_CELLS_ON_THREADS else pool.on_processes
    return run(partial(run_cell, sweep), cells, joblib.effective_n_jobs(jobs or -1))


def on_cluster(sweep: Sweep, cells: Sequence[Cell], address: str) -> pool.Batches[Outcome]:
    """The workers start in other folders, so they get each file's absolute path."""
    files = {
        name: replace(value, content=value.content.resolve())
        for name, value in vars(sweep.settings).items()
        if isinstance(value, UserFile) and isinstance(value.content, Path)
    }
    work = partial(run_cell, replace(sweep, settings=replace(sweep.settings, **files)))
    if_fatal = partial(Outcome, error="This run ended every worker that tried it.")
    return cluster.on_cluster(work, cells, address, if_fatal)


def in_background(sweep: Sweep) -> pool.Batches[Outcome]:
    """Outcomes in batches, coarse to fine. It reports progress; leaving the loop stops the work."""
    # The settings' text holds an upload's digest but not its bytes.
    fixed = sweep.name, hashlib.sha256(repr(sweep.settings).encode()).digest()
    keys = {cell: (fixed, *sweep.changes(*cell).items()) for cell in sweep.cells()}
    with _lock:
        known = [replace(_finished[key], cell=c) for c, key in keys.items() if key in _finished]
        missing = [cell for cell, key in keys.items() if key not in _finished]
    if known:
        yield known
    n_done = len(known)
    progress.report("Filling in the map", n_done / sweep.n_runs)
    has_file = any(isinstance(value, UserFile) for value in vars(sweep.settings).values())
    batches = pool.in_background(partial(run_cell, sweep), missing, is_private=has_file)
    with closing(batches):
        for outcomes in batches:
            with _lock:
                _finished.update({keys[each.cell]: each for each in outcomes if not each.error})
            n_done += len(outcomes)
            progress.report("Filling in the map", n_done / sweep.n_runs)
            yield outcomes
