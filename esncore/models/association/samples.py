"""Checks named modalities and stacks their sequences into rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.models.sequences import as_floats


@dataclass(frozen=True)
class Samples:
    """Each modality as (n, D) rows. `lengths` cuts them into sequences, if they came as such."""

    values: dict[str, Array]
    one_dimensional: tuple[str, ...]
    lengths: Array | None

    def __len__(self) -> int:
        return len(next(iter(self.values.values())))

    def cut(self, rows: Array, axis: int = 0) -> Any:
        """`rows` in the form that the input had: one array, or a list of sequences."""
        if self.lengths is None:
            return rows
        return np.split(rows, np.cumsum(self.lengths)[:-1], axis=axis)


def read_samples(modalities: Mapping[str, Any], *, recurrent: bool) -> Samples:
    if not isinstance(modalities, Mapping) or not modalities:
        raise ValueError('Give the modalities as a dict of arrays, such as {"image": images}.')
    as_lists = any(_holds_sequences(value, recurrent) for value in modalities.values())
    pieces = {
        name: [
            _checked(name, piece)
            for piece in (value if as_lists and np.iterable(value) else [value])
        ]
        for name, value in modalities.items()
    }
    lengths = {name: [len(piece) for piece in parts] for name, parts in pieces.items()}
    first, *others = pieces
    for name in others:
        if lengths[name] != lengths[first]:
            raise ValueError(
                f"{first!r} has {_count(lengths[first])} samples and {name!r} has "
                f"{_count(lengths[name])}; give every modality the same samples."
            )
    for name, parts in pieces.items():
        if len({part.shape[1:] for part in parts}) != 1:
            raise ValueError(f"The sequences of {name!r} differ in width; give them one width.")
    stacked = {name: np.concatenate(p) if len(p) > 1 else p[0] for name, p in pieces.items()}
    return Samples(
        {name: rows.reshape(len(rows), -1) for name, rows in stacked.items()},
        tuple(name for name, rows in stacked.items() if rows.ndim == 1),
        np.array(lengths[first]) if as_lists else None,
    )


def _count(lengths: list[int]) -> str:
    return " + ".join(map(str, lengths[:5])) + (" + ..." if len(lengths) > 5 else "")


def _holds_sequences(value: Any, recurrent: bool) -> bool:
    if not isinstance(value, list | tuple) or not value:
        return False
    shapes = {getattr(piece, "shape", ()) for piece in value}
    if () in shapes:
        return False
    # Without recurrence, 1-D arrays of one length are the rows of a table.
    return recurrent or len(shapes) > 1 or len(shapes.pop()) > 1


def _checked(name: str, value: Any) -> Array:
    try:
        array = as_floats(value)
    except (TypeError, ValueError):
        raise ValueError(
            f"{name!r} is not an array of real numbers; give classes one column each (one-hot)."
        ) from None
    if array.ndim not in (1, 2) or array.size == 0:
        raise ValueError(
            f"{name!r} has shape {array.shape}; give (samples, columns) with at least one of "
            "each, or a list of such sequences for every modality."
        )
    if not np.isfinite(array).all():
        row = np.argwhere(~np.isfinite(array))[0, 0]
        raise ValueError(
            f"{name!r} has a NaN or infinite value in row {row}; fill it in or drop that row."
        )
    return array
