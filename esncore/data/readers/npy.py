"""The columns of a numpy file, which is also how a table in memory reaches the readers."""

import io
import math
from contextlib import suppress
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
from numpy.lib import format as npy

from esncore.arrays import Array
from esncore.data.readers.limits import check_table_size
from esncore.data.readers.source import UnreadableError

_REAL = "biuf"


def as_npy(table: Any) -> bytes:
    """A DataFrame, a Series, a dict of columns or an array. An index of times comes along."""
    if isinstance(table, np.ndarray) and table.dtype.names:
        array = table
    elif isinstance(table, pd.Series | dict) or hasattr(table, "columns"):
        array = _records(table)
    else:
        try:
            array = np.ma.filled(np.ma.asarray(table, np.float64), np.nan)
        except (TypeError, ValueError):
            array = np.empty(())
        if array.ndim == 0 or np.iscomplexobj(table):
            raise ValueError(
                f"This {type(table).__name__} is not a table of real numbers; give a path, a "
                "DataFrame or an array."
            )
    npy.write_array(buffer := io.BytesIO(), array, allow_pickle=False)
    return buffer.getvalue()


def _records(table: Any) -> Array:
    if not isinstance(table, pd.DataFrame | pd.Series | dict):  # as polars'
        table = {name: np.asarray(table[name]) for name in table.columns}
    frame = pd.DataFrame(table)
    columns = [(name, frame.iloc[:, place]) for place, name in enumerate(frame.columns)]
    if frame.index.name is not None or isinstance(frame.index, pd.DatetimeIndex | pd.PeriodIndex):
        columns.insert(0, (frame.index.name or "time", frame.index.to_series()))
    if not columns:
        raise ValueError("The table has no columns; give one with numbers in it.")
    is_unnamed = isinstance(table, pd.Series) and table.name is None
    names = ["column 1" if is_unnamed and name == 0 else str(name) for name, _ in columns]
    if len(set(names)) < len(names):
        raise ValueError("Two of the table's columns have the same name; rename one.")
    plain = [_plain(values) for _, values in columns]
    fields = [(name, values.dtype) for name, values in zip(names, plain, strict=True)]
    return np.asarray(np.rec.fromarrays(plain, fields))


def _plain(values: pd.Series) -> Array:
    """Numbers, or times without a zone. Anything else becomes empty text, and so is left out."""
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    elif isinstance(values.dtype, pd.DatetimeTZDtype) and values.dt.normalize().equals(values):
        values = values.dt.tz_localize(None)  # days, and not moments
    elif pd.api.types.infer_dtype(values) in ("date", "datetime", "datetime64"):
        values = pd.to_datetime(values, utc=True).dt.tz_localize(None)
    if values.dtype.kind in "Mm":
        return np.asarray(values)
    with suppress(TypeError, ValueError):
        if values.dtype.kind != "c":
            return np.asarray(pd.to_numeric(values).to_numpy(np.float64, na_value=np.nan))
    with suppress(TypeError, ValueError):
        return np.asarray(pd.to_datetime(values, format="ISO8601", utc=True).dt.tz_localize(None))
    return np.zeros(len(values), "S1")


def array_columns(file: BinaryIO) -> tuple[list[tuple[str, Array | None]], pd.Index | None]:
    """Each column's name, if any, and its values, if they are real numbers; and any dates."""
    try:
        is_old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(file)
        _check(shape, dtype)
        file.seek(0)
        array = npy.read_array(file, allow_pickle=False)
    except (ValueError, SyntaxError, TokenError):
        raise UnreadableError("is not a whole npy file; save it again with numpy.save") from None
    if names := array.dtype.names:
        columns = [(name, array[name]) for name in names]
    else:
        columns = [("", column) for column in array.reshape(len(array), -1).T]
    dates = next((pd.Index(c, name=name) for name, c in columns if c.dtype.kind in "Mm"), None)
    numbers = [(n, c.astype(np.float64) if c.dtype.kind in _REAL else None) for n, c in columns]
    return numbers, dates


def _check(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    fields = [dtype[name] for name in dtype.names or ()]
    if dtype.hasobject or not any(field.kind in _REAL for field in fields or [dtype]):
        raise UnreadableError(f"holds {dtype.name} values; save an array of real numbers")
    if not 1 <= len(shape) <= (1 if fields else 2) or 0 in shape or any(f.shape for f in fields):
        raise UnreadableError(f"has shape {shape}; save an array of shape (steps, channels)")
    check_table_size(shape[0], max(dtype.itemsize // 16, len(fields), math.prod(shape[1:])))
