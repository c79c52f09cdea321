"""Reads the numeric columns of a table, and its dates."""

import io
import os
from collections.abc import Collection, Iterable
from contextlib import suppress
from typing import Any, BinaryIO, cast

import numpy as np
import pandas as pd

from esncore.arrays import Array
from esncore.data.readers.cells import Spelling, listed, quoted
from esncore.data.readers.dates import parse_dates
from esncore.data.readers.grid import Grid
from esncore.data.readers.layout import NoNumbersError, find_layout
from esncore.data.readers.npy import array_columns, as_npy
from esncore.data.readers.numbers import Column, to_numbers
from esncore.data.readers.source import Source, UnreadableError, opened, peek
from esncore.data.readers.text import text_grid

NOT_NUMBERS = "Left out, as text, dates or empty"
ColumnsAndDates = tuple[dict[str, Column], pd.Index | None]


def read_series(
    source: Source | pd.DataFrame | Array,
    *,
    missing: str | float | Iterable[str | float] = (),
    decimal: str | None = None,
    sheet: str | None = None,
    header_line: int | None = None,
    columns: Collection[str] | None = None,
    sort: bool = True,
) -> pd.DataFrame:
    """The numeric columns of a CSV, TSV, text, xlsx or npy table, as float64 with NaN at gaps.

    `source` is a path, a binary buffer, a DataFrame or an array. `missing` names more markers of a
    gap, such as -200.
    `decimal` is "." or ",", `sheet` a sheet's title, and `header_line` counts from 1. If `columns`
    names the ones that you need, others that cannot be read only go into `attrs["unreadable"]`.
    Dates become the index, oldest first unless `sort` is off. `attrs["notes"]` says in sentences
    what was skipped, left out or reinterpreted.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.', ',' or None, not {decimal!r}.")
    markers: Any = missing if pd.api.types.is_list_like(missing) else [missing]
    spelling = Spelling(tuple(str(m).strip() for m in markers), decimal, header_line)
    notes: list[str] = []
    is_file = isinstance(source, str | os.PathLike) or callable(getattr(source, "seek", 0))
    with opened(cast(Source, source) if is_file else io.BytesIO(as_npy(source))) as file:
        found, dates = _read_columns(file, spelling, sheet, notes)
        found = {name: _with_gaps(name, values, spelling) for name, values in found.items()}
        numeric = {name: v for name, v in found.items() if isinstance(v, np.ndarray)}
        faults = {name: v for name, v in found.items() if isinstance(v, UnreadableError)}
        for name, fault in faults.items():
            if columns is None or name in columns or not numeric:
                raise fault
    index_name = None if dates is None else dates.name
    if others := [n for n, values in found.items() if values is None and n != index_name]:
        notes.append(f"{NOT_NUMBERS}: {listed(others)}.")
    frame = pd.DataFrame(numeric, index=dates)
    frame.attrs = {"notes": tuple(notes), "unreadable": {n: str(f) for n, f in faults.items()}}
    return frame.sort_index(kind="stable") if sort else frame


def _read_columns(
    file: BinaryIO, spelling: Spelling, sheet: str | None, notes: list[str]
) -> ColumnsAndDates:
    start = peek(file)
    if start.startswith(b"\x93NUMPY"):
        columns, dates = array_columns(file)
        names, values = zip(*columns, strict=True)
        return dict(zip(_distinct(names), values, strict=True)), dates
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise UnreadableError("is an old or a locked Excel file; save it as plain xlsx or CSV")
    if not start.startswith(b"PK\x03\x04"):
        return _grid_columns(text_grid(file.read(), spelling, notes), spelling, notes)

    from esncore.data.readers.workbook import sheet_grid, visible_sheets  # slow to import

    with visible_sheets(file) as sheets:
        if sheet and sheet not in sheets:
            raise UnreadableError(f"has no sheet {quoted(sheet)}; choose from {listed(sheets, 12)}")
        grids = {title: sheet_grid(sheets[title]) for title in ([sheet] if sheet else sheets)}
    for title in sorted(grids, key=lambda title: -np.count_nonzero(grids[title].filled_widths())):
        with suppress(NoNumbersError):
            found = _grid_columns(grids[title], spelling, notes)
            if len(grids) > 1:
                notes.append(f"Of {len(grids)} sheets, the longest with numbers: {quoted(title)}.")
            return found
    raise NoNumbersError


def _grid_columns(grid: Grid, spelling: Spelling, notes: list[str]) -> ColumnsAndDates:
    names, rows, skipped = find_layout(grid, spelling)
    names = _distinct(names)
    columns = to_numbers(grid, names, rows, spelling, skipped)
    others = {n: grid.column(i, rows) for i, n in enumerate(names) if columns[n] is None}
    if len(others) == len(names):
        raise NoNumbersError
    notes += dict.fromkeys(skipped)  # each once
    return columns, parse_dates(others, notes)


def _distinct(names: Iterable[str]) -> list[str]:
    distinct: list[str] = []
    for place, name in enumerate(names, 1):
        name = " ".join(name.split()) or f"column {place}"
        while name in distinct:
            name += f" (column {place})"
        distinct.append(name)
    return distinct


def _with_gaps(name: str, values: Column, spelling: Spelling) -> Column:
    """A marker that is a number also matches by value, so -200 finds -200.0."""
    if not isinstance(values, np.ndarray):
        return values
    for marker in spelling.missing:
        with suppress(ValueError):
            values = np.where(values == float(marker.replace(",", ".")), np.nan, values)
    if np.isinf(values).any():
        return UnreadableError(
            f"has an infinite value in {quoted(name)}, row {np.isinf(values).argmax() + 1} of the "
            f"data; correct it or name {values[np.isinf(values)][0]} as a missing-value marker"
        )
    return values
