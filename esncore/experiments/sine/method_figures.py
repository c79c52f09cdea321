"""The method's steps as point clouds: flat slices through the real state space."""

import numpy as np

from esncore.arrays import Array
from esncore.experiments.shared import recovery
from esncore.experiments.sine import data, network
from esncore.experiments.sine.settings import Settings
from esncore.experiments.stages import stage
from esncore.figures import colors, invariance, parts, signs
from esncore.figures.plot import Figure

STEPS = {
    "states": "States",
    "whitening": "Whiten",
    "difference": "Diff",
    "directions": "Project",
}
_TEXT = {
    "states": ("1.  x(t) and x̃(t)", "Units move together, and the two runs lie far apart."),
    "whitening": ("2.  z = Z (x − mean)", "Now every direction has the same spread."),
    "difference": ("3.  d = z − z̃", "The distortion hardly moves the state along one direction."),
    "directions": ("4.  y = P z", "That direction is feature 1: both runs agree on it."),
}
_N_POINTS = 80
# Whitening is unique only up to a rotation, so the slice through it may lie at any angle.
_TURN = np.array([[0.8, 0.6], [-0.6, 0.8]])


@stage
def _clouds(s: Settings) -> tuple[Array, Array]:
    """(2 runs, points, 2) for two units, and for the first and the last feature."""
    pair, fitted = data.training_pair(s, 0), network.comparison(s).features
    runs = [x[:: len(x) // _N_POINTS] for x in network.states(s, pair.first, pair.second)]
    ends = np.array([0, -1])
    features = np.stack([recovery.pick_features(fitted, x, ends) for x in runs])
    return np.stack([x[:, :2] for x in runs]), features


def draw(s: Settings, step: str) -> Figure:
    units, features = _clouds(s)
    features = signs.steady(features.T).T
    limit, titles = 3.2, ("One whitened direction", "Another whitened direction")
    first, second = features @ _TURN
    labels = []
    if step == "states":
        (first, second), limit, titles = units, 1.05, ("Unit 1", "Unit 2")
    elif step == "directions":
        (first, second), last = features, network.comparison(s).features.rank_
        titles = ("Feature 1, the most invariant", f"Feature {last}, the least")
    if step == "difference":
        limit = 4.6  # a difference spreads wider than either run
        gaps, tips = first - second, 0.8 * limit * _TURN
        traces = [
            invariance.segments(-tips[1:], tips[1:]),
            invariance.segments(-tips[:1], tips[:1], colors.OURS, 2),
            parts.points(gaps[:, 0], gaps[:, 1], "First run minus second", colors.INK, size=7),
        ]
        labels = [
            parts.label(text, *tip, xref="x", yref="y", yanchor="bottom")
            for text, tip in zip(("least variance", "most variance"), tips.tolist(), strict=True)
        ]
    else:
        traces = [
            invariance.segments(first, second),
            parts.points(first[:, 0], first[:, 1], "First run", colors.OURS, size=8),
            parts.points(second[:, 0], second[:, 1], "Second run", colors.PARTNER, size=8),
        ]
    equation, meaning = _TEXT[step]
    heading = parts.label(f"<b>{equation}</b><br>{meaning}", 0, 1, yshift=2, font={"size": 13})
    return parts.figure(
        traces,
        parts.axis(titles[0], (-limit, limit)),
        parts.axis(titles[1], (-limit, limit), scaleanchor="x"),
        annotations=[heading | {"xanchor": "left", "yanchor": "bottom", "align": "left"}, *labels],
        margin={"t": 42},
        legend={"y": 1, "yanchor": "top"},
    )
