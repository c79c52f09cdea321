"""Figures that the experiments on invariant features share."""

from collections.abc import Sequence

import numpy as np

from esncore.arrays import Array
from esncore.experiments.shared.recovery import Comparison
from esncore.figures import colors, parts, signs
from esncore.figures.plot import Figure

BASES = {
    "invariant": ("Invariant", colors.OURS),
    "pca": ("PCA", colors.PCA),
    "raw": ("Raw units", colors.RAW),
}
ERRORS_CAPTION = (
    "Lower is better. Blue uses the features that the distortion changes least (invariant), pink "
    "the mixtures of units that vary most (PCA), and green single units."
)
SCORES_CAPTION = (
    "How much each feature differs between a training pair's runs: 0 is invariant, 2 unrelated."
)
FEATURES_CAPTION = (
    "The same held-out signal under two different distortions. The most invariant features (top) "
    "should agree between the two runs, and the least invariant (bottom) differ."
)
MAPS_CAPTION = (
    "What each feature responds to in the last steps of input, the newest on the right. "
    "Orange raises it and blue lowers it."
)


def count_axis(title: str, most: int) -> parts.Part:
    """Logarithmic, since the first few features matter most."""
    ticks = [m * 10**e for e in range(4) for m in (1, 2, 5)]
    return parts.axis(title, including=(1, most), type="log", tickvals=ticks)


def error_axis(traces: Sequence[parts.Part]) -> parts.Part:
    """From perfect to guessing, or in decades where an error far above that would flatten all."""
    if max(np.max(trace["y"]) for trace in traces) > 3:
        return parts.decade_axis("Error (NRMSE)", (1,))
    return parts.axis("Error (NRMSE)", including=(0, 1))


def segments(
    starts: Array, ends: Array, color: str = colors.TRUTH, width: float = 0.7
) -> parts.Part:
    """Straight lines between two (n, 2) sets of points, as one trace."""
    x, y = np.stack([starts, ends, np.full(np.shape(starts), None)], axis=1).reshape(-1, 2).T
    return parts.line(np.zeros(0), None, color, width=width, hoverinfo="skip") | {"x": x, "y": y}


def error_curves(found: Comparison, n_features: int, *, x_title: str = "Features") -> Figure:
    """Figs. 3 and 6, with a dot at the chosen feature count."""
    counts = np.arange(1, len(found.errors["raw"]) + 1)
    traces = [
        parts.line(found.errors[basis], name, color, x=counts, compare=basis == "invariant")
        for basis, (name, color) in BASES.items()
    ]
    used = min(n_features, len(counts))
    errors = [float(found.errors[basis][used - 1]) for basis in BASES][::-1]
    dots = parts.points([used] * 3, errors, None, [c for _, c in BASES.values()][::-1], size=9)
    return parts.figure([*traces, dots], count_axis(x_title, len(counts)), error_axis(traces))


def score_curve(found: Comparison, n_features: int) -> Figure:
    x = count_axis("Feature, most invariant first", found.features.n_features_in_)
    y = parts.decade_axis("Pair's difference", (1, 2))
    if not found.features.has_enough_steps_:
        why = parts.label("Too few training steps to score the features", 0.5, 0.5)
        return parts.figure([], x, y, annotations=[why])
    scores = np.maximum(found.features.scores_, 1e-12)
    numbers = np.arange(1, len(scores) + 1)
    style = {"mode": "lines+markers", "marker": {"size": 5}} if len(scores) <= 100 else {}
    traces = [
        parts.line(scores, "Left out", colors.TRUTH, x=numbers, compare=True) | style,
        parts.line(scores[:n_features], "Used", colors.OURS, x=numbers, width=2.6) | style,
    ]
    return parts.figure(traces, x, y, shapes=[parts.rule(y=2)])


def feature_rows(first: Array, second: Array, indices: Array, n_most: int) -> Figure:
    """(T, n) features of both runs of a pair, one row each; those after `n_most` are the last."""
    pair = np.stack([first, second])
    # Outside its training conditions a feature can swing far beyond its unit variance.
    pair -= pair.mean(axis=(0, 1))
    pair *= 0.7 / np.maximum(np.abs(pair).max(axis=(0, 1)), 4)
    first, second = signs.steady(pair.T).T
    rows = -np.arange(len(indices)) - 0.4 * (np.arange(len(indices)) >= n_most)

    def trace(y: Array, name: str, color: str, width: float) -> parts.Part:
        # One trace with gaps draws several times faster than one for each row.
        steps = np.arange(0, len(y), -(-len(y) // 350))
        lifted = np.vstack([rows + y[steps], np.full(len(rows), np.nan)])
        x = np.tile(np.append(steps, len(y)), len(rows))
        drawn = parts.line(np.zeros(0), name, color, width=width, hoverinfo="skip")
        return drawn | {"x": x, "y": lifted.T.ravel()}

    traces = [
        trace(first, "First run", colors.OURS, 1.6),
        trace(second, "Second run", colors.PARTNER, 1),  # far quicker to draw than a wider line
    ]
    names = [str(index + 1) for index in indices]
    y = parts.axis(
        "Feature", (rows[-1] - 0.7, 0.7), tickvals=rows.tolist(), ticktext=names, zeroline=False
    )
    return parts.figure(traces, parts.axis("Step", (0, len(first))), y)


def correlation_mosaic(maps: Array, indices: Sequence[int] | Array, n_columns: int = 6) -> Figure:
    """Fig. 5: (n, D, window) maps, each scaled to its own peak and titled with its number."""
    peaks = np.abs(maps).max(axis=(1, 2), keepdims=True)
    _, height, width = maps.shape
    head = max(2, height // 4)
    tiles = np.pad(signs.steady(maps / np.maximum(peaks, 1e-300)), ((0, 0), (head, 0), (0, 2)))
    picture = parts.mosaic(tiles, n_columns, gap=0)
    titles = [
        parts.label(
            str(index + 1),
            place % n_columns * (width + 2) + (width - 1) / 2,
            place // n_columns * (height + head) + head - 0.5,
            xref="x",
            yref="y",
            yanchor="bottom",
            font={"size": 11},
        )
        for place, index in enumerate(indices)
    ]
    return parts.figure(
        [parts.raster(picture, -1, 1, colors.SIGNED_SCALE)],
        parts.picture_axis(range=[-0.5, picture.shape[1] - 0.5]),
        parts.picture_axis(range=[len(picture) - 0.5, -0.5]),
        annotations=titles,
        margin={"l": 4, "r": 4, "t": 8, "b": 4},
    )
