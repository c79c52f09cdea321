"""An experiment's metrics over several seeds, so that luck is not taken for an effect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Any, Self

from esncore.experiments.experiment import Experiment, Result
from esncore.experiments.shared_parameters import N_SEEDS


@dataclass(frozen=True)
class Spread:
    median: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Sequence[float]) -> Self:
        return cls(median(values), min(values), max(values))


def over_seeds(experiment: Experiment[Any], settings: Any, count: int) -> Iterator[Result[Any]]:
    """The runs with the settings' own seed and the ones that follow it."""
    for offset in range(count):
        yield experiment.run(replace(settings, seed=(settings.seed + offset) % N_SEEDS))
