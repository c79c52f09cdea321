"""Recalls one group of columns from the other in a new table."""

from copy import copy
from dataclasses import KW_ONLY, dataclass, is_dataclass
from typing import Any

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.experiments.column_map import ColumnMap

_ROWS_AT_ONCE = 1024
_MANY_ROWS = 20_000


@dataclass(frozen=True)
class GroupRecall(ColumnMap):
    """`given` and `wanted` are the associator's names for the two groups."""

    _: KW_ONLY
    given: str
    wanted: str

    def predict(self, model: Any, values: Array) -> Array:
        """A row with a gap is left out, as in training."""
        estimates = np.full((len(values), len(self.outputs)), np.nan)
        complete = np.flatnonzero(~np.isnan(values).any(axis=1))
        if len(complete) > _MANY_ROWS:
            # Several times as fast, and its rounding is far below the tolerance of a recall.
            model = copy(model)
            model.network_, model.bias_ = _in_float32((model.network_, model.bias_))
        for start in range(0, len(complete), _ROWS_AT_ONCE):
            progress.report("Recalling", start / len(complete))
            rows = complete[start : start + _ROWS_AT_ONCE]
            recall = model.recall({self.given: values[rows]}, keep_path=False)
            estimates[rows] = recall.estimates[self.wanted]
        return estimates


def _in_float32(part: Any) -> Any:
    if isinstance(part, np.ndarray):
        return part.astype(np.float32)
    if isinstance(part, tuple):
        return tuple(map(_in_float32, part))
    if isinstance(part, dict):
        return {key: _in_float32(each) for key, each in part.items()}
    if is_dataclass(part) and not isinstance(part, type):
        return type(part)(**_in_float32(vars(part)))
    return part
