"""The look that every figure shares, on a page or in a file."""

from typing import Any

from esncore.figures import colors
from esncore.figures.axes import fitted
from esncore.figures.encoding import encode
from esncore.figures.plot import Figure

_GRID = "rgba(128, 133, 143, 0.18)"
_AXIS = {
    "gridcolor": _GRID,
    "zerolinecolor": _GRID,
    "exponentformat": "power",
    "minexponent": 6,
    "automargin": True,
}
_LEGEND = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "bgcolor": "rgba(0,0,0,0)"}
_FROM_THE_TOP = {"yref": "container", "yanchor": "top"}
_LARGE_TYPE, _THICK_LINES = 1.4, 1.8


def finished(figure: Figure, *, large: bool = False) -> Figure:
    """The figure with fonts, margins and legend in place, ready for plotly.js."""
    if "blocks" in figure:  # a scene of the moving network, which plotly.js does not draw
        return figure
    scale = _LARGE_TYPE if large else 1
    figure = fitted(figure)
    layout = {
        "font": {"color": colors.INK, "size": 12 * scale, "family": "Source Sans, sans-serif"},
        "paper_bgcolor": colors.PAPER,
        "plot_bgcolor": colors.PAPER,
        "hovermode": "closest",
        **figure["layout"],
    }
    margin = {"l": 48, "r": 10, "t": 28, "b": 36, **layout.get("margin", {})}
    layout["margin"] = {side: size * scale for side, size in margin.items()}
    # Hung from the top edge, a legend that wraps pushes the plot down.
    top = {} if "t" in figure["layout"].get("margin", {}) else _FROM_THE_TOP
    layout["legend"] = {**_LEGEND, **top, **layout.get("legend", {})}
    layout["annotations"] = [_enlarged(note, scale) for note in layout.get("annotations", ())]
    for name in [name for name in layout if name.startswith(("xaxis", "yaxis"))]:
        title = {"font": {"size": 12 * scale}, "standoff": 4, **layout[name].get("title", {})}
        layout[name] = {**_AXIS, **layout[name], "title": title}
    traces = [_thickened(trace) for trace in figure["data"]] if large else figure["data"]
    encoded: Figure = encode({"data": traces, "layout": layout})
    return encoded


def _enlarged(note: dict[str, Any], scale: float) -> dict[str, Any]:
    font = note.get("font", {})
    return {**note, "font": {**font, "size": font.get("size", 12) * scale}}


def _thickened(trace: dict[str, Any]) -> dict[str, Any]:
    if "line" not in trace:
        return trace
    return {
        **trace,
        "line": {**trace["line"], "width": trace["line"].get("width", 2) * _THICK_LINES},
    }
