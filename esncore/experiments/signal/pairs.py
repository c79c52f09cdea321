"""The inputs that both methods learn from and are tested on, in standard units."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import ndtri

from esncore.arrays import Array
from esncore.data.distortions import Distorted, distort
from esncore.experiments.drafts import at_most, is_draft
from esncore.experiments.signal.data import Series, series
from esncore.experiments.signal.settings import Settings
from esncore.experiments.stages import stage
from esncore.numerics.seeding import stream

# In periods of the drift: a training stretch, a draft's, and the run-up to the held-out steps.
_PERIODS, _DRAFT_PERIODS, _RUN_UP_PERIODS = 8, 3, 16
_FEWEST_STEPS, _MOST_STEPS, _FEWEST_PAIRS, _MOST_PAIRS = 48_000, 128_000, 8, 32
_MOST_VALUES = 300_000
_LEVEL_SPREAD, _GAIN_SPREAD, _MOST_GAIN_SPREAD = 0.5, 0.2, 0.5
# A ramp in training may have run for this many times the series' length.
_OLDEST = 1.25
# Some pairs have a weaker draw, so that a model learns to spare clean data. A weaker gain would
# only leave the signal's size in doubt.
_ONE_WEAK_IN, OF_GAIN = 4, ("scale", "both")
_DRAFT_STEPS, _DRAFT_LENGTH, _DRAFT_HELD_OUT = 4600, 1000, 400


@dataclass(frozen=True)
class Stretch:
    """Some `steps` of the series as a `target`, and the inputs that it is to be recovered from."""

    steps: slice
    target: Array
    inputs: tuple[Distorted, ...]


@stage
def period(s: Settings) -> float:
    """Of the drift, in steps. Unless set, a ramp takes the whole series to rise."""
    if s.distortion == "ramp":
        return s.period or len(series(s).known)
    return time_scale(s)


@stage
def time_scale(s: Settings) -> float:
    """How many steps it takes to tell the drift from the signal."""
    natural = 2 * math.pi / (s.speed * series(s).pace)
    return s.period if s.period and s.distortion not in ("ramp", "noise") else natural


def has_few_periods(s: Settings) -> bool:
    """Whether the training steps are too few for one whole stretch."""
    return not series(s).second and series(s).split < _PERIODS * time_scale(s)


def _steps_in(s: Settings, n_periods: int) -> int:
    """That many periods, as far as the training steps go. Recorded input uses them all."""
    data = series(s)
    wanted = data.split if data.second else max(n_periods * time_scale(s), 3 * data.washout)
    return min(data.split, round(wanted))


@stage
def stretch_length(s: Settings) -> int:
    """Of each training stretch."""
    in_draft = min(_steps_in(s, _DRAFT_PERIODS), _DRAFT_LENGTH * (3 if series(s).second else 1))
    return at_most(_steps_in(s, _PERIODS), in_draft)


@stage
def washout(s: Settings) -> int:
    """The steps at the start of a training stretch that are not learnt from."""
    data = series(s)
    return round(min(max(data.washout, 0 if data.second else time_scale(s)), stretch_length(s) / 4))


@stage
def training_stretches(s: Settings) -> tuple[Stretch, ...]:
    """Recorded input comes in one stretch. Otherwise each has two draws of the distortion."""
    data, length = series(s), stretch_length(s)
    drift, noise = _streams(s, "training")
    if data.second:
        stop = max(length, int(np.flatnonzero(data.known[: data.split])[-1]) + 1)
        steps = slice(stop - length, stop)
        given = Distorted(data.second.scaled(steps))
        return (Stretch(steps, data.clean.scaled(steps), (_noisy(s, given, noise),)),)
    count, stretches = _pair_count(s), []
    gains, moves = _augmentation(s, count)
    for index, steps in enumerate(_spread_over_training(data, length, count)):
        target = gains[index] * data.clean.scaled(steps) + moves[index]
        ages = _OLDEST * len(data.known) * drift.random(2)
        weak = index % _ONE_WEAK_IN == 1 and s.distortion not in OF_GAIN and not is_draft()
        shares = (1, drift.random() ** 2 if weak else 1)
        pair = tuple(
            _distorted(s, target, drift, noise, age, share)
            for age, share in zip(ages, shares, strict=True)
        )
        stretches.append(Stretch(steps, target, pair))
    return tuple(stretches)


def _pair_count(s: Settings) -> int:
    """With few draws a model learns to undo those alone, so a short series is gone over again."""
    data, length = series(s), 2 * stretch_length(s)
    if is_draft():
        return min(max(round(_DRAFT_STEPS / len(data.names) / length), 2), _FEWEST_PAIRS)
    n_steps = min(max(16 * data.split, _FEWEST_STEPS), _MOST_STEPS) / math.sqrt(len(data.names))
    count = min(max(round(n_steps / length), _FEWEST_PAIRS), _MOST_PAIRS)
    return min(count, max(_MOST_VALUES // (length * len(data.names)), 4))


def _spread_over_training(data: Series, length: int, count: int) -> list[slice]:
    """Evenly over the steps that have no gap."""
    known = np.flatnonzero(data.known[: data.split])
    middles = known[((np.arange(count) + 0.5) * len(known) / count).astype(int)]
    starts = np.clip(middles - length // 2, 0, data.split - length)
    return [slice(start, start + length) for start in starts.tolist()]


def _augmentation(s: Settings, count: int) -> tuple[Array, Array]:
    """Each stretch's gain and move, since a real series does not stay where it was in training.

    Both are larger where the series' own size and level wandered. They are evenly spaced
    quantiles of a normal distribution, in a random order, so that even a few cover it.
    """
    levels, rng = series(s).levels, stream(s.seed, "augmentation")
    drawn = _LEVEL_SPREAD * rng.standard_normal((count, levels.shape[1]))
    drawn += rng.standard_normal((count, len(levels))) @ levels
    spread = np.sqrt(_LEVEL_SPREAD**2 + np.square(levels).sum(axis=0))
    quantiles = s.variety * ndtri((np.arange(count) + 0.5) / count)
    moves = spread * quantiles[drawn.argsort(axis=0).argsort(axis=0)]
    log_spread = min(math.hypot(_GAIN_SPREAD, 2 * series(s).size_spread), _MOST_GAIN_SPREAD)
    gains = np.exp(log_spread * rng.permutation(quantiles))
    return gains.astype(np.float32), moves.astype(np.float32)


def _streams(s: Settings, name: str) -> tuple[Generator, Generator]:
    return stream(s.seed, f"{name} distortion"), stream(s.seed, f"{name} noise")


def _distorted(
    s: Settings, clean: Array, drift: Generator, noise: Generator, age: float, share: float = 1
) -> Distorted:
    strength, speed = share * s.strength, 2 * math.pi / period(s)
    made = distort(s.distortion, clean, drift, strength=strength, speed=speed, age=age)
    return _noisy(s, made, noise)


def _noisy(s: Settings, u: Distorted, rng: Generator) -> Distorted:
    return Distorted(u.values + s.noise * rng.standard_normal(u.values.shape, np.float32), u.source)


@stage
def held_out(s: Settings, is_first: bool = True) -> Stretch:
    """With the steps before the held-out ones, which warm a model up and are not scored.

    A draft is cut from the same draw as the exact result, so the picture holds still.
    """
    data = series(s)
    scored = data.split + np.flatnonzero(data.known[data.split :])
    first = scored[: at_most(len(scored), max(_DRAFT_HELD_OUT, 2 * data.washout))]
    is_enough = len(first) < len(scored) and np.ptp(data.clean.values[first], axis=0).any()
    stop = int(first[-1]) + 1 if is_enough else len(data.known)
    whole_run_up = _steps_in(s, _RUN_UP_PERIODS)
    steps = slice(data.split - (stretch_length(s) if is_draft() else whole_run_up), stop)
    target = data.clean.scaled(steps)
    if data.second:
        return Stretch(steps, target, (Distorted(data.second.scaled(steps)),))
    # How a warp ends shapes all of it, so its draft cannot be cut from the exact one.
    start = steps.start if s.distortion == "warp" else data.split - whole_run_up
    whole = _distorted(
        s, data.clean.scaled(slice(start, stop)), *_streams(s, f"test {is_first}"), start
    )
    return Stretch(steps, target, (_from_step(whole, steps.start - start),))


def _from_step(u: Distorted, start: int) -> Distorted:
    if u.source is None:
        return Distorted(u.values[start:])
    row = int(np.searchsorted(u.source, start))
    return Distorted(u.values[row:], u.source[row:] - start)


def run_up(s: Settings) -> int:
    """The rows of `held_out` before the first held-out step."""
    return int(series(s).split - held_out(s).steps.start)


def scored_steps(s: Settings) -> Array:
    """The held-out steps with no gap, counted from the first held-out step."""
    data = series(s)
    return np.flatnonzero(data.known[data.split : held_out(s).steps.stop])


def learnt_steps(s: Settings, stretch: Stretch, stride: int, phase: int = 0) -> Array:
    """Which of the stretch's steps to learn from: past the washout, and with no gap."""
    known = series(s).known[stretch.steps]
    places = np.arange(len(known))
    return np.asarray(known & (places >= washout(s)) & ((np.cumsum(known) + phase) % stride == 0))
