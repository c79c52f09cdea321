"""A reservoir with no task, at work."""

from typing import Any

from esncore.experiments.dynamics import experiment
from esncore.experiments.dynamics.settings import Settings
from esncore.figures import colors
from esncore.figures.network import running
from esncore.figures.network.blocks import Line, traces
from esncore.figures.plot import Animation, Figure

_N_STEPS = 75


def _draw(s: Settings, view: Any) -> Figure:
    given = traces("Input", s.input, Line(experiment.drive(s)[:_N_STEPS, 0], colors.INPUT))
    states = experiment.response(s).first_states[:_N_STEPS]
    return running(experiment.reservoir(s), states, given, n_units=s.n_units, rate=10)


NETWORK = Animation(
    "The network at work",
    "Each dot is a unit, which holds one number and passes it along the wires. Only the strongest "
    "wires are drawn, and they thicken with the spectral radius.",
    _draw,
)
