"""A fitted digits run as one model, from distorted columns of pixels to clean ones."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.models.gated import GatedReadout
from esncore.models.modular import ModularReservoir
from esncore.models.readout import Readout
from esncore.models.reservoir import Reservoir
from esncore.models.sequences import read_sequences


def outline(u: Array, ink_power: float, middle_gain: float, edge_rows: int) -> Array:
    """Strengthens faint ink and dims the middle rows, since a digit's edges show its shift."""
    outlined = np.maximum(u, 0) ** ink_power
    outlined[:, edge_rows:-edge_rows] *= middle_gain
    return np.asarray(outlined)


@dataclass(frozen=True)
class DigitModel:
    """The last three fields are the arguments of `outline`, which only a gated readout uses."""

    reservoir: Reservoir | ModularReservoir
    readout: Readout | GatedReadout
    delay: int
    ink_power: float = 1.0
    middle_gain: float = 1.0
    edge_rows: int = 0

    def predict(self, u: Any) -> Any:
        """(T, rows) -> (T, rows), with ink from 0 to 1; likewise for a batch or a list.

        Row t of the result is the clean column `delay` steps before t.
        """
        strips = read_sequences(u)
        each = np.split(strips.steps, strips.bounds[1:-1])
        return strips.restore(np.concatenate([self.read_out(self.states(c), c) for c in each]))

    def states(self, columns: Array) -> Array:
        """(T, rows) -> (T, all units)."""
        if isinstance(self.readout, GatedReadout):
            columns = outline(columns, self.ink_power, self.middle_gain, self.edge_rows)
        if isinstance(self.reservoir, ModularReservoir):
            return np.asarray(self.reservoir.states(columns))
        return np.asarray(self.reservoir.transform(columns))

    def read_out(self, states: Array, columns: Array) -> Array:
        """The second half of `predict`, for one strip whose states are at hand."""
        if isinstance(self.readout, Readout):
            return Readout.predict(self.readout, states)
        delayed = np.pad(columns, ((self.delay, 0), (0, 0)))[: len(columns)]
        return np.asarray(self.readout.predict(states, delayed))
