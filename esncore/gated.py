"""A readout that first estimates the distortion and then undoes it. Our extension."""

from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from esncore.arrays import Array
from esncore.readout import ridge_regression
from esncore.sequences import read_sequences

Chunk = tuple[Array, Array, Array, Array]
_MAX_CLASSES = 50


class GatedReadout(BaseEstimator):
    """p(t) = softmax(sharpness · A x(t)),  ŷ(t) = B (p(t) ⊗ u(t)), each with a constant term.

    No linear readout can "undo this shift", which is a product of the shift and the input. Here
    A is a ridge regression from the states onto the one-hot value of the distortion, and B one
    from the products onto the target. Both are closed-form and use step t alone.

    This is not in Šakėnas (2010), and unlike its method it must be told the distortion's value
    for the training data. It never needs it afterwards.

    Parameters
    ----------
    sharpness : float
        How firmly the gate commits to its likeliest value; 0 ignores the states.
    ridge : float
        The penalty of both regressions, as a share of their inputs' mean variance.

    Attributes
    ----------
    classes_ : (C,) ndarray
        The distortion's values.
    gate_, mixer_ : Readout
        A and B.
    """

    def __init__(self, sharpness: float = 8.0, *, ridge: float = 1e-6) -> None:
        self.sharpness = sharpness
        self.ridge = ridge

    def fit(self, x: Any, u: Any, target: Any, values: Any) -> Self:
        """States (T, N), the input to correct (T, D), target (T, E) and distortion values (T,)."""
        chunk = _tables(x, u, target, values)
        if chunk[3].shape[1] != 1 or len(classes := np.unique(values)) > _MAX_CLASSES:
            raise ValueError(
                f"values must be one of at most {_MAX_CLASSES} numbers for each step; round them."
            )
        return self.fit_chunks(lambda: [(chunk[0], chunk[1], chunk[2], np.ravel(values))], classes)

    def fit_chunks(self, chunks: Callable[[], Iterable[Chunk]], classes: Array) -> Self:
        """As `fit`, in bounded memory: `chunks()` gives its four arrays in pieces, twice over."""
        for name, value in self.get_params().items():
            if not (isinstance(value, Real) and 0 <= float(value) < np.inf):
                raise ValueError(f"{name} must be a number of 0 or more, not {value!r}.")
        self.classes_ = np.asarray(classes)
        one_hot = ((x, values[:, None] == self.classes_) for x, _, _, values in chunks())
        self.gate_ = ridge_regression(one_hot, self.ridge)
        gated = ((self._products(x, u), target) for x, u, target, _ in chunks())
        self.mixer_ = ridge_regression(gated, self.ridge)
        return self

    def predict_proba(self, x: Any) -> Array:
        """(T, C): the belief in each of `classes_`."""
        check_is_fitted(self)
        (states,) = _tables(x)
        _check_width("x", states.shape[1], len(self.gate_.state_mean))
        return np.asarray(softmax(self.sharpness * self.gate_.predict(states), axis=1))

    def predict(self, x: Any, u: Any) -> Array:
        """(T, E), from states (T, N) and the input to correct (T, D)."""
        check_is_fitted(self)
        states, inputs = _tables(x, u)
        _check_width("u", inputs.shape[1], len(self.mixer_.state_mean) // len(self.classes_))
        return self.mixer_.predict(self._products(states, inputs)).astype(states.dtype)

    def _products(self, x: Array, u: Array) -> Array:
        return np.reshape(self.predict_proba(x)[:, :, None] * u[:, None, :], (len(u), -1))


def _tables(*arrays: Any) -> list[Array]:
    tables = [read_sequences(array).steps for array in arrays]
    if len(set(lengths := [len(table) for table in tables])) > 1:
        raise ValueError(f"The arrays have {lengths} steps; give each one row for every step.")
    return tables


def _check_width(name: str, width: int, fitted: int) -> None:
    if width != fitted:
        raise ValueError(f"{name} has {width} columns but had {fitted} in fit; give the same ones.")
