"""Drives a reservoir with pairs made of the user's series, in chunks of bounded size."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data.distortions import Distorted, distort
from esncore.data.signals import sample_at
from esncore.experiments.signal_data import Series, series
from esncore.experiments.signal_settings import Settings
from esncore.experiments.stages import stage
from esncore.reservoir import Reservoir
from esncore.seeding import stream

MAX_WORK = 2e11  # steps times units squared
_CHUNK_VALUES = 2**21
_WASHOUTS_PER_WINDOW = 10
_MIN_PAIRS = 8


def unit_count(s: Settings) -> int:
    data = series(s)
    most = min(2000, math.isqrt(int(MAX_WORK / len(data.known))))
    if s.n_units > most:
        raise ValueError(
            f"{s.n_units} units on {len(data.known):,} steps would take too long; "
            f"use at most {most} units or a shorter series."
        )
    return s.n_units or min(most, 40 + 10 * len(data.names))


def leak_rate(s: Settings) -> float:
    """Unless set: slow units for a slow signal."""
    return s.leak_rate or min(1, max(0.01, round(series(s).frequency, 3)))


@stage
def reservoir(s: Settings) -> Reservoir:
    """For scaled input. A unit's drive is the same size whatever the number of channels."""
    n_channels = len(series(s).names)
    return Reservoir(
        unit_count(s),
        spectral_radius=s.spectral_radius,
        leak_rate=leak_rate(s),
        input_scale=s.input_scale / math.sqrt(n_channels),
        bias_scale=s.bias_scale,
        random_state=s.seed,
    ).fit(np.zeros((1, n_channels)))


def version(s: Settings, steps: slice, name: str, *, is_first: bool) -> Distorted:
    """One scaled, noisy member of a pair. The first is the second recording, if there is one."""
    data = series(s)
    if data.second:
        made = Distorted((data.second if is_first else data.clean).scaled(steps))
    else:
        rng, speed = stream(s.seed, f"{name} {is_first} distortion"), s.speed * data.pace
        made = distort(
            s.distortion, data.clean.scaled(steps), rng, strength=s.strength, speed=speed
        )
    noise = stream(s.seed, f"{name} {is_first} noise").standard_normal(
        made.values.shape, np.float32
    )
    return Distorted(made.values + s.noise * noise, made.source)


def held_out_steps(data: Series) -> slice:
    """With the steps before them, which warm the reservoir up and are not scored."""
    return slice(data.split - data.washout, len(data.known))


@stage
def held_out(s: Settings) -> Distorted:
    return version(s, held_out_steps(series(s)), "test", is_first=True)


def state_chunks(network: Reservoir, u: Distorted) -> Iterator[tuple[slice, Array]]:
    """One unbroken run in pieces: the clean signal's steps, and the states at those."""
    size = _CHUNK_VALUES // network.n_units
    clock = u.align(np.arange(len(u.values), dtype=np.float64)[:, None])[:, 0]
    states, end = np.zeros((1, network.n_units), np.float32), 0
    for start in range(0, len(clock), size):
        times = clock[start : start + size]
        stop = min(int(times[-1]) + (1 if u.source is None else 2), len(u.values))
        if stop > end:
            # A warped step can fall between two chunks.
            new = network.transform(u.values[end:stop], initial_state=states[-1])
            states, end = new if u.source is None else np.vstack([states[-2:], new]), stop
        aligned = states if u.source is None else sample_at(states, times - (end - len(states)))
        yield slice(start, start + len(times)), aligned


def counted_steps(data: Series, steps: slice) -> Array:
    """Which of the steps count: those past the washout and with no gap."""
    known = data.known[steps]
    return np.asarray(known & (np.arange(len(known)) >= data.washout))


def runs(s: Settings, steps: slice, *inputs: Distorted) -> Iterator[tuple[Array, ...]]:
    """Chunks of each input's states and of the target, at the steps that count."""
    data, network = series(s), reservoir(s)
    counts, target = counted_steps(data, steps), data.clean.values[steps]
    for chunks in zip(*(state_chunks(network, u) for u in inputs), strict=True):
        rows = chunks[0][0]
        progress.report("Running the reservoir", (steps.start + rows.start) / len(data.known))
        if (kept := counts[rows]).any():
            yield (*(states[kept] for _, states in chunks), target[rows][kept])


def training_windows(s: Settings) -> list[slice]:
    """Stretches that cover the training steps, each to get its own pair of distortions.

    With few draws the features learn to ignore those alone, so a short series is gone over again.
    """
    data = series(s)
    length = min(data.split, _WASHOUTS_PER_WINDOW * data.washout)
    count = math.ceil((data.split - data.washout) / (length - data.washout))
    if not data.second:
        count = max(count, _MIN_PAIRS)
    starts = np.linspace(0, data.split - length, count).round().astype(int)
    return [slice(start, start + length) for start in starts.tolist()]


def training_runs(s: Settings) -> Iterator[tuple[Array, Array, Array]]:
    """Noise on the states, as in a ridge, keeps a readout from leaning on faint directions."""
    rng, size = stream(s.seed, "state noise"), 0.0
    # With about as many units as steps, the series itself could be learnt by heart.
    share = s.state_noise * min(max(10 * (unit_count(s) / series(s).split) ** 2, 1), 30)
    for index, steps in enumerate(training_windows(s)):
        first = version(s, steps, f"training {index}", is_first=True)
        second = version(s, steps, f"training {index}", is_first=False)
        for x, x_tilde, target in runs(s, steps, first, second):
            size = size or share * math.sqrt(12 * x.var(axis=0).mean())
            for states in (x, x_tilde):
                states += size * (rng.random(states.shape, np.float32) - 0.5)
            yield x, x_tilde, target


def held_out_runs(s: Settings) -> Iterator[Any]:
    return runs(s, held_out_steps(series(s)), held_out(s))
