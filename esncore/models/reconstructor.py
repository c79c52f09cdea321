"""A reservoir and its readout as one model."""

from dataclasses import dataclass
from typing import Any

from esncore.models.readout import Readout
from esncore.models.reservoir import Reservoir
from esncore.models.sequences import read_sequences


@dataclass(frozen=True)
class Reconstructor:
    """Gives the clean signal for a distorted one. The readout has the features folded into it."""

    reservoir: Reservoir
    readout: Readout

    def predict(self, u: Any) -> Any:
        """(T,) or (T, D) -> (T, E); likewise for a batch or a list.

        The reservoir starts at rest, so the first rows of each sequence are its warm-up.
        """
        states = read_sequences(self.reservoir.transform(u))
        return states.restore(self.readout.predict(states.steps))
