"""The figures of the experiment on the user's own series."""

from contextlib import suppress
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
from esncore.experiments.signal import cascade, experiment, pairs, paper, sources
from esncore.experiments.signal.data import Series, series
from esncore.experiments.signal.network_view import NETWORK
from esncore.experiments.signal.settings import Settings
from esncore.experiments.stages import stage
from esncore.figures import colors, invariance, parts, signs
from esncore.figures.plot import Figure, Figures, Plot, in_use_key

_N_PREVIEWED = 6
# Browsers draw long, noisy lines slowly.
_FEATURE_STEPS = 200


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
    name = "Reference" if s.target else "Your signal"
    return parts.line(data.clean.values[x, channel], name, colors.TRUTH, x=x, width=2.4)


def _n_shown(s: Settings) -> int:
    data = series(s)
    return min(max(2 * data.washout, 400), len(data.known) - data.split)


def _shown_input(s: Settings, n_steps: int) -> Array:
    (u,), start = pairs.held_out(s).inputs, pairs.run_up(s)
    return u.align(u.values)[start : start + n_steps]


def signals(s: Settings, view: View) -> Figure:
    data = series(s)
    channel, given = _channel(data, view), min(view.channel, len(data.given.names)) - 1
    values = data.given.unscaled(_shown_input(s, _n_shown(s)))[:, given]
    draw = partial(_over_time, s, channel, len(values), values, color=colors.INPUT)
    if not data.second:
        return draw(name="Distorted input")
    name = "One input" if s.target else "Second recording"
    figure = draw(name=f"{name} (right axis)", yaxis="y2")  # it may be in other units
    on_the_right: parts.Part = {"overlaying": "y", "side": "right", "tickmode": "auto"}
    figure["layout"]["yaxis2"] = parts.axis(
        parts.short(data.second.names[given]), showgrid=False, zeroline=False, **on_the_right
    )
    return figure


def _output(s: Settings, view: View, *, of_clean: bool) -> Figure:
    channel, n_steps = _channel(series(s), view), _n_shown(s)
    if s.is_paper:
        states = paper.shown_states(s, n_steps, "clean" if of_clean else "first")
        output = paper.comparison(s).predict(states, paper.feature_count(s))
    else:
        made = experiment.outcome(s)
        output = series(s).clean.unscaled((made.of_clean if of_clean else made.estimate)[:n_steps])
    return _over_time(s, channel, n_steps, output[:, channel], **_style(s))


def _style(s: Settings) -> dict[str, str]:
    return {"name": "The paper's method" if s.is_paper else "Our cascade", "color": colors.OURS}


def clean(s: Settings, view: View) -> Figure:
    if series(s).second:
        why = parts.label("Recorded input has no undistorted version", 0.5, 0.5)
        return parts.figure([], parts.picture_axis(), parts.picture_axis(), annotations=[why])
    return _output(s, view, of_clean=True)


def layers(s: Settings, view: View) -> Figure:
    errors, names = cascade.outcome(s, linear=False).errors, cascade.layer_names(s)
    places = list(range(len(errors)))
    bars = {
        "type": "bar",
        "x": places,
        "y": list(errors),
        "marker": {"color": [colors.PCA, *[colors.OURS] * (len(errors) - 1)]},
        "hovertemplate": "%{y:.3g}<extra></extra>",
        "showlegend": False,
    }
    x = parts.axis("", (-0.6, len(errors) - 0.4), tickvals=places, ticktext=names)
    return parts.figure([bars], x, parts.axis("Error (NRMSE)", including=(0,)), bargap=0.4)


@stage
def _whole_estimate(s: Settings, channel: int) -> Array:
    """Each feature count runs the reservoir again, so a long series gets a draft."""
    n_steps = at_most(len(series(s).known) - series(s).split, 20_000)
    return experiment.held_out_estimate(s)[:n_steps, channel].copy()


def whole(s: Settings, view: View) -> Figure:
    data = series(s)
    channel, n_steps = _channel(data, view), len(data.known) - data.split
    return _over_time(s, channel, n_steps, _whole_estimate(s, channel), **_style(s))


def _channels_read(s: Settings) -> list[tuple[str, Array]]:
    data = series(s)
    recordings = [data.clean, data.given] if s.target else [data.clean]
    return [pair for each in recordings for pair in zip(each.names, each.values.T, strict=True)]


def preview(s: Settings, view: View) -> Figure:
    return _preview(s, max(0, min(view.channel - 1, len(_channels_read(s)) - _N_PREVIEWED)))


