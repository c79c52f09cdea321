"""Means, covariances and cross-covariances that accumulate in chunks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np
from scipy.linalg import lapack

from esncore import progress
from esncore.arrays import Array

# Gives a fresh array of these rows, in this float type.
_Reader = Callable[[slice, Any], Array]
BLOCK = 2048
# float32 products are kept if every direction has this share of the columns' variance. Whitened
# covariances are then right to 1e-3; at the digit paper's settings, to 2e-4.
FAINTEST_TO_WHITEN = 1e-5
# A regression hardly depends on its faintest directions: its NRMSE moves by a few thousandths.
FAINTEST_TO_REGRESS = 1e-6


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


def moments(x: Array, faintest: float = FAINTEST_TO_WHITEN) -> Moments:
    """The float64 moments of the rows of `x`.

    Large float32 data is multiplied in float32, twice as fast, if the result shows that every
    direction stands well above the rounding. Very slow or noise-free states never do.
    """
    return _sums_of(x, faintest).moments()


def pair_moments(
    a: Array, b: Array, weights: Array | None = None, faintest: float = FAINTEST_TO_WHITEN
) -> tuple[Moments, Moments]:
    """As `moments`, of a + b and of a - b. `weights` has one for each row."""
    total, gap = _pair_sums(a, b, weights, faintest)
    return total.moments(), gap.moments()


def pair_summary(a: Array, b: Array, target: Array) -> tuple[Moments, Moments, "CrossMoments"]:
    """`pair_moments` for a regression, and from the same pass `cross_moments(target, a, b)`."""
    total, gap = _pair_sums(a, b, None, FAINTEST_TO_REGRESS, _centred(target))
    return total.moments(), gap.moments(), total.cross_moments(target, n_runs=2)


def _centred(target: Array) -> Array:
    return np.asarray(target - target.mean(axis=0, dtype=np.float64))


def _sums_of(x: Array, faintest: float, target: Array | None = None) -> "_Sums":
    def copied(rows: slice, dtype: Any) -> Array:
        return x[rows].astype(dtype)

    return _in_single(copied, [x], faintest, target) or _in_double(copied, len(x), None, target)


def _pair_sums(
    a: Array, b: Array, weights: Array | None, faintest: float, target: Array | None = None
) -> tuple["_Sums", "_Sums"]:
    def added(rows: slice, dtype: Any) -> Array:
        return np.asarray(np.add(a[rows], b[rows], dtype=dtype))

    def subtracted(rows: slice, dtype: Any) -> Array:
        return np.asarray(np.subtract(a[rows], b[rows], dtype=dtype))

    total = _in_single(added, [a, b], faintest, target) if weights is None else None
    gap = total and _in_single(subtracted, [a, b], faintest, is_likely=True)
    return (
        total or _in_double(added, len(a), weights, target),
        gap or _in_double(subtracted, len(a), weights),
    )


@np.errstate(over="ignore", invalid="ignore")
def _in_single(
    read: _Reader,
    sources: list[Array],
    faintest: float,
    target: Array | None = None,
    *,
    is_likely: bool = False,
) -> "_Sums | None":
    """None if float32 would not pay, or would round a direction away."""
    n_rows, width = sources[0].shape
    if width < 128 or n_rows < 3 * width or any(each.dtype != np.float32 for each in sources):
        return None
    for place, sums in enumerate(_running_sums(read, n_rows, np.float32, None, target)):
        # The first block foretells the verdict, though few rows make faint directions fainter.
        is_trial = place == 0 and n_rows > BLOCK and not is_likely
        if is_trial and not _resolved(
            sums.products, sums.products, faintest * (1 - width / BLOCK) ** 2
        ):
            return None
    is_fine = np.isfinite(sums.cross).all() and _resolved(sums.scatter, sums.products, faintest)
    return sums if is_fine else None


@np.errstate(over="ignore", invalid="ignore")
def _in_double(
    read: _Reader, n_rows: int, weights: Array | None = None, target: Array | None = None
) -> "_Sums":
    *_, sums = _running_sums(read, n_rows, np.float64, weights, target)
    if not np.isfinite(sums.scatter).all():
        raise ValueError("The values are too large to square; divide them by a constant first.")
    return sums


@dataclass
class _Sums:
    """Of rows less an `origin` near their mean, which would otherwise swamp the digits.

    `cross` (D, N) has their products with a centred target, if there is one.
    """

    origin: Array
    weight: float
    total: Array
    products: Array
    cross: Array

    @cached_property
    def scatter(self) -> Array:
        return np.asarray(self.products - np.outer(self.total, self.total / self.weight))

    def moments(self) -> Moments:
        return Moments(self.weight, self.origin + self.total / self.weight, self.scatter)

    def cross_moments(self, target: Array, n_runs: int = 1) -> "CrossMoments":
        """Where each row was the sum of so many runs' states."""
        centred = _centred(target)
        return CrossMoments(
            n_runs * len(target),
            self.moments().mean / n_runs,
            target.mean(axis=0, dtype=np.float64),
            self.cross.T - np.outer(self.total, centred.mean(axis=0)),
            n_runs * float(np.vdot(centred, centred)),
        )


def _running_sums(
    read: _Reader, n_rows: int, dtype: Any, weights: Array | None, target: Array | None
) -> Iterator[_Sums]:
    """The one `_Sums`, each time that another block has been added."""
    # Under forgetting, only the last rows count.
    sample = slice(None, None, -(-n_rows // 256)) if weights is None else slice(-256, None)
    origin, n_blocks = read(sample, dtype).mean(axis=0), -(-n_rows // BLOCK)
    width, n_targets = len(origin), 0 if target is None else target.shape[1]
    sums = _Sums(origin, 0, np.zeros(width), np.zeros((width, width)), np.zeros((n_targets, width)))
    # Each block takes rows from all over, so that the first is a fair sample.
    for rows in (slice(first, None, n_blocks) for first in range(n_blocks)):
        progress.report("")
        block = read(rows, dtype)
        block -= origin
        roots = np.ones(len(block), dtype)
        if weights is not None:
            roots = np.sqrt(weights[rows])
            block *= roots[:, None]
        sums.weight += float(roots @ roots)
        sums.total += roots @ block
        sums.products += block.T @ block
        if target is not None:
            sums.cross += target[rows].astype(dtype).T @ block
        yield sums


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

    def of(x: Array, target: Array) -> Summary:
        sums = _sums_of(x, FAINTEST_TO_REGRESS, _centred(target))
        return sums.moments(), sums.cross_moments(target)

    return pool(of(*chunk) for chunk in chunks)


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
