"""Measures of how a fitted reservoir behaves: forgetting, stability and memory."""

import numpy as np

from esncore.arrays import Array
from esncore.reservoir import Reservoir
from esncore.seeding import stream


def start_distances(reservoir: Reservoir, u: Array) -> Array:
    """(T,) distance between runs from zero and from a random state, as a share of the first."""
    other = stream(0, "other start state").uniform(-1, 1, len(reservoir.bias_))
    gap = reservoir.transform(u) - reservoir.transform(u, initial_state=other)
    return np.asarray(np.linalg.norm(gap, axis=1) / np.linalg.norm(other))


def remaining_distance(reservoir: Reservoir, u: Array) -> float:
    """The share of the distance between two start states that is left after one sequence `u`."""
    return float(start_distances(reservoir, u)[-1])


def lyapunov_exponent(reservoir: Reservoir, u: Array) -> float:
    """The growth of a tiny disturbance along one sequence `u`, in natural log per step."""
    u = np.asarray(u, float).reshape(len(u), -1)
    x = reservoir.transform(u)
    W, leak = reservoir.weights_, reservoir.leak_rate
    slopes = 1 - np.tanh(u[1:] @ reservoir.input_weights_.T + reservoir.bias_ + x[:-1] @ W.T) ** 2
    v = stream(0, "disturbance").standard_normal(x.shape[1])
    logs = []
    for slope in slopes:
        v = (1 - leak) * v + leak * slope * (W @ v)
        size = np.linalg.norm(v)
        if size < 1e-150:
            return -20.0
        v /= size
        logs.append(np.log(size))
    return max(float(np.mean(logs[len(logs) // 5 :])), -20.0)
