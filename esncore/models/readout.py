"""Linear readouts from the first K features, for every K at the cost of one regression."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.numerics import linalg
from esncore.numerics.linalg import Moments

# The relative error of a long sum. A column that varies less than this is constant.
_ROUNDING = 1e-13


@dataclass(frozen=True)
class Link:
    """How states (T, N) vary with targets (T, D): both means, and scatters around them.

    `cross` is (N, D), and `spread` is summed over the target's channels. Links add as `Moments` do.
    """

    weight: float
    state_mean: Array
    target_mean: Array
    cross: Array
    spread: float

    def __add__(self, other: "Link") -> "Link":
        weight = self.weight + other.weight
        share = other.weight / weight
        dx, dy = other.state_mean - self.state_mean, other.target_mean - self.target_mean
        return Link(
            weight,
            self.state_mean + share * dx,
            self.target_mean + share * dy,
            self.cross + other.cross + np.outer(dx, dy) * (self.weight * share),
            self.spread + other.spread + float(dy @ dy) * self.weight * share,
        )


def link(target: Array, *runs: Array) -> Link:
    """Of one or more runs of states that all have this target."""
    mean = target.mean(axis=0, dtype=np.float64)
    # A column of ones sums the states in the same product.
    columns = np.column_stack([target - mean, np.ones(len(target))])
    sums = np.zeros((columns.shape[1], runs[0].shape[1]))
    for rows in linalg.blocks(len(target)):
        states = runs[0][rows].astype(np.float64)
        for run in runs[1:]:
            states += run[rows]
        sums += columns[rows].T @ states
    weight, spread = len(runs) * len(target), len(runs) * float(np.square(columns[:, :-1]).sum())
    # The centred target sums to zero only up to rounding, which whitening would magnify.
    cross = sums[:-1].T - np.outer(sums[-1], columns[:, :-1].mean(axis=0))
    return Link(weight, sums[-1] / weight, mean, cross, spread)


def summarise(chunks: Iterable[tuple[Array, Array]]) -> tuple[Moments, Link]:
    """All that a linear readout needs to know of chunks of (states, target)."""
    states, links = None, None
    for x, target in chunks:
        states, links = plus(states, linalg.moments(x)), plus(links, link(target, x))
    assert states is not None and links is not None
    return states, links


def plus(total: Any, part: Any) -> Any:
    return part if total is None else total + part


@dataclass(frozen=True)
class Readout:
    """ŷ = weights (x - state_mean) + target_mean, with weights of shape (D, N)."""

    weights: Array
    state_mean: Array
    target_mean: Array

    def predict(self, states: Array) -> Array:
        """(T, N) -> (T, D)."""
        return np.asarray(linalg.project(states, self.state_mean, self.weights) + self.target_mean)


@dataclass(frozen=True)
class NestedReadout:
    """ŷ = target_mean + Σ_{k ≤ K} coefficients[k] · directions[k] (x - state_mean), for any K.

    `directions` (R, N) give uncorrelated features of unit variance on the training states. Each
    row of `coefficients` (R, D) is then a covariance, the same whichever other features are used.
    """

    directions: Array
    coefficients: Array
    state_mean: Array
    target_mean: Array

    @classmethod
    def fit(cls, directions: Array, train: Link) -> "NestedReadout":
        coefficients = directions @ train.cross / train.weight
        return cls(directions, coefficients, train.state_mean, train.target_mean)

    def first(self, n_features: int | None = None) -> Readout:
        """The readout from the first `n_features`, or from all."""
        weights = self.coefficients[:n_features].T @ self.directions[:n_features]
        return Readout(weights, self.state_mean, self.target_mean)

    def train_errors(self, train: Link) -> Array:
        """(R,): the NRMSE on the training data with 1, 2, ... R features."""
        explained = np.cumsum(np.square(self.coefficients).sum(axis=1))
        return _root_share(train.spread / train.weight - explained, train)

    def errors(self, states: Moments, test: Link) -> Array:
        """(R,): the NRMSE on other data with 1, 2, ... R features, from its moments alone."""
        offsets = self.directions @ (test.state_mean - self.state_mean)
        bias = test.target_mean - self.target_mean
        features = self.directions @ states.covariance @ self.directions.T
        features += np.outer(offsets, offsets)
        with_target = self.directions @ test.cross / test.weight + np.outer(offsets, bias)
        overlap = features * (self.coefficients @ self.coefficients.T)
        gains = 2 * (self.coefficients * with_target).sum(axis=1)
        costs = 2 * np.tril(overlap, -1).sum(axis=1) + np.diag(overlap)
        of_the_mean = test.spread / test.weight + bias @ bias
        return _root_share(of_the_mean + np.cumsum(costs - gains), test)


def ridge_regression(
    chunks: Iterable[tuple[Array, Array]], ridge: float, *, standardize: bool = False
) -> Readout:
    """From chunks of (states, target). `ridge` is a share of the states' mean variance.

    With `standardize` it is a share of each column's own, so that their units do not matter.
    """
    states, links = summarise(chunks)
    scales = linalg.column_scales(states, _ROUNDING) if standardize else np.ones(len(states.mean))
    covariance = states.covariance / np.outer(scales, scales)
    added = max(ridge, linalg.RANK_TOLERANCE) if standardize else ridge * np.diag(covariance).mean()
    covariance[np.diag_indices_from(covariance)] += added
    return NestedReadout.fit(linalg.decorrelate_in_order(covariance) / scales, links).first()


def _root_share(squared_errors: Array, data: Link) -> Array:
    if data.spread == 0:
        raise ValueError("The target is constant, so it has no NRMSE; use data that varies.")
    return np.asarray(np.sqrt(np.maximum(squared_errors, 0) * (data.weight / data.spread)))
