"""Bases in which data is uncorrelated and has unit variance."""

from contextlib import suppress

import numpy as np

from esncore.arrays import Array
from esncore.numerics.moments import Moments, blocks, invert_lower

# A direction with less variance than this, among standardised columns, is lost in rounding.
RANK_TOLERANCE = 1e-11


def column_scales(data: Moments, resolution: float = 0.0) -> Array:
    """Each column's standard deviation, raised so that its rounding counts as no direction.

    `resolution` is the relative precision of the values, such as float32's 1.2e-7.
    """
    rounding = max(resolution, 8 * float(np.finfo(np.float64).eps)) * np.abs(data.mean)
    deviation = np.sqrt(np.maximum(np.diag(data.scatter), 0) / data.weight)
    scales = np.maximum(deviation, rounding / np.sqrt(RANK_TOLERANCE))
    return np.where(scales > 1e-150, scales, 1.0)


def whitening_matrix(data: Moments, resolution: float = 0.0) -> Array:
    """Z of shape (rank, N) with Z C Zᵀ = I.

    At full rank it is an inverse Cholesky factor, ten times cheaper than an eigendecomposition.
    """
    scales = column_scales(data, resolution)
    correlation = data.covariance / np.outer(scales, scales)
    with suppress(np.linalg.LinAlgError):
        inverse = invert_lower(np.linalg.cholesky(correlation))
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
            return np.asarray(invert_lower(factor) / scales)
        except np.linalg.LinAlgError:
            if (ridge := 100 * ridge) > 1:
                raise


def project(x: Array, mean: Array, directions: Array) -> Array:
    """(x - mean) @ directionsᵀ in x's type. It is summed in float64: whitening magnifies errors."""
    out = np.empty((len(x), len(directions)), np.result_type(x.dtype, np.float32))
    for rows in blocks(len(x)):
        out[rows] = (x[rows] - mean) @ directions.T
    return out
