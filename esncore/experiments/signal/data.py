"""From the user's file to a series that can drive a reservoir: picked, filled, split and scaled."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, compress

import numpy as np
from scipy import fft

from esncore.arrays import Array
from esncore.data.readers.cells import listed, quoted
from esncore.data.signals import FREQUENCY
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.parameters import SettingError
from esncore.experiments.shared.own_table import TRAINING_SHARE, Table, counted
from esncore.experiments.shared.series_files import MIN_STEPS
from esncore.experiments.signal.settings import Settings
from esncore.experiments.signal.sources import second_table, table
from esncore.experiments.stages import stage
from esncore.models.gaps import bridged, standardized


@dataclass(frozen=True)
class Recording:
    """(T, D) `values` in the user's units, gaps bridged, and their training mean and scale."""

    names: tuple[str, ...]
    values: Array
    mean: Array
    scale: Array

    def scaled(self, steps: slice | Array) -> Array:
        return standardized(self.values[steps], self.mean, self.scale)

    def unscaled(self, scaled: Array) -> Array:
        return np.asarray(scaled * self.scale + self.mean)


@dataclass(frozen=True)
class Series:
    """The signal to recover. The steps from `split` on are held out.

    `second` is the input, if that was recorded: a second file, or the columns beside a target.
    `known` marks the steps with no gap: only those are learnt from and scored.
    `frequency` is the signal's typical one, in radians a step. `levels` (4, D) are the scaled
    means of the four quarters of the training stretch: their variance is near 1 for a trend.
    `size_spread` is how much the log size of its changes differs between those quarters.
    """

    clean: Recording
    second: Recording | None
    known: Array
    split: int
    frequency: float
    levels: Array
    size_spread: float
    notes: tuple[str, ...]
    diagnoses: tuple[Diagnosis, ...]
    shift: Diagnosis | None

    @property
    def names(self) -> tuple[str, ...]:
        return self.clean.names

    @property
    def given(self) -> Recording:
        """The recording that the network gets."""
        return self.second or self.clean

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
    tables = _tables(s)
    first, n_steps = tables[0], min(map(len, tables))
    if n_steps < MIN_STEPS:
        raise ValueError(
            f"{min(tables, key=len).title} has only {counted(n_steps, 'step')}, too short to "
            f"train on; use a series of at least {MIN_STEPS}."
        )
    if s.target:
        names, tables = first.named(s.target), [first, first]
        columns = [names, _inputs(s, first, names)]
    else:
        names = first.named(s.column) or first.measurements()
        columns = [names, *(_counterparts(first, second, names) for second in tables[1:])]
    recorded = [t.stack(picked)[:n_steps] for t, picked in zip(tables, columns, strict=True)]
    known = ~np.any([np.isnan(values).any(axis=1) for values in recorded], axis=0)
    split = _split(known, list(dict.fromkeys(chain(*columns))))
    unpicked = range(bool(s.target), 0 if s.column else len(tables))
    for place in unpicked:
        if place == unpicked[0]:
            varies = np.ptp(recorded[place][:split][known[:split]], axis=0) > 0
        if varies.any():
            columns[place] = list(compress(columns[place], varies))
            recorded[place] = recorded[place] if varies.all() else recorded[place][:, varies]
    n_gaps = sum(int(np.isnan(values).sum()) for values in recorded)
    clean, *others = map(partial(_recording, known=known, split=split), recorded, columns)
    if not np.ptp(clean.values[split:][known[split:]], axis=0).any():
        raise ValueError(
            f"The last quarter of {first.title} is constant, so there is nothing to test on; "
            "trim it off."
        )
    second = others[0] if others else None
    if second and not s.target:
        second = _matched(second, clean, np.flatnonzero(known[:split]))
    return Series(
        clean=clean,
        second=second,
        known=known,
        split=split,
        frequency=_typical_frequency(clean.scaled(slice(max(0, split - 2**16), split))),
        levels=_levels(clean, np.flatnonzero(known[:split])),
        size_spread=_size_spread(clean, np.flatnonzero(known[:split])),
        notes=tuple(_notes(s, tables, columns, known, split, n_gaps)),
        diagnoses=tuple(chain.from_iterable(map(Table.diagnoses, tables, columns))),
        shift=_shift(clean, split, "target" if s.target else "column"),
    )


def _tables(s: Settings) -> list[Table]:
    """The series and its second recording, if any. Two with dates start at the first they share."""
    first, second = table(s), second_table(s)
    if second is None:
        return [first]
    ours, theirs = first.times, second.times
    if ours is None or theirs is None or not ours.dtype.kind == theirs.dtype.kind == "M":
        return [first, second]
    shared, *places = np.intersect1d(ours, theirs, return_indices=True)
    starts = [place[0] if len(shared) >= MIN_STEPS else 0 for place in places]
    return [
        replace(t, columns={name: v[start:] for name, v in t.columns.items()}, times=times[start:])
        for t, times, start in zip((first, second), (ours, theirs), starts, strict=True)
    ]


def _inputs(s: Settings, source: Table, targets: list[str]) -> list[str]:
    if s.pair:
        raise SettingError("A reference and a second recording exclude each other; remove one.")
    names = source.named(s.column)
    if both := [name for name in names if name in targets]:
        raise SettingError(f"{listed(both)} cannot be both input and reference; pick it for one.")
    others = {name: values for name, values in source.columns.items() if name not in targets}
    if not (names or others.keys() - source.clocks):
        raise ValueError(
            f"{source.title} has no column to recover {listed(targets)} from; pick fewer "
            "references, or use a table with more columns."
        )
    return names or replace(source, columns=others).measurements()


