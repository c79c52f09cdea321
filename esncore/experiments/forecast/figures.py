"""The forecasting experiment's figures."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from esncore.arrays import Array
from esncore.experiments.forecast import baselines, data, experiment, network_view, runs
from esncore.experiments.forecast.settings import Settings
from esncore.experiments.parameters import Number
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared.own_table import counted, sheet_names
from esncore.experiments.stages import stage
from esncore.figures import colors, parts
from esncore.figures.plot import Figure, Figures, Plot

_N_DRAWN = 1500
_SMALLEST_ERROR = 1e-16
_METHODS = {
    "nrmse_seasonal": ("Repeating the past", colors.TRUTH),
    "nrmse_linear": ("Linear", colors.PCA),
    "nrmse": ("Forecast", colors.OURS),
}


@dataclass(frozen=True)
class View(BaseSettings):
    start: Annotated[
        int, Number("Start", "Which of the held-out forecasts to draw.", 1, 100, integer=True)
    ] = 1
    channel: Annotated[
        int, Number("Channel", "Which variable to draw.", 1, data.MAX_COLUMNS, integer=True)
    ] = 1


def _channel(s: Settings, view: View) -> int:
    return min(view.channel, len(data.series(s).names)) - 1


def _value_axis(s: Settings, view: View) -> parts.Part:
    return parts.axis(parts.short(data.series(s).names[_channel(s, view)]))


def _clock(s: Settings) -> tuple[float, str]:
    """What one step is on the time axis, and that axis's title."""
    if exponent := data.series(s).exponent:
        return exponent, "Lyapunov times after the cut"
    return 1, "Steps after the cut"


