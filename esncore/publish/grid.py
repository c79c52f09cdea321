"""The values at which a published page is computed: an axis for each thing that can be changed."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

from esncore.board.links import Values

MOST_STOPS = 201
# A run is a combination of the settings, and a frame is one of those and of what is looked at.
MOST_RUNS, MOST_FRAMES = 1000, 5000
# Thinning leaves a slider about this many times as many stops as a side of a map.
_SLIDER_TO_MAP = 3
_N_SEEDS = 10


@dataclass(frozen=True)
class Axis:
    """`kind` is "slider", "pointer" or "choice". A change on an axis that `reruns` needs a run."""

    name: str
    kind: str
    stops: tuple[Any, ...]
    opening: Any
    reruns: bool
    stride: int = 1

    @classmethod
    def of(cls, control: Mapping[str, Any], opening: Any, *, reruns: bool) -> Self | None:
        """None for a control that takes more than a list of values can hold, such as text."""
        kind, stops = "choice", None
        match control["kind"]:
            case "slider" | "pointer":
                kind, stops = control["kind"], control["stops"]
            case "stepper":
                kind, stops = "slider", range(opening, min(opening + _N_SEEDS, control["high"] + 1))
            case "choice":
                stops = [value for value, _ in control["options"]]
            case "switch":
                stops = [False, True]
        return None if stops is None else cls(control["name"], kind, tuple(stops), opening, reruns)

    @property
    def values(self) -> list[Any]:
        """Every `stride`-th stop, with both ends and the value that the page opens on."""
        if self.kind == "choice":
            return list(dict.fromkeys([*self.stops, self.opening]))
        nearest = min(range(len(self.stops)), key=lambda i: abs(self.stops[i] - self.opening))
        inner = self.stops[nearest % self.stride :: self.stride]
        return sorted({self.stops[0], *inner, self.opening, self.stops[-1]})

    @property
    def other_value(self) -> Any:
        """One from the middle, and not the opening one unless it is the only one."""
        others = [value for value in self.values if value != self.opening] or [self.opening]
        return others[len(others) // 2]


def combinations(axes: Sequence[Axis]) -> Iterator[Values]:
    """The last axis changes fastest."""
    names = [axis.name for axis in axes]
    return (dict(zip(names, each, strict=True)) for each in product(*(a.values for a in axes)))


def count(axes: Sequence[Axis]) -> int:
    return math.prod(len(axis.values) for axis in axes)


@dataclass(frozen=True)
class Budget:
    """The limits of a grid. A run adds `run_bytes` to the file, and any frame `frame_bytes`."""

    most_stops: int
    fewest_stops: int
    most_bytes: float = math.inf
    run_bytes: float = 0
    frame_bytes: float = 0

    def thinned(self, axes: Sequence[Axis]) -> list[Axis]:
        """The axes with as many stops as fit. Raises ValueError if even the fewest do not."""
        axes = [self._with_at_most(axis, self.most_stops) for axis in axes]
        while excess := self._excess(axes):
            words, only_runs = excess
            thinnable = [
                axis
                for axis in axes
                if axis.kind != "choice"
                and (axis.reruns or not only_runs)
                and len(axis.values) > self.fewest_stops
            ]
            if not thinnable:
                sizes = " × ".join(str(len(a.values)) for a in axes if a.reruns or not only_runs)
                raise ValueError(
                    f"The grid is too large: even with few stops, {sizes} values need {words}. "
                    "Use fewer controls."
                )
            finest = max(thinnable, key=_fineness)
            thinner = self._with_at_most(finest, len(finest.values) - 1)
            axes = [thinner if axis is finest else axis for axis in axes]
        return axes

    @staticmethod
    def _with_at_most(axis: Axis, most: int) -> Axis:
        while axis.kind != "choice" and len(axis.values) > max(most, 3):
            axis = replace(axis, stride=axis.stride + 1)
        return axis

    def _excess(self, axes: Sequence[Axis]) -> tuple[str, bool] | None:
        """What is over its limit, and whether only fewer runs can help."""
        runs, frames = count([axis for axis in axes if axis.reruns]), count(axes)
        size = runs * self.run_bytes + frames * self.frame_bytes
        if runs > MOST_RUNS:
            return f"{runs:,} runs, and the limit is {MOST_RUNS:,}", True
        if frames > MOST_FRAMES:
            return f"{frames:,} frames, and the limit is {MOST_FRAMES:,}", False
        if size > self.most_bytes:
            return f"about {size / 1e6:.0f} MB, and the limit is {self.most_bytes / 1e6:g}", False
        return None


def _fineness(axis: Axis) -> int:
    return len(axis.values) * (_SLIDER_TO_MAP if axis.kind == "pointer" else 1)
