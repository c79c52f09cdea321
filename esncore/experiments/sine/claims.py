"""Šakėnas' claims about the method and the distorted sine (sections 2 and 2.1)."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.stats import spearmanr

from esncore.arrays import Array
from esncore.experiments.shared import recovery
from esncore.experiments.sine import data, network
from esncore.experiments.sine.settings import Settings
from esncore.scorecard import rules
from esncore.scorecard.measures import MOST_INVARIANT, fewest_features, lead, mismatch
from esncore.scorecard.rules import Incomparable, Within
from esncore.scorecard.study import Claim, Measure, Numbers, Trial

DISTORTIONS = {"shift": "a shift", "scale": "a scaling", "both": "shift and scaling"}


def _mismatches(s: Settings) -> Array:
    pair, features = data.held_out_pair(s), network.comparison(s).features
    return mismatch(*map(features.transform, network.states(s, pair.first, pair.second)))


def _order(mismatches: Array) -> float:
    return float(spearmanr(np.arange(len(mismatches)), mismatches).statistic)


def figure_2(distortion: str, trial: Trial) -> Numbers:
    s = trial.settings("sine", distortion=distortion)
    error = network.comparison(s).metrics(len(MOST_INVARIANT))["nrmse"]
    return {
        f"invariant-{distortion}": _mismatches(s)[MOST_INVARIANT].mean(),
        f"informative-{distortion}": 100 * (1 - error**2),
    }


def method(trial: Trial) -> Numbers:
    s = trial.settings("sine")
    features, gaps, mismatches = network.comparison(s).features, [], []
    for *runs, _ in network.training_runs(s):  # pair by pair, to keep memory small
        pair = [features.transform(x) for x in runs]
        y = np.concatenate(pair)
        gaps.append(np.vstack([y.mean(axis=0), y.T @ y / len(y) - np.eye(y.shape[1])]))
        mismatches.append(np.mean((pair[0] - pair[1]) ** 2, axis=0))
    u, untouched = data.held_out_pair(s).first.values, recovery.build_reservoir(s, s.n_units, 1)
    return {
        "constraints": np.abs(np.mean(gaps, axis=0)).max(),
        "ordered": _order(np.mean(mismatches, axis=0)),
        "ordered-held-out": _order(_mismatches(s)),
        "untouched": np.abs(network.reservoir(s).transform(u) - untouched.transform(u)).max(),
    }


def figure_3(trial: Trial) -> Numbers:
    s = trial.settings("sine")
    found = network.comparison(s)
    error = found.metrics(s.n_features)["nrmse"]
    needed = {basis: fewest_features(curve) for basis, curve in found.errors.items()}
    return {
        "error": error,
        "generalises": error / found.train_errors[s.n_features - 1],
        "lead": lead(found.errors, s.n_features),
        "needed": needed["invariant"],
        **{f"share-{basis}": 100 * count / s.n_units for basis, count in needed.items()},
    }


def wide_range(trial: Trial) -> Numbers:
    s = trial.settings("sine")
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
            rules.MOSTLY,
            "%",
            changes=changes | {"n_features": "5"},
        ),
    )


CLAIMS = (
    Claim(
        "constraints",
        "Fig. 1",
        "Features have zero mean, unit variance and no correlation",
        "Eqs. 4 to 6",
        "The largest departure from those, on the training runs.",
        Within(high=0.01),
        tab="method",
    ),
    Claim(
        "ordered",
        "Sec. 2",
        "Features come in order of invariance",
        "“imposes order”",
        "Rank correlation of a feature's place with its mismatch, on the training runs.",
        Within(low=0.9),
        tab="features",
    ),
    Claim(
        "ordered-held-out",
        "Fig. 2",
        "The order of invariance holds for a new signal",
        "“most to less invariant”",
        "Rank correlation of a feature's place with its mismatch, held out.",
        Within(low=0.9),
        tab="features",
    ),
    Claim(
        "untouched",
        "Sec. 2",
        "Learning leaves the reservoir alone",
        "“does not modify”",
        "The largest difference in state from a fresh copy of the reservoir.",
        Within(0, 0),
        tab="method",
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
        Within(high=rules.SIMILAR.high),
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
        "The fewest features within 5% of the lowest error.",
        Within(high=4),
    ),
    *(
        Claim(
            f"share-{basis}",
            "Fig. 3",
            f"{words} need the whole reservoir",
            "100%",
            "The smallest share of them within 5% of their lowest error.",
            Within(low=100 * (1 - rules.TOLERANCE)),
            "%",
        )
        for basis, words in (("pca", "Principal components"), ("raw", "Raw units"))
    ),
    Claim(
        "share-invariant",
        "Sec. 3",
        "A small share of the features is enough",
        "10% to 35%",
        "The smallest share within 5% of the lowest error.",
        Within(high=35),
        "%",
    ),
)
MEASURES: tuple[Measure, ...] = (
    *(partial(figure_2, name) for name in DISTORTIONS),
    method,
    figure_3,
    wide_range,
)
