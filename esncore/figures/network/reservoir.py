"""Scenes of a reservoir that runs through time."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.figures import colors
from esncore.figures.network import blocks, wiring
from esncore.figures.network.blocks import Block, Line
from esncore.figures.plot import Figure
from esncore.models.reservoir import Reservoir
from esncore.numerics.weights import as_dense

_RUN_COLORS = {"first": colors.OURS, "second": colors.PARTNER}
# Values of CSS's grid-template, for a wide panel and for a narrow one.
_ONE_RUN = (
    '". units ." 1fr "input units output" 3fr "probe units ." 1.7fr / 1fr 2.5fr 1fr',
    '"input input" 1fr "units units" 3.2fr "probe output" 1.2fr / 1fr 1fr',
)
_CLOSED_LOOP = (
    '"probe units ." 1.7fr "input units output" 3fr ". units ." 0.6fr / 1fr 2.5fr 1fr',
    _ONE_RUN[1],
)
_NO_READOUT = (
    '". units" 1fr "input units" 3fr "probe units" 2.2fr / 1fr 2.6fr',
    '"input" 1fr "units" 3.2fr "probe" 1fr / 1fr',
)
_TWO_RUNS = (
    '"first_input probe second_input" 1fr "first probe second" 0.7fr '
    '"first output second" 1.9fr / 1.15fr 1fr 1.15fr',
    '"first_input second_input" 1fr "first second" 2fr "output output" 1.3fr '
    '"probe probe" 1.2fr / 1fr 1fr',
)


def _wiring(reservoir: Reservoir, source: str, units: str, label: str = "") -> list[wiring.Link]:
    shown = slice(blocks.MOST_UNITS)
    return [
        wiring.fixed(source, units, reservoir.input_weights_[shown], label),
        wiring.recurrent(units, as_dense(reservoir.weights_[shown, shown])),
    ]


def _scene(n_steps: int, rate: float, peak: float, layouts: Sequence[str]) -> dict[str, Any]:
    return {"clock": "Step", "steps": n_steps, "rate": rate, "peak": peak, "layouts": layouts}


def running(
    reservoir: Reservoir,
    states: Array,
    given: Block,
    output: Block | None = None,
    readout: Array | None = None,
    *,
    n_units: int,
    title: str = "Reservoir",
    closed_from: int | None = None,
    rate: float = 30,
) -> Figure:
    """Input, reservoir and readout, at `rate` steps a second.

    `states` (T, N) answer the block `given`, and the weights `readout` (D, N) turn them into the
    block `output`. From the step `closed_from` on, the output is fed back as the input.
    `n_units` is the size that was asked for, which a draft's reservoir may fall short of.
    """
    shown, count = blocks.sample(states, n_units)
    peak = blocks.peak_of(shown)
    parts = {
        "input": given,
        "units": blocks.units(title, f"{count}, wired at random", shown, peak),
        "probe": blocks.probe("", {"units": colors.INK}),
    }
    links = _wiring(reservoir, "input", "units", "Fixed")
    if output and readout is not None:
        parts["output"] = output
        weights = readout.T[: blocks.MOST_UNITS]
        links.append(wiring.learned("units", "output", weights, "Learned readout"))
    layouts = _ONE_RUN if output else _NO_READOUT
    if closed_from is not None:
        layouts = _CLOSED_LOOP
        links.append(wiring.feedback("output", "input", "Fed back", start=closed_from))
    return _scene(len(states), rate, peak, layouts) | {"blocks": parts, "links": links}


def two_runs(
    reservoir: Reservoir,
    inputs: Array,
    states: Array,
    weights: Array,
    feature: Array,
    *,
    n_units: int,
) -> Figure:
    """One reservoir on two (2, T) `inputs`, with its (2, T, N) `states`.

    The (N,) `weights` mix the states into the (2, T) `feature`.
    """
    shown, count = blocks.sample(states, n_units)
    peak, span = blocks.peak_of(shown), (inputs.min(), inputs.max())
    lines = [
        Line(values, color) for values, color in zip(feature, _RUN_COLORS.values(), strict=True)
    ]
    # The scene opens on a unit whose disagreement is the median, so on a typical one.
    gaps = np.square(shown[0] - shown[1]).mean(axis=0) / (shown.var(axis=(0, 1)) + 1e-30)
    parts = {
        "probe": blocks.probe("in both runs", _RUN_COLORS, int(gaps.argsort()[len(gaps) // 2])),
        "output": blocks.traces("Feature 1", "in both runs: a learned mix of the units", *lines),
    }
    links = []
    for run, (name, color) in enumerate(_RUN_COLORS.items()):
        note = "the same signal, distorted anew" if run else "a distorted signal"
        given = Line(inputs[run], color)
        parts[f"{name}_input"] = blocks.traces(f"{name.title()} run", note, given, including=span)
        parts[name] = blocks.units("", "The same network" if run else count, shown[run], peak)
        links += _wiring(reservoir, f"{name}_input", name)
        links.append(wiring.learned(name, "output", weights[: blocks.MOST_UNITS, None]))
    return _scene(states.shape[1], 30, peak, _TWO_RUNS) | {"blocks": parts, "links": links}
