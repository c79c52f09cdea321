"""The gated readout on shifted digits. It is our extension, and is told the training shifts.

The gate has its own run of the same reservoir, on input that brings out the digit's outline.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from esncore.arrays import Array
from esncore.data.distortions import shift_reach
from esncore.experiments.digits import strips
from esncore.experiments.digits.networks import reservoir
from esncore.experiments.digits.settings import Settings
from esncore.experiments.stages import stage
from esncore.metrics import nrmse
from esncore.models.gated import Chunk, GatedReadout


def gate_states(s: Settings, u: Array) -> Array:
    edge = 2 * strips.margin(s) + 1
    outlined = np.maximum(u, 0) ** s.ink_power
    outlined[:, edge:-edge] *= s.middle_gain
    return np.asarray(reservoir(s).transform(outlined)[strips.WASHOUT :])


@stage
def readout(s: Settings) -> GatedReadout:
    def chunks() -> Iterator[Chunk]:
        for strip, _ in strips.training_pairs(s, "Fitting the gate"):
            assert strip.amounts is not None
            u, target, shifts = (
                strips.delayed(s, steps) for steps in (strip.input, strip.clean, strip.amounts)
            )
            yield gate_states(s, strip.input), u, target, shifts

    shifts = np.arange(-shift_reach(s.strength), shift_reach(s.strength) + 1)
    return GatedReadout(s.sharpness).fit_chunks(chunks, shifts, standardize=False)


def apply(s: Settings, u: Array) -> tuple[Array, Array]:
    """The reconstruction and the belief in each shift, from distorted columns and nothing else."""
    x = gate_states(s, u)
    return readout(s).predict(x, strips.delayed(s, u)), readout(s).predict_proba(x)


@dataclass(frozen=True)
class Gated:
    prediction: Array
    belief: Array
    error: float


@stage
def held_out(s: Settings) -> Gated:
    strip = strips.held_out_strip(s)
    prediction, belief = apply(s, strip.input)
    return Gated(prediction, belief, nrmse(strips.delayed(s, strip.clean), prediction))
