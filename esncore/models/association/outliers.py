"""Finds the few training values that lie far outside their column, such as a 9999 for a gap.

One of them would shrink the rest of its column to nothing when columns are scaled by their range,
and would then dominate the column's readout.
"""

import numpy as np

from esncore.arrays import Array

# An outlier lies more than this many times the range of the other values beyond them.
_GAP = 10
# A column that is constant but for fewer rows than this, such as a rarely inked pixel or a rare
# class, has no range to judge by.
_MIN_VARYING = 10


def ordinary_range(values: Array) -> tuple[Array, Array]:
    """Each column's lowest and highest value that is no outlier, from (n, D) values."""
    ordered = np.sort(values.T)
    # More than a few far values are a part of the signal, such as its pulses.
    most = max(3, len(values) // 200)
    if len(values) <= _MIN_VARYING + 2 * most:
        return ordered[:, 0].copy(), ordered[:, -1].copy()
    n_ends = most + _MIN_VARYING
    low = -_highest_ordinary(-ordered[:, n_ends - 1 :: -1], -ordered[:, -most - 1])
    return low, _highest_ordinary(ordered[:, -n_ends:], ordered[:, most])


def _highest_ordinary(top: Array, floor: Array) -> Array:
    """From each column's largest values (D, k) in rising order, and one from its low end (D,)."""
    last = top[:, _MIN_VARYING - 1 :]
    varies = top[:, : last.shape[1] - 1] > floor[:, None]
    before_gap = varies & (np.diff(last) > _GAP * (last[:, :-1] - floor[:, None]))
    return np.asarray(np.where(before_gap, last[:, :-1], last[:, -1:]).min(axis=1))


def replace_outliers(values: Array, low: Array, high: Array) -> Array:
    """`values` with its column's mean in the place of each that is far outside `low` to `high`."""
    margin = _GAP / 2 * (high - low)
    outside = (values < low - margin) | (values > high + margin)
    if not outside.any():
        return values
    return np.where(outside, values.mean(axis=0, where=~outside), values)
