"""Input as a sensor records it: in its own units, with named columns and with NaN at gaps."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.models.sequences import Sequences, read_sequences


def read_with_gaps(u: Any, name: str) -> Sequences:
    sequences = read_sequences(u, name, check_finite=False)
    if not np.isfinite(sequences.peak) and np.isinf(sequences.steps).any():
        raise ValueError(f"{name} has an infinite value; give finite numbers, with NaN at gaps.")
    return sequences


def by_name(u: Any, names: Iterable[str]) -> Any:
    """A table's columns of these names, in this order. Anything else stays as it is."""
    if not hasattr(u, "columns"):
        return u
    labels = {str(label): label for label in u.columns}
    if absent := [repr(str(name)) for name in names if name not in labels]:
        raise ValueError(f"The input lacks {', '.join(absent[:8])}; give every column trained on.")
    return u[[labels[name] for name in names]]


def bridged(values: Array) -> Array:
    """Fills the gaps of (T, D) `values` by straight lines, in place."""
    steps = np.arange(len(values))
    for channel in values.T:
        if (is_gap := np.isnan(channel)).all():
            raise ValueError("A channel has only gaps; give some numbers in each.")
        if is_gap.any():
            channel[is_gap] = np.interp(steps[is_gap], steps[~is_gap], channel[~is_gap])
    return values


def standardized(values: Array, mean: Array, scale: Array) -> Array:
    # Far beyond the clip tanh is flat anyway, and float32 would overflow.
    scaled = (values - mean) / scale
    return np.asarray(np.clip(scaled, -1e6, 1e6, out=scaled), np.float32)
