"""Writes a sweep to a CSV file as its rows finish, and resumes one that was cut short."""

import csv
import io
import sys
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from tqdm import tqdm

from esncore import spreadsheet
from esncore.sweep.csv_layout import Layout
from esncore.sweep.grid import Cell, Sweep
from esncore.sweep.runs import on_cluster, on_cores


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
    `error`. A file that this sweep did not write, even an empty one, is refused and left as it is.
    """
    if jobs is not None and scheduler is not None:
        raise ValueError("Give either a number of jobs or a scheduler, not both.")
    if jobs is not None and jobs < 1 and jobs != -1:
        raise ValueError(f"The number of jobs must be 1 or more, not {jobs}.")
    layout, path = Layout(sweep), Path(path)
    with suppress(FileExistsError), path.open("xb") as new:
        new.write(layout.header())
    with path.open("r+b") as file:
        _lock(file, path)
        errors = _resume(file, layout, path)
        n_resumed, missing = len(errors), [cell for cell in sweep.cells() if cell not in errors]
        if missing:
            if scheduler is None:
                batches = on_cores(sweep, missing, jobs)
            else:
                batches = on_cluster(sweep, missing, scheduler)
            # The delay keeps the bar out of the way of an error at the start.
            bar = tqdm(
                total=sweep.n_runs,
                initial=n_resumed,
                unit="run",
                delay=1e-3,
                disable=not show_progress,
            )
            with bar, closing(batches):
                for outcomes in batches:
                    file.write(layout.rows(outcomes))
                    file.flush()
                    errors |= {outcome.cell: outcome.error for outcome in outcomes}
                    bar.update(len(outcomes))
    return Summary(len(errors), n_resumed, sum(map(bool, errors.values())))


def _lock(file: BinaryIO, path: Path) -> None:
    """Two sweeps on one file would repeat rows. The lock ends with the process."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ValueError(f"Another sweep is writing {path}; stop it or wait for it.") from None
        except OSError:
            pass  # some network file systems have no locks


def _resume(file: BinaryIO, layout: Layout, path: Path) -> dict[Cell, str]:
    """Each finished cell's error text. Takes over the file's columns, and drops a cut-off row."""

    def refusal(difference: str) -> ValueError:
        return ValueError(f"{path} {difference}; write to another file, or delete that one.")

    header = file.readline(2 * len(layout.header()))
    columns = header.decode(spreadsheet.ENCODING, "replace").rstrip("\r\n").split(",")
    if not header.endswith(b"\n") or not _can_continue(layout, columns):
        raise refusal("has other columns than this sweep" if header else "exists already")
    layout.columns = columns

    whole, newline, cut_off = file.read().rpartition(b"\n")
    cells = {layout.key(cell): cell for cell in layout.sweep.cells()}
    errors = {}
    for fields in filter(None, csv.reader(io.StringIO(whole.decode(errors="replace"), None))):
        if len(fields) != len(columns):
            raise refusal("has a damaged row")
        row = dict(zip(columns, fields, strict=True))
        for name, accepted in layout.accepted.items():
            if name in row and row[name] not in accepted:
                raise refusal(f"was made with {name} = {row[name]!r}, not {layout.fixed[name]!r}")
        if (key := tuple(fields[: len(layout.varied)])) not in cells:
            place = ", ".join(f"{name} = {row[name]}" for name in layout.varied)
            raise refusal(f"has a row at {place}, which is not in this sweep")
        errors[cells[key]] = row["error"]
    if cut_off:
        starts = (f"{','.join(key)},".encode() for key, c in cells.items() if c not in errors)
        if not any(start.startswith(cut_off[: len(start)]) for start in starts):
            raise refusal("ends in a line that is not this sweep's")
        file.truncate(file.seek(len(header + whole + newline)))
    return errors


def _can_continue(layout: Layout, columns: list[str]) -> bool:
    """A file from an earlier version lacks the newer settings, which must then be unchanged."""
    settings, leading = layout.sweep.settings, [*layout.varied, *layout.results]
    changed = {
        name for name, value in vars(settings).items() if value != getattr(type(settings), name)
    }
    return (
        columns[: len(leading)] == leading
        and len(columns) > len(leading)
        and changed <= set(columns) <= set(layout.columns)
    )
