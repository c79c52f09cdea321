"""The model that the paper's method saves, and the steps that it shares with the run."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.data.distortions import Distorted
from esncore.data.readers.cells import listed
from esncore.data.signals import sample_at
from esncore.models.gaps import bridged, by_name, read_with_gaps, standardized
from esncore.models.readout import Readout
from esncore.models.reservoir import Reservoir

_CHUNK_VALUES = 2**21


@dataclass(frozen=True)
class SignalModel:
    """Recovers the signal from a distorted version of it, or from its second recording.

    The input's `columns` are standardized by `mean` and `scale` before they reach the reservoir.
    """

    columns: tuple[str, ...]
    mean: Array
    scale: Array
    reservoir: Reservoir
    readout: Readout

    def predict(self, u: Any) -> Array:
        """(T,) or (T, D) or a DataFrame, in the user's units and with NaN at gaps -> (T, E).

        The reservoir starts at rest, so the first rows are its warm-up.
        """
        values = read_with_gaps(by_name(u, self.columns), "The input").steps
        if values.shape[1] != len(self.columns):
            raise ValueError(
                f"The input has shape {np.shape(u)}; give one step a row, with the columns "
                f"{listed(self.columns)}."
            )
        scaled = standardized(bridged(values.astype(np.float64)), self.mean, self.scale)
        chunks = state_chunks(self.reservoir, Distorted(scaled))
        return np.concatenate([self.readout.predict(states) for _, states in chunks])


def aligned_rows(u: Distorted) -> Array:
    """For each step of the clean signal, the row of `u` that shows it: fractional under a warp."""
    rows = np.arange(len(u.values))
    return rows if u.source is None else u.align(rows[:, None].astype(np.float64))[:, 0]


def state_chunks(network: Reservoir, u: Distorted) -> Iterator[tuple[slice, Array]]:
    """One unbroken run in pieces: the clean signal's steps, and the states at those."""
    size, clock = _CHUNK_VALUES // network.n_units, aligned_rows(u)
    states, end = np.zeros((1, network.n_units), np.float32), 0
    for start in range(0, len(clock), size):
        times = clock[start : start + size]
        stop = min(int(times[-1]) + (1 if u.source is None else 2), len(u.values))
        if stop > end:
            # A warped step can fall between two chunks.
            new = network.transform(u.values[end:stop], initial_state=states[-1])
            states, end = new if u.source is None else np.vstack([states[-2:], new]), stop
        aligned = states if u.source is None else sample_at(states, times - (end - len(states)))
        yield slice(start, start + len(times)), aligned
