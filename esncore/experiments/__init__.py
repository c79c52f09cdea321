"""The experiments. Each module here has `Settings`, `run(settings)` and `EXPERIMENT`."""

from importlib import import_module
from typing import Any

from esncore.experiments.experiment import Experiment
from esncore.experiments.parameters import SettingError

NAMES = ("dynamics", "sine", "digits", "embedding", "speech", "signal", "table")


def get(name: str) -> Experiment[Any]:
    """The experiment called `name`, imported now so that the others cost nothing."""
    if name not in NAMES:
        raise SettingError(f"There is no experiment {name!r}; choose from {', '.join(NAMES)}.")
    experiment: Experiment[Any] = import_module(f"{__name__}.{name}").EXPERIMENT
    return experiment
