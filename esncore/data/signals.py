"""The synthetic signals of Šakėnas (2010, section 2.1)."""

import numpy as np

from esncore.arrays import Array

FREQUENCY = 0.1


def near(value: float, rng: np.random.Generator, size: int | None = None) -> Array:
    """A draw within 10% of `value`, as the paper draws each frequency."""
    return np.asarray(value * rng.uniform(0.9, 1.1, size))


def sine(n_steps: int, rng: np.random.Generator, frequency: float = FREQUENCY) -> Array:
    """The driver sin(a t) as (T, 1), with a drawn near `frequency` radians a step."""
    return np.asarray(np.sin(near(frequency, rng) * np.arange(n_steps))[:, None])


def slow_waves(n_steps: int, n_channels: int, speed: float, rng: np.random.Generator) -> Array:
    """sin(b t + c) as (T, D); each channel has its own b near `speed` and its own phase c."""
    rates, phases = near(speed, rng, n_channels), rng.uniform(0, 2 * np.pi, n_channels)
    return np.asarray(np.sin(np.outer(np.arange(n_steps), rates) + phases))


def sample_at(values: Array, times: Array) -> Array:
    """The rows of (T, D) `values` at fractional steps, interpolated linearly."""
    before = np.clip(times.astype(np.intp), 0, max(len(values) - 2, 0))
    after = np.minimum(before + 1, len(values) - 1)
    share = (times - before).astype(np.result_type(values.dtype, np.float32))[:, None]
    return np.asarray(values[before] * (1 - share) + values[after] * share)
