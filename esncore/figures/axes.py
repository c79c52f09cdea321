"""Fits the axes that have no fixed span to the data on them.

The browser holds a fitted axis still while the hand drags, and takes the new span on release.
"""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.figures.plot import Figure

_PADDING = 0.03


def fitted(figure: Figure) -> Figure:
    """The figure with a span on each axis that `parts.axis` left open. `meta` lists those axes."""
    layout, names = dict(figure["layout"]), []
    for name, axis in figure["layout"].items():
        if not name.startswith(("xaxis", "yaxis")) or "including" not in axis:
            continue
        layout[name] = axis = dict(axis)
        values = np.concatenate([axis.pop("including"), *shown_values(figure, name)], dtype=float)
        is_log, has_decades = axis.get("type") == "log", axis.pop("decades", False)
        values = values[np.isfinite(values) & ((values > 0) | (not is_log))]
        if values.size == 0:
            continue
        if has_decades:
            axis |= _decades(np.log10(values.min()), np.log10(values.max()))
        elif is_log:
            axis["range"] = _padded(np.log10(values.min()), np.log10(values.max()))
        else:
            axis["range"] = _rounded(float(values.min()), float(values.max()))
        names.append(name)
    return {**figure, "layout": {**layout, "meta": {"fitted": names}}}


def shown_values(figure: Figure, name: str) -> Iterator[Array]:
    """Each trace's values on an axis such as "yaxis2", but for those outside a fixed x span."""
    letter = name[0]
    for trace in figure["data"]:
        if letter not in trace or trace.get(f"{letter}axis", letter) != name.replace("axis", ""):
            continue
        if (values := _numbers(trace[letter])) is None:
            continue
        span = figure["layout"][trace.get("xaxis", "x").replace("x", "xaxis")].get("range")
        is_linear = figure["layout"]["xaxis"].get("type") != "log"
        if letter == "y" and span and is_linear and (x := _numbers(trace.get("x"))) is not None:
            values = values[(min(span) <= x) & (x <= max(span))]
        if trace.get("type") == "bar" and (letter == "y") == (trace.get("orientation") == "h"):
            half = trace.get("width", 0.8) / 2  # plotly's own width, for a group of bars
            values = np.concatenate([values - half, values + half])
        yield values


def _numbers(values: Any) -> Array | None:
    if values is None or np.asarray(values).dtype.kind in "US":
        return None
    return np.asarray(values, float)


def _padded(low: float, high: float) -> list[float]:
    room = _PADDING * (high - low or abs(high) or 1)
    return [low - room, high + room]


def _rounded(low: float, high: float) -> list[float]:
    """Out to round values, so that most small changes leave the span alone. A 0 stays an end."""
    below, above = _padded(low, high)
    decade = 10 ** math.floor(math.log10((above - below) / 8))
    step = decade * max(m for m in (1, 2, 5) if m == 1 or m * decade <= (above - below) / 8)
    return [
        0 if low == 0 else step * math.floor(below / step),
        0 if high == 0 > low else step * math.ceil(above / step),
    ]


def _decades(low: float, high: float) -> dict[str, Any]:
    """Whole decades, with ticks of our own: plotly's powers of ten are oversized."""
    first, last = math.floor(low), max(math.ceil(high), math.floor(low) + 1)
    step = math.ceil((last - first) / 4)
    powers = [power for power in range(first, last + 1) if power % step == 0]
    texts = [
        f"{10.0**p:g}" if abs(p) <= 2 else f"10<sup>{p}</sup>".replace("-", "−") for p in powers
    ]
    ticks = {"tickvals": [10.0**power for power in powers], "ticktext": texts}
    return {"range": _padded(first, last), **ticks}
