"""The series to forecast: an example or the user's file, split, and with any noise added."""

from dataclasses import dataclass

import numpy as np

from esncore.arrays import Array
from esncore.data import chaos
from esncore.data.readers.cells import listed
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.forecast.settings import Settings
from esncore.experiments.shared.own_table import TRAINING_SHARE, Table, counted
from esncore.experiments.shared.series_files import read_steps
from esncore.experiments.stages import stage
from esncore.models.forecast.forecaster import MAX_STEPS
from esncore.models.forecast.scaling import Scaling, filled
from esncore.models.forecast.validation import spread_out, usual_horizon
from esncore.numerics.seeding import stream

MIN_STEPS = 30
MAX_COLUMNS = 32
N_TRAINING = 10_000
N_STARTS, _FILE_STARTS = 20, 100
_START_SPACING = 300
# Jaeger and Haas (2004) made this the usual distance for Mackey-Glass.
_EXAMPLE_HORIZON = 84
# How to make it, its channels, its exponent, and more steps than any forecast of it stays valid.
_EXAMPLES = {
    "lorenz": (chaos.lorenz, ("x", "y", "z"), chaos.LORENZ_EXPONENT, 2200),
    "mackey-glass": (chaos.mackey_glass, ("x",), chaos.MACKEY_GLASS_EXPONENT, 4000),
}


@dataclass(frozen=True)
class Series:
    """(T, D) true `values`, with NaN at gaps. The steps from `split` on are held out.

    Errors are measured after `scaling`. An example has a Lyapunov `exponent` for each step, and is
    forecast for `run_length` steps. A file may have `times`, from the column `time_name`.
    """

    names: tuple[str, ...]
    values: Array
    split: int
    scaling: Scaling
    exponent: float | None = None
    run_length: int = 0
    times: Array | None = None
    time_name: str = ""
    notes: tuple[str, ...] = ()
    diagnoses: tuple[Diagnosis, ...] = ()

    @property
    def known(self) -> Array:
        return np.asarray(~np.isnan(self.values).any(axis=1))


@stage
def table(s: Settings) -> Table | None:
    return read_steps(s.file, s, s.sheet, time_order=s.time_order) if s.file else None


@stage
def series(s: Settings) -> Series:
    if (found := table(s)) is not None:
        return _of_file(found, s.column)
    make, names, exponent, run_length = _EXAMPLES[s.example]
    values = make(N_TRAINING + N_STARTS * _START_SPACING + run_length, s.seed)
    return Series(names, values, N_TRAINING, Scaling.of(values), exponent, run_length)


def _of_file(found: Table, wanted: tuple[str, ...]) -> Series:
    names = found.named(wanted) or found.measurements()
    if len(names) > MAX_COLUMNS:
        raise ValueError(f"That is {len(names)} columns to forecast; pick at most {MAX_COLUMNS}.")
    values = found.stack(names)
    is_known = np.asarray(~np.isnan(values).any(axis=1))
    end = len(values) - int(is_known[::-1].argmax())
    first = max(0, end - round(MAX_STEPS / TRAINING_SHARE))
    values, is_known = values[first:], is_known[first:]
    following = np.flatnonzero(is_known[1:] & is_known[:-1]) + 1
    if len(following) + 1 < MIN_STEPS:
        raise ValueError(
            f"{found.title} has only {counted(len(following) + 1, 'step')} in unbroken stretches "
            f"of {listed(names)}; use a series of at least {MIN_STEPS}."
        )
    split = int(following[int(TRAINING_SHARE * len(following))])
    notes = [
        f"{found.title}: {counted(len(values), 'step')} of {listed(names)}; the last "
        f"{len(values) - split:,} are held out.",
        *found.notes,
        *([] if wanted else found.left_out(names)),
    ]
    if first:
        notes.append(f"Left out as too long ago: the first {counted(first, 'step')}.")
    if n_gaps := int(np.sum(~is_known)):
        notes.append(f"Neither learnt nor scored, for having a gap: {counted(n_gaps, 'step')}.")
    return Series(
        tuple(names),
        values,
        split,
        Scaling.of(values),
        times=None if found.times is None else found.times[first:],
        time_name=found.time_name,
        notes=tuple(notes),
        diagnoses=tuple(found.diagnoses(names)),
    )


@stage
def record(s: Settings) -> Array:
    """What the network is given: the true values, with the measurement noise."""
    data = series(s)
    if s.is_automatic or not s.noise:
        return data.values
    size = (
        s.noise * data.scaling.spread * data.scaling.unit * (data.scaling.high > data.scaling.low)
    )
    return np.asarray(data.values + size * _unit_noise(s))


@stage
def _unit_noise(s: Settings) -> Array:
    return stream(s.seed, "measurement noise").standard_normal(series(s).values.shape)


@stage
def default_horizon(s: Settings) -> int:
    data = series(s)
    if data.exponent:
        return _EXAMPLE_HORIZON
    return usual_horizon(filled(data.scaling.standardized(data.values[: data.split])))


def steps_past_the_end(s: Settings) -> int:
    return s.horizon or default_horizon(s)


def horizon(s: Settings) -> int:
    """How far ahead errors are measured: at most half of the held-out steps."""
    data = series(s)
    return min(steps_past_the_end(s), max(1, int(data.known[data.split :].sum()) // 2))


def run_length(s: Settings) -> int:
    return series(s).run_length or horizon(s)


@stage
def starts(s: Settings) -> Array:
    """For each held-out forecast, how many true steps it has seen."""
    data = series(s)
    if data.exponent:
        return data.split + _START_SPACING * np.arange(N_STARTS)
    known = data.known
    places = np.flatnonzero(known[:-1] & known[1:]) + 1
    last = max(data.split, np.flatnonzero(known)[-1] + 1 - horizon(s))
    return spread_out(places[(places >= data.split) & (places <= last)], _FILE_STARTS)
