"""Each modality's way into the hidden layer: its scaling, random weights and balanced weights."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh
from sklearn.utils.extmath import randomized_range_finder

from esncore.arrays import Array
from esncore.numerics.ridge import solve_ridge


@dataclass(frozen=True)
class Scaling:
    """Maps a modality's (n, D) values to what the network works with, and back.

    `origin` is what centring took from data that the paper's formulas use uncentred.
    """

    mean: Array
    scale: Array
    origin: Array
    low: Array
    high: Array
    one_dimensional: bool

    def encode(self, values: Array, dtype: np.dtype[np.floating]) -> Array:
        with np.errstate(over="ignore"):
            centred: Array = np.subtract(values, self.mean)
            centred /= self.scale
        if not max(centred.max(), -centred.min()) < np.finfo(dtype).max ** 0.5:
            raise ValueError(
                "A value is too large to compute with; check its units and any missing-value code."
            )
        return centred.astype(dtype, copy=False)

    def decode(self, encoded: Array, *, clip: bool) -> Array:
        values: Array = encoded * self.scale + self.mean
        if clip:
            np.clip(values, self.low, self.high, out=values)
        return values[..., 0] if self.one_dimensional else values


def fit_scaling(values: Array, *, standardize: bool, one_dimensional: bool) -> Scaling:
    """To standardize: every column gets the same range, and all together a variance of 1.

    By range, because a pixel that is rarely inked would be blown up by its standard deviation.
    """
    low, high = values.min(axis=0), values.max(axis=0)
    mean = np.clip(values.mean(axis=0, dtype=np.float64).astype(values.dtype), low, high)
    if not standardize:
        return Scaling(mean, np.ones_like(mean), mean, low, high, one_dimensional)
    # A constant column is scaled by its size, so that a new value in it cannot swamp the rest.
    span = np.where(high > low, high - low, np.maximum(np.abs(mean), (high - low).max() or 1))
    spread = float(np.sqrt(np.var((values - mean) / span, axis=0).sum())) or 1.0
    return Scaling(mean, span * spread, np.zeros_like(mean), low, high, one_dimensional)


def draw_weights(
    encoded: Array, n_units: int, bound: float, n_directions: int | None, rng: np.random.Generator
) -> Array:
    """(D, N) weights uniform in ±`bound`, then confined to the top principal directions."""
    width = encoded.shape[1]
    weights = rng.uniform(-bound, bound, (n_units, width)).T.astype(encoded.dtype)
    if n_directions is None or n_directions >= width:
        return weights
    top = [width - n_directions, width - 1]
    directions = eigh(encoded.T @ encoded, subset_by_index=top)[1]
    confined: Array = directions @ (directions.T @ weights)
    return confined


def refit_weights(inputs: Array, activations: Array, beta: float) -> Array:
    """(XᵀX + β I)⁻¹ XᵀA: the weights with which one modality alone best gives the activations."""
    return solve_ridge(inputs.T @ inputs, inputs.T @ activations, beta, inputs.dtype)


def thin_factors(weights: Array, rank: int) -> tuple[Array, ...]:
    """(D, N) weights of at most this rank as (D, r) @ (r, N), or () if that would save little."""
    size = rank + 5  # a few spare directions keep the basis exact in spite of rounding
    if 2 * size * sum(weights.shape) > weights.size:
        return ()
    basis = randomized_range_finder(weights.T, size=size, n_iter=0, random_state=0)
    return weights @ basis, np.ascontiguousarray(basis.T)
