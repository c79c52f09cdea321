"""Ridge regression, from sums of products or from the rows, and the choice of its penalty."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve, lapack, solve_triangular

from esncore import progress
from esncore.arrays import Array
from esncore.numerics.moments import Summary, pool

ALPHAS = np.logspace(-3, 5, 17)
_QR_BLOCK = 32
_QR_ROWS = 1024


def solve_ridge(gram: Array, cross: Array, ridge: float, dtype: Any = np.float64) -> Array:
    """(gram + ridge I)⁻¹ cross. The ridge is kept above the rounding noise of sums in `dtype`."""
    noise = float(np.finfo(dtype).eps * np.trace(gram)) / len(gram) ** 0.5
    ridge = max(ridge, noise, 1e-30)
    while np.isfinite(ridge):
        # Rounding can make the factoring fail, but not under a ridge far above the noise.
        regular = gram.astype(dtype if ridge > 1000 * noise else np.float64)
        regular[np.diag_indices_from(regular)] += ridge
        try:
            factor, _ = cho_factor(regular.T, overwrite_a=True, check_finite=False)
        except LinAlgError:
            ridge *= 10
            continue
        upper, columns = factor.astype(dtype, copy=False), cross.astype(dtype, order="F")
        solved = cho_solve((upper, False), columns, overwrite_b=True, check_finite=False)
        return np.ascontiguousarray(solved)
    raise ValueError("The data is too large to square; scale it down or standardize it.")


def ridge_path(x: Array, y: Array, ridges: Sequence[float]) -> list[Array]:
    """For each ridge, the w that minimises |x w - y|² + ridge |w|², in float64.

    Squaring x loses half the digits, and with them any ridge near the rounding noise of xᵀx.
    Those ridges are solved by QR, which takes about three times as long.
    """
    n_features, eps = x.shape[1], np.finfo(np.float64).eps
    power = float(np.einsum("ij,ij", x, x))
    if min(ridges) >= 100 * eps * power:
        gram, cross = x.T @ x, x.T @ y
        return [solve_ridge(gram, cross, ridge) for ridge in ridges]
    # With y as its last columns, R holds Qᵀy too. A few rows at a time stay in the cache.
    factor = np.zeros((n_features + y.shape[1],) * 2, order="F")
    for start in range(0, len(x), _QR_ROWS):
        progress.report("")
        rows = slice(start, start + _QR_ROWS)
        factor = _with_rows(factor, np.hstack([x[rows], y[rows]]))
    found = []
    for ridge in ridges:
        root = max(ridge, eps**2 * power / n_features, 1e-300) ** 0.5
        top = _with_rows(factor, root * np.eye(n_features, len(factor)), n_features)[:n_features]
        found.append(solve_triangular(*np.hsplit(top, [n_features]), check_finite=False))
    return found


def _with_rows(factor: Array, rows: Array, n_triangular: int = 0) -> Array:
    """The R of the QR of `factor` stacked on `rows`, of which the last few may be triangular."""
    block = min(_QR_BLOCK, len(factor))
    return np.asarray(lapack.dtpqrt(n_triangular, block, factor, rows, overwrite_b=True)[0])


def cross_validated_alphas(folds: Sequence[Summary], columns: Sequence[slice]) -> list[float]:
    """For each run of columns, the one of `ALPHAS` that best predicts each fold from the rest."""
    if len(folds) < 2:
        return [1.0] * len(columns)
    return [float(alpha) for alpha in ALPHAS[cross_validated_errors(folds, columns).argmin(axis=1)]]


def cross_validated_errors(folds: Sequence[Summary], columns: Sequence[slice]) -> Array:
    """(runs of columns, `ALPHAS`): the squared errors, less a constant of the targets alone."""
    errors = np.zeros((len(columns), len(ALPHAS)))
    for held_out in folds:
        states, train = pool(fold for fold in folds if fold is not held_out)
        test_states, test = held_out
        values, vectors = np.linalg.eigh(states.scatter)
        # In this basis each alpha only shrinks the coordinates, so its error is a quadratic form.
        shrink = 1 / (np.maximum(values, 0) + ALPHAS[:, None])
        offset = (test.state_mean - train.state_mean) @ vectors
        bias = test.target_mean - train.target_mean
        overlap = vectors.T @ test_states.scatter @ vectors + np.outer(offset, offset * test.weight)
        fitted = vectors.T @ train.cross
        wanted = vectors.T @ test.cross + np.outer(offset, bias * test.weight)
        for error, part in zip(errors, columns, strict=True):
            square = overlap * (fitted[:, part] @ fitted[:, part].T)
            error += np.vecdot(shrink @ square, shrink)
            error -= 2 * shrink @ np.vecdot(wanted[:, part], fitted[:, part])
    return errors
