"""Linear readouts from the first K features, for every K at the cost of one regression."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.linalg import solve_triangular

from esncore.arrays import Array
from esncore.numerics import whitening
from esncore.numerics.moments import CrossMoments, Moments, Summary
from esncore.numerics.ridge import solve_ridge

# The relative error of a long sum. A column that varies less than this is constant.
_ROUNDING = 1e-13
_GROUP = 48


@dataclass(frozen=True)
class Readout:
    """ŷ = weights (x - state_mean) + target_mean, with weights of shape (D, N)."""

    weights: Array
    state_mean: Array
    target_mean: Array

    def predict(self, states: Array) -> Array:
        """(T, N) -> (T, D)."""
        if np.shape(states)[-1] != len(self.state_mean):
            raise ValueError(
                f"The readout takes the {len(self.state_mean)} states of the reservoir, not "
                f'{np.shape(states)[-1]} columns. A run saves the whole chain as "model".'
            )
        return np.asarray(
            whitening.project(states, self.state_mean, self.weights) + self.target_mean
        )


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
    def fit(cls, directions: Array, train: CrossMoments) -> "NestedReadout":
        coefficients = directions @ train.cross / train.weight
        return cls(directions, coefficients, train.state_mean, train.target_mean)

    def with_ridge(self, penalty: float) -> "NestedReadout":
        """For every K, the fit that minimises the mean squared error + `penalty` ‖weights‖².

        Its features are not of unit variance, so its training errors come from `errors`.
        """
        # RᵀR = I + penalty D Dᵀ. R is triangular, so the first K rows still use K features.
        stacked = np.vstack([np.eye(len(self.directions)), penalty**0.5 * self.directions.T])
        undo = partial(solve_triangular, np.linalg.qr(stacked, mode="r"), trans="T")
        return replace(self, directions=undo(self.directions), coefficients=undo(self.coefficients))

    def first(self, n_features: int | None = None) -> Readout:
        """The readout from the first `n_features`, or from all."""
        weights = self.coefficients[:n_features].T @ self.directions[:n_features]
        return Readout(weights, self.state_mean, self.target_mean)

    def train_errors(self, train: CrossMoments) -> Array:
        """(R,): the NRMSE on the training data with 1, 2, ... R features."""
        explained = np.cumsum(np.square(self.coefficients).sum(axis=1))
        return _root_share(train.target_scatter / train.weight - explained, train)

    def errors(self, states: Moments, test: CrossMoments) -> Array:
        """(R,): the NRMSE on other data with 1, 2, ... R features, from its moments alone."""
        shift = test.state_mean - self.state_mean
        offsets = self.directions @ shift
        bias = test.target_mean - self.target_mean
        with_target = self.directions @ test.cross / test.weight + np.outer(offsets, bias)
        gains = 2 * (self.coefficients * with_target).sum(axis=1)
        costs = self._added_power(states.covariance + np.outer(shift, shift))
        of_the_mean = test.target_scatter / test.weight + bias @ bias
        return _root_share(of_the_mean + np.cumsum(costs - gains), test)

    def _added_power(self, products: Array) -> Array:
        """(R,): what each feature adds to the output's mean square, given the states' <x xᵀ>."""
        seen, added = self.directions @ products, np.empty(len(self.directions))
        weights = np.zeros((len(products), self.coefficients.shape[1]))
        # The features before a group act as one readout, which saves most of an (R, R) product.
        for start in range(0, len(added), _GROUP):
            group = slice(start, start + _GROUP)
            rows, coefficients = self.directions[group], self.coefficients[group]
            within = (seen[group] @ rows.T) * (coefficients @ coefficients.T)
            before = np.vecdot(seen[group] @ weights, coefficients)
            added[group] = 2 * (before + np.tril(within, -1).sum(axis=1)) + np.diag(within)
            weights += rows.T @ coefficients
        return added


def ridge_regression(summary: Summary, ridge: float, *, standardize: bool = False) -> Readout:
    """`ridge` is a share of the states' mean variance.

    With `standardize` it is a share of each column's own, so that their units do not matter.
    """
    states, cross = summary
    scales = (
        whitening.column_scales(states, _ROUNDING) if standardize else np.ones(len(states.mean))
    )
    covariance = states.covariance / np.outer(scales, scales)
    penalty = max(ridge, whitening.RANK_TOLERANCE)
    if not standardize:
        penalty *= np.diag(covariance).mean()
    weights = solve_ridge(covariance, cross.cross / cross.weight / scales[:, None], penalty)
    return Readout(weights.T / scales, cross.state_mean, cross.target_mean)


def _root_share(squared_errors: Array, data: CrossMoments) -> Array:
    if data.target_scatter == 0:
        raise ValueError("The target is constant, so it has no NRMSE; use data that varies.")
    return np.asarray(np.sqrt(np.maximum(squared_errors, 0) * (data.weight / data.target_scatter)))
