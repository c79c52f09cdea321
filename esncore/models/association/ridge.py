"""Ridge regression from sums that can be collected piece by piece."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
from scipy.linalg import LinAlgError, cho_factor, cho_solve

from esncore.arrays import Array

ALPHAS = np.logspace(-3, 5, 17)


def solve_ridge(gram: Array, cross: Array, ridge: float, dtype: np.dtype[np.floating]) -> Array:
    """(gram + ridge I)⁻¹ cross. The ridge is kept above the rounding noise of sums in `dtype`."""
    noise = float(np.finfo(dtype).eps * np.trace(gram)) / len(gram) ** 0.5
    ridge = max(ridge, noise, 1e-30)
    while np.isfinite(ridge):
        regular = gram.astype(np.float64)
        regular[np.diag_indices_from(regular)] += ridge
        try:
            factor = cho_factor(regular.T, overwrite_a=True, check_finite=False)
        except LinAlgError:
            ridge *= 10
            continue
        return np.ascontiguousarray(cho_solve(factor, cross, check_finite=False), dtype)
    raise ValueError("The data is too large to square; scale it down or standardize it.")


@dataclass(frozen=True)
class Sums:
    """HᵀH and HᵀX, where H's last column is all ones and stands for the intercept."""

    gram: Array
    cross: Array

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(
            np.add(self.gram, other.gram, dtype=np.float64),
            np.add(self.cross, other.cross, dtype=np.float64),
        )

    def centred(self) -> tuple[Array, Array, Array, Array]:
        """The two sums about the means, then the mean state and the mean target."""
        count, state_sum = float(self.gram[-1, -1]), self.gram[-1, :-1].astype(np.float64)
        state, target = state_sum / count, self.cross[-1] / count
        gram = self.gram[:-1, :-1] - np.outer(state_sum, state)
        return gram, self.cross[:-1] - np.outer(state_sum, target), state, target

    def solve(
        self, alphas: Sequence[float], columns: Sequence[slice], dtype: np.dtype[np.floating]
    ) -> Iterator[tuple[Array, Array]]:
        """For each alpha and its columns, weights (N, D) and an unpenalised intercept (D,)."""
        gram, cross, state, target = self.centred()
        for alpha, part in zip(alphas, columns, strict=True):
            weights = solve_ridge(gram, cross[:, part], alpha, dtype)
            yield weights, (target[part] - state @ weights).astype(dtype)


def cross_validated_alphas(folds: Sequence[Sums], columns: Sequence[slice]) -> list[float]:
    """For each run of columns, the one of `ALPHAS` that best predicts each fold from the rest."""
    if len(folds) < 2:
        return [1.0] * len(columns)
    errors = np.zeros((len(columns), len(ALPHAS)))
    for held_out in folds:
        gram, cross, state, target = reduce(add, (f for f in folds if f is not held_out)).centred()
        values, vectors = np.linalg.eigh(gram)
        # In this basis each alpha only shrinks the coordinates, so its error is a quadratic form.
        shrink = 1 / (np.maximum(values, 0) + ALPHAS[:, None])
        basis = np.vstack([vectors, -state @ vectors])
        overlap = basis.T @ held_out.gram @ basis
        fitted = vectors.T @ cross
        wanted = basis.T @ (held_out.cross - np.outer(held_out.gram[-1], target))
        for error, part in zip(errors, columns, strict=True):
            square = overlap * (fitted[:, part] @ fitted[:, part].T)
            error += np.vecdot(shrink @ square, shrink)
            error -= 2 * shrink @ np.vecdot(wanted[:, part], fitted[:, part])
    return [float(alpha) for alpha in ALPHAS[errors.argmin(axis=1)]]
