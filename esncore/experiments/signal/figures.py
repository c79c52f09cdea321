"""The figures of the experiment on the user's own series."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

import numpy as np

from esncore.arrays import Array
from esncore.experiments.drafts import at_most
from esncore.experiments.parameters import Number
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import recovery
from esncore.experiments.shared.own_table import counted, sheet_names
from esncore.experiments.signal import experiment, runs, sources
from esncore.experiments.signal.data import Series, series
from esncore.experiments.signal.settings import Settings
from esncore.experiments.stages import stage
from esncore.figures import colors, invariance, parts, signs
from esncore.figures.plot import Figure, Figures, Plot

_N_PREVIEWED = 6
_RECONSTRUCTION = {"name": "Reconstruction", "color": colors.OURS}


@dataclass(frozen=True)
class View(BaseSettings):
    channel: Annotated[
        int, Number("Channel", "Which of the columns in use to draw.", 1, 256, integer=True)
    ] = 1


def _channel(data: Series, view: View) -> int:
    return min(view.channel, len(data.names)) - 1


def _steps(first: int, last: int) -> parts.Part:
    return parts.axis("Step", (first, last), tickformat=",d")


def _over_time(s: Settings, channel: int, n_steps: int, values: Array, **style: Any) -> Figure:
    """`values` over the first held-out steps of the signal itself."""
    data = series(s)
    x = np.arange(data.split, data.split + n_steps)
    traces = [
        _signal_line(s, channel, n_steps),
        parts.line(values, x=x, width=1.5, compare=True, **style),
    ]
    return parts.figure(traces, _steps(x[0], x[-1]), parts.axis(parts.short(data.names[channel])))


@stage
def _signal_line(s: Settings, channel: int, n_steps: int) -> parts.Part:
    data = series(s)
    x = np.arange(data.split, data.split + n_steps)
    return parts.line(data.clean.values[x, channel], "Your signal", colors.TRUTH, x=x, width=2.4)


def signals(s: Settings, view: View) -> Figure:
    data = series(s)
    channel = _channel(data, view)
    values = data.given.unscaled(experiment.shown_pair(s)[0][0])[:, channel]
    draw = partial(_over_time, s, channel, len(values), values, color=colors.INPUT)
    if not data.second:
        return draw(name="Distorted input")
    figure = draw(name="Second recording (right axis)", yaxis="y2")  # it may be in other units
    on_the_right: parts.Part = {"overlaying": "y", "side": "right", "tickmode": "auto"}
    figure["layout"]["yaxis2"] = parts.axis(
        parts.short(data.second.names[channel]), showgrid=False, zeroline=False, **on_the_right
    )
    return figure


def reconstruction(s: Settings, view: View) -> Figure:
    channel = _channel(series(s), view)
    estimate = experiment.comparison(s).predict(
        experiment.shown_pair(s)[1][0], experiment.feature_count(s)
    )
    return _over_time(s, channel, len(estimate), estimate[:, channel], **_RECONSTRUCTION)


@stage
def _whole_estimate(s: Settings, channel: int) -> Array:
    """Each feature count runs the reservoir again, so a long series gets a draft."""
    n_steps = at_most(len(series(s).known) - series(s).split, 20_000)
    return experiment.held_out_estimate(s)[:n_steps, channel].copy()


def whole(s: Settings, view: View) -> Figure:
    data = series(s)
    channel, n_steps = _channel(data, view), len(data.known) - data.split
    return _over_time(s, channel, n_steps, _whole_estimate(s, channel), **_RECONSTRUCTION)


def preview(s: Settings, view: View) -> Figure:
    data = series(s)
    return _preview(s, max(0, min(_channel(data, view), len(data.names) - _N_PREVIEWED)))


@stage
def _preview(s: Settings, first: int) -> Figure:
    data = series(s)
    names, n_steps = data.names[first : first + _N_PREVIEWED], len(data.known)
    traces = []
    for row in range(len(names)):
        values = data.clean.values[:, first + row]
        trace = parts.line(values, None, colors.TRUTH, width=1.2)
        lifted = 0.85 * ((trace["y"] - values.min()) / np.ptp(values) - 0.5) - row
        hover = "step %{x}: %{customdata:.6g}<extra></extra>"
        traces.append(trace | {"y": lifted, "customdata": trace["y"], "hovertemplate": hover})
    if len(gaps := np.flatnonzero(~data.known)):
        gaps = gaps[np.unique(gaps * 300 // n_steps, return_index=True)[1]]
        floor = np.full(len(gaps), 0.4 - len(names))
        traces.append(parts.points(gaps, floor, "Gaps, bridged", colors.INK, size=4))
    ticks = {"tickvals": list(range(0, -len(names), -1)), "ticktext": list(map(parts.short, names))}
    y = parts.axis("", (0.25 - len(names), 0.5), zeroline=False, showgrid=False, automargin=True)
    label = parts.label("Held out", data.split, 1, xref="x", xanchor="left", yanchor="bottom")
    return parts.figure(
        traces,
        _steps(0, n_steps),
        y | ticks,
        shapes=[parts.rule(x=data.split)],
        annotations=[label],
    )


def features(s: Settings, view: View) -> Figure:
    fitted = experiment.comparison(s).features
    indices = recovery.extremes(fitted.rank_, 4, 2)
    first, second = (
        recovery.pick_features(fitted, x, indices) for x in experiment.shown_pair(s)[1]
    )
    return invariance.feature_rows(first, second, indices, 4)


def maps(s: Settings, view: View) -> Figure:
    data, fitted = series(s), experiment.comparison(s).features
    (u, _), (states, _) = experiment.shown_pair(s)
    is_tall = len(data.names) > 5
    indices = recovery.extremes(fitted.rank_, *((12, 6) if is_tall else (6, 3)))
    window = 12 if is_tall else min(max(12, round(6 / data.frequency)), len(u) // 2, 100)
    y = recovery.pick_features(fitted, states, indices)
    found = recovery.correlation_maps(y, u - u.mean(axis=0), window)
    if is_tall:
        return invariance.correlation_mosaic(found[:, ::-1], indices)
    # A map of few channels is a strip, so one channel's strips share a picture.
    peaks = np.maximum(np.abs(found).max(axis=(1, 2)), 1e-300)
    strips = signs.steady(found[:, _channel(data, view)] / peaks[:, None])
    ticks = {"tickvals": list(range(len(indices))), "ticktext": [str(i + 1) for i in indices]}
    return parts.figure(
        [parts.raster(strips, -1, 1, colors.SIGNED_SCALE, x0=1 - window, ygap=2)],
        parts.axis("Steps before now", (0.5 - window, 0.5), showgrid=False, zeroline=False),
        parts.axis("Feature", (len(indices) - 0.5, -0.5), showgrid=False, zeroline=False) | ticks,
    )


def errors(s: Settings, view: View) -> Figure:
    return invariance.error_curves(experiment.comparison(s), experiment.feature_count(s))


def scores(s: Settings, view: View) -> Figure:
    return invariance.score_curve(experiment.comparison(s), experiment.feature_count(s))


def notes(s: Settings) -> list[str]:
    chosen = {
        counted(runs.unit_count(s), "unit"): s.n_units,
        f"leak rate {runs.leak_rate(s):g}": s.leak_rate,
        counted(experiment.feature_count(s), "feature"): s.n_features,
    }
    automatic = ", ".join(text for text, setting in chosen.items() if not setting)
    return [*series(s).notes, *([f"Chosen automatically: {automatic}."] if automatic else [])]


def helps(s: Settings) -> dict[str, str]:
    if s.pair:
        return {"nrmse_input": "The error of the second recording, before the network."}
    if s.distortion == "warp":
        return {"nrmse_input": "The error of the input once the known warp is undone."}
    return {}


@stage
def choices(s: Settings) -> dict[str, list[str]]:
    try:
        names = list(sources.table(s).columns)
    except ValueError:  # the run says why
        names = []
    return {"column": names, "sheet": sheet_names(s.file)}


def limits(s: Settings) -> dict[str, float]:
    return {"channel": len(series(s).names), "n_features": runs.unit_count(s)}


PLOTS = {
    "signals": Plot(
        "What goes in",
        "The start of the held-out stretch. The network gets only the orange signal.",
        signals,
        controls=("channel",),
    ),
    "reconstruction": Plot(
        "What comes out",
        "Your signal, read out of the most invariant features, in its own units.",
        reconstruction,
        controls=("channel",),
    ),
    "preview": Plot(
        "What was read",
        "Up to six of the channels in use, each stretched to fit. Point at one for its values.",
        preview,
        controls=("channel",),
    ),
    "whole": Plot(
        "The whole held-out stretch",
        "Long series are thinned for drawing only, keeping their peaks. During a drag, only their "
        "start is reconstructed.",
        whole,
        controls=("channel",),
    ),
    "features": Plot(
        "Most and least invariant features", invariance.FEATURES_CAPTION, features, height=440
    ),
    "maps": Plot("Correlation maps", invariance.MAPS_CAPTION, maps, controls=("channel",)),
    "errors": Plot("Error against feature count", invariance.ERRORS_CAPTION, errors),
    "scores": Plot("Invariance of every feature", invariance.SCORES_CAPTION, scores),
}
FIGURES = Figures(PLOTS, View, notes=notes, helps=helps, choices=choices, limits=limits)
