"""Drives a reservoir with pairs made of the user's series, in chunks of bounded size."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from esncore import progress
from esncore.arrays import Array
from esncore.data.distortions import Distorted, distort
from esncore.experiments.drafts import at_most, is_draft
from esncore.experiments.signal.augmentation import Augmentation, draw_augmentation
from esncore.experiments.signal.data import Series, series
from esncore.experiments.signal.model import state_chunks
from esncore.experiments.signal.settings import Settings
from esncore.experiments.stages import stage
from esncore.models.reservoir import Reservoir
from esncore.numerics.seeding import stream

MAX_WORK = 2e11  # steps times units squared
_WASHOUTS_PER_WINDOW = 10
_AS_RECORDED = Augmentation()
_MIN_PAIRS, _MAX_REPEATED_PAIRS, _MAX_REPEATED_STEPS = 8, 64, 16_000
_DRAFT_UNITS, _DRAFT_PAIRS, _DRAFT_WASHOUTS, _DRAFT_HELD_OUT = 100, 12, 3, 2000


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
    """For scaled input. A unit's drive is the same size whatever the number of channels.

    A series whose level wanders will leave its range, so it gets room to do so before tanh bends.
    """
    data = series(s)
    n_channels, room = len(data.names), 1 + 30 * float(data.levels.var(axis=0).max())
    network = Reservoir(
        at_most(unit_count(s), _DRAFT_UNITS),
        spectral_radius=s.spectral_radius,
        leak_rate=leak_rate(s),
        input_scale=s.input_scale / math.sqrt(n_channels) / room,
        bias_scale=s.bias_scale,
        random_state=s.seed,
    ).fit(np.zeros((1, n_channels)))
    # Scattered, since the first units stand for all in the comparison with raw units.
    order = stream(s.seed, "slow units").permutation(network.n_units)
    _slow_down(network, order[: int(s.slow_units * len(order))], slowest=3 / data.washout)
    return network


def _slow_down(network: Reservoir, units: Array, slowest: float) -> None:
    """Give these units rates from the leak rate down to `slowest`, by a weight on themselves.

    To a reservoir that forgets within a drift's period, a lasting change of level is one more
    drift, and is removed with it.
    """
    shares = np.ones(network.n_units)
    shares[units] = np.geomspace(min(1, slowest / network.leak_rate), 1, len(units))
    own, others = sparse.diags_array(1 - shares), sparse.diags_array(shares) @ network.weights_
    network.weights_ = sparse.csr_array(own + others)
    network.input_weights_ *= shares[:, None]
    network.bias_ *= shares


def distorted_input(
    s: Settings,
    steps: slice,
    name: str,
    *,
    is_first: bool,
    augmentation: Augmentation = _AS_RECORDED,
) -> Distorted:
    """One scaled, noisy member of a pair. The first is the second recording, if there is one."""
    data = series(s)
    recording = data.given if is_first else data.clean
    made = Distorted(augmentation.apply(recording.scaled(steps)))
    if not data.second:
        rng, speed = stream(s.seed, f"{name} {is_first} distortion"), s.speed * data.pace
        made = distort(s.distortion, made.values, rng, strength=s.strength, speed=speed)
    noise = stream(s.seed, f"{name} {is_first} noise").standard_normal(
        made.values.shape, np.float32
    )
    return Distorted(made.values + s.noise * noise, made.source)


@stage
def held_out_steps(s: Settings) -> slice:
    """With the steps before them, which warm the reservoir up and are not scored."""
    data = series(s)
    scored = data.split + np.flatnonzero(data.known[data.split :])
    first = scored[: at_most(len(scored), max(_DRAFT_HELD_OUT, 3 * data.washout))]
    is_enough = len(first) < len(scored) and np.ptp(data.clean.values[first], axis=0).any()
    return slice(data.split - data.washout, int(first[-1]) + 1 if is_enough else len(data.known))


@stage
def held_out(s: Settings) -> Distorted:
    return distorted_input(s, held_out_steps(s), "test", is_first=True)


def counted_steps(data: Series, steps: slice) -> Array:
    """Which of the steps count: those past the washout and with no gap."""
    known = data.known[steps]
    return np.asarray(known & (np.arange(len(known)) >= data.washout))


def runs(
    s: Settings, steps: slice, target: Array, known: Array, *inputs: Distorted
) -> Iterator[tuple[Array, ...]]:
    """Chunks of each input's states and of the target, at the known steps past the washout."""
    data, network = series(s), reservoir(s)
    counts = known & (np.arange(len(known)) >= data.washout)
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
    count = max(count, _MIN_PAIRS, min(_MAX_REPEATED_PAIRS, _MAX_REPEATED_STEPS // length))
    starts = np.linspace(0, data.split - length, count).round().astype(int)
    return [slice(start, start + length) for start in starts.tolist()]


@stage
def _draft_windows(s: Settings) -> list[slice]:
    """A few short stretches, spread over the training steps that have no gap."""
    data = series(s)
    length = min(data.split, _DRAFT_WASHOUTS * data.washout)
    known = np.flatnonzero(data.known[: data.split])
    count = min(len(training_windows(s)), _DRAFT_PAIRS)
    middles = known[np.linspace(0, len(known) - 1, count).astype(int)]
    starts = np.clip(middles - 2 * data.washout, 0, data.split - length)
    return [slice(start, start + length) for start in starts.tolist()]


class _Stretch(NamedTuple):
    steps: slice
    target: Array
    known: Array
    pair: list[Distorted]


def _stretches(s: Settings, windows: list[slice]) -> Iterator[_Stretch]:
    data = series(s)
    for index, steps in enumerate(windows):
        augmentation, name = draw_augmentation(s, unit_count(s), steps, index), f"training {index}"
        clean = data.clean.unscaled(augmentation.apply(data.clean.scaled(steps)))
        pair = [
            distorted_input(s, steps, name, is_first=is_first, augmentation=augmentation)
            for is_first in (True, False)
        ]
        yield _Stretch(steps, clean, data.known[steps][augmentation.order], pair)


def _draft_chunk(s: Settings) -> tuple[Array, ...]:
    """All the stretches in one batch, of which a few hundred steps each are kept."""
    stretches, washout = list(_stretches(s, _draft_windows(s))), series(s).washout
    states = iter(reservoir(s).transform([u.values for each in stretches for u in each.pair]))
    chunks = []
    for _, target, known, pair in stretches:
        kept = washout + np.flatnonzero(known[washout:])[:: max(1, washout // 100)]
        chunks.append([*(u.align(next(states))[kept] for u in pair), target[kept]])
    return tuple(np.concatenate(parts) for parts in zip(*chunks, strict=True))


def training_runs(s: Settings) -> Iterator[tuple[Array, Array, Array]]:
    """Noise on the states, as in a ridge, keeps a readout from leaning on faint directions."""
    chunks: Iterable[tuple[Array, ...]]
    if is_draft():
        chunks = [_draft_chunk(s)]
    else:
        chunks = (
            chunk
            for steps, target, known, pair in _stretches(s, training_windows(s))
            for chunk in runs(s, steps, target, known, *pair)
        )
    rng, size = stream(s.seed, "state noise"), 0.0
    for x, x_tilde, target in chunks:
        size = size or s.state_noise * math.sqrt(12 * x.var(axis=0).mean())
        for states in (x, x_tilde):
            states += size * (rng.random(states.shape, np.float32) - 0.5)
        yield x, x_tilde, target


def held_out_runs(s: Settings) -> Iterator[Any]:
    data = series(s)
    steps = held_out_steps(s)
    return runs(s, steps, data.clean.values[steps], data.known[steps], held_out(s))
