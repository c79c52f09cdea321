"""Distortion-invariant features (Šakėnas 2010, section 2)."""

from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from esncore.arrays import Array
from esncore.models.columns import (
    check_columns,
    column_names,
    refuse_moved_columns,
    remember_columns,
)
from esncore.models.sequences import Sequences, read_sequences, refuse_gaps
from esncore.numerics.moments import Moments, moments
from esncore.numerics.whitening import column_scales, project, whitening_matrix


@dataclass(frozen=True)
class Solution:
    """Z (rank, N), all of P (rank, rank), their product and the scores (rank,)."""

    whitening: Array
    projection: Array
    directions: Array
    scores: Array


class InvariantFeatures(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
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
    whitening_ : (rank, N) ndarray
    projection_ : (K, rank) ndarray
    mean_ : (N,) ndarray
    rank_ : int
        The number of independent directions in the data.
    n_components_, n_features_in_, n_samples_seen_ : int
    """

    def __init__(self, n_components: int | None = None, *, half_life: float | None = None) -> None:
        self.n_components = n_components
        self.half_life = half_life

    def fit(self, x: Any, x_tilde: Any) -> Self:
        """Learn from two views, each (T, N), (B, T, N) or a list of (T, N), paired step by step."""
        self._add(x, x_tilde, fresh=True)._solved()
        return self

    def partial_fit(self, x: Any, x_tilde: Any) -> Self:
        """Add a chunk. Any chunking gives what `fit` gives; the solving waits until first use."""
        return self._add(x, x_tilde, fresh=not self.__sklearn_is_fitted__())

    def transform(self, x: Any) -> Any:
        """The features: (T, N) -> (T, K), and likewise for a batch or a list."""
        components, sequences = self.components_, read_sequences(x)
        self._check_width(sequences)
        check_columns(self, x)
        return sequences.restore(project(sequences.steps, self.mean_, components))

    def fit_transform(self, x: Any, x_tilde: Any) -> Any:
        return self.fit(x, x_tilde).transform(x)

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.array([f"invariant{k}" for k in range(self.n_components_)], dtype=object)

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
        return self._solved().scores

    @property
    def rank_(self) -> int:
        return len(self.scores_)

    @property
    def n_components_(self) -> int:
        return len(self.components_)

    @property
    def mean_(self) -> Array:
        check_is_fitted(self)
        return self.sum_.mean / 2

    @property
    def moments_(self) -> Moments:
        """Of both views together, from those of the pair's sum and difference."""
        mean, total, gap = self.mean_, self.sum_, self.difference_
        scatter = total.scatter + gap.scatter + np.outer(gap.mean, gap.mean * gap.weight)
        return Moments(2 * total.weight, mean, scatter / 2)

    def _add(self, x: Any, x_tilde: Any, *, fresh: bool) -> Self:
        first, second = _read_pair(x, x_tilde)
        refuse_moved_columns(names := column_names(x), x_tilde)
        if not fresh:
            self._check_width(first)
            check_columns(self, x)
        a, b = first.steps, second.steps
        self._check_parameters(a.shape[1])
        weights = None
        if self.half_life is not None:
            weights = 0.5 ** (np.arange(len(a))[::-1] / self.half_life)
        try:
            total = moments(a, b, np.add, weights)
            gap = moments(a, b, np.subtract, weights)
        except ValueError:  # only now is a pass over the data to find a NaN worth its time
            refuse_gaps(first)
            refuse_gaps(second)
            raise
        n_steps, resolution = len(a), max(float(np.finfo(v.dtype).eps) for v in (a, b))
        if not fresh:
            kept = 1.0 if self.half_life is None else 0.5 ** (n_steps / self.half_life)
            total, gap = self.sum_.faded(kept) + total, self.difference_.faded(kept) + gap
            n_steps, resolution = n_steps + self.n_samples_seen_, max(resolution, self.resolution_)
        self.sum_: Moments = total
        self.difference_: Moments = gap
        self.n_samples_seen_: int = n_steps
        self.resolution_: float = resolution
        self.n_features_in_: int = a.shape[1]
        self.solution_: Solution | None = None
        if fresh:
            remember_columns(self, names)
        return self

    def _solved(self) -> Solution:
        check_is_fitted(self)
        self._check_parameters(self.n_features_in_)
        if self.solution_ is None:
            self.solution_ = _solve(self.moments_, self.difference_, self.resolution_)
        return self.solution_

    def _check_width(self, sequences: Sequences) -> None:
        if (width := sequences.steps.shape[1]) != self.n_features_in_:
            raise ValueError(
                f"The data has {width} columns but the features were fitted on "
                f"{self.n_features_in_}; put time first and units last, or fit again."
            )

    def _check_parameters(self, width: int) -> None:
        count, half_life = self.n_components, self.half_life
        if count is not None and not (isinstance(count, Integral) and 1 <= count <= width):
            raise ValueError(
                f"n_components must be None or a whole number from 1 to the {width} columns "
                f"of the data, not {count!r}."
            )
        if half_life is not None and not (isinstance(half_life, Real) and half_life > 0):
            raise ValueError(f"half_life must be None or a number above 0, not {half_life!r}.")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "sum_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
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
    first, second = (read_sequences(view, check_finite=False) for view in (x, x_tilde))
    if first.steps.shape != second.steps.shape:
        raise ValueError(
            f"x has {first.steps.shape} steps and columns but x_tilde has {second.steps.shape}; "
            "give two views of the same steps."
        )
    if not np.array_equal(first.bounds, second.bounds):
        raise ValueError("x and x_tilde are cut into different sequences; pair them one to one.")
    return first, second
