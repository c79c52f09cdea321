"""Covariances that accumulate in chunks, and the bases that make data uncorrelated."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.linalg import lapack

from esncore.arrays import Array
from esncore.numerics.threads import instead_of_blas

BLOCK = 2048
# A direction with less variance than this, among standardised columns, is lost in rounding.
RANK_TOLERANCE = 1e-11
# float32 products are kept if every column has this share of its variance to itself. Whitened
# covariances are then right to 1e-3; at the digit paper's settings, to 2e-4.
_SINGLE_TOLERANCE = 2.5e-5


def blocks(n_rows: int) -> Iterator[slice]:
    """Stretches of rows, short enough to convert and centre without a copy of the whole."""
    return (slice(start, start + BLOCK) for start in range(0, n_rows, BLOCK))


@dataclass(frozen=True)
class Moments:
    """The total weight of some rows, their mean (N,) and their scatter (N, N) around it.

    The sum of two is the moments of both sets of rows together (Chan, Golub and LeVeque).
    """

    weight: float
    mean: Array
    scatter: Array

    @property
    def covariance(self) -> Array:
        return self.scatter / self.weight

    def __add__(self, other: "Moments") -> "Moments":
        weight, gap = self.weight + other.weight, other.mean - self.mean
        share = other.weight / weight
        scatter = self.scatter + other.scatter + np.outer(gap, gap * (self.weight * share))
        return Moments(weight, self.mean + gap * share, scatter)

    def faded(self, factor: float) -> "Moments":
        return Moments(self.weight * factor, self.mean, self.scatter * factor)


def moments(
    x: Array, other: Array | None = None, combine: np.ufunc = np.add, weights: Array | None = None
) -> Moments:
    """The float64 moments of the rows of `x`, or of `combine(x, other)`.

    Large float32 data is multiplied in float32, twice as fast, if the result shows that every
    direction stands well above the rounding. Slow or noise-free states never do.
    """

    def centred(rows: slice, dtype: Any, origin: Array | float) -> Array:
        if other is None:
            return np.subtract(x[rows], origin, dtype=dtype)
        block: Array = combine(x[rows], other[rows], dtype=dtype)
        block -= origin
        return block

    def sums(dtype: Any, origin: Array, rows: slice) -> tuple[float, Array, Array]:
        with np.errstate(over="ignore", invalid="ignore"):  # each thread has its own
            block = centred(rows, dtype, origin)
            roots = np.ones(len(block), dtype)
            if weights is not None:
                roots = np.sqrt(weights[rows])
                block *= roots[:, None]
            return float(roots @ roots), roots @ block, block.T @ block

    def gather(dtype: Any) -> Moments | None:
        origin = centred(slice(-256, None), dtype, 0.0).mean(axis=0)
        weight, total, scatter = 0.0, np.zeros(width), np.zeros((width, width))
        # Summed in order, so the number of threads changes nothing.
        for part in spread(partial(sums, dtype, origin), blocks(len(x))):
            is_first = weight == 0
            weight += part[0]
            total += part[1]
            scatter += part[2]
            if dtype == np.float32 and is_first and _scaled_factor(scatter, scatter) is None:
                return None
        around_mean = scatter - np.outer(total, total / weight)
        if dtype == np.float32 and not _resolved(around_mean, scatter):
            return None
        return Moments(weight, origin + total / weight, around_mean)

    width = x.shape[1]
    is_large = width >= 128 and len(x) >= 8 * width
    is_single = all(part.dtype == np.float32 for part in (x, other) if part is not None)
    with instead_of_blas(is_large) as spread, np.errstate(over="ignore", invalid="ignore"):
        found = gather(np.float32) if is_large and is_single and weights is None else None
        found = found or gather(np.float64)
    if found is None or not np.isfinite(found.scatter).all():
        raise ValueError("The values are too large to square; divide them by a constant first.")
    return found


def _scaled_factor(scatter: Array, products: Array) -> Array | None:
    """The Cholesky factor in units of the products' size, or None if a pivot is already too low."""
    squares = np.diag(products)
    if not np.all((squares > 1e-25) & (squares < 1e35)):
        return None
    roots = np.sqrt(squares)
    try:
        factor = np.linalg.cholesky(scatter) / roots[:, None]
    except np.linalg.LinAlgError:
        return None
    return np.asarray(factor) if np.diag(factor).min() ** 2 > _SINGLE_TOLERANCE / 2 else None


