"""Šakėnas' claims about the method and the distorted sine (sections 2 and 2.1)."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.stats import spearmanr

from esncore.arrays import Array
from esncore.experiments.sine import data, network
from esncore.experiments.sine.settings import Settings
from esncore.scorecard import rules
from esncore.scorecard.measures import MOST_INVARIANT, OPTIMUM, SMALL_SHARE, lead, mismatch, optimum
from esncore.scorecard.rules import Incomparable
from esncore.scorecard.study import SAKENAS, Claim, Numbers, Study, Trial

DISTORTIONS = {"shift": "a shift", "scale": "a scaling", "both": "shift and scaling"}


def _mismatches(s: Settings) -> Array:
    pair, features = data.held_out_pair(s), network.comparison(s).features
    return mismatch(*map(features.transform, network.states(s, pair.first, pair.second)))


def figure_2(distortion: str, trial: Trial) -> Numbers:
    s = trial.settings(distortion=distortion)
    error = network.comparison(s).metrics(len(MOST_INVARIANT))["nrmse"]
    return {
        f"invariant-{distortion}": _mismatches(s)[MOST_INVARIANT].mean(),
        f"informative-{distortion}": 100 * (1 - error**2),
    }


def figure_3(trial: Trial) -> Numbers:
    s = trial.settings()
    found, mismatches = network.comparison(s), _mismatches(s)
    error = found.metrics(s.n_features)["nrmse"]
    needed = {basis: optimum(curve) for basis, curve in found.errors.items()}
    return {
        "error": error,
        "ordered-held-out": spearmanr(np.arange(len(mismatches)), mismatches).statistic,
        "generalises": error / found.train_errors[s.n_features - 1],
        "lead": lead(found.errors, s.n_features),
        "needed": needed["invariant"],
        **{f"share-{basis}": 100 * count / s.n_units for basis, count in needed.items()},
    }


def wide_range(trial: Trial) -> Numbers:
    s = trial.settings()
    others = [
        replace(s, **{name: min(factor * getattr(s, name), s.parameters()[name].high)})
        for name in ("spectral_radius", "leak_rate", "input_scale")
        for factor in (0.5, 1.5)
    ]
    error, *moved = (
        network.comparison(each).metrics(s.n_features)["nrmse"] for each in (s, *others)
    )
    return {"wide-range": max(moved) / error}


def _figure_2_claims(distortion: str) -> tuple[Claim, Claim]:
    words, changes = DISTORTIONS[distortion], {"distortion": distortion}
    return (
        Claim(
            f"invariant-{distortion}",
            "Fig. 2",
            f"The first 5 features ignore {words}",
            "“almost no sign”",
            "Their mismatch between two held-out distortions; unrelated features give 100%.",
            rules.ALMOST_NONE,
            "%",
            "features",
            changes,
        ),
        Claim(
            f"informative-{distortion}",
            "Fig. 2",
            f"The first 5 keep the sine under {words}",
            "“a lot of information”",
            "The clean sine's variance that they explain, held out.",
            rules.A_LOT,
            "%",
            changes=changes | {"n_features": "5"},
        ),
    )


CLAIMS = (
    Claim(
        "ordered-held-out",
        "Fig. 2",
        "The order of invariance holds for a new signal",
        "“most to less invariant”",
        "Rank correlation of a feature's place with its mismatch, held out.",
        rules.ALIKE,
        tab="features",
    ),
    *(claim for distortion in DISTORTIONS for claim in _figure_2_claims(distortion)),
    Claim(
        "generalises",
        "Sec. 2.1",
        "Features carry over to another sine",
        "“generalize well”",
        "Held-out error over training error, with 4 features.",
        rules.SIMILAR,
        "×",
    ),
    Claim(
        "wide-range",
        "Sec. 2.1",
        "The precise settings hardly matter",
        "“similar results”",
        "The largest rise in error when radius, leak or input scale moves by half.",
        rules.SIMILAR,
        "×",
    ),
    Claim(
        "error",
        "Fig. 3",
        "The error with 4 features, under a shift",
        "only plotted",
        "Held-out NRMSE.",
        Incomparable("The text gives no value, and our copy lacks the figure."),
    ),
    Claim(
        "lead",
        "Fig. 3",
        "The error falls faster than with PCA or raw units",
        "“very quickly”",
        "The error with 4 features over the better of those two.",
        rules.MUCH_LOWER,
        "×",
    ),
    Claim(
        "needed",
        "Fig. 3",
        "Four features are optimal",
        "4",
        OPTIMUM,
        rules.near(4),
    ),
    *(
        Claim(
            f"share-{basis}",
            "Fig. 3",
            f"{words} need the whole reservoir",
            "100%",
            OPTIMUM,
            rules.near(100),
            "%",
        )
        for basis, words in (("pca", "Principal components"), ("raw", "Raw units"))
    ),
    replace(SMALL_SHARE, id="share-invariant"),
)
STUDY = Study(
    paper=SAKENAS,
    order=(2010, 1),
    title="The sine",
    experiment="sine",
    measures=(*(partial(figure_2, name) for name in DISTORTIONS), figure_3, wide_range),
    claims=CLAIMS,
    n_seeds=10,
    paper_adds=(
        "distortion frequencies from 0.009, for the printed 0.09",
        "under shift and scaling a gain of 2 + sin, as the printed gain changes sign and makes "
        "recovery impossible",
        "the noise level, the signals' lengths and the reservoir's density",
    ),
    best_adds=("more units and tuned settings", "several training pairs", "lagged pairs"),
)
