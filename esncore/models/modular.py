"""The modular reservoir of Šakėnas (2010, section 2.2)."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

from esncore.arrays import Array
from esncore.models.columns import check_columns, column_names, remember_columns
from esncore.models.invariance import InvariantFeatures
from esncore.models.reservoir import Reservoir
from esncore.models.sequences import read_sequences

# How many modules and how many steps lie between the two members of a pair.
OFFSETS = {"vertical": (1, 0), "horizontal": (0, 1), "diagonal": (1, 1)}


class ModularReservoir(TransformerMixin, BaseEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """yⁱ(t) = P Z (xⁱ(t) - mean), where module i sees `window` channels from channel i · stride.

    All modules share their weights, so neighbours see shifted copies of one input, and a single
    undistorted run gives the pairs. The paper's "30 features" are read as 30 for each module.

    Parameters
    ----------
    reservoir : Reservoir or None
        What every module is a copy of. None is `Reservoir(n_units=50)`.
    window, stride : int
        How many channels a module sees, and how many lie between neighbouring modules. Channels
        after the last whole window are not seen.
    invariance : "vertical", "horizontal" or "diagonal"
        Pairs xⁱ(t) with xⁱ⁺¹(t), with xⁱ(t+1) (slow features) or with xⁱ⁺¹(t+1).
    n_components : int or None
        K, the features of each module. None gives all.
    washout : int
        The steps at the start of each sequence that are not learned from.

    Attributes
    ----------
    channels_ : (M, window) ndarray
        The channels that each module sees.
    reservoir_ : Reservoir
    features_ : InvariantFeatures
    n_features_in_ : int
    """

    def __init__(
        self,
        reservoir: Reservoir | None = None,
        *,
        window: int = 6,
        stride: int = 1,
        invariance: str = "vertical",
        n_components: int | None = None,
        washout: int = 16,
    ) -> None:
        self.reservoir = reservoir
        self.window = window
        self.stride = stride
        self.invariance = invariance
        self.n_components = n_components
        self.washout = washout

    def fit(self, u: Any, y: Any = None) -> Self:
        """Learn from undistorted input: (T, D), (B, T, D) or a list of (T, D)."""
        sequences, names = read_sequences(u), column_names(u)
        width = sequences.steps.shape[1]
        self._check_parameters(width, int(np.diff(sequences.bounds).min()))
        channels = module_channels(width, self.window, self.stride)
        reservoir = Reservoir(50) if self.reservoir is None else clone(self.reservoir)
        reservoir.fit(sequences.steps[:, channels].reshape(-1, self.window))
        features, (down, later) = InvariantFeatures(self.n_components), OFFSETS[self.invariance]
        for steps in np.split(sequences.steps, sequences.bounds[1:-1]):
            x = reservoir.transform(steps[:, channels].swapaxes(0, 1))[:, self.washout :]
            for module in range(len(x) - down):
                features.partial_fit(x[module, : x.shape[1] - later], x[module + down, later:])
        self.channels_, self.reservoir_, self.features_ = channels, reservoir, features
        self.n_features_in_ = width
        remember_columns(self, names)
        return self

    def states(self, u: Any) -> Any:
        """(T, D) -> (T, M · N), one module after another; likewise for a batch or a list."""
        return self._each_module(u, lambda x: x)

    def transform(self, u: Any) -> Any:
        """(T, D) -> (T, M · K), one module after another; likewise for a batch or a list."""
        return self._each_module(u, lambda x: self.features_.transform(x))

    def _each_module(self, u: Any, read_out: Any) -> Any:
        check_is_fitted(self)
        sequences = read_sequences(u)
        if (width := sequences.steps.shape[1]) != self.n_features_in_:
            raise ValueError(
                f"The input has {width} channels but the modules were fitted on "
                f"{self.n_features_in_}; put time first and channels last, or fit again."
            )
        check_columns(self, u)
        parts = []
        for steps in np.split(sequences.steps, sequences.bounds[1:-1]):
            x = self.reservoir_.transform(steps[:, self.channels_].swapaxes(0, 1))
            parts.append(read_out(x).swapaxes(0, 1).reshape(len(steps), -1))
        return sequences.restore(parts[0] if len(parts) == 1 else np.concatenate(parts))

    def _check_parameters(self, width: int, shortest: int) -> None:
        if self.invariance not in OFFSETS:
            raise ValueError(
                f"invariance must be one of {', '.join(OFFSETS)}, not {self.invariance!r}."
            )
        for name, least in (("window", 1), ("stride", 1), ("washout", 0)):
            if not isinstance(value := getattr(self, name), Integral) or int(value) < least:
                raise ValueError(f"{name} must be a whole number from {least} up, not {value!r}.")
        if (needed := self.window + self.stride * OFFSETS[self.invariance][0]) > width:
            raise ValueError(
                f"This window and stride need {needed} channels for {self.invariance} pairs but "
                f"the input has {width}; lower the window or the stride."
            )
        if shortest < self.washout + 2:
            raise ValueError(
                f"A washout of {self.washout} leaves no pairs in a sequence of {shortest} steps; "
                "lower the washout or give longer sequences."
            )


def module_channels(n_channels: int, window: int, stride: int) -> Array:
    """(M, window): the channels that each module sees."""
    return np.add.outer(np.arange(0, n_channels - window + 1, stride), np.arange(window))
