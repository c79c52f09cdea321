"""A sweep's landscape: a map over two settings, or a curve over one.

The axes count cells, so that cells are of one size and a click gives a cell's place.
"""

import numpy as np

from esncore.arrays import Array
from esncore.figures import colors, parts
from esncore.figures.plot import Figure
from esncore.sweep import Axis, Landscape, sweepable

_FROM_A_PAPER = ("sine", "digits", "embedding", "speech")
_MARK = {"size": 15, "line": {"color": "#000", "width": 1.5}}


def _position(axis: Axis, values: Array | float) -> Array:
    """Values as fractional cell numbers; NaN off the map."""
    order = np.argsort(axis.values)
    stops = np.asarray(axis.values)[order]
    return np.atleast_1d(np.interp(values, stops, order, left=np.nan, right=np.nan))


def _cell_axis(landscape: Landscape, axis: Axis) -> parts.Part:
    count = len(axis.values)
    ticks = np.unique(np.linspace(0, count - 1, 8).round().astype(int)).tolist()
    return parts.axis(
        sweepable(landscape.sweep.experiment)[axis.name].label,
        (-0.5, count - 0.5),
        tickvals=ticks,
        ticktext=[f"{float(f'{axis.values[tick]:.3g}'):g}" for tick in ticks],
        zeroline=False,
        showgrid=False,
    )


def _mark(x: object, y: object, name: str, symbol: str, color: str) -> parts.Part:
    return parts.points(x, y, name, color, marker={**_MARK, "symbol": symbol}, hoverinfo="skip")


def _default_name(landscape: Landscape) -> str:
    is_papers = landscape.sweep.experiment.name in _FROM_A_PAPER
    return "Paper's setting" if is_papers else "Default setting"


def _hover_texts(landscape: Landscape, metric: str) -> Array:
    sweep, medians, done = landscape.sweep, landscape.medians(metric), landscape.done
    parameters = sweepable(sweep.experiment)
    texts = np.empty(sweep.shape, object)
    for place in np.ndindex(sweep.shape):
        at = zip(sweep.axes, place, strict=True)
        lines = [f"{parameters[axis.name].label} {axis.values[i]:.4g}" for axis, i in at]
        if np.isnan(medians[place]):
            lines.append("Failed; click to see why" if done[place] else "Not run yet")
        else:
            lines.append(f"{sweep.experiment.metrics[metric].label} {medians[place]:.3g}")
        texts[place] = "<br>".join(lines)
    return texts


def _spans_decades(values: Array) -> bool:
    known = values[np.isfinite(values)]
    return bool(known.size and known.min() > 0 and known.max() > 10 * known.min())


def landscape_figure(landscape: Landscape, metric: str, edge: dict[str, Array] | None) -> Figure:
    sweep = landscape.sweep
    paper = [_position(a, getattr(sweep.experiment.settings_type, a.name)) for a in sweep.axes]
    if len(sweep.axes) == 1:
        return _curve(landscape, metric, paper[0])
    values, about = landscape.filled(metric).T, sweep.experiment.metrics[metric]
    bar = {"title": {"text": about.label, "side": "right"}, "thickness": 12, "outlinewidth": 0}
    if _spans_decades(values):
        values = np.log10(values)
        decades = range(int(np.floor(np.nanmin(values))), int(np.nanmax(values)) + 1)
        ticks = [m * 10.0**e for e in decades for m in ((1, 2, 5) if len(decades) < 5 else (1,))]
        bar |= {"tickvals": np.log10(ticks).tolist(), "ticktext": [f"{t:g}" for t in ticks]}
    traces = [
        {
            "type": "heatmap",
            "z": values,
            "colorscale": colors.LEVEL_SCALE,
            "reversescale": not about.higher_is_better,
            "colorbar": bar,
            "text": _hover_texts(landscape, metric).T,
            "hoverinfo": "text",
        },
        _mark(paper[0], paper[1], _default_name(landscape), "circle", "#fff"),
    ]
    if best := landscape.best(metric):
        traces.append(_mark([best[0]], [best[1]], "Best cell", "star", colors.PARTNER))
    if edge:
        x, y = (_position(axis, edge[axis.name]) for axis in sweep.axes)
        name = "Edge of stability"
        traces.append(parts.line(y, name, colors.PARTNER, x=x, width=3, hoverinfo="skip"))
    x_axis, y_axis = (_cell_axis(landscape, axis) for axis in sweep.axes)
    return parts.figure(traces, x_axis, y_axis, margin={"l": 60, "r": 85, "b": 42})


def _curve(landscape: Landscape, metric: str, paper: Array) -> Figure:
    sweep, values = landscape.sweep, landscape.medians(metric)
    hover = {"text": _hover_texts(landscape, metric), "hoverinfo": "text", "connectgaps": True}
    name = "Median over seeds" if sweep.n_seeds > 1 else "One seed"
    traces = [parts.line(values, name, colors.OURS) | hover | {"mode": "lines+markers"}]
    if best := landscape.best(metric):
        traces.append(_mark([best[0]], [values[best]], "Best cell", "star", colors.PARTNER))
    scale = "log" if _spans_decades(values) else "linear"
    y = parts.axis(sweep.experiment.metrics[metric].label, type=scale, tickformat=".4~g")
    default = _default_name(landscape)
    marks = [parts.rule(x=x, name=default, showlegend=True) for x in paper[paper >= 0]]
    x_axis = _cell_axis(landscape, sweep.axes[0])
    return parts.figure(traces, x_axis, y, shapes=marks, hovermode="x", margin={"l": 60})
