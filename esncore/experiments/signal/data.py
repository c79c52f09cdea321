"""From the user's file to a series that can drive a reservoir: picked, filled, split and scaled."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from scipy import fft

from esncore.arrays import Array
from esncore.data.readers.cells import quoted
from esncore.data.signals import FREQUENCY
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.shared.own_table import TRAINING_SHARE, Table, counted, listed
from esncore.experiments.signal.settings import Settings
from esncore.experiments.signal.sources import MIN_STEPS, second_table, table
from esncore.experiments.stages import stage


@dataclass(frozen=True)
class Track:
    """(T, D) `values` in the user's units, gaps bridged, and their training mean and scale."""

    values: Array
    mean: Array
    scale: Array

    def scaled(self, steps: slice | Array) -> Array:
        # Far beyond this tanh is flat anyway, and float32 would overflow.
        scaled = (self.values[steps] - self.mean) / self.scale
        return np.asarray(np.clip(scaled, -1e6, 1e6, out=scaled), np.float32)

    def unscaled(self, scaled: Array) -> Array:
        return np.asarray(scaled * self.scale + self.mean)


@dataclass(frozen=True)
class Series:
    """The signal and its second recording, if any. The steps from `split` on are held out.

    `known` marks the steps with no gap: only those are learnt from and scored.
    `frequency` is the signal's typical one, in radians a step. `levels` (4, D) are the scaled
    means of the four quarters of the training stretch: their variance is near 1 for a trend.
    """

    names: tuple[str, ...]
    clean: Track
    second: Track | None
    known: Array
    split: int
    frequency: float
    levels: Array
    notes: tuple[str, ...]
    marker: Diagnosis | None
    shift: Diagnosis | None

    @property
    def pace(self) -> float:
        """What a distortion's speed is a share of. Spikes raise `frequency` far above their rate,
        so it stops at the frequency of the paper's sine, unless the series is too short for that.
        """
        return min(self.frequency, max(FREQUENCY, 100 / self.split))

    @property
    def washout(self) -> int:
        """Steps for the reservoir to forget its start; a slow signal gets a slow reservoir."""
        return min(max(200, round(10 / self.frequency)), 2000, self.split // 4)


@stage
def series(s: Settings) -> Series:
    first, second = table(s), second_table(s)
    n_steps = min(len(first), len(second or first))
    if n_steps < MIN_STEPS:
        short = second if second and len(second) < len(first) else first
        raise ValueError(
            f"{short.title} has only {counted(n_steps, 'step')}, too short to train on; "
            f"use a series of at least {MIN_STEPS}."
        )
    names = first.named(s.column) or first.measurements()
    recorded = [first.stack(names)[:n_steps]]
    if second:
        recorded.append(second.stack(_counterparts(first, second, names))[:n_steps])
    known = ~np.any([np.isnan(values).any(axis=1) for values in recorded], axis=0)
    split = _split(known, names)
    varies = np.ptp(recorded[0][:split][known[:split]], axis=0) > 0
    if not s.column and varies.any() and not varies.all():
        names, recorded = list(compress(names, varies)), [values[:, varies] for values in recorded]
    n_gaps = sum(int(np.isnan(values).sum()) for values in recorded)
    clean, *others = (_track(values, names, known, split) for values in recorded)
    if not np.ptp(clean.values[split:][known[split:]], axis=0).any():
        raise ValueError(
            f"The last quarter of {first.title} is constant, so there is nothing to test on; "
            "trim it off."
        )
    return Series(
        names=tuple(names),
        clean=clean,
        second=_matched(others[0], clean, np.flatnonzero(known[:split])) if others else None,
        known=known,
        split=split,
        frequency=_typical_frequency(clean.scaled(slice(max(0, split - 2**16), split))),
        levels=_levels(clean, np.flatnonzero(known[:split])),
        notes=tuple(_notes(s, names, known, split, n_gaps)),
        marker=first.unnamed_marker(names),
        shift=_shift(clean, names, split),
    )


def _split(known: Array, names: list[str]) -> int:
    """By the complete steps, so that a channel may start late or stop early."""
    complete = np.flatnonzero(known)
    if len(complete) < MIN_STEPS:
        raise ValueError(
            f"Gaps leave only {counted(len(complete), 'complete step')} of {listed(names)}; "
            f"choose fewer columns, or a series with at least {MIN_STEPS}."
        )
    return int(complete[int(TRAINING_SHARE * len(complete))])


def _notes(s: Settings, names: list[str], known: Array, split: int, n_gaps: int) -> Iterator[str]:
    first, second = table(s), second_table(s)
    yield (
        f"{first.title}: {counted(len(known), 'step')}, {counted(len(names), 'channel')}, "
        f"{counted(n_gaps, 'gap')}; the last {len(known) - split:,} steps are held out."
    )
    yield from first.notes
    yield from [] if s.column else first.left_out(names)
    if n_gaps:
        yield (
            "Gaps are bridged by straight lines to drive the reservoir, but left out of training "
            f"and scoring: {counted(int(np.sum(~known)), 'step')}."
        )
    if second:
        cut = ", and the longer is cut" if len(first) != len(second) else ""
        yield f"It is recovered from {second.title}, paired from the first step{cut}."
        yield from second.notes


def _levels(track: Track, training: Array) -> Array:
    return np.array([track.scaled(steps).mean(axis=0) for steps in np.array_split(training, 4)])


def _shift(track: Track, names: list[str], split: int) -> Diagnosis | None:
    """Whether a channel's held-out values lie far from those trained on."""
    distances = np.sqrt(np.mean(np.square(track.scaled(slice(split, None))), axis=0))
    if distances.max() < 2:
        return None
    name = names[np.argmax(np.where(distances < 2, 0, distances * track.scale))]
    message = (
        f"In the held-out quarter, {quoted(name)} moves far beyond the "
        "values trained on: leave that column out, or remove its trend."
    )
    return Diagnosis("beyond_training", message, "column")


def _counterparts(first: Table, second: Table, names: list[str]) -> list[str]:
    """The second recording's columns: of the same names, else in the same order."""
    if all(name in second.columns for name in names):
        return second.named(names)
    ours, theirs = first.measurements(), second.measurements()
    if len(theirs) == len(names):
        return theirs
    if len(theirs) == len(ours) and set(names) <= set(ours):
        return [theirs[ours.index(name)] for name in names]
    raise ValueError(
        f"{second.title} has {listed(theirs)} where {first.title} has {listed(names)}; "
        "give both the same columns."
    )


def _track(values: Array, names: list[str], known: Array, split: int) -> Track:
    training = values[:split][known[:split]]
    if (is_flat := np.ptp(training, axis=0) == 0).any():
        raise ValueError(
            f"The column {quoted(names[is_flat.argmax()])} is constant until the held-out last "
            "quarter; choose another or trim its start."
        )
    steps = np.arange(len(values))
    for channel in values.T:
        if (is_gap := np.isnan(channel)).any():
            channel[is_gap] = np.interp(steps[is_gap], steps[~is_gap], channel[~is_gap])
    return Track(values, training.mean(axis=0), training.std(axis=0))


def _matched(second: Track, first: Track, training: Array) -> Track:
    """Scaled so that the part it shares with `first` has the same size and sign there.

    By its own spread alone, whatever else it picked up would shrink that part.
    """
    ours, theirs = (track.scaled(training) for track in (first, second))
    correlation = np.mean(ours * theirs, axis=0, dtype=np.float64)
    return replace(second, scale=second.scale * np.where(np.abs(correlation) > 0.1, correlation, 1))


def _typical_frequency(scaled: Array) -> float:
    """The frequency with half the power below it, trends aside."""
    power = np.square(np.abs(fft.rfft(scaled, axis=0))).sum(axis=1)
    slowest = 8  # cycles in the stretch
    total = np.cumsum(power[slowest:], dtype=np.float64)
    return float(2 * np.pi * (slowest + np.searchsorted(total, total[-1] / 2)) / len(scaled))
