"""Free-running prediction: a reservoir learns the next step, and then runs on its own output.

This is in neither paper. The preset `paper` has a textbook's settings.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.experiments.column_map import ColumnMap, Reading, usual_interval
from esncore.experiments.experiment import Diagnosis, Experiment, Metric
from esncore.experiments.forecast import baselines, data, runs
from esncore.experiments.forecast.settings import Settings
from esncore.experiments.stages import stage
from esncore.models.forecast.loop import stretches

_QUANTILES = np.linspace(0.01, 0.99, 50)


@stage
def _truth(s: Settings) -> Array:
    series = data.series(s)
    return series.scaling.standardized(stretches(series.values, data.starts(s), data.horizon(s)))


def _rms(squares: Array, axis: Any = None) -> Array:
    """Over what is known; NaN where nothing is."""
    counts = np.isfinite(squares).sum(axis)
    return np.asarray(np.sqrt(np.nansum(squares, axis) / np.where(counts, counts, np.nan)))


def _nrmse(s: Settings, errors: Array) -> float:
    """An example's is that of the last step, as in the literature; a file's, of all up to it."""
    return float(_rms(np.square(errors if s.file else errors[:, -1])))


@stage
def errors(s: Settings) -> dict[str, Array]:
    """Each method's standardized (starts, horizon, D) errors, by the name of its metric."""
    # Choosing the period on the held-out data can only flatter this baseline.
    repeats = [baselines.repeated(s, period) - _truth(s) for period in baselines.periods(s)]
    return {
        "nrmse": runs.held_out(s).errors[:, : data.horizon(s)],
        "nrmse_linear": baselines.linear(s) - _truth(s),
        "nrmse_seasonal": min(repeats, key=lambda each: _nrmse(s, each)),
    }


def errors_by_step(s: Settings) -> dict[str, Array]:
    return {name: _rms(np.square(each), (0, 2)) for name, each in errors(s).items()}


@stage
def _true_quantiles(s: Settings) -> Array:
    series = data.series(s)
    return _quantiles(series.scaling.standardized(series.values[series.known]))


def _quantiles(values: Array) -> Array:
    return np.asarray(np.sort(values, axis=0)[(_QUANTILES * len(values)).astype(int)])


def climate_error(s: Settings) -> float:
    """The Wasserstein distance between each channel's values in a long run and in truth."""
    path = data.series(s).scaling.standardized(runs.long_run(s).values[0])
    return float(np.abs(_quantiles(path[len(path) // 4 :]) - _true_quantiles(s)).mean())


@stage
def measure(s: Settings) -> dict[str, float]:
    valid_time = float(np.median(runs.held_out(s).valid_steps)) * (data.series(s).exponent or 1)
    found = {"valid_time": valid_time, **{n: _nrmse(s, each) for n, each in errors(s).items()}}
    return found if s.file else found | {"climate_error": climate_error(s)}


def diagnose(s: Settings) -> Iterator[Diagnosis]:
    yield from data.series(s).diagnoses
    ran_away, found = runs.held_out(s).ran_away, measure(s)
    by_hand = "switch the automatic settings on" if s.file else "raise the ridge"
    if ran_away.mean() > 0.1:
        message = (
            f"{ran_away.sum()} of {len(ran_away)} forecasts run away, because the loop magnifies "
            f"its own errors: {'look fewer steps ahead' if s.is_automatic else by_hand}."
        )
        control = "horizon" if s.is_automatic else "automatic" if s.file else "ridge"
        yield Diagnosis("runaway", message, control)
    elif s.file and not s.automatic and found["nrmse"] > 1.1 * found["nrmse_linear"]:
        message = f"A linear autoregression forecasts this series better: {by_hand}."
        yield Diagnosis("worse_than_linear", message, "automatic")


def arrays(s: Settings) -> dict[str, Array]:
    """In the user's units. Forecast b is of `series[start[b]:]`; a gap in the truth is NaN."""
    found, values = runs.held_out(s), data.series(s).values
    return {
        "series": values,
        "start": found.starts,
        "target": stretches(values, found.starts, data.run_length(s)),
        "prediction": found.values,
    }


@stage
def future_times(s: Settings) -> tuple[str, Array] | None:
    """A name and the dates or times past the end, if the series has any that can go on."""
    if (series := data.series(s)).times is None:
        return None
    from esncore.experiments.shared.later_times import as_text, later_times  # loads pandas

    later = later_times(series.times, data.steps_past_the_end(s))
    return None if later is None else (series.time_name, as_text(later))


def curves(s: Settings) -> dict[str, dict[str, Array]]:
    names, (values, (n_bounded,)) = data.series(s).names, runs.future(s)
    time_name, times = future_times(s) or ("steps ahead", np.arange(1, values.shape[1] + 1))
    future = {time_name + " ahead" * (time_name in names): times}
    future |= dict(zip(names, values[0].T, strict=True))
    if n_bounded < len(times):
        future["warning"] = np.where(np.arange(len(times)) < n_bounded, "", "ran away; held")
    steps = np.arange(1, data.horizon(s) + 1)
    return {"forecast": future, "errors": {"steps_ahead": steps, **errors_by_step(s)}}


def models(s: Settings) -> dict[str, Any]:
    return {"model": runs.final_model(s)}


def column_maps(s: Settings) -> tuple[ColumnMap, ...]:
    names = data.series(s).names
    return (ColumnMap(names, names, Reading.of(s), usual_interval(data.series(s).times)),)


def best(s: Settings) -> dict[str, Any]:
    """Chosen on other seeds than those reported."""
    if s.file:
        return {}
    if s.example == "mackey-glass":
        lasting = {"spectral_radius": 1.0, "leak_rate": 0.6, "input_scale": 0.35, "ridge": 1e-17}
        return {"n_units": 1500, **lasting}
    precise = {"spectral_radius": 0.05, "input_scale": 0.25, "bias_scale": 2.0, "ridge": 1e-29}
    return {"n_units": 1000, "leak_rate": 1.0, **precise}


METRICS = {
    "valid_time": Metric(
        "Valid time",
        "How long a typical forecast stays close to the truth, in Lyapunov times. In one of "
        "those, chaos makes any small error 2.7 times as large.",
        higher_is_better=True,
    ),
    "nrmse": Metric(
        "Error",
        "The error at the last of the steps ahead (NRMSE). 0 is perfect, and 1 is as bad as "
        "guessing the mean.",
    ),
    "nrmse_linear": Metric(
        "Linear forecast",
        "The same error for an autoregression: a weighted sum of the last values, with no network.",
    ),
    "nrmse_seasonal": Metric(
        "Repeating the past",
        "The same error for repeating the last season, or the last value if that does better.",
    ),
    "climate_error": Metric(
        "Climate error",
        "How unlike the true values those of a long free run are spread. Chance gives up to 0.15.",
    ),
}
EXPERIMENT = Experiment(
    "forecast",
    "Cut a network off from the truth, and let it run on its own output. In neither paper.",
    Settings,
    lambda s: dict(measure(s)),
    METRICS,
    best,
    diagnose=diagnose,
    arrays=arrays,
    curves=curves,
    models=models,
    column_maps=column_maps,
    warm_up=lambda: measure(Settings()),
)
