"""Writes a sweep to a CSV file row by row, and resumes one that was cut short."""

import csv
import io
import json
import sys
import warnings
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from tqdm import tqdm

from esncore.experiments.user_file import UserFile
from esncore.sweep import pools
from esncore.sweep.cells import Outcome
from esncore.sweep.grid import Cell, Sweep


@dataclass(frozen=True)
class Summary:
    """The file's rows, how many of them were there already, and how many hold an error."""

    n_rows: int
    n_resumed: int
    n_failed: int


def write_csv(
    sweep: Sweep,
    path: Path | str,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    show_progress: bool = True,
) -> Summary:
    """Add the rows that `path` lacks, on `jobs` cores (all by default) or a Dask `scheduler`.

    There is a row for each cell and seed, with every setting, the metrics, `diagnoses` and
    `error`. A file with any row that is not this sweep's is refused and left as it is.
    """
    if jobs is not None and scheduler is not None:
        raise ValueError("Give either a number of jobs or a scheduler, not both.")
    if jobs is not None and jobs < 1 and jobs != -1:
        raise ValueError(f"The number of jobs must be 1 or more, not {jobs}.")
    layout = _Layout(sweep)
    with Path(path).open("a+b") as file:
        _claim(file, path)
        errors = _resume(file, layout, path)
        n_resumed, missing = len(errors), [cell for cell in sweep.cells() if cell not in errors]
        if missing:
            if scheduler is None:
                outcomes = pools.on_joblib(sweep, missing, jobs)
            else:
                outcomes = pools.on_dask(sweep, missing, scheduler)
            # The delay keeps the bar out of the way of an error at the start.
            bar = tqdm(
                total=sweep.n_runs,
                initial=n_resumed,
                unit="run",
                delay=1e-3,
                disable=not show_progress,
            )
            with warnings.catch_warnings(), bar, closing(outcomes):
                warnings.filterwarnings("ignore", "[0-9]+ tasks", module="joblib")  # on Ctrl-C
                for outcome in outcomes:
                    file.write(_line(layout.row(outcome)))
                    file.flush()
                    errors[outcome.cell] = outcome.error
                    bar.update()
    return Summary(len(errors), n_resumed, sum(map(bool, errors.values())))


class _Layout:
    """The columns: the axes and the seed, the results, and then the settings that stay fixed."""

    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.varied = [*(axis.name for axis in sweep.axes), "seed"]
        self.metrics = list(sweep.experiment.metrics)
        self.fixed = {}
        for name, value in vars(sweep.settings).items():
            if name not in self.varied:
                self.fixed[name] = _text(value)
            if isinstance(value, UserFile):
                self.fixed[f"{name}_digest"] = value.digest[:16]
        self.header = [*self.varied, *self.metrics, "diagnoses", "error", *self.fixed]

    def key(self, cell: Cell) -> tuple[str, ...]:
        return tuple(map(_text, self.sweep.changes(*cell).values()))

    def row(self, outcome: Outcome) -> list[str]:
        metrics = [_text(outcome.metrics.get(name)) for name in self.metrics]
        results = [*metrics, " ".join(outcome.diagnoses), outcome.error]
        return [*self.key(outcome.cell), *results, *self.fixed.values()]


def _text(value: Any) -> str:
    """On one line, so that a row is whole exactly when its line is."""
    if isinstance(value, tuple):
        return json.dumps(value) if value else ""
    return "" if value is None else str(value).replace("\n", "\\n").replace("\r", "\\r")


def _line(fields: Iterable[str]) -> bytes:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerow(fields)
    return text.getvalue().encode(errors="replace")


def _claim(file: BinaryIO, path: Path | str) -> None:
    """Two sweeps on one file would repeat rows. The lock ends with the process."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ValueError(f"Another sweep is writing {path}; stop it or wait for it.") from None
        except OSError:
            pass  # some network file systems have no locks


def _resume(file: BinaryIO, layout: _Layout, path: Path | str) -> dict[Cell, str]:
    """Each finished cell's error text. Leaves the file with a header and only whole rows."""

    def refusal(difference: str) -> ValueError:
        return ValueError(f"{path} {difference}; write to another file, or delete that one.")

    header = _line(layout.header)
    file.seek(0)
    first = file.readline(len(header) + 1)
    if first != header and header.startswith(first):
        file.truncate(0)
        file.write(header)
        file.flush()
        return {}
    if first.rstrip(b"\r\n") != header.rstrip(b"\n"):
        raise refusal("has other columns than this sweep")

    rest = file.read()
    whole = rest[: rest.rfind(b"\n") + 1]
    cells = {layout.key(cell): cell for cell in layout.sweep.cells()}
    errors = {}
    for fields in filter(None, csv.reader(io.StringIO(whole.decode(errors="replace"), None))):
        if len(fields) != len(layout.header):
            raise refusal("has a damaged row")
        row = dict(zip(layout.header, fields, strict=True))
        for name, value in layout.fixed.items():
            if row[name] != value:
                raise refusal(f"was made with {name} = {row[name]!r}, not {value!r}")
        if (key := tuple(fields[: len(layout.varied)])) not in cells:
            place = ", ".join(f"{name} = {row[name]}" for name in layout.varied)
            raise refusal(f"has a row at {place}, which is not in this sweep")
        errors[cells[key]] = row["error"]
    if len(whole) < len(rest):
        file.truncate(len(first) + len(whole))
    return errors
