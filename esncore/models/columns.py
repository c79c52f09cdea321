"""Notices a DataFrame whose columns come in another order than in `fit`.

Other names are allowed, since a distorted copy of a signal often has its own.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from esncore.arrays import Array


def column_names(data: Any) -> Array | None:
    """The names of a DataFrame's columns, which a list of DataFrames must have in one order."""
    names = next(_each_frames_names(data), None)
    refuse_moved_columns(names, data)
    return names


def refuse_moved_columns(fitted: Array | None, data: Any) -> None:
    if fitted is None:
        return
    for names in _each_frames_names(data):
        for name, expected in zip(names, fitted, strict=False):
            if name != expected and name in fitted:
                raise ValueError(
                    f"Column {str(name)!r} stands where {str(expected)!r} was expected; "
                    "give the columns in the same order every time."
                )


def remember_columns(estimator: Any, names: Any) -> None:
    """As in scikit-learn, `feature_names_in_` exists only after a fit on named columns."""
    vars(estimator).pop("feature_names_in_", None)
    if names is not None:
        estimator.feature_names_in_ = names


def check_columns(estimator: Any, data: Any) -> None:
    refuse_moved_columns(getattr(estimator, "feature_names_in_", None), data)


def _each_frames_names(data: Any) -> Iterator[Array]:
    for part in data if isinstance(data, list | tuple) else [data]:
        if (columns := getattr(part, "columns", None)) is not None:
            yield np.array([str(name) for name in columns])
