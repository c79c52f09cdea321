"""The gated readout on shifted digits. It is our extension, and is told the training shifts.

The gate has its own run of the same reservoir, on input that brings out the digit's outline.
"""

from dataclasses import dataclass

import numpy as np

from esncore.arrays import Array
from esncore.data.distortions import shift_reach
from esncore.experiments.digits import strips
from esncore.experiments.digits.model import DigitModel, outline
from esncore.experiments.digits.networks import reservoir, steps_used
from esncore.experiments.digits.settings import Settings
from esncore.experiments.stages import stage
from esncore.metrics import nrmse
from esncore.models.gated import Chunk, GatedReadout


def _outline_options(s: Settings) -> tuple[float, float, int]:
    return s.ink_power, s.middle_gain, 2 * strips.margin(s) + 1


@stage
def readout(s: Settings) -> GatedReadout:
    def chunk(index: int) -> Chunk:
        strip = strips.training_pair(s, index)[0]
        assert strip.amounts is not None
        u, target, shifts = (
            strips.delayed(s, steps) for steps in (strip.input, strip.clean, strip.amounts)
        )
        x = reservoir(s).transform(outline(strip.input, *_outline_options(s)))[strips.WASHOUT :]
        return x[used], u[used], target[used], shifts[used]

    used, reach = steps_used(s), shift_reach(s.strength)
    return GatedReadout(s.sharpness).fit_chunks(
        lambda: strips.over_training(s, "Fitting the gate", chunk),
        np.arange(-reach, reach + 1),
        standardize=False,
    )


def model(s: Settings) -> DigitModel:
    return DigitModel(reservoir(s), readout(s), s.delay, *_outline_options(s))


@dataclass(frozen=True)
class Gated:
    """Past the washout: the reconstruction, the probability of each shift, and the NRMSE."""

    prediction: Array
    belief: Array
    error: float


@stage
def held_out(s: Settings) -> Gated:
    strip, fitted = strips.held_out_strip(s), model(s)
    x = fitted.states(strip.input)
    prediction = fitted.read_out(x, strip.input)[strips.WASHOUT :]
    belief = readout(s).predict_proba(x[strips.WASHOUT :])
    return Gated(prediction, belief, nrmse(strips.delayed(s, strip.clean), prediction))
