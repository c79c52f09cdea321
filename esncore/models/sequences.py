"""Reads one sequence, a batch or a ragged list into one table of steps, and gives the form back."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from scipy import sparse

from esncore.arrays import Array


@dataclass(frozen=True)
class Sequences:
    """Sequence b is `steps[bounds[b]:bounds[b + 1]]`; `steps` is finite, float32 or float64."""

    steps: Array
    bounds: Array
    form: Literal["one", "batch", "list"]

    def __len__(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def peak(self) -> float:
        """The largest magnitude in the input."""
        return float(np.maximum(self.steps.max(), -self.steps.min()))

    def restore(self, rows: Array) -> Array | list[Array]:
        """One row for each step, in the form that the input had."""
        if self.form == "list":
            return [rows[a:b] for a, b in zip(self.bounds[:-1], self.bounds[1:], strict=True)]
        return rows.reshape(len(self), -1, rows.shape[1]) if self.form == "batch" else rows


def read_sequences(u: Any, *, check_finite: bool = True) -> Sequences:
    """(T,), (T, D), (B, T, D), or a list of (T,) or (T, D) arrays."""
    if _holds_sequences(u):
        parts = [_as_steps(part, f"Sequence {b}", 2) for b, part in enumerate(u)]
        for b, part in enumerate(parts):
            if part.shape[1] != parts[0].shape[1]:
                raise ValueError(
                    f"Sequence {b} has {part.shape[1]} channels and sequence 0 has "
                    f"{parts[0].shape[1]}; give all the same channels, with time first."
                )
        steps = np.ascontiguousarray(np.concatenate(parts))
        found = Sequences(steps, np.cumsum([0, *map(len, parts)]), "list")
    else:
        array = np.ascontiguousarray(_as_steps(u, "The input", 3))
        steps = array.reshape(-1, array.shape[-1])
        bounds = np.arange(0, len(steps) + 1, array.shape[-2])
        found = Sequences(steps, bounds, "batch" if array.ndim == 3 else "one")
    if check_finite:
        refuse_gaps(found)
    return found


def _holds_sequences(u: Any) -> bool:
    """Plain numbers, or plain lists of them all of one length, are one sequence written out."""
    if not isinstance(u, list | tuple) or not any(hasattr(part, "__len__") for part in u):
        return False
    is_table = all(isinstance(row, list | tuple) and len(row) == len(u[0]) > 0 for row in u)
    return not is_table or hasattr(u[0][0], "__len__")


def as_floats(values: Any) -> Array:
    """Dense float32 or float64, with NaN for what is masked. Raises TypeError or ValueError."""
    if np.ma.isMaskedArray(values) and np.ma.is_masked(values):
        values = np.ma.filled(values.astype(np.float64), np.nan)
    array = np.asarray(values.toarray() if sparse.issparse(values) else values)
    if array.dtype.kind not in "biufO":
        raise TypeError
    return array.astype(np.float32 if array.dtype == np.float32 else np.float64, copy=False)


def _as_steps(values: Any, name: str, max_ndim: int) -> Array:
    try:
        array = as_floats(values)
    except (TypeError, ValueError):
        raise ValueError(f"{name} is not an array of real numbers; convert it to one.") from None
    if not 1 <= array.ndim <= max_ndim or array.size == 0:
        shapes = "(steps,) or (steps, channels)" + ", or a batch of those" * (max_ndim == 3)
        raise ValueError(f"{name} has shape {array.shape}; give at least one step, as {shapes}.")
    return array[:, None] if array.ndim == 1 else array


def refuse_gaps(found: Sequences) -> None:
    if np.isfinite(found.peak):
        return
    row, channel = np.argwhere(~np.isfinite(found.steps))[0]
    b = np.searchsorted(found.bounds, row, side="right") - 1
    value = "NaN" if np.isnan(found.steps[row, channel]) else "an infinite value"
    sequence = "" if found.form == "one" else f"sequence {b}, "
    raise ValueError(
        f"The input has {value} at {sequence}step {row - found.bounds[b]}, channel {channel}, "
        "which would spoil every later state; fill it in or cut the sequence there."
    )
