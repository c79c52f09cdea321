"""One digit slides up and down while its features are watched."""

import numpy as np

from esncore.experiments.digits import networks, strips
from esncore.experiments.digits.settings import Settings
from esncore.experiments.shared import recovery
from esncore.figures import colors, invariance, parts, signs
from esncore.figures.plot import Figure

_WHOLE_SHIFTS = [-2, -1, 0, 1, 2]
_COLUMNS = np.arange(1, strips.SIZE + 1)


def digit(s: Settings, place: int, slide: float, column: int) -> Figure:
    (image,), _ = networks.slid_digit(s, place, np.array([slide]))
    half = len(image) / 2
    edges = [parts.rule(y=side * strips.SIZE / 2) for side in (-1, 1)]
    return parts.figure(
        [parts.raster(image, 0, 1, x0=1, y0=0.5 - half)],
        parts.axis("Column", (0.5, strips.SIZE + 0.5), showgrid=False, constrain="domain"),
        parts.picture_axis(range=[half, -half], scaleanchor="x", constrain="domain"),
        shapes=[*edges, parts.rule(x=column)],
        margin={"l": 10},
    )


def feature(s: Settings, place: int, slide: float, column: int, number: int) -> Figure:
    """`number` counts from 1, and one beyond the last feature stands for the last."""
    fitted = networks.features(s)
    number = min(number, networks.n_features(s))
    index = min(number, fitted.rank_) - 1
    _, states = networks.slid_digit(s, place, np.array([*_WHOLE_SHIFTS, slide]))
    flat = recovery.pick_features(fitted, states.reshape(-1, states.shape[2]), np.array([index]))
    *others, now = signs.steady(flat.reshape(1, len(states), -1))[0]
    corners = np.stack(np.broadcast_arrays(_COLUMNS, others), axis=-1)
    behind = invariance.segments(corners[:, :-1].reshape(-1, 2), corners[:, 1:].reshape(-1, 2))
    traces = [
        behind | {"name": "At each shift from −2 to 2", "showlegend": True},
        parts.line(now, f"Feature {number} now", colors.OURS, x=_COLUMNS, width=3, compare=True),
        parts.points([column], [float(now[column - 1])], None, colors.OURS, size=11),
    ]
    x = parts.axis("Column", (0.5, strips.SIZE + 0.5))
    return parts.figure(traces, x, parts.axis("Value", including=(-3, 3)))
