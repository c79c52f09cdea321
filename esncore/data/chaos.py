"""Two chaotic systems, integrated in float64 by the classic Runge-Kutta method (RK4).

Chaos magnifies any error, so after some tens of Lyapunov times a path belongs to its integrator
as much as to the equations. The steps are therefore fixed, and part of each system's definition.
"""

import numpy as np
from numba import njit

from esncore.arrays import Array
from esncore.numerics.kernel.compiling import compiled
from esncore.numerics.seeding import stream

LORENZ_INTERVAL = 0.02
MACKEY_GLASS_DELAY = 17
# The largest Lyapunov exponents, for each sample.
LORENZ_EXPONENT = 0.9056 * LORENZ_INTERVAL
MACKEY_GLASS_EXPONENT = 0.0051
_SUBSTEPS = 10
# Samples that are dropped while the path falls onto the attractor.
_TRANSIENT = 1000


def lorenz(n_steps: int, seed: int = 0) -> Array:
    """(n_steps, 3): σ = 10, ρ = 28 and β = 8/3, with RK4 at 0.002, sampled every 0.02."""
    path = np.empty((_TRANSIENT + n_steps, 3))
    path[0] = stream(seed, "Lorenz start").normal((0, 0, 25), 5)
    _integrate_lorenz(path)
    return path[_TRANSIENT:]


def mackey_glass(n_steps: int, seed: int = 0) -> Array:
    """(n_steps, 1): x' = 0.2 x(t-17) / (1 + x(t-17)¹⁰) - 0.1 x, with RK4 at 0.1, sampled every 1.

    Between two steps, the delayed value comes from cubic Hermite interpolation.
    """
    start = stream(seed, "Mackey-Glass start").uniform(0.5, 1.3)
    path = np.full((_TRANSIENT + n_steps) * _SUBSTEPS, start)
    _integrate_mackey_glass(path, np.zeros_like(path))
    return path[_TRANSIENT * _SUBSTEPS :: _SUBSTEPS, None].copy()


@njit(inline="always")
def _lorenz_slope(x: float, y: float, z: float) -> tuple[float, float, float]:
    return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z


@compiled
def _integrate_lorenz(path: Array) -> None:
    x, y, z, h = path[0, 0], path[0, 1], path[0, 2], LORENZ_INTERVAL / _SUBSTEPS
    for row in range(1, len(path)):
        for _ in range(_SUBSTEPS):
            a = _lorenz_slope(x, y, z)
            b = _lorenz_slope(x + h / 2 * a[0], y + h / 2 * a[1], z + h / 2 * a[2])
            c = _lorenz_slope(x + h / 2 * b[0], y + h / 2 * b[1], z + h / 2 * b[2])
            d = _lorenz_slope(x + h * c[0], y + h * c[1], z + h * c[2])
            x += h / 6 * (a[0] + 2 * (b[0] + c[0]) + d[0])
            y += h / 6 * (a[1] + 2 * (b[1] + c[1]) + d[1])
            z += h / 6 * (a[2] + 2 * (b[2] + c[2]) + d[2])
        path[row, 0], path[row, 1], path[row, 2] = x, y, z


@njit(inline="always")
def _mackey_glass_slope(x: float, delayed: float) -> float:
    return 0.2 * delayed / (1 + delayed**10) - 0.1 * x


@compiled
def _integrate_mackey_glass(path: Array, slopes: Array) -> None:
    delay, h = MACKEY_GLASS_DELAY * _SUBSTEPS, 1 / _SUBSTEPS
    for t in range(delay, len(path) - 1):
        x, early, late = path[t], path[t - delay], path[t - delay + 1]
        middle = (early + late) / 2 + h / 8 * (slopes[t - delay] - slopes[t - delay + 1])
        slopes[t] = a = _mackey_glass_slope(x, early)
        b = _mackey_glass_slope(x + h / 2 * a, middle)
        c = _mackey_glass_slope(x + h / 2 * b, middle)
        d = _mackey_glass_slope(x + h * c, late)
        path[t + 1] = x + h / 6 * (a + 2 * (b + c) + d)
