"""Reads one sequence, a batch or a ragged list into one table of steps, and gives the form back."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy import sparse

from esncore.arrays import Array


@dataclass(frozen=True)
class Sequences:
    """Sequence b is `steps[bounds[b]:bounds[b + 1]]`; `steps` is finite, float32 or float64.

    `columns` are a DataFrame's column names, and `is_flat` says that there was no channel axis.
    """

    steps: Array
    bounds: Array
    form: Literal["one", "batch", "list"]
    columns: Array | None
    is_flat: bool

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @property
    def width(self) -> int:
        return int(self.steps.shape[1])

    @property
    def lengths(self) -> Array:
        return np.diff(self.bounds)

    @cached_property
    def peak(self) -> float:
        """The largest magnitude in the input."""
        return float(np.maximum(self.steps.max(), -self.steps.min()))

    def restore(self, rows: Array, axis: int = 0) -> Array | list[Array]:
        """One row for each step along `axis`, in the form that the input had."""
        if self.form == "list":
            return np.split(rows, self.bounds[1:-1], axis)
        if self.form == "batch":
            return rows.reshape(*rows.shape[:axis], len(self), -1, *rows.shape[axis + 1 :])
        return rows

    def check_columns(self, width: int, columns: Array | None, model: str, name: str = "X") -> None:
        """Refuse other columns than those that `model` was fitted on."""
        if self.width != width:
            raise ValueError(
                f"{name} has {self.width} features, but {model} is expecting {width} features as "
                "input. Reshape your data to one row for each step, or fit again."
            )
        refuse_moved_columns(columns, self.columns)

    def refuse_gaps(self, name: str) -> None:
        if np.isfinite(self.peak):
            return
        row, channel = np.argwhere(~np.isfinite(self.steps))[0]
        b = np.searchsorted(self.bounds, row, side="right") - 1
        value = "NaN" if np.isnan(self.steps[row, channel]) else "an infinite value"
        sequence = "" if self.form == "one" else f"sequence {b}, "
        raise ValueError(
            f"{name} has {value} at {sequence}row {row - self.bounds[b]}, column {channel}; "
            "fill it in, or leave that row out and cut the sequence there."
        )


def read_sequences(u: Any, name: str = "The input", *, check_finite: bool = True) -> Sequences:
    """(T,), (T, D), (B, T, D), or a list of (T,) or (T, D) arrays. Messages call it `name`."""
    if _holds_sequences(u):
        arrays = [_as_floats(part, f"{name}, sequence {b},", 2) for b, part in enumerate(u)]
        parts = [array.reshape(len(array), -1) for array in arrays]
        columns = next((names for names in map(_column_names, u) if names is not None), None)
        for b, part in enumerate(parts):
            refuse_moved_columns(columns, _column_names(u[b]))
            if part.shape[1] != parts[0].shape[1]:
                raise ValueError(
                    f"{name} has {part.shape[1]} channels in sequence {b} and "
                    f"{parts[0].shape[1]} in sequence 0; give all the same, with time first."
                )
        steps = np.ascontiguousarray(np.concatenate(parts))
        bounds = np.cumsum([0, *map(len, parts)])
        found = Sequences(steps, bounds, "list", columns, arrays[0].ndim == 1)
    else:
        array = np.ascontiguousarray(_as_floats(u, name, 3))
        is_flat, is_batch = array.ndim == 1, array.ndim == 3
        steps = array.reshape(-1, 1 if is_flat else array.shape[-1])
        bounds = np.arange(0, len(steps) + 1, array.shape[1 if is_batch else 0])
        found = Sequences(steps, bounds, "batch" if is_batch else "one", _column_names(u), is_flat)
    if check_finite:
        found.refuse_gaps(name)
    return found


def read_aligned(named: dict[str, Any], *, check_finite: bool = True) -> dict[str, Sequences]:
    """Several inputs that must have the same steps, cut into the same sequences."""
    found = {
        name: read_sequences(u, repr(name), check_finite=check_finite) for name, u in named.items()
    }
    (first_name, first), *others = found.items()
    for name, other in others:
        if not np.array_equal(first.bounds, other.bounds):
            raise ValueError(
                f"{first_name!r} has {_count(first)} rows and {name!r} has {_count(other)}; "
                "give both the same steps, in the same sequences."
            )
    return found


def named_columns(inputs: dict[str, Sequences]) -> dict[str, Array] | None:
    """The column names of those inputs that have any."""
    return {name: u.columns for name, u in inputs.items() if u.columns is not None} or None


def refuse_moved_columns(expected: Array | None, found: Array | None) -> None:
    """Other names are allowed, since a distorted copy of a signal often has its own."""
    if expected is None or found is None:
        return
    for name, wanted in zip(found, expected, strict=False):
        if name != wanted and name in expected:
            raise ValueError(
                f"Column {str(name)!r} stands where {str(wanted)!r} was expected; "
                "give the columns in the same order every time."
            )


def _count(sequences: Sequences) -> str:
    return " + ".join(map(str, sequences.lengths[:5])) + (" + ..." if len(sequences) > 5 else "")


def _column_names(table: Any) -> Array | None:
    columns = getattr(table, "columns", None)
    return None if columns is None else np.array([str(name) for name in columns])


def _holds_sequences(u: Any) -> bool:
    """Plain numbers, or plain lists of them all of one length, are one sequence written out."""
    if not isinstance(u, list | tuple) or not any(hasattr(part, "__len__") for part in u):
        return False
    is_table = all(isinstance(row, list | tuple) and len(row) == len(u[0]) > 0 for row in u)
    return not is_table or hasattr(u[0][0], "__len__")


def _as_floats(values: Any, name: str, max_ndim: int) -> Array:
    """Dense float32 or float64, with NaN for what is masked."""
    try:
        if np.ma.isMaskedArray(values) and np.ma.is_masked(values):
            values = np.ma.filled(values.astype(np.float64), np.nan)
        array = np.asarray(values.toarray() if sparse.issparse(values) else values)
        if array.dtype.kind in "biufO" and array.dtype != np.float32:
            array = array.astype(np.float64, copy=False)
    except (TypeError, ValueError):
        array = np.array("not numbers")
    if array.dtype.kind == "c":
        raise ValueError("Complex data not supported; give real numbers, each part as a channel.")
    if array.dtype.kind != "f":
        raise ValueError(
            f"{name} is not an array of real numbers; convert it, with classes as one-hot columns."
        )
    if array.ndim > 1 and array.shape[-1] == 0:
        raise ValueError(
            f"{name} has 0 feature(s) (shape={array.shape}) while a minimum of 1 is required; "
            "give at least one column."
        )
    if not 1 <= array.ndim <= max_ndim or array.size == 0:
        shapes = "(steps,) or (steps, channels)" + ", or a batch of those" * (max_ndim == 3)
        raise ValueError(f"{name} has shape {array.shape}; give at least one step, as {shapes}.")
    return array
