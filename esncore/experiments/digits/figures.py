"""The digit experiment's figures (Šakėnas 2010, Figs. 4 to 7)."""

import math
from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from esncore.arrays import Array
from esncore.data.distortions import shift_reach
from esncore.experiments.digits import (
    gate,
    networks,
    recognition,
    sliding_figures,
    strip_figures,
)
from esncore.experiments.digits.network_view import NETWORK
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
            "Use a reservoir and data size chosen for recognition. Switch it off to set your own.",
        ),
    ] = True


def strips(s: Settings, view: View) -> Figure:
    return strip_figures.draw(s, view.digit)


def maps(s: Settings, view: View) -> Figure:
    indices = recovery.extremes(networks.comparison(s).features.rank_, 12, 6)
    found = networks.correlation_maps(s, tuple(indices.tolist()))
    titles = recovery.extremes(networks.n_features(s), 12, 6)
    return invariance.correlation_mosaic(found, titles[: len(found)])


def _error_curves(s: Settings) -> dict[str, Array]:
    """For every feature count of the full network: a draft's last error holds for the rest."""
    return {
        basis: np.pad(curve, (0, networks.n_units(s) - len(curve)), mode="edge")
        for basis, curve in networks.comparison(s).errors.items()
    }


def _error_axis(traces: list[parts.Part]) -> parts.Part:
    """Reaches 0 only if the errors do, since most lie close together above 0.5."""
    axis = invariance.error_axis(traces)
    return axis | {"including": (0.5, 1)}


def errors(s: Settings, view: View) -> Figure:
    found = replace(networks.comparison(s), errors=_error_curves(s))
    title = "Features of each module" if s.is_modular else "Features"
    figure = invariance.error_curves(found, s.n_features, x_title=title)
    if s.is_gated:
        level, ends = np.full(2, gate.held_out(s).error), np.array([1, s.n_units])
        figure["data"].append(parts.line(level, "Gated", colors.VARIANT, x=ends, dash="dash"))
    figure["layout"]["yaxis"] = _error_axis(figure["data"])
    return figure


def scores(s: Settings, view: View) -> Figure:
    found = networks.comparison(s)
    # A draft's fewer features are spread over the full network's logarithmic axis.
    stretch = math.log(networks.n_units(s), found.features.n_features_in_)
    figure = invariance.score_curve(found, round(s.n_features ** (1 / stretch)))
    return figure | {"data": [each | {"x": each["x"] ** stretch} for each in figure["data"]]}


def sliding_digit(s: Settings, view: View) -> Figure:
    return sliding_figures.digit(s, view.digit, view.slide, view.column)


def chosen_feature(s: Settings, view: View) -> Figure:
    return sliding_figures.feature(s, view.digit, view.slide, view.column, view.feature)


def last_feature(s: Settings, view: View) -> Figure:
    return sliding_figures.feature(s, view.digit, view.slide, view.column, networks.n_units(s))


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
    n_modules = len(module_channels(n_rows(s), s.window, s.stride))
    traces, most = [], 0
    for name, color, group in (("single", colors.OURS, 1), ("modular", colors.VARIANT, n_modules)):
        curve = _error_curves(replace(s, architecture=name))["invariant"]
        totals = group * np.arange(1, len(curve) + 1)
        traces.append(parts.line(curve, name.title(), color, x=totals, compare=name == "modular"))
        if name == s.architecture:
            dot = [min(s.n_features, len(curve)) - 1]
            traces.append(parts.points(totals[dot], curve[dot], None, color, size=9))
        most = max(most, totals[-1])
    return parts.figure(traces, invariance.count_axis("Features in all", most), _error_axis(traces))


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
    found, acting = [], shift_reach(s.strength) / 2 if s.distortion == "shift" else s.strength
    if s.is_gated:
        found.append(
            "The gated readout is our extension, not the paper's method: it is told the shifts of "
            "the training digits, and it uses all units, whatever the feature count."
        )
    if acting != s.strength:
        found.append(f"Digits move by whole pixels, so Strength {s.strength:g} acts as {acting:g}.")
    if acting == 0 and not s.is_modular:
        found.append(
            "Without a distortion the two runs of a pair are the same, so every feature is "
            "invariant and their order means nothing."
        )
    return found


def helps(s: Settings) -> dict[str, str]:
    used = min(s.n_features, networks.n_features(s))
    plain = f"{used} invariant feature{'s' * (used > 1)}{' of each module' * s.is_modular}"
    scale = "on new digits: 0 is perfect, and guessing the average scores 1."
    if not s.is_gated:
        return {"nrmse": f"With {plain}, {scale}"}
    return {
        "nrmse": f"With our gated readout, {scale}",
        "nrmse_plain": f"The error of the paper's linear readout from {plain}.",
        "nrmse_pca": f"Without the gate, the error with {used} principal components.",
        "nrmse_raw": f"Without the gate, the error with {used} of the units themselves.",
        "nrmse_all": "Without the gate, the error with the whole reservoir.",
    }


def limits(s: Settings) -> dict[str, float]:
    return dict.fromkeys(("n_features", "feature"), networks.n_units(s))


PLOTS = {
    "network": NETWORK,
    "strips": Plot(
        "Undoing the distortion",
        "The network reads new digits one column at a time and tries to redraw the target.",
        strips,
    ),
    "errors": Plot("Error against feature count", invariance.ERRORS_CAPTION, errors),
    "maps": Plot("The most and the least invariant features", invariance.MAPS_CAPTION, maps, 460),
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
        "Its value as the digit is read. A feature that is invariant to shifts holds still.",
        chosen_feature,
    ),
    "last_feature": Plot(
        "The least invariant feature",
        "After training on shifts, it jumps with each one.",
        last_feature,
    ),
    "module_rows": Plot(
        "Which rows each module sees",
        "Neighbours share weights and see shifted rows, so their features need no distorted copy.",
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
        "Held-out error of a linear readout from invariant features. The dot marks the chosen "
        "architecture and feature count, which for modules is that of each.",
        architectures,
        exported=False,
    ),
    "accuracy": Plot(
        "Which pairs give features that tell digits apart?",
        "A linear classifier names distorted held-out digits from a single reservoir's features. "
        "Each curve learned its features in another way; the dotted line is chance.",
        accuracy,
        height=460,
        controls=("tuned",),
        exported=False,
    ),
}
FIGURES = Figures(PLOTS, View, notes=notes, helps=helps, limits=limits)
