"""Reads the numeric columns of a table."""

from collections.abc import Iterable
from contextlib import suppress
from typing import BinaryIO

import numpy as np
import pandas as pd

from esncore import progress
from esncore.arrays import Array
from esncore.data.readers.cells import Spelling, quoted
from esncore.data.readers.grid import Grid
from esncore.data.readers.layout import NoNumbersError, find_layout
from esncore.data.readers.limits import check_table_size
from esncore.data.readers.npy import array_columns
from esncore.data.readers.numbers import number_column, to_numbers
from esncore.data.readers.source import Source, UnreadableError, opened, peek
from esncore.data.readers.text import text_grid

# Every column by name, with None for one that holds no numbers.
Columns = dict[str, Array | None]


def read_series(
    source: Source,
    *,
    missing: str | float | Iterable[str | float] = (),
    decimal: str | None = None,
) -> pd.DataFrame:
    """The numeric columns of a CSV, TSV, text, xlsx or npy table, as float64 with NaN at gaps.

    `source` is a path or a binary buffer. `missing` names more markers of a gap, such as -200.
    `decimal` is "." or ",", for a file that can be read both ways. A column with no name is called
    "column 1", "column 2" and so on by its place in the file. `frame.attrs["notes"]` says in
    sentences what was skipped, left out or reinterpreted.
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f"decimal must be '.', ',' or None, not {decimal!r}.")
    markers = (
        missing if isinstance(missing, Iterable) and not isinstance(missing, str) else [missing]
    )
    spelling = Spelling(tuple(str(marker).strip() for marker in markers), decimal)
    notes: list[str] = []
    with opened(source) as file:
        columns = _read_columns(file, spelling, notes)
        numeric = {name: values for name, values in columns.items() if values is not None}
        for name, values in numeric.items():
            numeric[name] = _with_gaps(name, values, spelling)
    if others := [quoted(name) for name in columns if name not in numeric]:
        more = f" and {len(others) - 5} more" if len(others) > 5 else ""
        notes.append(f"Left out, as text, dates or empty: {', '.join(others[:5])}{more}.")
    frame = pd.DataFrame(numeric)
    frame.attrs["notes"] = tuple(notes)
    return frame


def _read_columns(file: BinaryIO, spelling: Spelling, notes: list[str]) -> Columns:
    start = peek(file)
    if start.startswith(b"\x93NUMPY"):
        names, values = zip(*array_columns(file), strict=True)
        return dict(zip(_distinct(names), values, strict=True))
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise UnreadableError("is an old or a locked Excel file; save it as plain xlsx or CSV")
    if not start.startswith(b"PK\x03\x04"):
        return _grid_columns(text_grid(file.read(), spelling), spelling, notes)

    from esncore.data.readers.workbook import sheets  # openpyxl is slow to import

    found = sorted(sheets(file), key=lambda sheet: -np.count_nonzero(sheet[1].filled_widths()))
    for title, grid in found:
        with suppress(NoNumbersError):
            columns = _grid_columns(grid, spelling, notes)
            if len(found) > 1:
                notes.append(f"Of {len(found)} sheets, the longest with numbers: {quoted(title)}.")
            return columns
    raise NoNumbersError


def _grid_columns(grid: Grid, spelling: Spelling, notes: list[str]) -> Columns:
    layout = find_layout(grid, spelling)
    check_table_size(len(layout.rows), len(layout.names))
    names, lines = _distinct(layout.names), grid.lines[layout.rows]
    numeric = []
    for place, name in enumerate(names):
        progress.report("Reading the numbers", place / len(names))
        if column := number_column(name, grid.column(place, layout.rows), lines, spelling):
            numeric.append(column)
    if not numeric:
        raise NoNumbersError
    notes += layout.notes
    numbers = to_numbers(numeric, grid.separator, notes)
    return {name: numbers.get(name) for name in names}


def _distinct(names: Iterable[str]) -> list[str]:
    distinct: dict[str, None] = {}
    for place, name in enumerate(names, 1):
        name = " ".join(name.split()) or f"column {place}"
        while name in distinct:
            name += f" (column {place})"
        distinct[name] = None
    return list(distinct)


def _with_gaps(name: str, values: Array, spelling: Spelling) -> Array:
    """A marker that is a number also matches by value, so -200 finds -200.0."""
    for marker in spelling.missing:
        with suppress(ValueError):
            values = np.where(values == float(marker.replace(",", ".")), np.nan, values)
    if np.isinf(values).any():
        raise UnreadableError(
            f"has an infinite value in {quoted(name)}, row {np.isinf(values).argmax() + 1} of the "
            f"data; correct it or name {values[np.isinf(values)][0]} as a missing-value marker"
        )
    return values
