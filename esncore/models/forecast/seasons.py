"""Finds after how many steps a series comes closest to repeating itself."""

import numpy as np
from scipy import fft

from esncore.arrays import Array

_LONGEST = 1500
_CHANCE = 1.3


def seasons(series: Array) -> list[int]:
    """The period of a standardized (T, D) series, if any, and then any longer one made of those.

    Hourly demand for power, say, gives a day and a week.
    """
    level = _log_variogram(series, min(len(series) // 3 + 2, _LONGEST))
    if (first := _deepest_dip(level, len(series))) is None:
        return []
    if 2 * first <= len(level):  # slow drift tilts the curve, and moves its minimum forward
        near = np.arange(first, first + first // 12 + 2)
        variance = np.exp(level)
        tilt = max(0, variance[2 * first - 1] - variance[first - 1]) / first
        first = int(near[np.argmin(variance[near - 1] - tilt * near)])
    inner = _deepest_dip(level[: first // 2 + 1], len(series))
    if inner and first % inner == 0:
        return [inner, first]
    multiple = _deepest_dip(level[first - 1 :: first][:15], len(series) / first)
    return [first, first * multiple] if multiple else [first]


def _deepest_dip(level: Array, n_steps: float) -> int | None:
    """The lag, counted from 1, at which `level` lies farthest below the half cycle before."""
    is_minimum = (level[1:-1] < level[:-2]) & (level[1:-1] <= level[2:])
    lags = np.flatnonzero(is_minimum) + 2
    depths = np.array([level[lag // 2 - 1 : lag].max() for lag in lags]) - level[lags - 1]
    # The fewer cycles there are, the deeper the dips that chance makes.
    depths -= _CHANCE * np.sqrt(lags / n_steps)
    if depths.max(initial=0) < 0.03:
        return None
    # Each multiple of a period repeats as well as the period does.
    near = lags <= 1.25 * lags[np.argmax(depths >= 0.7 * depths.max())]
    return int(lags[near][depths[near].argmax()])


def _log_variogram(series: Array, longest: int) -> Array:
    """The log variance of the change over 1, 2, ... `longest` steps."""
    n_steps, lags = len(series), np.arange(1, longest + 1)
    power = np.square(np.abs(fft.rfft(series, size := 2 * fft.next_fast_len(n_steps), axis=0)))
    products = fft.irfft(power.sum(axis=1), size)[lags]
    squares, sums = np.square(series).sum(axis=1).cumsum(), series.cumsum(axis=0)
    early, late, counts = n_steps - 1 - lags, lags - 1, n_steps - lags
    drift = np.square(sums[-1] - sums[late] - sums[early]).sum(axis=1) / counts
    variance = (squares[early] + squares[-1] - squares[late] - 2 * products - drift) / counts
    # Below this, one repeat is as exact as another.
    return np.asarray(np.log(np.maximum(variance, 1e-4)))
