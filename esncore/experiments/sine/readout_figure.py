"""The readout's weights: all that training learns."""

from typing import Any

import numpy as np

from esncore.experiments.sine import network
from esncore.experiments.sine.settings import Settings
from esncore.figures import colors, parts
from esncore.figures.plot import Figure, Plot


def _draw(s: Settings, view: Any) -> Figure:
    (weights,) = network.comparison(s).readouts["invariant"].first(s.n_features).weights
    units = np.arange(1, len(weights) + 1)
    bars = {"type": "bar", "x": units, "y": weights, "showlegend": False}
    bars |= {"name": "", "marker": {"color": colors.SERIES[8]}}
    x = parts.axis("Unit", including=(0, len(units) + 1))
    return parts.figure([bars], x, parts.axis("Weight", including=(0,)))


WEIGHTS = Plot(
    "What is learned",
    "The readout has one weight for each unit. The scale at the left follows their size.",
    _draw,
)
