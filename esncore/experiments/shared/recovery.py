"""Recovering a clean signal from a distorted one: what `sine`, `digits` and `signal` share.

Pairs of runs give invariant features; readouts from those, from principal components and from
raw units are scored on held-out runs. Only moments are kept, so runs may come in chunks.
"""

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Annotated, Any, Protocol, cast

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from esncore import progress
from esncore.arrays import Array
from esncore.data import distortions
from esncore.experiments import drafts
from esncore.experiments.experiment import Metric
from esncore.experiments.parameters import Choice, Number
from esncore.models.invariance import InvariantFeatures
from esncore.models.readout import NestedReadout
from esncore.models.reservoir import Reservoir
from esncore.numerics import whitening
from esncore.numerics.moments import CrossMoments, Summary, pair_summary, summarise
from esncore.numerics.parallel import side_by_side

METRICS = {
    "nrmse": Metric(
        "Error (NRMSE)",
        "How far off the answer is on new data: 0 is perfect, and guessing the average scores 1.",
    ),
    "nrmse_linear": Metric(
        "Linear filter",
        "The error of a simple method with no reservoir: a weighted sum of the recent input and "
        "of its running averages, trained on the same data. The network should beat it.",
    ),
    "nrmse_pca": Metric("With PCA", "The error with as many principal components instead."),
    "nrmse_raw": Metric("Raw units", "The error with as many of the units themselves instead."),
    "nrmse_all": Metric("All units", "The error with the whole reservoir."),
}
Strength = Annotated[
    float,
    Number("Strength", "How large the drift or other distortion is.", 0, 2, group="Data"),
]
Speed = Annotated[
    float,
    Number(
        "Speed",
        "How fast the distortion changes, in radians a step. Slow ones are easier to remove.",
        0.001,
        0.2,
        log=True,
        group="Data",
    ),
]
TestStrength = Annotated[
    float,
    Number(
        "Test strength",
        "The held-out distortion's strength, as a multiple of the one trained on.",
        0,
        2,
        group="Test",
    ),
]


def with_baseline(metrics: dict[str, float], linear_error: Callable[[], float]) -> dict[str, float]:
    """The baseline does not depend on the reservoir, so most drafts can show its exact value."""
    linear = drafts.exact_or_draft(linear_error)[0] if drafts.in_draft_mode() else linear_error()
    return {"nrmse": metrics["nrmse"], "nrmse_linear": linear} | metrics


def distortion_choice(kind: distortions.Kind) -> Choice:
    help_text = "What spoils the input, and must be ignored."
    return Choice("Distortion", help_text, distortions.labels(kind), group="Data")


def held_out_distortion_choice(kind: distortions.Kind) -> Choice:
    options = ChainMap(cast(dict[str, str], distortions.labels(kind)), {"same": "As trained"})
    help_text = "Test on another distortion than the one trained on, to find where invariance ends."
    return Choice("Test distortion", help_text, options, group="Test")


class ReservoirSettings(Protocol):
    @property
    def spectral_radius(self) -> float: ...
    @property
    def leak_rate(self) -> float: ...
    @property
    def input_scale(self) -> float: ...
    @property
    def bias_scale(self) -> float: ...
    @property
    def seed(self) -> int: ...


def build_reservoir(
    settings: ReservoirSettings, n_units: int, n_channels: int, fan_in: int | None = 10
) -> Reservoir:
    return Reservoir(
        n_units,
        spectral_radius=settings.spectral_radius,
        leak_rate=settings.leak_rate,
        input_scale=settings.input_scale,
        bias_scale=settings.bias_scale,
        fan_in=fan_in,
        random_state=settings.seed,
    ).fit(np.zeros((1, n_channels)))


