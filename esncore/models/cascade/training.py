"""Fits the cascade's layers one after another, each to the error that the others leave."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from esncore.arrays import Array
from esncore.models.cascade.features import Features, FilteredInput, Signals
from esncore.models.cascade.layer import Layer, Regression, split_signals


@dataclass
class Training:
    """Batches with their (B, T, E) targets, and the layers so far. `alpha` is None for auto."""

    signals: list[Signals]
    targets: list[Array]
    alpha: float | None
    layers: list[Layer] = field(default_factory=list)
    _last: Regression | None = None

    def current(self, *, by_channel: bool = False) -> list[Signals]:
        """The signals after the layers so far. The last layer of all never has to run."""
        if self._last:
            estimates, self._last = self._last.estimates(self.layers[-1]), None
            is_linear = all(isinstance(each, FilteredInput) for each in self.layers[-1].features)
            self.signals = [
                Signals(old.u, estimate if is_linear else old.linear, estimate)
                for old, estimate in zip(self.signals, estimates, strict=True)
            ]
        return list(map(split_signals, self.signals)) if by_channel else self.signals

    def error(self) -> float:
        """The mean square of what is left."""
        misses = [t - each.estimate for t, each in zip(self.targets, self.current(), strict=True)]
        return float(np.nanmean(np.square(np.concatenate([miss.ravel() for miss in misses]))))

    def add(self, features: Sequence[Features], folds: list[Array], *, by_channel: bool) -> None:
        found = self._regression(features, folds, by_channel)
        self.layers.append(found.layer(found.best_alpha()[1] if self.alpha is None else self.alpha))

    def add_linear(self, poles: Array, folds: list[Array], *, by_channel: bool) -> Array:
        """Gives the poles that were kept: a long memory needs more data than some series have."""
        found = self._regression([FilteredInput(poles)], folds, by_channel)
        if self.alpha is not None:
            self.layers.append(found.layer(self.alpha))
            return poles
        n_outputs = 1 if by_channel else self.targets[0].shape[2]
        n_inputs = 1 if by_channel else self.signals[0].u.shape[2]
        place = np.concatenate([np.zeros(n_outputs), np.tile(np.arange(len(poles)), n_inputs)])
        counts = sorted({min(count, len(poles)) for count in (1, 2, 4, 8, 16, len(poles))})
        tried = {count: found.best_alpha(np.flatnonzero(place < count)) for count in counts}
        count = min(counts, key=lambda count: tried[count][0])
        layer = found.layer(tried[count][1], np.flatnonzero(place < count))
        if count < len(poles):
            layer = replace(layer, features=(FilteredInput(poles[:count]),))
        self.layers.append(layer)
        return poles[:count]

    def _regression(
        self, features: Sequence[Features], folds: list[Array], by_channel: bool
    ) -> Regression:
        if self.alpha is not None:
            folds = [np.minimum(each, 0) for each in folds]
        signals = self.current()
        self._last = Regression(features, signals, self.targets, folds, by_channel=by_channel)
        return self._last
