"""The sine's network at work."""

from typing import Any

import numpy as np

from esncore.experiments.sine import data, network
from esncore.experiments.sine.network import SHOWN, WASHOUT
from esncore.experiments.sine.settings import Settings
from esncore.figures import colors
from esncore.figures import network as scenes
from esncore.figures.network.blocks import Line, traces
from esncore.figures.plot import Animation, Figure
from esncore.figures.signs import steady

_N_STEPS, _WINDOW_STRIDE = 400, 100
_SHOWN = slice(WASHOUT, WASHOUT + _N_STEPS)


def one_run(s: Settings, view: Any) -> Figure:
    pair, states = data.held_out_pair(s), network.held_out_states(s)[0][:_N_STEPS]
    readout = network.comparison(s).models(s.n_features)["readout"]
    given = Line(pair.first.align(pair.first.values)[_SHOWN, 0], colors.INPUT)
    clean = Line(pair.driver[_SHOWN, 0], colors.TRUTH, reference=True)
    found = Line(readout.predict(states)[:, 0], colors.OURS)
    return scenes.running(
        network.reservoir(s),
        states,
        traces("Input", "a wave, distorted", given, including=(-3, 3)),
        traces("Output", "grey is the right answer", clean, found, including=(-2, 2)),
        readout.weights,
        n_units=s.n_units,
    )


def two_runs(s: Settings, view: Any) -> Figure:
    pair = data.held_out_pair(s)
    inputs = np.stack([u.align(u.values)[WASHOUT:, 0][:SHOWN] for u in (pair.first, pair.second)])
    # Two drifts often run together for a while, which would show nothing.
    gaps = np.convolve(np.abs(inputs[0] - inputs[1]), np.ones(_N_STEPS), "valid")
    steps = _WINDOW_STRIDE * gaps[::_WINDOW_STRIDE].argmax() + np.arange(_N_STEPS)
    feature = network.shown_features(s, np.array([0]))[:, steps, 0][None]
    return scenes.two_runs(
        network.reservoir(s),
        inputs[:, steps],
        network.shown_states(s)[:, steps],
        network.comparison(s).features.components_[0],
        steady(feature)[0],
        n_units=s.n_units,
    )


PLOTS = {
    "network": Animation(
        "The network at work",
        "Each dot is a unit, which holds one number. The grey wires stay as chance made them, and "
        "only the strongest are drawn. Training sets the purple ones alone.",
        one_run,
    ),
    "two_runs": Animation(
        "Two runs side by side",
        "The two runs get the same sine under different distortions, so their units disagree. A "
        "feature is a mix of units that was learned so that the runs agree on it.",
        two_runs,
    ),
}
