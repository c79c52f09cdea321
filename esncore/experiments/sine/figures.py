"""The sine experiment's figures (Šakėnas 2010, Figs. 2 and 3)."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np

from esncore.experiments.parameters import Choice, Number, Switch
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import recovery
from esncore.experiments.sine import data, method_figures, network, network_view, online, warp
from esncore.experiments.sine.network import SHOWN, WASHOUT
from esncore.experiments.sine.readout_figure import WEIGHTS
from esncore.experiments.sine.settings import Settings
from esncore.figures import colors, invariance, parts
from esncore.figures.plot import Figure, Figures, Plot

_N_MOST, _N_LEAST = 4, 2
_MOST_ROOM = 8


@dataclass(frozen=True)
class View(BaseSettings):
    step: Annotated[
        str, Choice("Method step", "Go through the method in order.", method_figures.STEPS)
    ] = "states"
    steps_seen: Annotated[
        int,
        Number(
            "Steps seen",
            "Slide right to let more data arrive.",
            100,
            2 * online.HALF,
            integer=True,
        ),
    ] = 300
    forgetting: Annotated[
        bool, Switch("Forgetting", "Let old data fade, so that the features can follow a change.")
    ] = False
    half_life: Annotated[
        int,
        Number(
            "Half-life",
            "After this many more steps, a step counts half as much.",
            30,
            10000,
            log=True,
            integer=True,
            needs={"forgetting": (True,)},
        ),
    ] = 300


def _steps() -> parts.Part:
    return parts.axis("Step", (0, SHOWN))


def signals(s: Settings, view: View) -> Figure:
    shown = slice(WASHOUT, WASHOUT + SHOWN)
    pair = data.held_out_pair(s)
    traces = [
        parts.line(pair.driver[shown, 0], "Clean sine", colors.TRUTH),
        parts.line(pair.first.values[shown, 0], "Distorted input", colors.INPUT, compare=True),
    ]
    # With room for the strongest distortion it is seen to grow, unless that would flatten the sine.
    peak = np.abs(data.held_out_pair(replace(s, strength=2.0)).first.values[shown]).max()
    room = (-peak, peak) if peak < _MOST_ROOM else ()
    return parts.figure(traces, _steps(), parts.axis("Input", including=room))


def reconstruction(s: Settings, view: View) -> Figure:
    driver = data.held_out_pair(s).driver[WASHOUT : WASHOUT + SHOWN, 0]
    estimate = network.comparison(s).predict(network.held_out_states(s)[0][:SHOWN], s.n_features)[
        :, 0
    ]
    traces = [
        parts.line(driver, "Clean sine", colors.TRUTH, width=3),
        parts.line(estimate, "The network's answer", colors.OURS, compare=True),
    ]
    return parts.figure(traces, _steps(), parts.axis("Output", including=(-1.3, 1.3)))


def features(s: Settings, view: View) -> Figure:
    rank = network.comparison(s).features.rank_
    indices = recovery.extremes(rank, _N_MOST, _N_LEAST)
    first, second = network.shown_features(s, indices)
    return invariance.feature_rows(first, second, indices, _N_MOST)


def errors(s: Settings, view: View) -> Figure:
    return invariance.error_curves(network.comparison(s), s.n_features)


def scores(s: Settings, view: View) -> Figure:
    return invariance.score_curve(network.comparison(s), s.n_features)


def method(s: Settings, view: View) -> Figure:
    return method_figures.draw(s, view.step)


def _learning(s: Settings, view: View) -> tuple[online.Learning, int]:
    found = online.learning(s, view.half_life if view.forgetting else None)
    return found, int(np.abs(found.steps - view.steps_seen).argmin())


def online_features(s: Settings, view: View) -> Figure:
    found, now = _learning(s, view)
    first, second = found.features[now]
    return invariance.feature_rows(first, second, np.arange(first.shape[1]), first.shape[1])


def online_curve(s: Settings, view: View) -> Figure:
    found, now = _learning(s, view)
    differences = np.maximum(found.differences, 1e-12)
    traces = [
        parts.line(differences, None, colors.OURS, x=found.steps, compare=True),
        parts.points([found.steps[now]], [differences[now]], None, colors.OURS, size=11),
    ]
    sides = [("training distortion", 0.25), ("test distortion", 0.75)]
    return parts.figure(
        traces,
        parts.axis("Steps seen", (0, 2.02 * online.HALF)),
        parts.decade_axis("Pair's difference", (0.1, 1)),
        shapes=[parts.rule(x=online.HALF)],
        annotations=[
            parts.label(text, x, 1, xanchor="center", yanchor="bottom") for text, x in sides
        ],
    )


def warp_pair(s: Settings, view: View) -> Figure:
    pair, (i, j) = warp.warped_pair(s, "0"), warp.dtw_path(s, "0")
    gap = 0.8 + np.abs(pair.first.values).max()
    first, second = pair.first.values[:, 0] + gap, pair.second.values[:, 0] - gap
    linked = np.searchsorted(i, np.arange(0, SHOWN, 16))
    i, j = i[linked], j[linked]
    links = invariance.segments(np.column_stack([i, first[i]]), np.column_stack([j, second[j]]))
    traces = [
        links | {"name": "Matched by DTW", "showlegend": True},
        parts.line(first[: SHOWN + 1], "First run", colors.OURS),
        parts.line(second[: SHOWN + 1], "Second run", colors.PARTNER),
    ]
    return parts.figure(traces, _steps(), parts.axis(**parts.picture_axis()))


def warp_errors(s: Settings, view: View) -> Figure:
    styles = {
        "known": ("Paired along the known warp", colors.OURS),
        "dtw": ("Paired by DTW", colors.VARIANT),
        "unaligned": ("Not aligned", colors.TRUTH),
        "pca": ("PCA", colors.PCA),
    }
    traces = [
        parts.line(curve, *styles[name], x=np.arange(1, len(curve) + 1), compare=name == "known")
        for name, curve in warp.errors(s).items()
    ]
    x = invariance.count_axis("Features", s.n_units)
    return parts.figure(traces, x, invariance.error_axis(traces))


PLOTS = {
    "signals": Plot(
        "What goes in",
        "The network gets only the orange signal: a sine under the chosen distortion.",
        signals,
    ),
    "reconstruction": Plot(
        "What comes out",
        "The network's answer (blue) for a signal that it has never seen.",
        reconstruction,
    ),
    "weights": WEIGHTS,
    "features": Plot(
        "Most and least invariant features", invariance.FEATURES_CAPTION, features, height=440
    ),
    "errors": Plot("Error against feature count", invariance.ERRORS_CAPTION, errors),
    "scores": Plot("Invariance of every feature", invariance.SCORES_CAPTION, scores),
    "method": Plot(
        "The method, step by step",
        "Each dot is one moment of a training run, or on Diff the difference of two. A line joins "
        "the same moment in both runs.",
        method,
        height=500,
        controls=("step",),
        width=1.35,
    ),
    "online_features": Plot(
        "The first two features so far",
        "A held-out pair, seen through the features learned so far. Where the two runs agree, "
        "a feature is invariant.",
        online_features,
        controls=("steps_seen", "forgetting", "half_life"),
        exported=False,
    ),
    "online_curve": Plot(
        "Invariance as data arrives",
        "How much those features differ between the runs; lower is better. The data is just two "
        "sines, too few for a large reservoir. Another test distortion changes it half way.",
        online_curve,
        controls=("test_distortion",),
        exported=False,
    ),
    "warp_pair": Plot(
        "One sine at two changing tempos",
        "Dynamic time warping (DTW) estimates which steps belong together from the signals alone.",
        warp_pair,
        exported=False,
    ),
    "warp_errors": Plot(
        "Can features ignore the tempo?",
        "Held-out error in recalling the sine a quarter period ago, whatever its tempo was.",
        warp_errors,
        exported=False,
    ),
    **network_view.PLOTS,
}
FIGURES = Figures(PLOTS, View)
