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
    "states": (
        "1.  x(t) and x̃(t)",
        "Two units. The lines show what the distortion does.",
    ),
    "whitening": ("2.  z = Z (x − mean)", "Now every direction has the same spread."),
    "difference": ("3.  d = z − z̃", "Find the direction in which the two runs differ least."),
    "directions": (
        "4.  y = P z",
        "That is feature 1: on upright lines, both runs agree.",
    ),
}
_N_POINTS, _N_STEPS = 80, 740  # one period of the usual drift
# Whitening is unique only up to a rotation, so the slice through it may lie at any angle.
_TURN = np.array([[0.8, 0.6], [-0.6, 0.8]])


@stage
def _clouds(s: Settings) -> tuple[Array, Array]:
    """(2 runs, points, 2) for two units, and for the first and the last feature."""
    pair, fitted = data.training_pair(s, 0).head(_N_STEPS), network.comparison(s).features
    runs = [x[:: len(x) // _N_POINTS] for x in network.states(s, pair.first, pair.second)]
    ends = np.array([0, -1])
    features = np.stack([recovery.pick_features(fitted, x, ends) for x in runs])
    return np.stack([x[:, :2] for x in runs]), features


def draw(s: Settings, step: str) -> Figure:
    units, features = _clouds(s)
    features = signs.steady(features.T).T
    titles = ("One whitened direction", "Another whitened direction")
    first, second = features @ _TURN
    labels = []
    if step == "states":
        (first, second), titles = units, ("Unit 1", "Unit 2")
    elif step == "directions":
        (first, second), last = features, network.comparison(s).features.rank_
        titles = ("Feature 1, the most invariant", f"Feature {last}, the least")
    if step == "difference":
        gaps = first - second
        tips = np.linalg.norm(gaps, axis=1).max() * _TURN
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
    heights = np.concatenate([trace["y"] for trace in traces if trace["mode"] == "markers"])
    top = max([heights.max(), *(label["y"] for label in labels)])
    under_legend = top + 0.15 * (top - heights.min())
    # Two units may differ widely in size; whitened directions cannot.
    same_scale: parts.Part = {} if step == "states" else {"scaleanchor": "x"}
    equation, meaning = _TEXT[step]
    heading = parts.label(f"<b>{equation}</b><br>{meaning}", 0, 1, yshift=2, font={"size": 13})
    return parts.figure(
        traces,
        parts.axis(titles[0]),
        parts.axis(titles[1], including=(under_legend,), **same_scale),
        annotations=[heading | {"xanchor": "left", "yanchor": "bottom", "align": "left"}, *labels],
        margin={"t": 42},
        legend={"y": 1, "yanchor": "top"},
    )
