"""The t-SNE map as a background, and digits drawn on it."""

import base64
from functools import cache
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.data.digits import load_mnist_map
from esncore.data.sketch import SIDE
from esncore.experiments import drafts
from esncore.figures import colors, parts
from esncore.figures.plot import Figure

EDGE = 1.1
_DOT_GRID = 1000
_CANVAS = 420
_GLOW_PIXELS = 56
_CLEARANCE = 18  # pixels between the centres of two digits
_MARGIN = {"l": 4, "r": 4, "t": 4, "b": 4}


def _cells(positions: Array, size: int) -> Array:
    """(n, 2) positions as (column, row) of a picture that covers the map, row 0 at the bottom."""
    return np.asarray(np.clip((positions + EDGE) / (2 * EDGE) * size, 0, size - 1), int)


def _placed(size: int) -> parts.Part:
    step = 2 * EDGE / size
    return {"x0": step / 2 - EDGE, "y0": step / 2 - EDGE, "dx": step, "dy": step}


@cache
def dots() -> str:
    """A dot for each image in its class's colour, as one SVG: markers would slow a drag down."""
    _, labels, positions = load_mnist_map()
    cells, paths = _cells(positions * [1, -1], _DOT_GRID), []
    for digit, color in enumerate(colors.SERIES):
        moves = "".join(f"M{x} {y}h0" for x, y in cells[labels == digit])
        paths.append(f'<path stroke="{color}" d="{moves}"/>')
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_DOT_GRID} {_DOT_GRID}" '
        f'stroke-width="12" stroke-linecap="round">{"".join(paths)}</svg>'
    )
    return f"data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}"


@cache
def _class_names() -> parts.Part:
    _, labels, positions = load_mnist_map()
    x, y = np.array([np.median(positions[labels == digit], axis=0) for digit in range(10)]).T
    badge = {"symbol": "square", "line": {"color": colors.SERIES, "width": 2}}
    names = parts.points(x, y, None, colors.PAPER, size=24, marker=badge, hoverinfo="none")
    font = {"size": 19, "color": colors.INK, "weight": 700}
    return names | {"mode": "markers+text", "text": list("0123456789"), "textfont": font}


def _on_map(traces: list[parts.Part], **layout: Any) -> Figure:
    x = parts.picture_axis(range=[-EDGE, EDGE], constrain="domain")
    margin = _MARGIN | layout.pop("margin", {})
    return parts.figure(traces, x, x | {"scaleanchor": "x"}, margin=margin, **layout)


def over_classes(traces: list[parts.Part], opacity: float, **layout: Any) -> Figure:
    """The traces on top of the map's dots and class names."""
    place = {"xref": "x", "yref": "y", "x": -EDGE, "y": EDGE, "sizex": 2 * EDGE, "sizey": 2 * EDGE}
    ground = {"source": dots(), "layer": "below", "opacity": opacity, **place}
    return _on_map([_class_names(), *traces], images=[ground], **layout)


def glow(places: Array, weights: Array, width: float, color: str) -> parts.Part:
    """Round blurs of this standard deviation at (n, 2) places, brightest where they add up most."""
    axis = _placed(_GLOW_PIXELS)["x0"] + np.arange(_GLOW_PIXELS) * 2 * EDGE / _GLOW_PIXELS
    across, up = np.exp(-(((places.T[:, :, None] - axis) / width) ** 2) / 2)
    density = (up.T * weights) @ across
    red, green, blue = bytes.fromhex(color.removeprefix("#"))
    scale = [[level, f"rgba({red},{green},{blue},{0.7 * level})"] for level in (0, 1)]
    # The power lets a lesser peak show, and the fading hides the picture's square edge.
    fading = np.minimum((EDGE - np.abs(axis)) / 0.2, 1)
    brightness = (density / (density.max() or 1)) ** 0.7 * np.outer(fading, fading)
    return parts.raster(brightness, 0, 1, scale, zsmooth="fast", **_placed(_GLOW_PIXELS))


def digits_at(images: Array, positions: Array) -> Figure:
    """Each digit in turn at its position, unless it would cover an earlier one."""
    canvas = np.zeros((_CANVAS + SIDE, _CANVAS + SIDE), np.float32)
    is_taken = np.zeros((_CANVAS + 2 * _CLEARANCE,) * 2, bool)
    for image, (column, row) in zip(images, _cells(positions, _CANVAS).tolist(), strict=False):
        if is_taken[row + _CLEARANCE, column + _CLEARANCE]:
            continue
        is_taken[row : row + 2 * _CLEARANCE + 1, column : column + 2 * _CLEARANCE + 1] = True
        patch = canvas[row : row + SIDE, column : column + SIDE]
        np.maximum(patch, image.reshape(SIDE, SIDE)[::-1], out=patch)
    if drafts.in_draft_mode():  # the browser's time grows with the pixels
        canvas = (canvas[:-1:2, :-1:2] + canvas[1::2, 1::2]) / 2
    return _on_map([parts.raster(canvas, 0, 1, zsmooth="fast", **_placed(len(canvas)))])


def digit_row(images: list[Array], titles: list[str], n_columns: int, note: str = "") -> Figure:
    """Digits side by side under their titles, with room for `n_columns` of them."""
    tiles = np.reshape(images, (-1, SIDE, SIDE))
    labels = [
        parts.label(
            title, (i + 0.5) * (SIDE + 1) - 1, 1, xref="x", yref="y domain", yanchor="bottom"
        )
        for i, title in enumerate(titles)
    ]
    return parts.figure(
        [parts.raster(parts.mosaic(tiles, n_columns), 0, 1)],
        parts.picture_axis(constrain="domain"),
        parts.picture_axis(autorange="reversed", scaleanchor="x", constrain="domain"),
        annotations=[*labels, parts.label(note or " ", 0.5, 0, yref="y domain", yanchor="top")],
        margin=_MARGIN | {"t": 22, "b": 22},
    )