def _resolved(scatter: Array, products: Array) -> bool:
    """Whether the float32 rounding of `products` is small beside every direction of `scatter`."""
    if (factor := _scaled_factor(scatter, products)) is None:
        return False
    inverse = _invert_lower(factor)
    return bool(np.einsum("ij,ij->j", inverse, inverse).max() < 1 / _SINGLE_TOLERANCE)


def column_scales(data: Moments, resolution: float = 0.0) -> Array:
    """Each column's standard deviation, raised so that its rounding counts as no direction.

    `resolution` is the relative precision of the values, such as float32's 1.2e-7.
    """
    rounding = max(resolution, 8 * float(np.finfo(np.float64).eps)) * np.abs(data.mean)
    deviation = np.sqrt(np.maximum(np.diag(data.scatter), 0) / data.weight)
    scales = np.maximum(deviation, rounding / np.sqrt(RANK_TOLERANCE))
    return np.where(scales > 1e-150, scales, 1.0)


def whitening(data: Moments, resolution: float = 0.0) -> Array:
    """Z of shape (rank, N) with Z C Zᵀ = I.

    At full rank it is an inverse Cholesky factor, ten times cheaper than an eigendecomposition.
    """
    scales = column_scales(data, resolution)
    correlation = data.covariance / np.outer(scales, scales)
    with suppress(np.linalg.LinAlgError):
        inverse = _invert_lower(np.linalg.cholesky(correlation))
        if np.vdot(inverse, inverse) < 1 / RANK_TOLERANCE:  # bounds 1 / the smallest eigenvalue
            return np.asarray(inverse / scales)
    # Dropping columns instead would let rounding choose which, and results would not repeat.
    return np.asarray(_unit_directions(correlation, RANK_TOLERANCE) / scales)


def principal_directions(data: Moments) -> Array:
    """(rank, N) rows that give the principal components, largest first, with unit variance."""
    return _unit_directions(data.covariance, 1e-300)


def _unit_directions(covariance: Array, least_variance: float) -> Array:
    variances, vectors = np.linalg.eigh(covariance)
    # Below this, an eigenvalue is lost in the rounding of the largest.
    kept = np.flatnonzero(variances > max(1e-14 * variances[-1], least_variance))[::-1]
    return np.asarray((vectors[:, kept] / np.sqrt(variances[kept])).T)


def decorrelate_in_order(covariance: Array) -> Array:
    """Lower triangular rows L with L C Lᵀ = I: the first K rows span the first K columns.

    A ridge at the rank tolerance keeps columns that repeat earlier ones harmless.
    """
    variances = np.diag(covariance)
    scales = np.sqrt(
        np.maximum(variances, 1e-4 * variances.max() + 1e-300 if variances.any() else 1)
    )
    correlation = covariance / np.outer(scales, scales)
    ridge = RANK_TOLERANCE
    while True:
        try:
            factor = np.linalg.cholesky(correlation + ridge * np.eye(len(scales)))
            return np.asarray(_invert_lower(factor) / scales)
        except np.linalg.LinAlgError:
            if (ridge := 100 * ridge) > 1:
                raise


def project(x: Array, mean: Array, directions: Array) -> Array:
    """(x - mean) @ directionsᵀ in x's type. It is summed in float64: whitening magnifies errors."""
    out = np.empty((len(x), len(directions)), np.result_type(x.dtype, np.float32))
    for rows in blocks(len(x)):
        out[rows] = (x[rows] - mean) @ directions.T
    return out


def _invert_lower(factor: Array) -> Array:
    return np.asarray(lapack.dtrtri(factor, lower=1)[0])
