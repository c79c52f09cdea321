"""The digits' network at work."""

from typing import Any

import numpy as np

from esncore.experiments.digits import networks, strips
from esncore.experiments.digits.settings import Settings
from esncore.figures import colors
from esncore.figures.network import running
from esncore.figures.network.blocks import strip
from esncore.figures.plot import Animation, Figure

_N_DIGITS = 4


def _draw(s: Settings, view: Any) -> Figure:
    steps = np.arange(_N_DIGITS * strips.SIZE) + (view.digit - 1) * strips.SIZE
    states = networks.held_out_states_at(s, steps)
    readout = networks.comparison(s).models(s.n_features)["readout"]
    columns = strips.held_out_strip(s).input[strips.WASHOUT + steps]
    late = f"{s.delay} steps late" if s.delay else "with no delay"
    reservoir = networks.modules(s).reservoir_ if s.is_modular else networks.reservoir(s)
    first_module = slice(reservoir.n_units)
    return running(
        reservoir,
        states[:, first_module],
        strip("Input", "one column of pixels a step", columns, colors.INPUT),
        strip(
            "Plain readout" if s.is_gated else "Output", late, readout.predict(states), colors.OURS
        ),
        readout.weights[:, first_module],
        n_units=networks.n_units(s),
        title="The top module" if s.is_modular else "Reservoir",
        rate=8,
    )


NETWORK = Animation(
    "The network at work",
    "Each dot is a unit, which holds one number. The units remember the last few columns, and "
    "the readout uses that to put each digit back on the line.",
    _draw,
    controls=("digit",),
)
