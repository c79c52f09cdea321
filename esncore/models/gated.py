"""A readout that first estimates the distortion and then undoes it. Our extension."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import softmax

from esncore.arrays import Array
from esncore.models.base import Estimator
from esncore.models.readout import Readout, ridge_regression
from esncore.models.rules import Rule, number
from esncore.models.sequences import Sequences, named_columns, read_aligned
from esncore.numerics.moments import Summary, pool, summarise
from esncore.numerics.parallel import two_at_a_time
from esncore.numerics.whitening import project

Chunk = tuple[Array, Array, Array, Array]
_MAX_CLASSES = 50


class GatedReadout(Estimator):
    """p(t) = softmax(sharpness · (A x(t) + a)),  ŷ(t) = B (p(t) ⊗ u(t)) + bᵀ p(t).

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
        The penalty of both regressions, as a share of each input column's variance.

    Attributes
    ----------
    classes_ : (C,) ndarray
        The distortion's values.
    gate_, mixer_ : Readout
        A with a, and B with b as its `target_mean`: E constants for each value in turn.
    """

    _rules: ClassVar[dict[str, Rule]] = {"sharpness": number(), "ridge": number()}

    def __init__(self, sharpness: float = 8.0, *, ridge: float = 1e-6) -> None:
        self.sharpness = sharpness
        self.ridge = ridge

    def fit(self, x: Any, u: Any, target: Any, values: Any) -> Self:
        """States (T, N), the input to correct (T, D), target (T, E) and distortion values (T,)."""
        given = read_aligned({"x": x, "u": u, "target": target, "values": values})
        states, inputs, wanted, amounts = (each.steps for each in given.values())
        if amounts.shape[1] != 1 or len(classes := np.unique(amounts)) > _MAX_CLASSES:
            raise ValueError(
                f"values must be one of at most {_MAX_CLASSES} numbers for each step; round them."
            )
        self.fit_chunks(lambda: [(states, inputs, wanted, amounts[:, 0])], classes)
        self._mark_fitted(named_columns({name: given[name] for name in ("x", "u")}))
        return self

    def fit_chunks(
        self,
        chunks: Callable[[], Iterable[Chunk]],
        classes: Array,
        *,
        standardize: bool = True,
    ) -> Self:
        """As `fit`, in bounded memory: `chunks()` gives its four arrays in pieces, twice over.

        `standardize=False` suits columns of one unit and a true zero, such as pixels: all get the
        same penalty, and all values of the distortion the same constant.
        """
        self._check_parameters()
        self.classes_ = np.asarray(classes)
        sums, counts = [], []

        def counted() -> Iterator[Chunk]:
            for chunk in chunks():
                sums.append(chunk[1].sum(axis=0, dtype=np.float64))
                counts.append(len(chunk[1]))
                yield chunk

        def for_gate(chunk: Chunk) -> Summary:
            x, _, _, values = chunk
            return summarise([(x, values[:, None] == self.classes_)])

        def for_mixer(chunk: Chunk) -> Summary:
            x, u, target, _ = chunk
            if standardize:
                u = np.column_stack([u - mean, np.ones(len(u))])
            return summarise([(_products(self._posterior(x), u), target)])

        regress = partial(ridge_regression, ridge=self.ridge, standardize=standardize)
        self.gate_ = regress(pool(two_at_a_time(for_gate, counted())))
        mean = np.sum(sums, axis=0) / sum(counts)
        mixer = regress(pool(two_at_a_time(for_mixer, chunks())))
        self.mixer_ = self._for_raw_input(mixer, mean) if standardize else mixer
        self._mark_fitted(None)
        return self

    def predict_proba(self, x: Any) -> Any:
        """(T, C): the probability of each of `classes_`; likewise for a batch or a list."""
        (states,) = self._read(x=x)
        return states.restore(self._posterior(states.steps))

    def predict(self, x: Any, u: Any) -> Any:
        """(T, E) from states (T, N) and the input to correct (T, D); likewise a batch or a list."""
        states, inputs = self._read(x=x, u=u)
        mixer, n_classes = self.mixer_, len(self.classes_)
        posterior = self._posterior(states.steps)
        mixed = project(_products(posterior, inputs.steps), mixer.state_mean, mixer.weights)
        constants = mixer.target_mean.reshape(-1, mixed.shape[1])  # one row, or one for each value
        mixed += posterior @ np.broadcast_to(constants, (n_classes, mixed.shape[1]))
        return states.restore(mixed.astype(states.steps.dtype))

    def _posterior(self, states: Array) -> Array:
        return np.asarray(softmax(self.sharpness * self.gate_.predict(states), axis=1))

    def _for_raw_input(self, fitted: Readout, mean: Array) -> Readout:
        """A mixer that was fitted on p ⊗ [u - mean, 1], rewritten for the raw u."""
        weights = fitted.weights.reshape(len(fitted.weights), len(self.classes_), -1)
        shared = fitted.target_mean - fitted.weights @ fitted.state_mean
        constants = (weights @ np.append(-mean, 1)).T + shared
        slopes = weights[:, :, :-1].reshape(len(weights), -1)
        return Readout(slopes, np.zeros(slopes.shape[1]), constants.ravel())

    def _read(self, **inputs: Any) -> list[Sequences]:
        self._check_fitted()
        widths = {
            "x": len(self.gate_.state_mean),
            "u": len(self.mixer_.state_mean) // len(self.classes_),
        }
        found, columns = read_aligned(inputs), getattr(self, "feature_names_in_", {})
        for name, sequences in found.items():
            sequences.check_columns(widths[name], columns.get(name), "GatedReadout", repr(name))
        return list(found.values())


def _products(posterior: Array, u: Array) -> Array:
    return np.reshape(posterior[:, :, None] * u[:, None, :], (len(u), -1))
