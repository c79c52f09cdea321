"""Recalls one group of columns from the other in a new table."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.experiments.column_map import ColumnMap

_ROWS_AT_ONCE = 1024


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
        for start in range(0, len(complete), _ROWS_AT_ONCE):
            progress.report("Recalling", start / len(complete))
            rows = complete[start : start + _ROWS_AT_ONCE]
            recall = model.recall({self.given: values[rows]}, keep_path=False)
            estimates[rows] = recall.estimates[self.wanted]
        return estimates