@stage
def _preview(s: Settings, first: int) -> Figure:
    data, n_steps = series(s), len(series(s).known)
    names, channels = zip(*_channels_read(s)[first : first + _N_PREVIEWED], strict=True)
    traces = []
    for row, values in enumerate(channels):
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
    fitted, n_steps = paper.comparison(s).features, _n_shown(s)
    indices = recovery.extremes(fitted.rank_, 3, 1)
    shown = slice(max(_FEATURE_STEPS, n_steps // 2))
    first, second = (
        recovery.pick_features(fitted, paper.shown_states(s, n_steps, run)[shown], indices)
        for run in ("first", "second")
    )
    return invariance.feature_rows(first, second, indices, 3)


def maps(s: Settings, view: View) -> Figure:
    data, fitted = series(s), paper.comparison(s).features
    u, states = _shown_input(s, _n_shown(s)), paper.shown_states(s, _n_shown(s), "first")
    is_tall = len(data.given.names) > 5
    indices = recovery.extremes(fitted.rank_, *((12, 6) if is_tall else (6, 3)))
    window = 12 if is_tall else min(max(12, round(6 / data.frequency)), len(u) // 2, 100)
    y = recovery.pick_features(fitted, states, indices)
    found = recovery.correlation_maps(y, u - u.mean(axis=0), window)
    if is_tall:
        return invariance.correlation_mosaic(found[:, ::-1], indices)
    # A map of few channels is a strip, so one channel's strips share a picture.
    peaks = np.maximum(np.abs(found).max(axis=(1, 2)), 1e-300)
    strips = signs.steady(found[:, min(view.channel, u.shape[1]) - 1] / peaks[:, None])
    ticks = {"tickvals": list(range(len(indices))), "ticktext": [str(i + 1) for i in indices]}
    return parts.figure(
        [parts.raster(strips, -1, 1, colors.SIGNED_SCALE, x0=1 - window, ygap=2)],
        parts.axis("Steps before now", (0.5 - window, 0.5), showgrid=False, zeroline=False),
        parts.axis("Feature", (len(indices) - 0.5, -0.5), showgrid=False, zeroline=False) | ticks,
    )


def errors(s: Settings, view: View) -> Figure:
    return invariance.error_curves(paper.comparison(s), paper.feature_count(s))


def scores(s: Settings, view: View) -> Figure:
    return invariance.score_curve(paper.comparison(s), paper.feature_count(s))


def notes(s: Settings) -> list[str]:
    chosen = {}
    if not series(s).second and s.distortion != "noise":
        chosen[f"a period of {pairs.period(s):,.0f} steps"] = s.period
    if s.is_paper:
        chosen |= {
            counted(paper.unit_count(s), "unit"): s.n_units,
            f"leak rate {paper.leak_rate(s):g}": bool(s.leak_rate),
            counted(paper.feature_count(s), "feature"): s.n_features,
        }
    automatic = ", ".join(text for text, setting in chosen.items() if not setting)
    found = [*series(s).notes, *([f"Chosen automatically: {automatic}."] if automatic else [])]
    if not s.is_paper and cascade.layer_count(s) < s.n_layers:
        found.append("The series is so short that the cascade has only one reservoir.")
    if not s.is_paper and s.n_units > cascade.MAX_UNITS:
        found.append(f"The cascade's reservoirs have {cascade.MAX_UNITS} units, their most.")
    return found


def helps(s: Settings) -> dict[str, str]:
    method = "the paper's method" if s.is_paper else "our cascade"
    found = {"nrmse": f"Of {method}, on held-out data: 0 is perfect, 1 is guessing the mean."}
    if s.pair:
        found["nrmse_input"] = "The error of the second recording, with no model."
    elif s.distortion == "warp":
        found["nrmse_input"] = "The error of the input once the known warp is undone."
    return found


@stage
def choices(s: Settings) -> dict[str, list[str]]:
    names, in_use = list[str](), list[str]()
    with suppress(ValueError):  # the run says why
        table = sources.table(s)
        names = list(table.columns)
        in_use = list((series(s).given if s.target else series(s)).names)
    has_spare = s.target or len([name for name in names if name not in table.clocks]) > 1
    return {
        "column": names,
        in_use_key("column"): in_use,
        "target": names if has_spare else [],
        "sheet": sheet_names(s.file),
    }


def limits(s: Settings) -> dict[str, float]:
    data = series(s)
    return {
        "channel": max(len(data.names), len(data.given.names)),
        "period": len(data.known),
        "n_features": paper.unit_count(s),
    }


PLOTS = {
    "network": NETWORK,
    "signals": Plot(
        "What goes in",
        "The start of the held-out stretch. The model gets only the input, in orange.",
        signals,
        controls=("channel",),
    ),
    "reconstruction": Plot(
        "What comes out",
        "The model's estimate of the grey line, in its own units. It uses no later input.",
        partial(_output, of_clean=False),
        controls=("channel",),
    ),
    "clean": Plot(
        "What it does to clean data",
        "Here the model gets your signal with no distortion. Any gap between the lines is damage.",
        clean,
        controls=("channel",),
    ),
    "layers": Plot(
        "What each layer of our cascade adds",
        "Lower is better. Each layer corrects the one before. The steady wave is a sine that is "
        "fitted to the drift as it goes.",
        layers,
    ),
    "preview": Plot(
        "What was read",
        "Up to six of the channels in use, each stretched to fit. Point at one for its values.",
        preview,
        controls=("channel",),
    ),
    "whole": Plot(
        "The whole held-out stretch",
        "Long series are thinned for drawing only, keeping their peaks. During a drag, only the "
        "start is recovered.",
        whole,
        controls=("channel",),
    ),
    "features": Plot(
        "The paper's most and least invariant features",
        invariance.FEATURES_CAPTION,
        features,
        height=440,
    ),
    "maps": Plot("Correlation maps", invariance.MAPS_CAPTION, maps, controls=("channel",)),
    "errors": Plot("The paper's method, by feature count", invariance.ERRORS_CAPTION, errors),
    "scores": Plot("Invariance of every feature", invariance.SCORES_CAPTION, scores),
}
FIGURES = Figures(PLOTS, View, notes=notes, helps=helps, choices=choices, limits=limits)
