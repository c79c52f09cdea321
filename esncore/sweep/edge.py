"""The edge of stability on a map of spectral radius against leak rate."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import ndimage
from sklearn.base import clone

from esncore import experiments, progress
from esncore.arrays import Array
from esncore.dynamics import lyapunov_exponent
from esncore.experiments.experiment import Experiment
from esncore.experiments.stages import stage
from esncore.models.reservoir import Reservoir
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
    return has_edge_over(sweep.name, (axis.name for axis in sweep.axes))


def has_edge_over(name: str, settings: Iterable[str]) -> bool:
    """Whether a sweep of this experiment over these settings would have one."""
    return set(settings) == _AXES and experiments.get(name).reservoir is not None


def edge_of_stability(sweep: Sweep) -> dict[str, Array]:
    """A line of leak rates, and for each the lowest radius at which the reservoir is unstable.

    There its Lyapunov exponent reaches 0, or different start states stop closing in. This is for
    the sweep's first seed, under the experiment's own input. Near the edge one run is partly
    luck, so each radius is the median of three neighbours. It is NaN if off the map.
    """
    if not has_edge(sweep):
        raise ValueError("The edge of stability needs a reservoir's radius and leak rate as axes.")
    spans = {axis.name: (min(axis.values), max(axis.values)) for axis in sweep.axes}
    at_radius_one = replace(sweep.settings, spectral_radius=1.0, leak_rate=1.0)
    return _edge(at_radius_one, sweep.name, spans["spectral_radius"], spans["leak_rate"])


@stage
def _edge(
    settings: Any, name: str, radii: tuple[float, float], leaks: tuple[float, float]
) -> dict[str, Array]:
    reservoir_at, u = _reservoirs(experiments.get(name), settings)
    starts = stream(0, "edge start states").uniform(-1, 1, (_N_STARTS, reservoir_at(1, 1).n_units))
    copies = np.stack([u] * _N_STARTS)

    def is_stable(radius: float, leak: float, highest_exponent: float) -> bool:
        reservoir = reservoir_at(radius, leak)
        # A reservoir that settles into one of several resting states has a negative exponent too.
        runs = reservoir.transform(copies, initial_state=starts)
        half_way, end = (np.linalg.norm(runs[:, t].std(axis=0)) for t in (len(u) // 2, -1))
        forgets = end < max(1e-6, half_way * np.exp(highest_exponent * len(u) / 2))
        return bool(forgets) and lyapunov_exponent(reservoir, u) < highest_exponent

    def crossing(leak: float) -> float:
        # No reservoir forgets faster than its slowest unit, which a weight on itself slows.
        uncoupled = reservoir_at(0, leak)
        highest = _NEARLY_ZERO * uncoupled.leak_rate * (1 - uncoupled.weights_.diagonal().max())
        marks = [radii[0], *(r for r in _MARKS if radii[0] < r < radii[1]), radii[1]]
        first = next((k for k, r in enumerate(marks) if not is_stable(r, leak, highest)), None)
        if not first:
            return np.inf if first is None else -np.inf
        low, high = marks[first - 1 : first + 1]
        for _ in range(_N_HALVINGS):
            middle = (low + high) / 2
            low, high = (middle, high) if is_stable(middle, leak, highest) else (low, middle)
        return (low + high) / 2

    line, found = np.linspace(*leaks, _N_LEAKS), []
    for done, leak in enumerate(line):
        progress.report("Finding the edge of stability", done / _N_LEAKS)
        found.append(crossing(float(leak)))
    edge = ndimage.median_filter(found, 3, mode="nearest")
    return {"spectral_radius": np.where(np.isfinite(edge), edge, np.nan), "leak_rate": line}


def _reservoirs(
    experiment: Experiment[Any], settings: Any
) -> tuple[Callable[[float, float], Reservoir], Array]:
    """The experiment's own reservoir for any radius and leak rate, and the input that it gets."""

    def network_at(radius: float, leak: float) -> Any:
        assert experiment.reservoir
        return experiment.reservoir(replace(settings, spectral_radius=radius, leak_rate=leak))

    network, u = network_at(1, 1), experiment.arrays(settings)["input"]
    u = u.reshape(len(u), -1)
    u = u[np.isfinite(u).all(axis=1)][:_N_STEPS]
    if not hasattr(network, "reservoir_"):
        return network_at, u
    # Modules are copies of one reservoir. Drawing only that is ten times as fast as fitting them.
    module, u = network.reservoir_, u[:, network.channels_[len(network.channels_) // 2]]

    def module_at(radius: float, leak: float) -> Any:
        return clone(module).set_params(spectral_radius=radius, leak_rate=leak).fit(u)

    return module_at, u
