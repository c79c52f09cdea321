"""Figures that the association experiments share."""

from collections.abc import Mapping

import numpy as np

from esncore.arrays import Array
from esncore.experiments.shared.association_checks import Errors
from esncore.figures import colors, parts
from esncore.figures.plot import Figure
from esncore.models.association import HiddenStateAssociator

SHARES_CAPTION = "How much each kind of input, or modality, drives the units."
ERRORS_CAPTION = "Each bar is a share of the error of predicting the mean. Its label is the NMSE."
RESIDUALS_CAPTION = "How far each pass moves the feedback. Under the dotted line it has settled."


def _bars(names: list[str], values: list[float], texts: list[str], name: str, color: str) -> Figure:
    return {
        "type": "bar",
        "orientation": "h",
        "y": ["MFCCs" if each == "mfcc" else each.capitalize() for each in names],
        "x": values,
        "text": texts,
        "textposition": "outside",
        "cliponaxis": False,
        "constraintext": "none",
        "hoverinfo": "none",
        "name": name,
        "marker": {"color": color},
    }


def _bar_chart(bars: list[Figure], x: parts.Part) -> Figure:
    y = {"autorange": "reversed", "showgrid": False, "ticksuffix": " "}
    return parts.figure(bars, x, y, margin={"l": 72, "r": 48, "b": 24}, showlegend=True)


def shares(associator: HiddenStateAssociator) -> Figure:
    series = {"Measured": (associator.shares_, colors.OURS)}
    if associator.balancing:
        series = {"Asked for (g)": (associator.balance_, colors.TRUTH), **series}
    bars = [
        _bars([*by], [*by.values()], [f"{value:.1%}" for value in by.values()], name, color)
        for name, (by, color) in series.items()
    ]
    return _bar_chart(bars, parts.axis("", (0, 1), tickformat=".0%"))


def errors(by_modality: Mapping[str, Errors]) -> Figure:
    """The bars are relative to predicting the mean; their labels are the NMSE itself."""
    bars = []
    for field, name, color in [
        ("training", "Training", colors.TRAINING),
        ("held_out", "Held out", colors.OURS),
        ("mean", "Predicting the mean", colors.TRUTH),
    ]:
        pairs = [(getattr(each, field), each.mean or 1) for each in by_modality.values()]
        lengths = [error / mean for error, mean in pairs]
        bars.append(_bars([*by_modality], lengths, [f"{e:.3g}" for e, _ in pairs], name, color))
    return _bar_chart(bars, parts.axis("", including=(0, 1), tickformat=",.0%"))


def residuals(by_direction: Mapping[str, Array], associator: HiddenStateAssociator) -> Figure:
    traces = [
        parts.line(
            np.maximum(values, 1e-5), name, color, x=np.arange(1, len(values) + 1), compare=True
        )
        | {"mode": "lines+markers", "marker": {"size": 4}}
        for (name, values), color in zip(
            by_direction.items(), (colors.OURS, colors.VARIANT), strict=False
        )
    ]
    passes = (0.95, associator.max_iter)
    return parts.figure(
        traces,
        parts.axis("Pass", passes, type="log", tickvals=[1, 2, 5, 10, 20, 50, 100, 200]),
        parts.decade_axis("Residual", (associator.tol, 1)),
        shapes=[parts.rule(y=associator.tol)],
    )
