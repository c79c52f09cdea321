"""The modular reservoir of Šakėnas (2010, section 2.2)."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import clone

from esncore.arrays import Array
from esncore.models.base import Transformer
from esncore.models.invariance import InvariantFeatures
from esncore.models.reservoir import Reservoir
from esncore.models.rules import NONE, Rule, one_of, whole
from esncore.models.sequences import Sequences, read_sequences

# How many modules and how many steps lie between the two members of a pair.
OFFSETS = {"vertical": (1, 0), "horizontal": (0, 1), "diagonal": (1, 1)}


class ModularReservoir(Transformer):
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

    _rules: ClassVar[dict[str, Rule]] = {
        "reservoir": Rule(lambda value: isinstance(value, Reservoir), "a Reservoir") | NONE,
        "window": whole(),
        "stride": whole(),
        "invariance": one_of(*OFFSETS),
        "n_components": whole() | NONE,
        "washout": whole(0),
    }
    _unused_by_fit = ("n_components",)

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
        self._check_parameters()
        sequences = read_sequences(u)
        self._check_size(sequences.width, int(sequences.lengths.min()))
        channels = module_channels(sequences.width, self.window, self.stride)
        reservoir = Reservoir(50) if self.reservoir is None else clone(self.reservoir)
        reservoir.set_output(transform="default")
        reservoir.fit(sequences.steps[:, channels].reshape(-1, self.window))
        features, (down, later) = InvariantFeatures(self.n_components), OFFSETS[self.invariance]
        for steps in np.split(sequences.steps, sequences.bounds[1:-1]):
            x = reservoir.transform(steps[:, channels].swapaxes(0, 1))[:, self.washout :]
            for module in range(len(x) - down):
                features.partial_fit(x[module, : x.shape[1] - later], x[module + down, later:])
        features.require_enough_steps()
        self.channels_, self.reservoir_, self.features_ = channels, reservoir, features
        self.n_features_in_ = sequences.width
        self._mark_fitted(sequences.columns)
        return self

    def states(self, u: Any) -> Any:
        """(T, D) -> (T, M · N), one module after another; likewise for a batch or a list."""
        sequences = self._read(u)
        return sequences.restore(self._each_module(sequences, lambda x: x))

    def transform(self, u: Any) -> Any:
        """(T, D) -> (T, M · K), one module after another; likewise for a batch or a list."""
        sequences = self._read(u)
        features = self.features_.first(self.n_components)
        return self._output(sequences, self._each_module(sequences, features.transform))

    @property
    def _n_features_out(self) -> int:
        return len(self.channels_) * self.features_.first(self.n_components).n_components_

    def _each_module(self, sequences: Sequences, read_out: Callable[[Array], Array]) -> Array:
        parts = []
        for steps in np.split(sequences.steps, sequences.bounds[1:-1]):
            x = self.reservoir_.transform(steps[:, self.channels_].swapaxes(0, 1))
            parts.append(read_out(x).swapaxes(0, 1).reshape(len(steps), -1))
        return parts[0] if len(parts) == 1 else np.concatenate(parts)

    def _check_size(self, width: int, shortest: int) -> None:
        if (needed := self.window + self.stride * OFFSETS[self.invariance][0]) > width:
            raise ValueError(
                f"This window and stride need {needed} channels for {self.invariance} pairs but "
                f"the input has {width} feature(s); lower the window or the stride."
            )
        if shortest < self.washout + 2:
            raise ValueError(
                f"A washout of {self.washout} leaves no pairs in a sequence of {shortest} samples; "
                "lower the washout or give longer sequences."
            )


def module_channels(n_channels: int, window: int, stride: int) -> Array:
    """(M, window): the channels that each module sees."""
    return np.add.outer(np.arange(0, n_channels - window + 1, stride), np.arange(window))