@dataclass(frozen=True)
class Comparison:
    """Readouts and held-out errors by basis: "invariant", "pca" and "raw".

    `errors[basis][K - 1]` is the NRMSE with K features. Each feature is `group` numbers: one
    for each module of a modular reservoir. A K beyond the rank stands for the rank.
    """

    features: InvariantFeatures
    readouts: dict[str, NestedReadout]
    errors: dict[str, Array]
    train_errors: Array
    group: int = 1

    def used(self, n_features: int) -> int:
        return min(n_features, self.features.rank_)

    def metrics(self, n_features: int) -> dict[str, float]:
        at = {name: curve[:n_features][-1] for name, curve in self.errors.items()}
        found = at["invariant"], at["pca"], at["raw"], self.errors["invariant"][-1]
        names = "nrmse", "nrmse_pca", "nrmse_raw", "nrmse_all"
        return dict(zip(names, map(float, found), strict=True))

    def predict(self, states: Array, n_features: int, basis: str = "invariant") -> Array:
        return self.readouts[basis].first(n_features * self.group).predict(states)

    def curves(self) -> dict[str, dict[str, Array]]:
        scores = self.features.scores_
        return {
            "errors": {"n_features": np.arange(1, len(self.errors["raw"]) + 1), **self.errors},
            "scores": {"feature": np.arange(1, len(scores) + 1), "score": scores},
        }

    def models(self, n_features: int) -> dict[str, Any]:
        """`readout.predict(states)` is the reconstruction."""
        return {
            "features": self.features.first(self.used(n_features)),
            "readout": self.readouts["invariant"].first(n_features * self.group),
        }


@dataclass(frozen=True)
class Training:
    """All that is kept of some training pairs. The sum of two stands for both sets of pairs."""

    features: InvariantFeatures
    cross: CrossMoments

    @classmethod
    def of(cls, x: Array, x_tilde: Array, target: Array) -> "Training":
        total, gap, cross = pair_summary(x, x_tilde, target)
        return cls(InvariantFeatures.from_moments(total, gap, x.dtype), cross)

    def __add__(self, other: "Training") -> "Training":
        return Training(self.features.merged(other.features), self.cross + other.cross)

    def compare(self, held_out: Callable[[], Summary]) -> Comparison:
        both = self.features.moments_
        bases = {
            "invariant": lambda: self.features.components_,
            "pca": lambda: whitening.principal_directions(both),
            "raw": lambda: whitening.decorrelate_in_order(both.covariance),
        }
        return score(self.features, bases, self.cross, held_out)


def compare(
    train: Iterable[tuple[Array, Array, Array]], test: Iterable[tuple[Array, Array]]
) -> Comparison:
    """From chunks of (states, partner's states, clean target) and of held-out (states, target).

    States are (T, N), past the washout, and targets (T, D). The readouts train on both runs.
    """
    training = reduce(add, (Training.of(*chunk) for chunk in train))
    return training.compare(lambda: summarise(test))


def score(
    features: InvariantFeatures,
    bases: Mapping[str, Callable[[], Array]],
    train: CrossMoments,
    held_out: Callable[[], Summary],
    group: int = 1,
) -> Comparison:
    """Each basis and the held-out summary come as functions, to be computed side by side."""

    def by_count(curve: Array) -> Array:
        counts = group * np.arange(1, features.n_features_in_ + 1)
        return np.asarray(curve[np.minimum(counts, len(curve)) - 1])

    progress.report("Finding the features")
    parts: list[Callable[[], Any]] = [held_out, *bases.values()]
    test, *found = side_by_side(*parts)
    readouts = {b: NestedReadout.fit(rows, train) for b, rows in zip(bases, found, strict=True)}
    curves = side_by_side(*(partial(readout.errors, *test) for readout in readouts.values()))
    errors = dict(zip(bases, map(by_count, curves), strict=True))
    train_errors = by_count(readouts["invariant"].train_errors(train))
    return Comparison(features, readouts, errors, train_errors, group)


def correlation_maps(features: Array, u: Array, window: int = 12) -> Array:
    """<y_i(t) [u(t - window + 1) ... u(t)]>, as (K, D, window), from (T, K) and (T, D).

    The features are centred first, which the paper's zero-mean features make implicit.
    """
    y = features[window - 1 :] - features[window - 1 :].mean(axis=0)
    lagged = sliding_window_view(u, len(y), axis=0)
    return np.asarray(np.stack([(past @ y).T for past in lagged], axis=-1) / len(y))


def extremes(rank: int, n_most: int, n_least: int) -> Array:
    """The indices of the most and of the least invariant features, none of them twice."""
    return np.array([*range(min(n_most, rank)), *range(max(rank - n_least, n_most), rank)])


def pick_features(features: InvariantFeatures, states: Array, indices: Array) -> Array:
    """(T, len(indices)): only these features of (T, N) states."""
    return whitening.project(states, features.mean_, features.components_[indices])
