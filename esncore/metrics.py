"""Error measures. Steps or samples run along the first axis, channels along the last."""

import numpy as np

from esncore.arrays import Array


def nmse(target: Array, estimate: Array) -> float:
    """Mean squared error per dimension (Emmerich et al., Eq. 4). It depends on the units."""
    if np.shape(target) != np.shape(estimate):
        raise ValueError(
            f"The target has shape {np.shape(target)} and the estimate {np.shape(estimate)}; "
            "give both the same shape."
        )
    return float(np.mean(np.square(np.subtract(target, estimate, dtype=np.float64))))


def nrmse(target: Array, estimate: Array) -> float:
    """Root of the mean squared error over the mean channel variance. The mean scores 1."""
    variance = float(np.mean(np.var(target, axis=0, dtype=np.float64)))
    if variance == 0:
        raise ValueError("The target is constant, so it has no NRMSE; use data that varies.")
    return float(np.sqrt(nmse(target, estimate) / variance))
