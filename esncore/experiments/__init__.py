"""The experiments. Each package here exports `EXPERIMENT`, `Settings` and `run(settings)`."""

import pkgutil
from importlib import import_module
from typing import Any

from esncore.experiments.experiment import Experiment
from esncore.experiments.parameters import SettingError

NAMES = tuple(m.name for m in pkgutil.iter_modules(__path__) if m.ispkg and m.name != "shared")


def get(name: str) -> Experiment[Any]:
    """The experiment called `name`. It is imported only now, so the others cost nothing."""
    if name not in NAMES:
        raise SettingError(f"There is no experiment {name!r}; choose from {', '.join(NAMES)}.")
    experiment: Experiment[Any] = import_module(f"{__name__}.{name}").EXPERIMENT
    return experiment
