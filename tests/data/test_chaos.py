"""The chaotic systems against their equations."""

import numpy as np
from scipy.integrate import solve_ivp

from esncore.data import chaos


def test_lorenz_agrees_with_another_integrator():
    def slope(_, state):
        x, y, z = state
        return 10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z

    path, times = chaos.lorenz(50), 0.02 * np.arange(50)
    exact = solve_ivp(slope, (0, 1), path[0], "DOP853", times, rtol=1e-12, atol=1e-12).y.T
    np.testing.assert_allclose(path, exact, atol=1e-4)


def test_mackey_glass_obeys_its_equation():
    x = chaos.mackey_glass(500)[:, 0]
    slope = (8 * (x[3:-1] - x[1:-3]) - (x[4:] - x[:-4])) / 12
    now, delayed = x[19:-2], x[2:-19]
    np.testing.assert_allclose(slope[17:], 0.2 * delayed / (1 + delayed**10) - 0.1 * now, atol=1e-3)
    assert x.std() > 0.2
