"""Traces and layouts as plain dicts, which may hold numpy arrays."""

import html
from collections.abc import Sequence
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.figures import colors
from esncore.figures.plot import Figure

Part = dict[str, Any]
MAX_POINTS = 1200


def plain(text: str) -> str:
    """A user's text as plotly must get it to show it unchanged."""
    return html.escape(text, quote=False).replace("$", "&#36;").replace("%{", "%&#123;")


def short(name: str) -> str:
    """A user's name for a column, cut to fit beside an axis."""
    return plain(name if len(name) <= 20 else name[:19] + "…")


def peak_indices(values: Array, limit: int = MAX_POINTS) -> Array:
    """At most about `limit` indices that keep the highest and lowest value of every stretch."""
    if len(values) <= limit:
        return np.arange(len(values))
    width = -(-2 * len(values) // limit)
    padded = np.pad(values, (0, -len(values) % width), mode="edge").reshape(-1, width)
    ends = np.stack([padded.argmin(axis=1), padded.argmax(axis=1)], axis=1)
    indices = (ends + width * np.arange(len(padded))[:, None]).ravel()
    return np.unique(np.minimum(indices, len(values) - 1))


def line(
    y: Array,
    name: str | None,
    color: str,
    *,
    x: Array | None = None,
    width: float = 1.8,
    dash: str = "solid",
    compare: bool = False,
    **more: Any,
) -> Part:
    """A curve, thinned if long. Without a name it stays out of the legend.

    With `compare`, the pinned run's version of this curve is drawn under it. A figure with no
    such curve is shown twice instead, once for each run.
    """
    kept = peak_indices(y)
    return {
        "type": "scatter",
        "mode": "lines",
        "x": kept if x is None else np.asarray(x)[kept],
        "y": np.asarray(y)[kept],
        "name": name or "",
        "showlegend": name is not None,
        "line": {"color": color, "width": width, "dash": dash},
        **({"meta": "compare"} if compare else {}),
        **more,
    }


def points(x: Any, y: Any, name: str | None, color: Any, *, size: float = 6, **more: Any) -> Part:
    """Markers. More than about 300 slow a drag down."""
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "name": name or "",
        "showlegend": name is not None,
        **more,
        "marker": {"color": color, "size": size, **more.get("marker", {})},
    }


def raster(
    values: Array, low: float, high: float, scale: Any = colors.INK_SCALE, **more: Any
) -> Part:
    """A picture of (rows, columns) values in 256 levels: small to send and quick to draw.

    Row 0 is at y = 0; reverse the y axis for images. `x0`, `dx`, `y0` and `dy` place it.
    """
    levels = np.clip((values - low) * (255 / (high - low)) + 0.5, 0, 255).astype(np.uint8)
    return {
        "type": "heatmap",
        "z": levels,
        "zmin": 0,
        "zmax": 255,
        "colorscale": scale,
        "showscale": False,
        "hoverinfo": "none",
        **more,
    }


def mosaic(tiles: Array, n_columns: int, *, gap: int = 1, fill: float = 0) -> Array:
    """(n, height, width) tiles as one picture, row by row."""
    spare = -len(tiles) % n_columns
    padded = np.pad(tiles, ((0, spare), (0, gap), (0, gap)), constant_values=fill)
    _, height, width = padded.shape
    rows = padded.reshape(-1, n_columns, height, width).swapaxes(1, 2)
    picture = rows.reshape(-1, n_columns * width)
    return picture[: len(picture) - gap, : n_columns * width - gap]


def axis(
    title: str = "",
    span: Sequence[float] | None = None,
    *,
    including: Sequence[float] = (),
    **more: Any,
) -> Part:
    """An axis that fits the data and the values in `including`, unless it gets a fixed `span`.

    A span suits a window of time or a bounded quantity. For `type="log"`, give plain values.
    """
    if span is None:
        return {"title": {"text": title}, "including": including, **more}
    more["range"] = [float(np.log10(v) if more.get("type") == "log" else v) for v in span]
    return {"title": {"text": title}, **more}


def decade_axis(title: str, including: Sequence[float] = ()) -> Part:
    """A log axis that fits the data in whole decades. Raise values that are as good as 0 first."""
    return axis(title, including=including, type="log", decades=True)


def picture_axis(**more: Any) -> Part:
    """An axis with no ticks or grid."""
    return {"showticklabels": False, "showgrid": False, "zeroline": False, "ticks": "", **more}


def label(text: str, x: float, y: float, **more: Any) -> Part:
    """An annotation, by default in paper coordinates."""
    place = {"x": x, "y": y, "xref": "paper", "yref": "paper"}
    return {"text": text, "showarrow": False, **place, **more}


def rule(*, x: float | None = None, y: float | None = None, **more: Any) -> Part:
    """A dotted line right across the first axes."""
    if x is not None:
        place = {"x0": x, "x1": x, "y0": 0, "y1": 1, "yref": "y domain"}
    else:
        place = {"y0": y, "y1": y, "x0": 0, "x1": 1, "xref": "x domain"}
    style = {"color": colors.TRUTH, "width": 1.2, "dash": "dot"}
    return {"type": "line", "line": style, **place, **more}


def figure(traces: Sequence[Part], x: Part, y: Part, **layout: Any) -> Figure:
    """`theme.finished` adds fonts and a legend on top. Margins grow as the labels need."""
    return {"data": list(traces), "layout": {"xaxis": x, "yaxis": y, **layout}}