def _split(known: Array, names: list[str]) -> int:
    """By the complete steps, so that a channel may start late or stop early."""
    complete = np.flatnonzero(known)
    if len(complete) < MIN_STEPS:
        raise ValueError(
            f"Gaps leave only {counted(len(complete), 'complete step')} of {listed(names)}; "
            f"choose fewer columns, or a series with at least {MIN_STEPS}."
        )
    return int(complete[int(TRAINING_SHARE * len(complete))])


def _notes(
    s: Settings,
    tables: list[Table],
    columns: list[list[str]],
    known: Array,
    split: int,
    n_gaps: int,
) -> Iterator[str]:
    first, names = tables[0], columns[0]
    yield (
        f"{first.title}: {counted(len(known), 'step')}, {counted(len(names), 'channel')}, "
        f"{counted(n_gaps, 'gap')}; the last {len(known) - split:,} steps are held out."
    )
    yield from first.notes
    if s.target:
        yield f"It recovers {listed(names)} from {listed(columns[1], 12)}."
    yield from [] if s.column else first.left_out(names + columns[-1] * bool(s.target))
    if n_gaps:
        yield (
            "Gaps are bridged by straight lines to drive the model, but left out of training "
            f"and scoring: {counted(int(np.sum(~known)), 'step')}."
        )
    for second in tables[1:] if s.pair else ():
        is_whole = len(first) == len(table(s)) and len(second) == len(second_table(s) or ())
        start = "step" if is_whole else "shared date"
        cut = ", and the longer is cut" if len(first) != len(second) else ""
        pairs = [f"{quoted(a)} from {quoted(b)}" for a, b in zip(*columns, strict=True)]
        yield f"It is recovered from {second.title}, paired from the first {start}{cut}."
        yield f"Columns: {', '.join(pairs[:8])}{', and so on' if len(pairs) > 8 else ''}."
        yield from second.notes


def _levels(recording: Recording, training: Array) -> Array:
    return np.array([recording.scaled(steps).mean(axis=0) for steps in np.array_split(training, 4)])


def _size_spread(recording: Recording, training: Array) -> float:
    quarters = (recording.scaled(steps[: 2**14]) for steps in np.array_split(training, 4))
    sizes = np.array([np.abs(np.diff(each, axis=0)).mean() for each in quarters])
    return float(np.log(sizes + 0.1 * sizes.mean() + 1e-30).std())


def _shift(recording: Recording, split: int, control: str) -> Diagnosis | None:
    """Whether a channel's held-out values lie far from those trained on."""
    distances = np.sqrt(np.mean(np.square(recording.scaled(slice(split, None))), axis=0))
    if distances.max() < 2:
        return None
    name = recording.names[np.argmax(np.where(distances < 2, 0, distances * recording.scale))]
    message = (
        f"In the held-out quarter, {quoted(name)} moves far beyond the "
        "values trained on: leave that column out, or remove its trend."
    )
    return Diagnosis("beyond_training", message, control)


def _counterparts(first: Table, second: Table, names: list[str]) -> list[str]:
    """The second recording's columns: by name, whatever its case, and the others by order."""
    pairs = {name: match for name in first.columns if (match := second.namesake(name))}
    if ours := [name for name in names if name not in pairs]:
        theirs = [name for name in second.measurements() if name not in pairs.values()]
        if len(theirs) != len(ours):  # only some of the columns may be picked
            ours = [name for name in first.measurements() if name not in pairs]
        if len(theirs) != len(ours) or not set(names) <= {*ours, *pairs}:
            raise ValueError(
                f"{second.title} has {listed(second.measurements())} where {first.title} has "
                f"{listed(names)}; give both the same columns."
            )
        pairs |= zip(ours, theirs, strict=True)
    return [second.named([pairs[name]])[0] for name in names]


def _recording(values: Array, names: list[str], known: Array, split: int) -> Recording:
    training = values[:split][known[:split]]
    if (is_flat := np.ptp(training, axis=0) == 0).any():
        raise ValueError(
            f"The column {quoted(names[is_flat.argmax()])} is constant until the held-out last "
            "quarter; choose another or trim its start."
        )
    return Recording(tuple(names), bridged(values), training.mean(axis=0), training.std(axis=0))


def _matched(second: Recording, first: Recording, training: Array) -> Recording:
    """Scaled so that the part it shares with `first` has the same size and sign there.

    By its own spread alone, whatever else it picked up would shrink that part.
    """
    ours, theirs = (recording.scaled(training) for recording in (first, second))
    correlation = np.mean(ours * theirs, axis=0, dtype=np.float64)
    return replace(second, scale=second.scale * np.where(np.abs(correlation) > 0.1, correlation, 1))


def _typical_frequency(scaled: Array) -> float:
    """The frequency with half the power below it, trends aside."""
    power = np.square(np.abs(fft.rfft(scaled, axis=0))).sum(axis=1)
    slowest = 8  # cycles in the stretch
    total = np.cumsum(power[slowest:], dtype=np.float64)
    return float(2 * np.pi * (slowest + np.searchsorted(total, total[-1] / 2)) / len(scaled))
