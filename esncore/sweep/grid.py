"""What a sweep covers: its axes and its cells."""

import itertools
import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from esncore import experiments
from esncore.experiments.experiment import Experiment
from esncore.experiments.parameters import Number, SettingError
from esncore.experiments.shared_parameters import N_SEEDS

MAX_RUNS = 250_000
# A log axis that starts at 0 goes on from this share of its end.
_ABOVE_ZERO = 1e-3


@dataclass(frozen=True)
class Axis:
    name: str
    values: tuple[float, ...]


class Cell(NamedTuple):
    """One run: an index on each axis, and which of the sweep's seeds it has, from 0."""

    place: tuple[int, ...]
    repeat: int = 0


def sweepable(experiment: Experiment[Any]) -> dict[str, Number]:
    """The settings that can be an axis."""
    parameters = experiment.settings_type.parameters()
    return {name: p for name, p in parameters.items() if isinstance(p, Number) and name != "seed"}


def make_axis(
    experiment: Experiment[Any], name: str, low: Any, high: Any, count: int, *, log: bool = False
) -> Axis:
    """`count` values from `low` to `high`; fewer, if whole numbers would repeat."""
    if name == "seed":
        raise SettingError("The seed is not an axis; ask for several seeds instead (--seeds).")
    if name not in (numbers := sweepable(experiment)):
        raise SettingError(
            f"{experiment.name} has no numeric setting {name!r}; vary one of {', '.join(numbers)}."
        )
    if not 1 <= count <= MAX_RUNS:
        raise SettingError(f"{name} must have from 1 to {MAX_RUNS} steps, not {count}.")
    parameter = numbers[name]
    low, high = parameter.parse(name, low), parameter.parse(name, high)
    if not log or low == high or min(low, high) < 0 or count < 3:
        spaced = np.linspace(low, high, count)
    elif low and high:
        spaced = np.geomspace(low, high, count)
    else:
        rising = np.append(0, (low or high) * np.geomspace(_ABOVE_ZERO, 1, count - 1))
        spaced = rising if high else rising[::-1]
    # Twelve digits turn 0.30000000000000004 into what a person would type.
    values = (round(value) if parameter.integer else f"{value:.12g}" for value in spaced)
    return Axis(name, tuple(dict.fromkeys(parameter.parse(name, value) for value in values)))


def parse_axis(experiment: Experiment[Any], text: str) -> Axis:
    """From text such as `leak-rate=0.05:1:20`: 20 evenly spaced values, both ends included."""
    try:
        name, steps = text.split("=")
        low, high, count_text = steps.split(":")
        count = int(count_text)
    except ValueError:
        raise SettingError(
            f"Write an axis as NAME=LOW:HIGH:STEPS, such as leak-rate=0.05:1:20, not {text!r}."
        ) from None
    return make_axis(experiment, name.strip().replace("-", "_"), low, high, count)


@dataclass(frozen=True)
class Sweep:
    """The experiment `name` at `settings`, but for the `axes`. Seeds count up from its own."""

    name: str
    settings: Any
    axes: tuple[Axis, ...]
    n_seeds: int = 1

    def __post_init__(self) -> None:
        if not 1 <= len(self.axes) <= 2:
            raise SettingError(f"Vary one or two settings, not {len(self.axes)}.")
        if len({axis.name for axis in self.axes}) < len(self.axes):
            raise SettingError(f"{self.axes[0].name} is on both axes; vary two different settings.")
        if self.n_seeds < 1:
            raise SettingError(f"The number of seeds must be 1 or more, not {self.n_seeds}.")
        if self.n_runs > MAX_RUNS:
            raise SettingError(
                f"That is {self.n_runs} runs and the limit is {MAX_RUNS}; use fewer steps or seeds."
            )

    @property
    def experiment(self) -> Experiment[Any]:
        return experiments.get(self.name)

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(axis.values) for axis in self.axes)

    @property
    def n_runs(self) -> int:
        return math.prod(self.shape) * self.n_seeds

    def changes(self, place: tuple[int, ...], repeat: int = 0) -> dict[str, Any]:
        """What a cell changes in the settings."""
        varied = {axis.name: axis.values[i] for axis, i in zip(self.axes, place, strict=True)}
        return varied | {"seed": (self.settings.seed + repeat) % N_SEEDS}

    def cells(self) -> list[Cell]:
        """The corners, then ever finer grids; then the same for each further seed."""
        depths = [_depths(count) for count in self.shape]
        places = sorted(
            itertools.product(*map(range, self.shape)),
            key=lambda place: max(depth[i] for depth, i in zip(depths, place, strict=True)),
        )
        return [Cell(place, repeat) for repeat in range(self.n_seeds) for place in places]


def _depths(count: int) -> list[int]:
    """How many times an axis must be halved to reach each index."""
    depths, gaps = [0] * count, [(0, count - 1, 1)]
    while gaps:
        low, high, depth = gaps.pop()
        if high - low > 1:
            middle = (low + high) // 2
            depths[middle] = depth
            gaps += [(low, middle, depth + 1), (middle, high, depth + 1)]
    return depths
