"""What a saved run says of its columns, so that its model can be applied to another file."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from esncore.arrays import Array


@dataclass(frozen=True)
class Reading:
    """How a file is read. The fields are the settings of the same names.

    With `time_order`, the model gets the rows oldest first, and a gap for each missing step.
    """

    missing: str = ""
    decimal: str = "auto"
    sheet: str = ""
    header_line: int = 0
    time_order: bool = True

    @classmethod
    def of(cls, s: Any) -> "Reading":
        """Settings that have no `time_order` treat each row as a sample of its own."""
        return cls(s.missing, s.decimal, s.sheet, s.header_line, getattr(s, "time_order", False))


@dataclass(frozen=True)
class ColumnMap:
    """The run's model makes the columns `outputs` from the columns `inputs`.

    `interval` is the seconds between the steps that it learnt from, or 0 if that is unknown.
    A model that is not called as `predict(array)` gets a subclass, listed in models/storage.py.
    """

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    reading: Reading = Reading()
    interval: float = 0.0

    def predict(self, model: Any, values: Array) -> Array:
        """(T, inputs) with NaN at gaps -> (T, outputs), with NaN where there is no answer."""
        return np.reshape(model.predict(values), (len(values), -1))


def usual_interval(times: Array | None) -> float:
    """In seconds, between neighbouring steps. Plain numbers have no known unit, and give 0."""
    if times is None or times.dtype.kind not in "Mm":
        return 0.0
    seconds = np.diff(times) / np.timedelta64(1, "s")
    return float(np.median(seconds[seconds > 0])) if np.any(seconds > 0) else 0.0
