"""Means, covariances and cross-covariances that accumulate in chunks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
from scipy.linalg import lapack

from esncore.arrays import Array

BLOCK = 2048
# float32 products are kept if every direction has this share of the columns' variance. Whitened
# covariances are then right to 1e-3; at the digit paper's settings, to 2e-4.
_FAINTEST_TO_WHITEN = 1e-5
# A regression hardly depends on its faintest directions: its NRMSE moves by less than 1e-3.
_FAINTEST_TO_REGRESS = 5e-7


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
        scatter = np.outer(gap, gap * (self.weight * share))
        scatter += self.scatter
        scatter += other.scatter
        return Moments(weight, self.mean + gap * share, scatter)

    def faded(self, factor: float) -> "Moments":
        return Moments(self.weight * factor, self.mean, self.scatter * factor)


def moments(
    x: Array,
    other: Array | None = None,
    combine: np.ufunc = np.add,
    weights: Array | None = None,
    faintest: float = _FAINTEST_TO_WHITEN,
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

    def gather(dtype: Any) -> Moments | None:
        origin = centred(slice(-256, None), dtype, 0.0).mean(axis=0)
        weight, total, scatter = 0.0, np.zeros(width), np.zeros((width, width))
        for rows in blocks(len(x)):
            block = centred(rows, dtype, origin)
            roots = np.ones(len(block), dtype)
            if weights is not None:
                roots = np.sqrt(weights[rows])
                block *= roots[:, None]
            weight += float(roots @ roots)
            total += roots @ block
            scatter += block.T @ block
            # The first block foretells the verdict, though few rows make faint directions fainter.
            is_trial = dtype == np.float32 and rows.start == 0 and rows.stop < len(x)
            if is_trial and not _resolved(scatter, scatter, faintest * (1 - width / BLOCK) ** 2):
                return None
        around_mean = scatter - np.outer(total, total / weight)
        if dtype == np.float32 and not _resolved(around_mean, scatter, faintest):
            return None
        return Moments(weight, origin + total / weight, around_mean)

    width = x.shape[1]
    is_large = width >= 128 and len(x) >= 3 * width
    is_single = all(part.dtype == np.float32 for part in (x, other) if part is not None)
    with np.errstate(over="ignore", invalid="ignore"):
        found = gather(np.float32) if is_large and is_single and weights is None else None
        found = found or gather(np.float64)
    if found is None or not np.isfinite(found.scatter).all():
        raise ValueError("The values are too large to square; divide them by a constant first.")
    return found


@dataclass(frozen=True)
class CrossMoments:
    """How states (T, N) vary with targets (T, D): both means, and scatters around them.

    `cross` (N, D) is the cross-covariance times the weight, and `target_scatter` is summed over
    the target's channels. They add as `Moments` do.
    """

    weight: float
    state_mean: Array
    target_mean: Array
    cross: Array
    target_scatter: float

    def __add__(self, other: "CrossMoments") -> "CrossMoments":
        weight = self.weight + other.weight
        share = other.weight / weight
        dx, dy = other.state_mean - self.state_mean, other.target_mean - self.target_mean
        return CrossMoments(
            weight,
            self.state_mean + share * dx,
            self.target_mean + share * dy,
            np.outer(dx, dy * (self.weight * share)) + self.cross + other.cross,
            self.target_scatter + other.target_scatter + float(dy @ dy) * self.weight * share,
        )


def cross_moments(target: Array, *runs: Array) -> CrossMoments:
    """Of one or more runs of states that all have this target."""
    mean = target.mean(axis=0, dtype=np.float64)
    # A column of ones sums the states in the same product.
    columns = np.column_stack([target - mean, np.ones(len(target))])
    sums = np.zeros((columns.shape[1], runs[0].shape[1]))
    for rows in blocks(len(target)):
        states = runs[0][rows].astype(np.float64)
        for run in runs[1:]:
            states += run[rows]
        sums += columns[rows].T @ states
    weight = len(runs) * len(target)
    target_scatter = len(runs) * float(np.square(columns[:, :-1]).sum())
    # The centred target sums to zero only up to rounding, which whitening would magnify.
    cross = sums[:-1].T - np.outer(sums[-1], columns[:, :-1].mean(axis=0))
    return CrossMoments(weight, sums[-1] / weight, mean, cross, target_scatter)


# All that a linear regression needs to know of its states and targets.
Summary = tuple[Moments, CrossMoments]


def summarise(chunks: Iterable[tuple[Array, Array]]) -> Summary:
    """The summary of chunks of (states, target)."""
    return pool(
        (moments(x, faintest=_FAINTEST_TO_REGRESS), cross_moments(target, x))
        for x, target in chunks
    )


def summarise_quickly(states: Array, *targets: Array) -> list[Summary]:
    """One summary for each target, multiplied in the states' own float type.

    That is exact enough under a ridge, which hides the faint directions.
    """

    def centred(values: Array) -> tuple[Array, Array]:
        mean = values.sum(axis=0) / len(values)
        return mean.astype(np.float64), values - mean

    count, (mean, x) = len(states), centred(states)
    shared = Moments(count, mean, x.T @ x)
    return [
        (shared, CrossMoments(count, mean, target_mean, x.T @ y, float(np.vdot(y, y))))
        for target_mean, y in map(centred, targets)
    ]


def pool(parts: Iterable[Summary]) -> Summary:
    """The summary of all the parts' rows together."""
    return reduce(lambda total, part: (total[0] + part[0], total[1] + part[1]), parts)


def _resolved(scatter: Array, products: Array, faintest: float) -> bool:
    """Whether every direction of `scatter` has that share of the `products` that were rounded."""
    squares = np.diag(products)
    if not np.all((squares > 1e-25) & (squares < 1e35)):
        return False
    lowered = scatter.copy()
    lowered[np.diag_indices_from(lowered)] -= faintest * squares
    try:
        np.linalg.cholesky(lowered.T)
    except np.linalg.LinAlgError:
        return False
    return True


def invert_lower(factor: Array) -> Array:
    """The inverse of a lower triangular matrix.

    scipy runs on a BLAS of its own, whose idle threads then take the cores from numpy's for a
    while. Only a large matrix repays that, so a smaller one is inverted by halves in numpy.
    """
    if len(factor) > 800:
        return np.asarray(lapack.dtrtri(factor, lower=1)[0])
    if len(factor) <= 32:
        return np.asarray(np.linalg.inv(factor.T).T)  # an upper triangle is never pivoted
    half, inverse = len(factor) // 2, np.zeros_like(factor)
    inverse[:half, :half] = top = invert_lower(factor[:half, :half])
    inverse[half:, half:] = bottom = invert_lower(factor[half:, half:])
    inverse[half:, :half] = -(bottom @ factor[half:, :half] @ top)
    return inverse
