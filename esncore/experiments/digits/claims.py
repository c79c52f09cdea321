"""Šakėnas' claims about the single reservoir on shifted digits (section 2.1)."""

from dataclasses import replace

import numpy as np

from esncore.experiments.digits import gate as digit_gate
from esncore.experiments.digits import module_claims, networks, strips
from esncore.experiments.digits.settings import Settings
from esncore.experiments.shared import recovery
from esncore.experiments.sine import network as sine_network
from esncore.metrics import nrmse
from esncore.scorecard import rules
from esncore.scorecard.measures import MOST_INVARIANT, OPTIMUM, SMALL_SHARE, lead, mismatch, optimum
from esncore.scorecard.rules import Incomparable, Within
from esncore.scorecard.study import SAKENAS, Claim, Numbers, Study, Trial

N_MOST, N_LEAST = 12, 6
PAPER_OPTIMUM = 150, 180


def _linear_error(s: Settings) -> float:
    """The paper's readout, also where the preset has the gate."""
    return networks.comparison(s).metrics(s.n_features)["nrmse"]


def figures_4_and_6(trial: Trial) -> Numbers:
    s, on_sine = trial.settings(), replace(trial, experiment="sine").settings()
    errors, strip = networks.comparison(s).errors, strips.held_out_strip(s)
    curve, whole = errors["invariant"], min(errors["pca"].min(), errors["raw"].min())
    return {
        "error": _linear_error(s),
        "undone": _linear_error(s) / nrmse(strip.clean, strip.input),
        "lead": lead(errors, s.n_units // 10),
        "optimum": optimum(curve),
        "whole": whole,
        "beats-whole": curve[PAPER_OPTIMUM[0] - 1 : PAPER_OPTIMUM[1]].min() / whole,
        "share": 100 * optimum(curve) / s.n_units,
        "harder": _linear_error(s)
        / sine_network.comparison(on_sine).metrics(on_sine.n_features)["nrmse"],
    }


def figure_5(trial: Trial) -> Numbers:
    s = trial.settings()
    features = networks.comparison(s).features
    extremes = recovery.extremes(features.rank_, N_MOST, N_LEAST)
    found = networks.correlation_maps(s, tuple(extremes.tolist()))
    smoothness = [np.corrcoef(each[:-1].ravel(), each[1:].ravel())[0, 1] for each in found]
    down, across = (np.mean(np.diff(found[:N_MOST], axis=a) ** 2, axis=(1, 2)) for a in (1, 2))
    clean = strips.held_out_strip(s).clean
    runs = (networks.states(s, u) for u in (clean, np.roll(clean, 1, axis=1)))
    moved = mismatch(*(recovery.pick_features(features, x, extremes) for x in runs))
    return {
        "invariant": moved[MOST_INVARIANT].mean(),
        "smooth": np.mean(smoothness[:N_MOST]),
        "upright": 100 * np.mean(across / (across + down)),
        "rough": np.mean(smoothness[N_MOST:]),
        "fragile": moved[N_MOST:].mean(),
    }


def without_delay(trial: Trial) -> Numbers:
    s = trial.settings()
    return {"delay": _linear_error(replace(s, delay=0)) / _linear_error(s)}


def gate(trial: Trial) -> Numbers:
    return {"gated": digit_gate.held_out(trial.settings(gated=True)).error}


_SMOOTHNESS = "The correlation of their maps with themselves, one row down."
_ONE_PIXEL = "Their mismatch when held-out digits move one pixel; unrelated features give 100%."
CLAIMS = (
    Claim(
        "error",
        "Fig. 4",
        "The error with 200 features",
        "0.618",
        "Held-out NRMSE of the linear readout.",
        rules.near(0.618),
    ),
    Claim(
        "gated",
        "Fig. 4",
        "The error with the gated readout",
        "0.618",
        "Held-out NRMSE, with the gate added to each preset.",
        Incomparable("Not the paper's method: the gate is told the training digits' shifts."),
        changes={"gated": "on"},
        is_extension=True,
    ),
    Claim(
        "undone",
        "Fig. 4",
        "The reconstruction undoes the shift",
        "“undone”",
        "Its error over that of leaving the digits shifted.",
        rules.MUCH_LOWER,
        "×",
    ),
    Claim(
        "delay",
        "Sec. 2.1",
        "The shift cannot be removed at once",
        "“essentially impossible”",
        "The error without a delay over that with 4 steps.",
        rules.MUCH_HIGHER,
        "×",
        changes={"delay": "0"},
    ),
    Claim(
        "invariant",
        "Fig. 5",
        "The first 5 features ignore a shift",
        "“showed invariance”",
        _ONE_PIXEL,
        rules.ALMOST_NONE,
        "%",
        "slide-a-digit",
    ),
    Claim(
        "smooth",
        "Fig. 5",
        "The first 12 features see coarse patterns",
        "“low spatial frequency”",
        _SMOOTHNESS,
        Within(low=0.5),
        tab="features",
    ),
    Claim(
        "upright",
        "Fig. 5",
        "The first 12 respond to vertical and diagonal lines",
        "“primarily”",
        "The share of their maps' squared slope that runs sideways; a diagonal gives 50%.",
        rules.MOST,
        "%",
        "features",
    ),
    Claim(
        "rough",
        "Fig. 5",
        "The last 6 features see no clear pattern",
        "“little order”",
        _SMOOTHNESS,
        Within(high=0.5),
        tab="features",
    ),
    Claim(
        "fragile",
        "Fig. 5",
        "The last 6 change with a single pixel's shift",
        "“greatly influenced”",
        _ONE_PIXEL,
        rules.MOST,
        "%",
        "slide-a-digit",
    ),
    Claim(
        "lead",
        "Fig. 6",
        "The error falls faster than with PCA or raw units",
        "“much faster”",
        "The error with a tenth of the features over the better of those two.",
        rules.MUCH_LOWER,
        "×",
    ),
    Claim(
        "optimum",
        "Fig. 6",
        "150 to 180 features are optimal",
        "150 to 180",
        OPTIMUM,
        rules.near(*PAPER_OPTIMUM),
    ),
    Claim(
        "whole",
        "Fig. 6",
        "The lowest error with raw units or PCA",
        "0.650",
        "Held-out NRMSE at their best count.",
        rules.near(0.650),
    ),
    Claim(
        "beats-whole",
        "Fig. 6",
        "Invariant features beat the whole reservoir",
        "0.951×, “significant”",
        "The lowest error with 150 to 180 features over the lowest with raw units or PCA.",
        rules.SignificantlyBelowOne(),
        "×",
    ),
    SMALL_SHARE,
    Claim(
        "harder",
        "Sec. 2.2",
        "Complex data is harder than the sine",
        "“does not work as well”",
        "The error on digits over that on the shifted sine.",
        rules.HIGHER,
        "×",
    ),
)
STUDY = Study(
    paper=SAKENAS,
    order=(2010, 2),
    title="Shifted digits",
    experiment="digits",
    measures=(figures_4_and_6, figure_5, without_delay, gate, *module_claims.MEASURES),
    claims=(*CLAIMS, *module_claims.CLAIMS),
    paper_adds=(
        "1000 training and 500 held-out digits",
        "the reservoir's density",
        "for the modules, 30 features each and the single reservoir's settings",
    ),
    best_adds=("more units, features and training digits, and settings tuned for our gate",),
)
