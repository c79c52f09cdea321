"""Chaotic systems for the forecasting benchmark, with their largest Lyapunov exponents.

Each flow is integrated by RK4 in float64, with 5 steps to a sample. An exponent is measured here,
from a second path that is put back close to the first after each sample.
"""

from math import sin

import numpy as np

_SUBSTEPS = 5
_RING = np.arange(5)


def _lorenz_96(x):
    return (x[_RING - 4] - x[_RING - 2]) * x[_RING - 1] - x + 8


def _flow(equations):
    return lambda state: np.array(equations(*state.tolist()))


# The equations, the time between samples (None for a map) and a start.
TUNED_ON = {
    "Chen": (
        _flow(lambda x, y, z: (35 * (y - x), -7 * x - x * z + 28 * y, x * y - 3 * z)),
        0.01,
        (-3, 2, 20),
    ),
    "Halvorsen": (
        _flow(
            lambda x, y, z: (
                -1.4 * x - 4 * y - 4 * z - y * y,
                -1.4 * y - 4 * z - 4 * x - z * z,
                -1.4 * z - 4 * x - 4 * y - x * x,
            )
        ),
        0.03,
        (-5, 0, 0),
    ),
    "Sprott B": (_flow(lambda x, y, z: (y * z, x - y, 1 - x * y)), 0.1, (0.1, 0.2, 0.3)),
}
REPORTED_ON = {
    "Rössler": (
        _flow(lambda x, y, z: (-y - z, x + 0.2 * y, 0.2 + z * (x - 5.7))),
        0.1,
        (1, 1, 0),
    ),
    "Thomas": (
        _flow(lambda x, y, z: (sin(y) - 0.18 * x, sin(z) - 0.18 * y, sin(x) - 0.18 * z)),
        0.3,
        (0.1, 0, 0),
    ),
    "Rucklidge": (
        _flow(lambda x, y, z: (-2 * x + 6.7 * y - y * z, x, y * y - z)),
        0.1,
        (1, 0, 4.5),
    ),
    "Dadras": (
        _flow(lambda x, y, z: (y - 3 * x + 2.7 * y * z, 1.7 * y - x * z + z, 2 * x * y - 9 * z)),
        0.03,
        (1, 1, 1),
    ),
    "Aizawa": (
        _flow(
            lambda x, y, z: (
                (z - 0.7) * x - 3.5 * y,
                3.5 * x + (z - 0.7) * y,
                0.6 + 0.95 * z - z**3 / 3 - (x * x + y * y) * (1 + 0.25 * z) + 0.1 * z * x**3,
            )
        ),
        0.05,
        (0.1, 0, 0),
    ),
    "Lorenz-96, 5 variables": (_lorenz_96, 0.03, (8.01, 8, 8, 8, 8)),
    "Hénon map": (lambda x: np.array([1 - 1.4 * x[0] ** 2 + x[1], 0.3 * x[0]]), None, (0.1, 0.1)),
    "Chua, which has corners": (
        _flow(
            lambda x, y, z: (
                15.6 * (y - 2 / 7 * x + 3 / 14 * (abs(x + 1) - abs(x - 1))),
                x - y + z,
                -28 * y,
            )
        ),
        0.04,
        (0.7, 0, 0),
    ),
}


def simulate(system, n_steps):
    """The (n_steps, D) path after a transient, and the exponent for each sample."""
    slope, interval, start = system

    def advance(x):
        if interval is None:
            return slope(x)
        h = interval / _SUBSTEPS
        for _ in range(_SUBSTEPS):
            a = slope(x)
            b = slope(x + h / 2 * a)
            c = slope(x + h / 2 * b)
            x = x + h / 6 * (a + 2 * (b + c) + slope(x + h * c))
        return x

    x, path, growth = np.array(start, float), [], []
    apart = np.eye(len(x))[0] * 1e-8
    for _ in range(1000 + n_steps):
        x, near = advance(x), advance(x + apart)
        growth.append(np.linalg.norm(near - x) / 1e-8)
        apart = (near - x) / growth[-1]
        path.append(x)
    return np.array(path[1000:]), float(np.mean(np.log(growth[1000:])))
