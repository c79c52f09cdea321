"""Error measures. Channels run along the last axis, and steps or samples along the others."""

import numpy as np

from esncore.arrays import Array


def nmse(target: Array, estimate: Array) -> float:
    """Mean squared error per dimension (Emmerich et al., Eq. 4). It depends on the units."""
    if np.shape(target) != np.shape(estimate):
        raise ValueError(
            f"The target has shape {np.shape(target)} and the estimate {np.shape(estimate)}; "
            "give both the same shape."
        )
    # As arrays, or pandas would pair rows by their labels and skip what is left over.
    errors = np.subtract(np.asarray(target), np.asarray(estimate), dtype=np.float64)
    return float(np.mean(np.square(errors)))


def nrmse(target: Array, estimate: Array) -> float:
    """Root of the mean squared error over the mean channel variance. The mean scores 1."""
    steps = np.asarray(target)
    steps = steps.reshape(-1, steps.shape[-1]) if steps.ndim > 2 else steps
    variance = float(np.mean(np.var(steps, axis=0, dtype=np.float64)))
    if variance == 0 or (steps == steps[0]).all():  # a constant's variance can be rounding
        raise ValueError("The target is constant, so it has no NRMSE; use data that varies.")
    return float(np.sqrt(nmse(target, estimate) / variance))
