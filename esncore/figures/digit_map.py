"""The t-SNE map as a background, and digits drawn on it."""

from functools import cache
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.data.digits import load_mnist_map
from esncore.data.sketch import SIDE
from esncore.figures import colors, parts
from esncore.figures.plot import Figure

EDGE = 1.1
_DOT_GRID = 150
_CANVAS = 560
_MARGIN = {"l": 4, "r": 4, "t": 4, "b": 4}


def _cells(positions: Array, size: int) -> Array:
    """(n, 2) positions as (column, row) of a picture that covers the map, row 0 at the bottom."""
    return np.asarray(np.clip((positions + EDGE) / (2 * EDGE) * size, 0, size - 1), int)


def _placed(size: int) -> parts.Part:
    step = 2 * EDGE / size
    return {"x0": step / 2 - EDGE, "y0": step / 2 - EDGE, "dx": step, "dy": step}


@cache
def background(opacity: float) -> tuple[parts.Part, parts.Part]:
    """A dot for each image in its class's colour, as one raster, and the class names."""
    _, labels, positions = load_mnist_map()
    classes = np.zeros((_DOT_GRID, _DOT_GRID))
    columns, rows = _cells(positions, _DOT_GRID).T
    classes[rows, columns] = labels + 1
    shades = [colors.PAPER, *colors.SERIES]
    scale = [[(i + end) / 11, shade] for i, shade in enumerate(shades) for end in (0, 1)]
    dots = parts.raster(classes, -0.5, 10.5, scale, opacity=opacity, **_placed(_DOT_GRID))
    x, y = np.array([np.median(positions[labels == digit], axis=0) for digit in range(10)]).T
    font = {"size": 22, "color": colors.INK, "weight": 600}
    names = parts.points(x, y, None, colors.INK, mode="text", hoverinfo="none", opacity=opacity)
    return dots, names | {"text": list("0123456789"), "textfont": font}


def on_map(traces: list[parts.Part], **layout: Any) -> Figure:
    x = parts.picture_axis(range=[-EDGE, EDGE], constrain="domain")
    margin = _MARGIN | layout.pop("margin", {})
    return parts.figure(traces, x, x | {"scaleanchor": "x"}, margin=margin, **layout)


def spread_out(positions: Array) -> list[int]:
    """The indices, in order, of the positions whose digit would not cover an earlier one."""
    cells, kept = _cells(positions, _CANVAS), [0]
    for index, cell in enumerate(cells):
        if np.abs(cells[kept] - cell).max(axis=1).min() >= 21:
            kept.append(index)
    return kept


def digits_at(images: Array, positions: Array) -> Figure:
    half = SIDE // 2
    canvas = np.zeros((_CANVAS + SIDE, _CANVAS + SIDE), np.float32)
    for image, (column, row) in zip(images, _cells(positions, _CANVAS), strict=True):
        patch = canvas[row : row + SIDE, column : column + SIDE]
        np.maximum(patch, image.reshape(SIDE, SIDE)[::-1], out=patch)
    picture = canvas[half:-half, half:-half]
    return on_map([parts.raster(picture, 0, 1, zsmooth="fast", **_placed(_CANVAS))])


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
