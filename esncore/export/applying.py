"""Applies a run's model to another file: a row of output for each of the file's rows."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from esncore import progress
from esncore.arrays import Array
from esncore.data.readers.cells import listed, quoted
from esncore.data.readers.series import NOT_NUMBERS
from esncore.data.time_columns import is_time_name
from esncore.experiments.column_map import ColumnMap, Reading, usual_interval
from esncore.experiments.shared.later_times import later_times
from esncore.experiments.shared.own_table import Table, counted, sheet_names
from esncore.experiments.shared.series_files import read_rows
from esncore.experiments.shared.timeline import in_time_order
from esncore.experiments.user_file import UserFile
from esncore.export.files import csv_rows
from esncore.models.forecast.forecaster import WARM_UP_STEPS

_ROW = ""  # no column of a file has this name
_CELLS_AT_ONCE = 2**18


@dataclass(frozen=True)
class Applied:
    """The file's time columns and then the model's outputs, with sentences on what was done."""

    columns: dict[str, Array]
    notes: list[str]

    def csv_pieces(self) -> Iterator[bytes]:
        yield csv_rows([self.columns], "\n")
        table = pa.table([_cells(values) for values in self.columns.values()], list(self.columns))
        options = pyarrow.csv.WriteOptions(include_header=False, quoting_style="none")
        size = max(1, _CELLS_AT_ONCE // table.num_columns)
        for start in range(0, len(table), size):
            progress.report("Writing", start / len(table))
            pyarrow.csv.write_csv(
                table[start : start + size], out := pa.BufferOutputStream(), options
            )
            piece: bytes = out.getvalue().to_pybytes()
            # Readers skip an empty line, so a lone column's gap is written as an empty text.
            yield piece if table.num_columns > 1 else _with_quoted_gaps(piece)


def apply_models(models: Any, file: UserFile, n_steps: int = 0, **reading: Any) -> Applied:
    """`models` is what a run saved. `reading` overrides fields of the run's `Reading`.

    A forecaster adds `n_steps` rows past the file's end.
    """
    model, maps = _model_and_maps(models)
    if n_steps and not hasattr(model, "forecast"):
        raise ValueError(
            "Only the model of `esncore run forecast` goes past the end; drop --steps."
        )
    trained = maps[0].reading
    table = _read(file, trained, reading)
    pairs = [(each, _namesakes(table, each.inputs)) for each in maps]
    usable = [(each, list(filter(None, names))) for each, names in pairs if all(names)]
    if not usable:
        raise ValueError(_misfit(table, pairs))
    used = [name for _, names in usable for name in names]
    table.check_readable(used)
    if empty := [name for name in used if np.isnan(table.columns[name]).all()]:
        raise ValueError(f"{table.title} has only gaps in {listed(empty)}; give numbers there.")

    clocks = [name for name in table.clocks if name not in used]
    times = [n for n in table.columns if n in clocks or (is_time_name(n) and n not in used)]
    columns = {name: table.columns[name] for name in [*used, *times]}
    columns[_ROW] = np.arange(len(table), dtype=np.float64)
    steps = replace(table, columns=columns, clocks=(*clocks, _ROW))
    if reading.get("time_order", trained.time_order):
        steps = in_time_order(steps)
        _check_interval(steps, maps[0].interval)
    outputs: dict[str, Array] = {}
    for each, names in usable:
        made = _by_row(each.predict(model, steps.stack(names)), steps, len(table))
        outputs |= dict(zip(each.outputs, made.T, strict=True))
    notes = [
        *_notes(table, used, outputs),
        *(n for n in steps.notes if not n.startswith(NOT_NUMBERS)),
    ]
    notes += [diagnosis.message for diagnosis in table.diagnoses(used)]
    dates = {} if table.times is None else {table.time_name: table.times}
    columns = dates | {name: table.columns[name] for name in times} | outputs
    if rounded := [n for n in times if np.any(np.abs(table.columns[n]) > 2**53)]:
        notes.append(f"Rounded to about 16 digits: {listed(rounded)}.")
    if hasattr(model, "forecast"):
        notes.append(f"While the model warms up, the first {WARM_UP_STEPS} steps repeat the past.")
    if n_steps:
        (ahead,), (n_bounded,) = model.past_the_end(steps.stack(used), n_steps)
        columns = _continued(columns, steps, dict(zip(outputs, ahead.T, strict=True)))
        notes.append(f"Added past the end: {counted(n_steps, 'row')}.")
        if n_bounded < n_steps:
            notes.append(f"The forecast runs away after {n_bounded}, and is held from there.")
    return Applied(columns, notes)


def _by_row(values: Array, steps: Table, n_rows: int) -> Array:
    """Each step's values at its row of the file. A row that is no step gets a gap."""
    in_file = ~np.isnan(steps.columns[_ROW])
    dtype = values.dtype if values.dtype.kind in "Mm" else np.float64
    found: Array = np.full((n_rows, *values.shape[1:]), None, dtype)
    found[steps.columns[_ROW][in_file].astype(np.intp)] = values[in_file]
    return found


def _check_interval(steps: Table, trained: float) -> None:
    """A model counts time in steps, so at another rate it would be silently wrong."""
    found = usual_interval(steps.times)
    if found and trained and not 1 / 1.5 < found / trained < 1.5:
        raise ValueError(
            f"{steps.title} has a step every {_duration(found)}, but the model learnt from one "
            f"every {_duration(trained)}; resample the file, or train on data at its rate."
        )


