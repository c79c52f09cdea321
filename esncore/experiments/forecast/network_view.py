"""The forecaster's network at work, before and after its loop is closed."""

from copy import copy
from typing import Any

import numpy as np

from esncore.experiments.forecast import data, runs
from esncore.experiments.forecast.settings import Settings
from esncore.figures import colors
from esncore.figures import network as scenes
from esncore.figures.network.blocks import Line, traces
from esncore.figures.plot import Animation, Figure
from esncore.models.forecast import Forecaster
from esncore.models.forecast.loop import Driven
from esncore.models.forecast.scaling import filled

_BEFORE, _AFTER, _WARM_UP = 100, 600, 400


def _one_network(s: Settings) -> tuple[Forecaster, str]:
    """Of an automatic choice, its best loop that has a reservoir."""
    model = copy(runs.model(s))
    n_loops, model.autoregression_ = len(model.loops_), None
    model.loops_ = [loop for loop in model.loops_ if loop.network.reservoir][:1]
    if not model.loops_:
        return runs.by_hand(s, data.series(s).split), "A reservoir, which lost to linear forecasts"
    return model, "Reservoir" if n_loops == 1 else f"The best reservoir among {n_loops} loops"


def closed_loop(s: Settings, view: Any) -> Figure:
    series, (model, title) = data.series(s), _one_network(s)
    (loop,), start = model.loops_, int(data.starts(s)[: view.start][-1])
    reservoir = loop.network.reservoir
    assert reservoir
    channel, n_before = min(view.channel, len(series.names)) - 1, min(_BEFORE, start)
    n_after = min(_AFTER, data.run_length(s), len(series.values) - start)
    given = filled(data.record(s)[:start])[-(_WARM_UP + loop.network.memory) :]
    ahead = model.backtest(given, [len(given)], n_after).values[0]
    inputs, outputs = np.vstack([given, ahead]), np.vstack([model.predict(given), ahead])
    shown = slice(len(given) - n_before, None)
    states = Driven(loop.network, model.scaling_.standardized(inputs)).states[shown]
    truth = filled(series.values[: start + n_after])[start - n_before :, channel]
    span = (truth.min(), truth.max())
    true_line = Line(truth, colors.TRUTH, reference=True)
    given_line = Line(inputs[shown, channel], colors.INPUT)
    output_line = Line(outputs[shown, channel], colors.OURS)
    return scenes.running(
        reservoir,
        states,
        traces("Input", f"the truth; from step {n_before}, the output", given_line, including=span),
        traces("Output", "the next value, over the truth", true_line, output_line),
        loop.readout.weights[:, : states.shape[1]],
        n_units=reservoir.n_units if s.is_automatic else s.n_units,
        title=title,
        closed_from=n_before,
    )


PLOTS = {
    "network": Animation(
        "Closing the loop",
        "At first the truth goes in, and the readout guesses each next value. Then the truth is "
        "cut off, and each guess goes back in as the next input.",
        closed_loop,
        controls=("channel",),
    )
}
