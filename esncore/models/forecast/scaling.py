"""Brings a series of any scale, with gaps, to the form that the loops work on, and back."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from esncore.arrays import Array

# In standard deviations. Squares of anything larger would overflow in the sums.
_LARGEST = 1e100


@dataclass(frozen=True)
class Scaling:
    """Each channel's `mean` and standard deviation `spread`, in multiples of its `unit`.

    The unit is a power of two near the channel's peak, so no square overflows or vanishes.
    `low` and `high` are the standardized training range.
    """

    unit: Array
    mean: Array
    spread: Array
    low: Array
    high: Array

    @classmethod
    def of(cls, values: Array) -> Self:
        """For (T, D) `values`, with NaN at gaps."""
        unit = np.ldexp(1.0, np.frexp(np.nanmax(np.abs(values), axis=0))[1] - 1)
        values = values / unit
        low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        mean = np.where(low < high, np.nanmean(values, axis=0), low)
        spread = np.where(low < high, np.nanstd(values, axis=0), 1)
        return cls(unit, mean, spread, (low - mean) / spread, (high - mean) / spread)

    def standardized(self, values: Array) -> Array:
        """With NaN still at the gaps."""
        with np.errstate(over="ignore"):
            return np.asarray(
                np.clip((values / self.unit - self.mean) / self.spread, -_LARGEST, _LARGEST)
            )

    def restored(self, standardized: Array) -> Array:
        with np.errstate(over="ignore"):
            return np.asarray(np.nan_to_num((standardized * self.spread + self.mean) * self.unit))


def filled(series: Array) -> Array:
    """Each gap holds the value before it, since a line across it would tell of the future.

    A gap at the start holds the first value.
    """
    if (is_known := ~np.isnan(series)).all():
        return series
    rows = np.where(is_known, np.arange(len(series))[:, None], is_known.argmax(axis=0))
    return np.take_along_axis(series, np.maximum.accumulate(rows), axis=0)
