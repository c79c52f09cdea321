"""Draws a reservoir's recurrent weights at spectral radius 1, and remembers the last few draws."""

import threading
from typing import TypeAlias

import numpy as np
from cachetools import LRUCache, cached
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigs

from esncore.arrays import Array
from esncore.numerics.seeding import stream

Matrix: TypeAlias = Array | sparse.csr_array

_ALL_EIGENVALUES_UP_TO = 150
_POWER = 13
_ROUGH_PRODUCTS = 40


def recurrent_weights(n_units: int, fan_in: int | None, radius: float, seed: int) -> Matrix:
    """(N, N) weights with `fan_in` entries a row, or dense for None, at exactly `radius`."""
    return _unit_draw(n_units, fan_in and min(fan_in, n_units), seed) * radius


def as_dense(weights: Matrix) -> Array:
    return np.asarray(weights if isinstance(weights, np.ndarray) else weights.toarray())


def _size(weights: Matrix) -> int:
    return 12 * int(weights.size) + 2048


@cached(LRUCache(64 * 2**20, getsizeof=_size), lock=threading.Lock())
def _unit_draw(n_units: int, fan_in: int | None, seed: int) -> Matrix:
    rng = stream(seed, "recurrent weights")
    if fan_in is None:
        dense = rng.uniform(-1, 1, (n_units, n_units))
        return dense / spectral_radius(dense)
    sources = _sources(n_units, fan_in, rng).ravel()
    starts = np.arange(0, sources.size + 1, fan_in, dtype=np.int32)
    values = rng.uniform(-1, 1, sources.size)
    if fan_in == 1:
        # A bare ring of unequal weights would amplify hugely on the way round.
        return sparse.csr_array((np.copysign(1, values), sources, starts), (n_units, n_units))
    weights = sparse.csr_array((values, sources, starts), (n_units, n_units))
    return weights / spectral_radius(weights)


def _sources(n_units: int, fan_in: int, rng: np.random.Generator) -> Array:
    """(N, fan_in) distinct units that each unit listens to.

    One is its neighbour on a random ring, so every unit reaches every other and no draw,
    however small, has radius 0.
    """
    order = rng.permutation(n_units)
    neighbour = order[np.argsort(order) - 1]
    others = [rng.choice(n_units - 1, fan_in - 1, replace=False) for _ in range(n_units)]
    steps = np.column_stack([np.zeros(n_units, int), np.array(others) + 1])
    return np.sort((neighbour[:, None] + steps) % n_units, axis=1).astype(np.int32)


def spectral_radius(weights: Matrix) -> float:
    """The largest magnitude of an eigenvalue of a random matrix."""
    n_units = weights.shape[0]
    if n_units <= _ALL_EIGENVALUES_UP_TO:
        return float(np.abs(np.linalg.eigvals(as_dense(weights))).max())

    if not isinstance(weights, np.ndarray):
        return _outermost(weights, _POWER, 1e-12)[0]

    # A dense product waits for memory, so search in float32, on the fourth power.
    fourth = np.linalg.matrix_power(weights.astype(np.float32), 4)
    rough, rights = _outermost(fourth, _POWER // 4, 1e-6)
    _, lefts = _outermost(fourth.T, _POWER // 4, 1e-6)
    # In a space that holds both its vectors, an eigenvalue is off by only their errors' product.
    basis = linalg.orth(np.hstack([rights.real, rights.imag, lefts.real, lefts.imag]), 1e-10)
    sizes = np.abs(np.linalg.eigvals(basis.T @ (weights @ basis)))
    return float(sizes[np.abs(sizes - rough**0.25).argmin()])


def rough_spectral_radius(weights: Matrix) -> float:
    """Within about 2%, from how fast repeated products grow. For a radius near 1."""
    vector: Array = stream(0, "eigenvector start").standard_normal(weights.shape[:1])
    sizes = []
    for _ in range(2):
        for _ in range(_ROUGH_PRODUCTS):
            vector = weights @ vector
        sizes.append(np.linalg.norm(vector))
    return float((sizes[1] / sizes[0]) ** (1 / _ROUGH_PRODUCTS))


def _outermost(weights: Matrix, power: int, tolerance: float) -> tuple[float, Array]:
    """The spectral radius, and the eigenvectors of the few largest eigenvalues.

    The eigenvalues crowd the rim of a disc, where ARPACK can settle on the wrong one.
    A power of the matrix pulls them apart.
    """
    n_units = weights.shape[0]
    typical = float(np.sqrt((weights * weights).sum() / n_units))

    def apply(vector: Array) -> Array:
        vector = vector.astype(weights.dtype)
        for _ in range(power):
            vector = weights @ vector / typical
        return vector

    start = stream(0, "eigenvector start").standard_normal(n_units)
    operator = LinearOperator(weights.shape, apply, dtype=np.float64)
    values, vectors = eigs(operator, k=4, ncv=30, v0=start, tol=tolerance)
    return typical * float(np.abs(values).max() ** (1 / power)), vectors
