"""Simulated series and tables to try before bringing one's own. Each is a dict of columns."""

import numpy as np

from esncore.arrays import Array
from esncore.numerics.seeding import stream

# The P, Q, R, S and T waves of a beat: seconds from its peak, millivolts, and width in seconds.
_WAVES = (
    (-0.17, 0.15, 0.025),
    (-0.035, -0.12, 0.012),
    (0, 1.1, 0.014),
    (0.035, -0.22, 0.012),
    (0.24, 0.3, 0.045),
)


def heartbeat() -> dict[str, Array]:
    """40 s of an electrocardiogram at 100 Hz, with an uneven pulse."""
    rng = stream(0, "heartbeat")
    seconds = np.arange(4000) / 100
    since = seconds[:, None] - np.cumsum(rng.normal(0.8, 0.05, 52)) + 0.5
    beats = sum(size * np.exp(-(((since - at) / width) ** 2) / 2) for at, size, width in _WAVES)
    return {"time (s)": seconds, "ECG (mV)": beats @ rng.normal(1, 0.06, 52)}


def lorenz() -> dict[str, Array]:
    """Lorenz's chaotic convection, sampled every 0.02 time units."""
    x, y, z, dt = -5.8, -8.4, 19.6, 0.002
    path = []
    for _ in range(40_000):
        x, y, z = x + dt * 10 * (y - x), y + dt * (x * (28 - z) - y), z + dt * (x * y - 8 / 3 * z)
        path.append((x, y, z))
    return dict(zip("xyz", np.array(path[::10]).T, strict=True))


def robot_arm() -> dict[str, Array]:
    """Random poses of an arm with segments of 30 and 25 cm, and where its hand then is."""
    rng = stream(0, "robot arm")
    shoulder, elbow = rng.uniform(-30, 150, 1200), rng.uniform(15, 150, 1200)
    hand = 30 * np.exp(1j * np.radians(shoulder)) + 25 * np.exp(1j * np.radians(shoulder + elbow))
    x, y = rng.normal([hand.real, hand.imag], 0.5)
    return {"shoulder (°)": shoulder, "elbow (°)": elbow, "hand x (cm)": x, "hand y (cm)": y}