def paths(s: Settings, view: View) -> Figure:
    run, channel = runs.one_start(s, view.start), _channel(s, view)
    (start,), forecast, (unit, title) = run.starts, run.values[0, :, channel], _clock(s)
    n_before = min(start, 2 * len(forecast) if s.file else len(forecast) // 10)
    if not s.file:  # in thirds, so that the axis seldom moves
        third = len(forecast) / 3
        forecast = forecast[: int(third * np.ceil((run.valid_steps[0] + third / 4) / third))]
    x = unit * np.arange(1 - n_before, len(forecast) + 1)
    truth = data.series(s).values[start - n_before :, channel][: len(x)]
    given = data.record(s)[start - n_before : start, channel]
    lines = [
        parts.line(truth, "Truth", colors.TRUTH, x=x[: len(truth)], width=2.6),
        parts.line(given, "Given to the network", colors.INPUT, x=x[:n_before]),
        parts.line(
            np.append(given[-1], forecast),
            "Forecast",
            colors.OURS,
            x=x[n_before - 1 :],
            width=1.5,
            compare=True,
        ),
    ]
    x_axis = parts.axis(title, (x[0], x[-1]))
    return parts.figure(lines, x_axis, _value_axis(s, view), shapes=[parts.rule(x=0)])


def growth(s: Settings, view: View) -> Figure:
    """For a file, chaos gives no slope to compare with, so the baselines take its place."""
    if not (exponent := data.series(s).exponent):
        return by_step(s, view)
    middle = np.maximum(np.median(runs.held_out(s).distances, axis=0), _SMALLEST_ERROR)
    x, kept = exponent * np.arange(1, len(middle) + 1), slice(None, None, 8)
    # The slope starts where the error is after one Lyapunov time, once it has found its direction.
    level = np.log(middle[round(1 / exponent)]) - 1
    ends = np.array([0, np.clip(2 - level, 1, x[-1])])
    lines = [
        parts.line(np.exp(level + ends), "Slope of chaos", colors.INK, x=ends, dash="dash"),
        parts.line(middle[kept], "Median error", colors.OURS, x=x[kept], compare=True),
    ]
    return parts.figure(
        lines,
        parts.axis(_clock(s)[1], (0, x[-1])),
        parts.decade_axis("Error", (1e-4, 2)),
        shapes=[parts.rule(y=runs.VALID_ERROR)],
    )


def by_step(s: Settings, view: View) -> Figure:
    found, x = experiment.errors_by_step(s), np.arange(1, data.horizon(s) + 1)
    mode = "lines" if len(x) > 1 else "markers"
    lines = [
        parts.line(found[key], name, color, x=x, compare=key == "nrmse", mode=mode)
        for key, (name, color) in _METHODS.items()
    ]
    return parts.figure(
        lines,
        parts.axis("Steps after the cut"),
        parts.axis("Error", including=(0, runs.VALID_ERROR)),
        shapes=[parts.rule(y=runs.VALID_ERROR)],
    )


@stage
def _delay(s: Settings) -> int:
    """How long ago the second coordinate is, for a series with only one."""
    return max(1, baselines.periods(s)[:2][-1] // 4) if s.file else 17


def _plane(s: Settings, values: Array) -> tuple[Array, Array]:
    if values.shape[1] > 1:
        return values[:, 0], values[:, -1]
    return values[_delay(s) :, 0], values[: -_delay(s), 0]


def _curve(x: Array, y: Array, name: str, color: str, **more: Any) -> parts.Part:
    """Unthinned, since the peaks of one coordinate alone would cut the loops short."""
    return parts.line(y[:1], name, color, width=1, **more) | {"x": x, "y": y, "hoverinfo": "skip"}


def attractor(s: Settings, view: View) -> Figure:
    series = data.series(s)
    own, truth = runs.long_run(s).values[0, -_N_DRAWN:], series.values[: series.split][-_N_DRAWN:]
    names = [parts.short(name) for name in series.names]
    second = names[-1] if len(names) > 1 else f"{names[0]}, {counted(_delay(s), 'step')} before"
    true_x, (x, y) = _plane(s, truth)[0], _plane(s, own)
    lines = [
        _curve(*_plane(s, truth), "Truth", colors.TRUTH),
        _curve(x, y, "Free run", colors.OURS, compare=True, xaxis="x2"),
        parts.points(x[-1:], y[-1:], None, colors.OURS, size=7, xaxis="x2"),  # it may come to rest
    ]
    span = (np.nanmin(true_x), np.nanmax(true_x))
    left, right = (
        parts.axis(names[0], including=span, domain=domain) for domain in ([0, 0.46], [0.54, 1])
    )
    return parts.figure(lines, left, parts.axis(second), xaxis2=right)


def _peaks(values: Array) -> Array:
    inner = values[1:-1]
    return np.asarray(inner[(inner > values[:-2]) & (inner >= values[2:])][-200:])


def peaks(s: Settings, view: View) -> Figure:
    series = data.series(s)
    true, own = _peaks(series.values[:, -1]), _peaks(runs.long_run(s).values[0, :, -1])
    name = parts.short(series.names[-1])
    marks = [
        parts.points(true[:-1], true[1:], "Truth", colors.TRUTH, size=9, opacity=0.5),
        parts.points(own[:-1], own[1:], "Free run", colors.OURS, size=4),
    ]
    return parts.figure(marks, parts.axis(f"A peak of {name}"), parts.axis("The next peak"))


def future(s: Settings, view: View) -> Figure:
    channel, (values, (n_bounded,)) = _channel(s, view), runs.future(s)
    n_steps = values.shape[1]
    past = data.series(s).values[-max(4 * n_steps, 50) :, channel]
    x = np.arange(1, n_steps + 1)
    lines = [
        parts.line(past, "The series", colors.TRUTH, x=np.arange(1 - len(past), 1)),
        parts.line(values[0, :, channel], "Forecast", colors.OURS, x=x, compare=True),
    ]
    lines[1]["mode"] = "lines" if n_steps > 1 else "markers"
    title = "Steps past the end"
    if dated := experiment.future_times(s):
        time_name, times = dated
        title += parts.plain(f" ({time_name} {times[0]} to {times[-1]})")
    mark = parts.label("Runs away here", n_bounded + 1, 1, xref="x", xanchor="right")
    marks = [mark] if n_bounded < n_steps else []
    return parts.figure(
        lines, parts.axis(title), _value_axis(s, view), shapes=[parts.rule(x=0)], annotations=marks
    )


def notes(s: Settings) -> list[str]:
    if not s.file:
        return []
    found = [
        *data.series(s).notes,
        f"The errors are over {counted(data.horizon(s), 'step')} ahead, from "
        f"{counted(len(data.starts(s)), 'start')}.",
    ]
    if s.automatic:
        loops = [*runs.model(s).loops_, *filter(None, [runs.model(s).autoregression_])]
        n_reservoirs = sum(loop.network.reservoir is not None for loop in loops)
        found.append(
            f"Chosen automatically: {counted(n_reservoirs, 'reservoir')} and "
            f"{counted(len(loops) - n_reservoirs, 'linear loop')}."
        )
    return found


def helps(s: Settings) -> dict[str, str]:
    if not s.file:
        return {}
    return {
        "valid_time": "For how many steps a typical forecast stays within 0.4 standard deviations "
        "of the truth. It is counted up to the steps ahead.",
        "nrmse": "The error over all the steps ahead (NRMSE), in standard deviations.",
    }


@stage
def choices(s: Settings) -> dict[str, list[str]]:
    try:
        found = data.table(s)
    except ValueError:  # the run says why
        found = None
    return {"column": list(found.columns) if found else [], "sheet": sheet_names(s.file)}


def limits(s: Settings) -> dict[str, float]:
    return {"channel": len(data.series(s).names), "start": len(data.starts(s))}


PLOTS = {
    "paths": Plot(
        "The two paths part",
        "At the dotted line the network is cut off from the truth. From there on, its own output "
        "is its only input.",
        paths,
        controls=("start",),
    ),
    "growth": Plot(
        "The error grows",
        "Under chaos it grows 2.7-fold in each Lyapunov time. A forecast is valid up to the "
        "dotted line.",
        growth,
    ),
    "attractor": Plot(
        "The shape that it draws",
        "Long after the paths part, a good network still draws the true shape: the attractor.",
        attractor,
        width=1.3,
    ),
    "peaks": Plot(
        "From one peak to the next",
        "Each dot is a peak and the one after it. Blue on grey means that the network has learnt "
        "the rule.",
        peaks,
    ),
    "future": Plot(
        "Past the end",
        "What follows the last step. The run's file forecast.csv has it too, with any dates.",
        future,
        height=480,
        controls=("channel",),
    ),
    **network_view.PLOTS,
}
FIGURES = Figures(PLOTS, View, notes=notes, helps=helps, choices=choices, limits=limits)