def _duration(seconds: float) -> str:
    units = ((86_400, "days"), (3600, "hours"), (60, "minutes"))
    size, unit = next((each for each in units if seconds >= 2 * each[0]), (1, "seconds"))
    return f"{seconds / size:.3g} {unit}"


def _continued(
    columns: dict[str, Array], steps: Table, ahead: dict[str, Array]
) -> dict[str, Array]:
    """`columns` with the rows `ahead` after them, and their times in the column that set the order.

    A date in parts, or one written as a number, gets a column of its own for that.
    """
    n_rows, n_ahead = (len(next(iter(each.values()))) for each in (columns, ahead))
    name, later = steps.time_name, later_times(steps.times, n_ahead)
    if steps.times is not None and later is not None and name not in ahead:
        if name not in columns or columns[name].dtype.kind != later.dtype.kind:
            dates = _by_row(steps.times, steps, n_rows)
            columns = {name: dates} | {n: v for n, v in columns.items() if n != name}
        ahead = ahead | {name: later}
    return {
        name: np.concatenate([values, ahead.get(name, np.full(n_ahead, None, values.dtype))])
        for name, values in columns.items()
    }


def _model_and_maps(models: Any) -> tuple[Any, Sequence[ColumnMap]]:
    """An estimator that was fitted on named columns needs no map, nor does an older `signal`'s."""
    models = models if isinstance(models, Mapping) else {"model": models}
    model = models.get("model")
    if maps := models.get("columns"):
        return model, maps
    inputs = getattr(model, "columns", getattr(model, "feature_names_in_", None))
    outputs = getattr(model, "columns", getattr(model, "target_names_", None))
    if inputs is None or outputs is None:
        raise ValueError(
            "These models do not name the columns that they take; use the models.esn of a new run "
            "on a table or a series, such as `esncore run signal --file FILE --out DIR`."
        )
    return model, [ColumnMap(tuple(map(str, inputs)), tuple(map(str, outputs)))]


def _read(file: UserFile, trained: Reading, changes: dict[str, Any]) -> Table:
    """The training file's decimal mark and header line count only where this one needs help."""
    sheet = trained.sheet if trained.sheet and trained.sheet in sheet_names(file) else ""
    helped = replace(trained, **{"sheet": sheet, **changes})
    unhelped = replace(helped, **{"decimal": "auto", "header_line": 0, **changes})
    try:
        table = read_rows(file, unhelped, unhelped.sheet)
        if helped == unhelped or not (table.unreadable or trained.header_line):
            return table
    except ValueError:
        if helped == unhelped:
            raise
    return read_rows(file, helped, helped.sheet)


def _namesakes(table: Table, wanted: Sequence[str]) -> list[str | None]:
    return [table.namesake(name) for name in wanted]


def _misfit(table: Table, pairs: list[tuple[ColumnMap, list[str | None]]]) -> str:
    nearest, found = max(pairs, key=lambda pair: sum(map(bool, pair[1])))
    absent = [name for name, match in zip(nearest.inputs, found, strict=True) if not match]
    wanted = ", or else ".join(listed(each.inputs) for each, _ in pairs)
    return (
        f"{table.title} has {listed(table.columns)} but no numbers for {listed(absent)}; "
        f"the model needs {wanted}."
    )


def _notes(table: Table, used: list[str], outputs: dict[str, Array]) -> Iterator[str]:
    yield f"{table.title}: {counted(len(table), 'row')} of {listed(outputs)} from {listed(used)}."
    has_gap = np.any([np.isnan(table.columns[name]) for name in used], axis=0)
    is_empty = np.any([np.isnan(values) for values in outputs.values()], axis=0)
    if count := int(np.sum(has_gap & ~is_empty)):
        yield f"The input has a gap, which is filled in, in {counted(count, 'row')}."
    if count := int(is_empty.sum()):
        first = quoted(next(name for name, values in outputs.items() if np.isnan(values).any()))
        yield f"Left empty, as in {first}, for want of usable input: {counted(count, 'row')}."


def _cells(values: Array) -> pa.Array:
    """Numbers as they are. Dates in ISO form, no finer than they need to be."""
    if values.dtype.kind == "m":  # times of day
        values = np.datetime64(0, "D") + values
        return pc.utf8_slice_codeunits(_in_coarsest_unit(values, "s").cast("string"), 11)
    if values.dtype.kind == "M":
        return _in_coarsest_unit(values, "D")
    whole = np.nan_to_num(values)
    is_whole = np.all((whole == np.round(whole)) & (np.abs(whole) < 2**62))
    cells = pa.array(values, from_pandas=True)
    return cells.cast("int64", safe=False) if is_whole else cells


def _in_coarsest_unit(times: Array, coarsest: str) -> pa.Array:
    units, known = ["D", "s", "ms", "us", "ns"], times[~pd.isna(times)]
    unit = next(
        u for u in units[units.index(coarsest) :] if (known.astype(f"M8[{u}]") == known).all()
    )
    return pa.array(times.astype(f"M8[{unit}]"), from_pandas=True)


def _with_quoted_gaps(piece: bytes) -> bytes:
    if not (piece.startswith(b"\n") or b"\n\n" in piece):
        return piece
    return b"".join((line or b'""') + b"\n" for line in piece.splitlines())
