"""The digit experiment's figures (Šakėnas 2010, Figs. 4 to 7)."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from esncore.experiments.digits import (
    networks,
    recognition,
    sliding_figures,
    strip_figures,
)
from esncore.experiments.digits.settings import Settings
from esncore.experiments.digits.strips import STRIP_DIGITS, n_rows
from esncore.experiments.parameters import Number, Switch
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import recovery
from esncore.figures import colors, invariance, parts
from esncore.figures.plot import Figure, Figures, Plot
from esncore.models.modular import module_channels

_LAST_DIGIT = STRIP_DIGITS - strip_figures.N_SHOWN - 1


@dataclass(frozen=True)
class View(BaseSettings):
    digit: Annotated[
        int, Number("Digit", "Which held-out digit to look at.", 2, _LAST_DIGIT, integer=True)
    ] = 2
    slide: Annotated[float, Number("Slide", "Move the digit down by this many pixels.", -2, 2)] = 0
    column: Annotated[int, Number("Column", "The column to mark.", 1, 16, integer=True)] = 8
    feature: Annotated[
        int,
        Number(
            "Feature", "Which to watch; 1 is the most invariant.", 1, 2000, log=True, integer=True
        ),
    ] = 1
    tuned: Annotated[
        bool,
        Switch(
            "Tuned reservoir",
            "Use a reservoir and data size chosen for recognition, not the sliders' values.",
        ),
    ] = True


def strips(s: Settings, view: View) -> Figure:
    return strip_figures.draw(s, view.digit)


def maps(s: Settings, view: View) -> Figure:
    indices = recovery.extremes(networks.comparison(s).features.rank_, 12, 6)
    found = networks.correlation_maps(s, tuple(indices.tolist()))
    return invariance.correlation_mosaic(found, indices)


def errors(s: Settings, view: View) -> Figure:
    found = networks.comparison(s)
    title = "Features of each module" if s.is_modular else "Features"
    return invariance.error_curves(found, s.n_features, x_title=title)


def scores(s: Settings, view: View) -> Figure:
    return invariance.score_curve(networks.comparison(s), s.n_features)


def sliding_digit(s: Settings, view: View) -> Figure:
    return sliding_figures.digit(s, view.digit, view.slide, view.column)


def chosen_feature(s: Settings, view: View) -> Figure:
    return sliding_figures.feature(s, view.digit, view.slide, view.column, view.feature - 1)


def last_feature(s: Settings, view: View) -> Figure:
    return sliding_figures.feature(s, view.digit, view.slide, view.column, -1)


def module_rows(s: Settings, view: View) -> Figure:
    seen = module_channels(n_rows(s), s.window, s.stride)
    image = networks.digit_images(s, view.digit)[-1]
    places = image.shape[1] + 2 + 1.5 * np.arange(len(seen))
    bars = invariance.segments(
        np.column_stack([places, seen[:, 0] - 0.5]),
        np.column_stack([places, seen[:, -1] + 0.5]),
        colors.OURS,
        6,
    )
    ticks = {"tickvals": places[::2].tolist(), "ticktext": list(range(1, len(seen) + 1, 2))}
    return parts.figure(
        [parts.raster(image, 0, 1), bars],
        parts.axis("Module", (-0.5, places[-1] + 1.5), showgrid=False, zeroline=False, **ticks),
        parts.axis("Row", (len(image) - 0.5, -0.5), showgrid=False, zeroline=False),
        margin={"t": 8},
    )


def module_maps(s: Settings, view: View) -> Figure:
    return maps(replace(s, architecture="modular"), view)


def architectures(s: Settings, view: View) -> Figure:
    traces, most = [], 0
    for name, color in (("single", colors.OURS), ("modular", colors.VARIANT)):
        found = networks.comparison(replace(s, architecture=name))
        curve = found.errors["invariant"]
        totals = found.group * np.arange(1, len(curve) + 1)
        traces.append(parts.line(curve, name.title(), color, x=totals, compare=name == "modular"))
        most = max(most, totals[-1])
    x = invariance.count_axis("Features in all", most)
    return parts.figure(traces, x, errors(s, view)["layout"]["yaxis"])


def accuracy(s: Settings, view: View) -> Figure:
    found = recognition.accuracies(replace(s, **recognition.TUNED) if view.tuned else s)
    styles = {
        "other_writer": ("Same class, other writer", colors.VARIANT),
        "same_digit": ("Same digit, distorted", colors.OURS),
        "slow": ("Slow features", colors.TRUTH),
        "pca": ("PCA", colors.PCA),
    }
    traces = [
        parts.line(100 * found[name], *style, x=found["n_features"], compare=name == "other_writer")
        | {"mode": "lines+markers"}
        for name, style in styles.items()
    ]
    x = invariance.count_axis("Features", recognition.COUNTS[-1])
    return parts.figure(
        traces, x, parts.axis("Recognised (%)", (0, 100)), shapes=[parts.rule(y=10)]
    )


def notes(s: Settings) -> list[str]:
    if not s.is_gated:
        return []
    return [
        "The gated readout is our extension, not the paper's method: it is told the shifts of the "
        "training digits, and uses all units. The curves show the plain readout."
    ]


def limits(s: Settings) -> dict[str, float]:
    most = networks.comparison(s).features.n_features_in_
    return {"n_features": most, "feature": most}


PLOTS = {
    "strips": Plot(
        "Undoing the distortion",
        "The network reads held-out digits one column at a time and redraws them undistorted.",
        strips,
    ),
    "errors": Plot("Error against feature count", invariance.ERRORS_CAPTION, errors),
    "maps": Plot("The 12 most and 6 least invariant features", invariance.MAPS_CAPTION, maps, 460),
    "scores": Plot("Invariance of every feature", invariance.SCORES_CAPTION, scores),
    "sliding_digit": Plot(
        "Slide the digit",
        "Drag up and down near the middle of the digit, or use the slider.",
        sliding_digit,
        height=460,
        controls=("slide", "feature", "digit"),
        pointer=("column", "slide"),
        width=0.6,
    ),
    "chosen_feature": Plot(
        "The feature you chose",
        "Its value as the digit is read. An invariant feature holds still while the digit moves.",
        chosen_feature,
    ),
    "last_feature": Plot(
        "The least invariant feature", "The last feature jumps with every shift.", last_feature
    ),
    "module_rows": Plot(
        "Which rows each module sees",
        "Neighbours share their weights and see shifted rows, so no distorted copy is needed.",
        module_rows,
        controls=("architecture",),
        exported=False,
    ),
    "module_maps": Plot(
        "A module's most and least invariant features",
        invariance.MAPS_CAPTION,
        module_maps,
        exported=False,
    ),
    "architectures": Plot(
        "Modules against a single reservoir",
        "Held-out error with invariant features. Every module hands the readout the same number.",
        architectures,
        exported=False,
    ),
    "accuracy": Plot(
        "Which pairs give features that tell digits apart?",
        "A linear classifier names distorted held-out digits from a single reservoir's features. "
        "Each curve's features were learned from other pairs; the dotted line is chance.",
        accuracy,
        height=460,
        controls=("tuned",),
        exported=False,
    ),
}
FIGURES = Figures(PLOTS, View, notes=notes, limits=limits)
