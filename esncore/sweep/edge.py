"""The edge of stability on a map of spectral radius against leak rate."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy import ndimage
from sklearn.base import clone

from esncore import experiments, progress
from esncore.arrays import Array
from esncore.dynamics import lyapunov_exponent
from esncore.experiments.stages import stage
from esncore.numerics.seeding import stream
from esncore.sweep.grid import Sweep

_AXES = {"spectral_radius", "leak_rate"}
_N_STEPS = 1000
_N_STARTS = 8
_N_LEAKS = 10
_MARKS = (0.9, 1.0, 1.1, 1.2, 1.4, 1.6, 1.8)
_N_HALVINGS = 3
# Past the edge the exponent often sits at 0 itself, on a rhythm of the units' own, so the edge is
# drawn just below 0. For a reservoir at rest with leak 1, this is radius 0.99.
_NEARLY_ZERO = -0.01


def has_edge(sweep: Sweep) -> bool:
    return {axis.name for axis in sweep.axes} == _AXES


def edge_of_stability(sweep: Sweep) -> dict[str, Array]:
    """A line of leak rates, and for each the lowest radius at which the reservoir is unstable.

    There its Lyapunov exponent reaches 0, or different start states stop closing in. This is for
    the sweep's first seed, under the experiment's own input. Near the edge one run is partly
    luck, so each radius is the median of three neighbours. It is NaN if off the map.
    """
    if not has_edge(sweep):
        raise ValueError("The edge of stability needs spectral_radius and leak_rate as the axes.")
    spans = {axis.name: (min(axis.values), max(axis.values)) for axis in sweep.axes}
    at_radius_one = replace(sweep.settings, spectral_radius=1.0, leak_rate=1.0)
    return _edge(at_radius_one, sweep.name, spans["spectral_radius"], spans["leak_rate"])


@stage
def _edge(
    settings: Any, name: str, radii: tuple[float, float], leaks: tuple[float, float]
) -> dict[str, Array]:
    result = experiments.get(name).run(settings)
    network, u = result.models()["reservoir"], result.arrays()["input"]
    u = u[np.isfinite(u).reshape(len(u), -1).all(axis=1)][:_N_STEPS]
    if hasattr(network, "reservoir_"):  # modules are copies of one reservoir
        network, u = network.reservoir_, u[:, network.channels_[len(network.channels_) // 2]]

    starts = stream(0, "edge start states").uniform(-1, 1, (_N_STARTS, len(network.bias_)))
    copies = np.stack([u.reshape(len(u), -1)] * _N_STARTS)

    def is_stable(radius: float, leak: float) -> bool:
        trial = clone(network).set_params(spectral_radius=radius, leak_rate=leak).fit(u)
        trial.input_weights_, trial.bias_ = network.input_weights_, network.bias_
        trial.weights_ = radius * network.weights_
        # A reservoir that settles into one of several resting states has a negative exponent too.
        runs = trial.transform(copies, initial_state=starts)
        half_way, end = (np.linalg.norm(runs[:, t].std(axis=0)) for t in (len(u) // 2, -1))
        still_closing = half_way * np.exp(_NEARLY_ZERO * leak * len(u) / 2)
        forgets = end < max(1e-6, still_closing)
        return bool(forgets) and lyapunov_exponent(trial, u) < _NEARLY_ZERO * leak

    def crossing(leak: float) -> float:
        marks = [radii[0], *(r for r in _MARKS if radii[0] < r < radii[1]), radii[1]]
        first = next((k for k, radius in enumerate(marks) if not is_stable(radius, leak)), None)
        if not first:
            return np.inf if first is None else -np.inf
        low, high = marks[first - 1 : first + 1]
        for _ in range(_N_HALVINGS):
            middle = (low + high) / 2
            low, high = (middle, high) if is_stable(middle, leak) else (low, middle)
        return (low + high) / 2

    line, found = np.linspace(*leaks, _N_LEAKS), []
    for done, leak in enumerate(line):
        progress.report("Finding the edge of stability", done / _N_LEAKS)
        found.append(crossing(float(leak)))
    edge = ndimage.median_filter(found, 3, mode="nearest")
    return {"spectral_radius": np.where(np.isfinite(edge), edge, np.nan), "leak_rate": line}
