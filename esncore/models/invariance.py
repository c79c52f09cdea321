"""Distortion-invariant features (Šakėnas 2010, section 2)."""

import math
from copy import copy
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from esncore.arrays import Array
from esncore.models.base import Transformer
from esncore.models.rules import NONE, Rule, positive, whole
from esncore.models.sequences import Sequences, read_aligned, refuse_moved_columns
from esncore.numerics.moments import FAINTEST_TO_REGRESS, FAINTEST_TO_WHITEN, Moments, pair_moments
from esncore.numerics.whitening import column_scales, project, whitening_matrix

# With fewer steps for each direction in the data, even unrelated views score close to 0.
MIN_STEPS_PER_RANK = 2


@dataclass(frozen=True)
class Solution:
    """Z (rank, N), all of P (rank, rank), their product and the scores (rank,)."""

    whitening: Array
    projection: Array
    directions: Array
    scores: Array


class InvariantFeatures(Transformer):
    """y = P Z (x - mean), minimising <(y - ỹ)²> with zero mean, unit variance and no correlation.

    x and x̃ are two views of one thing, such as a reservoir's states for a signal and for its
    distorted copy. Z whitens both together, and P holds the directions in which their whitened
    difference varies least: Eqs. 3 to 6 and steps 2 to 8 of Šakėnas (2010). With x̃(t) = x(t+1)
    this is slow feature analysis. Step 6 centres y - ỹ, so a difference that is the same at every
    step costs nothing: the distortion must vary within the training data.

    Departures from the paper: covariances are divided by the number of steps, as Eq. 5 needs.
    The mean is also removed at readout. Z whitens the standardised columns, by Cholesky at full
    rank; it differs from the SVD's by a rotation that P undoes. Directions lost in rounding are
    cut. Each feature's sign makes it correlate positively with the sum of those columns.

    Parameters
    ----------
    n_components : int or None
        K, how many features `transform` gives, or fewer if the rank is lower. None gives all.
    half_life : float or None
        Forgetting: a step counts half as much once this many more have come. None never forgets.

    Attributes
    ----------
    components_ : (K, N) ndarray
        P Z, most invariant first.
    scores_ : (rank,) ndarray
        Every feature's variance of y - ỹ: 0 is invariant, 2 is unrelated between the views.
        All are NaN while `partial_fit` has seen fewer than two steps for each direction.
    chance_score_ : float
        About the lowest score that unrelated noise reaches with as many steps and directions.
    whitening_ : (rank, N) ndarray
    projection_ : (K, rank) ndarray
    mean_ : (N,) ndarray
    rank_ : int
        The number of independent directions in the data.
    n_components_, n_features_in_, n_samples_seen_ : int
    """

    _rules: ClassVar[dict[str, Rule]] = {
        "n_components": whole() | NONE,
        "half_life": positive() | NONE,
    }
    _unused_by_fit = ("n_components",)

    def __init__(self, n_components: int | None = None, *, half_life: float | None = None) -> None:
        self.n_components = n_components
        self.half_life = half_life

    def fit(self, x: Any, x_tilde: Any) -> Self:
        """Learn from two views, each (T, N), (B, T, N) or a list of (T, N), paired step by step."""
        first, second = _read_pair(x, x_tilde)
        if len(first.steps) < first.width:
            raise ValueError(
                f"x has {len(first.steps)} samples (steps) of {first.width} columns, so some "
                "features would be invariant by chance; put time first, or give more steps."
            )
        return self._add(first, second, fresh=True).require_enough_steps()

    def partial_fit(self, x: Any, x_tilde: Any) -> Self:
        """Add a chunk. Any chunking gives what `fit` gives; the solving waits until first use."""
        return self._add(*_read_pair(x, x_tilde), fresh=not self.__sklearn_is_fitted__())

    @classmethod
    def for_readout(cls, x: Any, x_tilde: Any) -> Self:
        """A first `partial_fit` that keeps to float32 for longer: the features are white to 1%."""
        return cls()._add(*_read_pair(x, x_tilde), fresh=True, faintest=FAINTEST_TO_REGRESS)

    @classmethod
    def from_moments(cls, total: Moments, gap: Moments, dtype: Any) -> Self:
        """As if fitted on views of that float type, whose sum and difference had these moments."""
        fitted = cls()
        fitted._keep(total, gap, round(total.weight), float(np.finfo(dtype).eps))
        fitted._mark_fitted(None)
        return fitted

    def merged(self, later: Self) -> Self:
        """A copy that has also seen what `later` has, so that chunks can be fitted side by side."""
        both, kept = copy(self), self._kept_after(later.n_samples_seen_)
        both.sum_ = self.sum_.faded(kept) + later.sum_
        both.difference_ = self.difference_.faded(kept) + later.difference_
        both.n_samples_seen_ = self.n_samples_seen_ + later.n_samples_seen_
        both.resolution_, both.solution_ = max(self.resolution_, later.resolution_), None
        return both

    def require_enough_steps(self) -> Self:
        """Raise a ValueError, and forget the data, if it was too short for scores to mean much."""
        if not self.has_enough_steps_:
            message = (
                f"{self._effective_steps():.0f} samples (steps) are too few for {self.rank_} "
                "directions, so some features would be invariant by chance; give at least "
                f"{MIN_STEPS_PER_RANK * self.n_features_in_} steps, or fewer units."
            )
            if self._effective_steps() < self.n_samples_seen_:
                message = f"With half_life={self.half_life}, the remembered {message}"
            del self.fitted_params_
            raise ValueError(message)
        return self

    def transform(self, x: Any) -> Any:
        """The features: (T, N) -> (T, K), and likewise for a batch or a list."""
        sequences = self._read(x)
        return self._output(sequences, project(sequences.steps, self.mean_, self.components_))

    def fit_transform(self, x: Any, x_tilde: Any) -> Any:
        return self.fit(x, x_tilde).transform(x)

    def first(self, n_components: int | None) -> Self:
        """A copy that gives only this many features, and shares the solution."""
        self._solved()
        shortened = copy(self)
        shortened.n_components = n_components
        return shortened

    @property
    def components_(self) -> Array:
        return self._solved().directions[: self.n_components]

    @property
    def projection_(self) -> Array:
        return self._solved().projection[: self.n_components]

    @property
    def whitening_(self) -> Array:
        return self._solved().whitening

    @property
    def scores_(self) -> Array:
        return self._solved().scores if self.has_enough_steps_ else np.full(self.rank_, np.nan)

    @property
    def has_enough_steps_(self) -> bool:
        return MIN_STEPS_PER_RANK * self.rank_ <= self._effective_steps()

    @property
    def chance_score_(self) -> float:
        """The lower edge of Wachter's distribution, which the scores of Gaussian noise follow."""
        ratio = min(self.rank_ / self._effective_steps(), 1)
        return 2 - 2 * math.sqrt(ratio * (2 - ratio))

    @property
    def rank_(self) -> int:
        return len(self._solved().scores)

    @property
    def n_components_(self) -> int:
        return len(self.components_)

    _n_features_out = n_components_

    @property
    def mean_(self) -> Array:
        self._check_fitted()
        return self.sum_.mean / 2

    @property
    def moments_(self) -> Moments:
        """Of both views together, from those of the pair's sum and difference."""
        mean, total, gap = self.mean_, self.sum_, self.difference_
        scatter = total.scatter + gap.scatter + np.outer(gap.mean, gap.mean * gap.weight)
        return Moments(2 * total.weight, mean, scatter / 2)

    def _effective_steps(self) -> float:
        """Under forgetting, Kish's effective sample size tends to twice the total weight."""
        return min(self.n_samples_seen_, 2 * self.sum_.weight)

    def _kept_after(self, n_steps: int) -> float:
        return 1.0 if self.half_life is None else 0.5 ** (n_steps / self.half_life)

    def _add(
        self,
        first: Sequences,
        second: Sequences,
        *,
        fresh: bool,
        faintest: float = FAINTEST_TO_WHITEN,
    ) -> Self:
        self._check_parameters()
        self._check_n_components(first.width)
        if not fresh:
            self._check_columns(first)
        a, b = first.steps, second.steps
        weights = None
        if self.half_life is not None:
            weights = 0.5 ** (np.arange(len(a))[::-1] / self.half_life)
        try:
            total, gap = pair_moments(a, b, weights, faintest)
        except ValueError:  # only now is a pass over the data to find a NaN worth its time
            first.refuse_gaps("'x'")
            second.refuse_gaps("'x_tilde'")
            raise
        n_steps, resolution = len(a), max(float(np.finfo(v.dtype).eps) for v in (a, b))
        if not fresh:
            kept = self._kept_after(n_steps)
            total, gap = self.sum_.faded(kept) + total, self.difference_.faded(kept) + gap
            n_steps, resolution = n_steps + self.n_samples_seen_, max(resolution, self.resolution_)
        self._keep(total, gap, n_steps, resolution)
        self._mark_fitted(first.columns if fresh else getattr(self, "feature_names_in_", None))
        return self

    def _keep(self, total: Moments, gap: Moments, n_steps: int, resolution: float) -> None:
        self.sum_: Moments = total
        self.difference_: Moments = gap
        self.n_samples_seen_: int = n_steps
        self.resolution_: float = resolution
        self.n_features_in_: int = len(total.mean)
        self.solution_: Solution | None = None

    def _solved(self) -> Solution:
        self._check_fitted()
        self._check_n_components(self.n_features_in_)
        if self.solution_ is None:
            self.solution_ = _solve(self.moments_, self.difference_, self.resolution_)
        return self.solution_

    def _check_n_components(self, width: int) -> None:
        if self.n_components is not None and self.n_components > width:
            raise ValueError(
                f"n_components must be None or from 1 to the {width} columns of the data, "
                f"not {self.n_components!r}."
            )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def _solve(both: Moments, difference: Moments, resolution: float) -> Solution:
    whitening = whitening_matrix(both, resolution)
    if len(whitening) == 0:
        raise ValueError("The data is constant, so it has no features; give steps that vary.")
    scores, vectors = np.linalg.eigh(whitening @ difference.covariance @ whitening.T)
    # A smooth function of the data, unlike "the largest weight is positive", which jumps about.
    reference = whitening @ (both.covariance @ (1 / column_scales(both, resolution)))
    projection = (vectors * np.where(reference @ vectors < 0, -1, 1)).T
    return Solution(whitening, projection, projection @ whitening, np.maximum(scores, 0))


def _read_pair(x: Any, x_tilde: Any) -> tuple[Sequences, Sequences]:
    if x_tilde is None:
        raise ValueError("x_tilde is missing; give a second view of x, such as a distorted run.")
    first, second = read_aligned({"x": x, "x_tilde": x_tilde}, check_finite=False).values()
    if first.width != second.width:
        raise ValueError(
            f"x has {first.width} columns but x_tilde has {second.width}; "
            "give two views with the same columns."
        )
    refuse_moved_columns(first.columns, second.columns)
    return first, second
