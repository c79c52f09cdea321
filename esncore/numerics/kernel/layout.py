"""A reservoir's numbers, laid out in the order in which the loops read them."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from esncore.arrays import Array
from esncore.numerics.kernel.tiles import block_size
from esncore.numerics.kernel.vectors import VECTOR_BYTES
from esncore.numerics.weights import Matrix, as_dense

# Below this leak rate, float32 would round away too much of each small step.
_SLOW_LEAK = 0.05


class Blocks(NamedTuple):
    """Tables of shape (blocks, terms, units in a block), padded with zeros."""

    bias: Array
    input_weights: Array
    weights: Array
    sources: Array
    leak: Array
    is_dense: bool
    is_slow: bool


class Feedback(NamedTuple):
    """A readout from the states, in blocks, and from the earlier outputs at the offsets `taps`.

    `zeros` and `sums` are one block long, and are where the sum over the states starts and ends.
    """

    state_weights: Array
    state_mean: Array
    tap_weights: Array
    taps: Array
    constant: Array
    zeros: Array
    sums: Array


class Workspace(NamedTuple):
    """One thread's input, states and rounding errors, and where each lane is and stops."""

    u: Array
    x: Array
    new: Array
    dropped: Array
    rows: Array
    stops: Array


@dataclass
class Layout:
    """The terms of the update, and the float type to run it in."""

    weights: Matrix
    input_weights: Array
    bias: Array
    leak: float
    dtype: np.dtype[Any]
    _layouts: dict[bool, Blocks] = field(default_factory=dict)

    def __post_init__(self) -> None:
        # The loops check no bounds, and users may put in weights of their own.
        n_units = self.n_units
        if self.weights.shape != (n_units, n_units) or len(self.input_weights) != n_units:
            raise ValueError(
                f"weights_ {self.weights.shape}, input_weights_ {self.input_weights.shape} and "
                f"bias_ {self.bias.shape} disagree on the number of units; fit again."
            )

    @property
    def n_units(self) -> int:
        return len(self.bias)

    @property
    def n_lanes(self) -> int:
        return VECTOR_BYTES // self.dtype.itemsize

    def blocks(self, in_lanes: bool) -> Blocks:
        if in_lanes not in self._layouts:
            size = block_size(1 + in_lanes, self.dtype.itemsize)
            # A product with a zero is cheaper than a look-up, most of all for one sequence.
            look_up_cost = 2 if in_lanes else 40 // self.dtype.itemsize
            is_dense = self.n_units**2 <= look_up_cost * self.weights.size
            values, sources = _full_rows(self.weights) if is_dense else _short_rows(self.weights)
            self._layouts[in_lanes] = Blocks(
                _in_blocks(self.bias[:, None], size, self.dtype),
                _in_blocks(self.input_weights, size, self.dtype),
                _in_blocks(values, size, self.dtype),
                _in_blocks(sources, size, np.uint32),
                np.full(size, self.leak, self.dtype),
                bool(is_dense),
                bool(self.leak < _SLOW_LEAK and self.dtype == np.float32),
            )
        return self._layouts[in_lanes]

    def feedback(self, weights: Array, mean: Array, constant: Array, taps: Array) -> Feedback:
        """For the readout `weights` (features - `mean`) + `constant`, with the states first."""
        size, n_units = block_size(1, self.dtype.itemsize), self.n_units
        if weights.shape != (len(constant), n_units + len(taps)):
            raise ValueError("The readout does not fit its reservoir and lags; fit again.")
        zeros, sums = _aligned_zeros((2, size), self.dtype)
        return Feedback(
            _in_blocks(weights[:, :n_units].T, size, self.dtype),
            _in_blocks(mean[:n_units, None], size, self.dtype),
            np.array(weights[:, n_units:], self.dtype, order="C"),
            taps,
            np.asarray(constant - weights[:, n_units:] @ mean[n_units:], self.dtype),
            zeros,
            sums,
        )

    def workspace(self, in_lanes: bool) -> Workspace:
        n_blocks, _, size = self.blocks(in_lanes).bias.shape
        lanes = (self.n_lanes,) * in_lanes
        u = _aligned_zeros((self.input_weights.shape[1], *lanes), self.dtype)
        x, new, dropped = _aligned_zeros((3, n_blocks * size, *lanes), self.dtype)
        rows, stops = np.full((2, self.n_lanes), -1, np.intp)
        return Workspace(u, x, new, dropped, rows, stops)


def _full_rows(weights: Matrix) -> tuple[Array, Array]:
    return as_dense(weights), np.zeros((0, 0))


def _short_rows(weights: Matrix) -> tuple[Array, Array]:
    """Each row's values and their columns, padded to the longest row."""
    rows = sparse.csr_array(weights)
    rows.check_format()
    counts = np.diff(rows.indptr)
    filled = np.arange(counts.max()) < counts[:, None]
    values, sources = np.zeros(filled.shape), np.zeros(filled.shape, np.uint32)
    values[filled], sources[filled] = rows.data, rows.indices
    return values, sources


def _in_blocks(table: Array, size: int, dtype: Any) -> Array:
    """(units, terms) -> (blocks, terms, size)."""
    (n_full, rest), n_terms = divmod(len(table), size), table.shape[1]
    blocks = _aligned_zeros((n_full + (rest > 0), n_terms, size), dtype)
    blocks[:n_full] = table[: n_full * size].reshape(n_full, size, n_terms).swapaxes(1, 2)
    blocks[n_full:, :, :rest] = table[n_full * size :].T
    return blocks


def _aligned_zeros(shape: tuple[int, ...], dtype: Any) -> Array:
    """A vector that straddles two cache lines takes twice as long to load."""
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(n_bytes + VECTOR_BYTES, np.uint8)
    return np.ndarray(shape, dtype, raw, -raw.ctypes.data % VECTOR_BYTES)
