"""The sine experiment's figures (Šakėnas 2010, Figs. 2 and 3)."""

from dataclasses import dataclass

import numpy as np

from esncore.experiments import recovery, sine
from esncore.experiments.settings import BaseSettings
from esncore.experiments.sine import SHOWN, WASHOUT, SineResult
from esncore.figures import colors, invariance, parts
from esncore.figures.plot import Figure, Plot

_N_MOST, _N_LEAST = 4, 2


@dataclass(frozen=True)
class View(BaseSettings):
    """What to look at."""


def _steps() -> parts.Part:
    return parts.axis("Step", (0, SHOWN))


def signals(result: SineResult, view: View) -> Figure:
    s, shown = result.settings, slice(WASHOUT, WASHOUT + SHOWN)
    pair = sine.held_out_pair(s)
    traces = [
        parts.line(pair.driver[shown, 0], "Clean sine", colors.TRUTH),
        parts.line(pair.first.values[shown, 0], "Distorted input", colors.INPUT, compare=True),
    ]
    # A few fixed ranges, so that the axis holds still during a drag.
    peak = float(np.abs(pair.first.values[shown]).max())
    limit = next((size for size in (4.5, 10, 30) if peak <= size), 10 ** np.ceil(np.log10(peak)))
    return parts.figure(traces, _steps(), parts.axis("Input", (-limit, limit)))


def reconstruction(result: SineResult, view: View) -> Figure:
    s = result.settings
    driver = sine.held_out_pair(s).driver[WASHOUT : WASHOUT + SHOWN, 0]
    estimate = result.comparison.predict(sine.shown_states(s)[0], s.n_features)[:, 0]
    traces = [
        parts.line(driver, "Clean sine", colors.TRUTH, width=3),
        parts.line(estimate, "Reconstruction", colors.OURS, compare=True),
    ]
    return parts.figure(traces, _steps(), parts.axis("Output", (-1.8, 1.8)))


def features(result: SineResult, view: View) -> Figure:
    fitted = result.comparison.features
    indices = recovery.extremes(fitted.rank_, _N_MOST, _N_LEAST)
    first, second = (
        recovery.pick_features(fitted, x, indices) for x in sine.shown_states(result.settings)
    )
    return invariance.feature_rows(first, second, indices, _N_MOST)


def errors(result: SineResult, view: View) -> Figure:
    return invariance.error_curves(
        result.comparison, result.settings.n_features, (0.002, 2), log=True
    )


def scores(result: SineResult, view: View) -> Figure:
    return invariance.score_curve(result.comparison, result.settings.n_features)


PLOTS = {
    "signals": Plot(
        "What goes in",
        "The network gets only the orange signal: a sine under a slowly changing distortion.",
        signals,
    ),
    "reconstruction": Plot(
        "What comes out",
        "The clean sine, read out of the most invariant features, on a signal not seen before.",
        reconstruction,
    ),
    "features": Plot(
        "Most and least invariant features", invariance.FEATURES_CAPTION, features, height=440
    ),
    "errors": Plot("Error against feature count", invariance.ERRORS_CAPTION, errors),
    "scores": Plot("Invariance of every feature", invariance.SCORES_CAPTION, scores),
}
