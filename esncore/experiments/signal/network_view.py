"""The network at work on the user's series: the paper's, or the first reservoir of the cascade."""

from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.experiments.signal import cascade, experiment, pairs, paper
from esncore.experiments.signal.data import series
from esncore.experiments.signal.settings import Settings
from esncore.figures import colors
from esncore.figures.network import running
from esncore.figures.network.blocks import Line, traces
from esncore.figures.plot import Animation, Figure
from esncore.models.cascade.features import Signals, States
from esncore.models.cascade.layer import chunks, split_signals
from esncore.models.gaps import standardized
from esncore.models.reservoir import Reservoir

_MOST_STEPS = 400


def _first_reservoir(s: Settings, n_steps: int, channel: int) -> tuple[Reservoir, Array, Array]:
    """With its (T, N) states and its (D, N) readout. A layer by channel shows the chosen one."""
    model, (u,), start = cascade.fitted(s, linear=False), pairs.held_out(s).inputs, pairs.run_up(s)
    head = u.head(start + n_steps)
    given = standardized(head.values, model.input_mean_, model.input_scale_)[None]
    estimate = np.zeros((*given.shape[:2], len(model.target_mean_)), np.float32)
    for layer in model.layers_[: model.n_linear_layers_]:
        estimate = layer.correct(Signals(given, estimate, estimate))
    layer, signals = model.layers_[model.n_linear_layers_], Signals(given, estimate, estimate)
    place, features = next((i, f) for i, f in enumerate(layer.features, 1) if isinstance(f, States))
    seen = split_signals(signals) if layer.by_channel else signals
    made = [blocks for _, blocks in chunks(layer.features[:place], seen)]
    states = np.concatenate([blocks[place][channel * layer.by_channel] for blocks in made])
    weights = layer.weights[sum(block.shape[2] for block in made[0][:place]) :][: states.shape[1]]
    return features.reservoir, head.align(states)[start:][:n_steps], weights.T


def _draw(s: Settings, view: Any) -> Figure:
    data, (u,), start = series(s), pairs.held_out(s).inputs, pairs.run_up(s)
    n_steps = min(_MOST_STEPS, 3 * data.washout, len(data.known) - data.split)
    channel, given = (min(view.channel, len(names)) - 1 for names in (data.names, data.given.names))
    if s.is_paper:
        readout = paper.comparison(s).models(paper.feature_count(s))["readout"]
        reservoir, states = paper.reservoir(s), paper.shown_states(s, n_steps, "first")
        weights, output, n_units = readout.weights, readout.predict(states), paper.unit_count(s)
    elif s.n_layers:
        reservoir, states, weights = _first_reservoir(s, n_steps, channel)
        output = data.clean.unscaled(experiment.outcome(s).estimate[:n_steps])
        n_units = cascade.layer_pattern(s).n_units
    else:
        raise ValueError("With no layers, the cascade has no reservoir to show; add a layer.")
    distorted = Line(u.align(u.values)[start : start + n_steps, given], colors.INPUT)
    truth = Line(data.clean.values[data.split :][:n_steps, channel], colors.TRUTH, reference=True)
    found = Line(output[:n_steps, channel], colors.OURS)
    return running(
        reservoir,
        states,
        traces("Input", "" if s.is_paper else "filtered on the way in", distorted),
        traces(
            "Output", "grey is the right answer" if s.is_paper else "after all layers", truth, found
        ),
        weights,
        n_units=n_units,
        title="Reservoir" if s.is_paper else "The cascade's first reservoir",
    )


NETWORK = Animation(
    "The network at work",
    "Each dot is a unit, which holds one number. The grey wires stay as chance made them, and "
    "only the strongest are drawn. Training sets the purple ones.",
    _draw,
    controls=("channel",),
)
