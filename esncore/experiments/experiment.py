"""What an experiment is, and what a run of it returns."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, Generic, TypeVar

from esncore.arrays import Array
from esncore.experiments.parameters import SettingError
from esncore.experiments.settings import BaseSettings

S = TypeVar("S", bound=BaseSettings)


@dataclass(frozen=True)
class Metric:
    """A short label and one line of help for a number that a run reports."""

    label: str
    help: str
    higher_is_better: bool = False


@dataclass(frozen=True)
class Diagnosis:
    """Something that the run shows is amiss, in one sentence, with the setting to move."""

    code: str
    message: str
    control: str


def _copying(method: Callable[..., Any]) -> Callable[..., Any]:
    return wraps(method)(lambda *args, **kwargs: deepcopy(method(*args, **kwargs)))


@dataclass(frozen=True)
class Result(Generic[S]):
    """A run's held-out numbers. A subclass computes the rest on demand, from cached stages."""

    settings: S
    metrics: dict[str, float]
    diagnoses: tuple[Diagnosis, ...] = ()

    def __init_subclass__(cls, **kwargs: Any) -> None:
        """Callers get copies: changing a cached array or model would spoil every later run."""
        super().__init_subclass__(**kwargs)
        for name in {"arrays", "curves", "models"} & vars(cls).keys():
            setattr(cls, name, _copying(getattr(cls, name)))

    def arrays(self) -> dict[str, Array]:
        """Held-out inputs, targets and estimates."""
        return {}

    def features(self) -> dict[str, Array]:
        """What the network made of the held-out input."""
        return {}

    def curves(self) -> dict[str, dict[str, Array]]:
        """Tables by name, each as columns of one length."""
        return {}

    def sounds(self) -> dict[str, Array]:
        """Clips at 16 kHz, at one shared gain, within [-1, 1]."""
        return {}

    def models(self) -> dict[str, Any]:
        """The fitted estimators by name."""
        return {}


@dataclass(frozen=True)
class Experiment(Generic[S]):
    """An experiment's declaration. The defaults of `settings_type` are the preset `paper`.

    `best` holds what the preset `best` changes; as a function, it gets the other settings,
    for a preset that depends on the task. The first of `metrics` is the headline.
    """

    name: str
    summary: str
    settings_type: type[S]
    run: Callable[[S], Result[S]]
    metrics: Mapping[str, Metric]
    best: Mapping[str, Any] | Callable[[S], Mapping[str, Any]] = field(default_factory=dict)

    def settings(self, preset: str = "paper", **changes: Any) -> S:
        """The preset's settings, with `changes` on top."""
        if preset not in PRESETS:
            raise SettingError(f"preset must be one of {', '.join(PRESETS)}, not {preset!r}.")
        known = self.settings_type.parameters()
        if unknown := [name for name in changes if name not in known]:
            raise SettingError(
                f"{self.name} has no setting {unknown[0]!r}; it has {', '.join(known)}."
            )
        paper = self.settings_type(**changes)
        if preset == "paper":
            return paper
        return self.settings_type(**{**self.best_changes(paper), **changes})

    def best_changes(self, settings: S) -> Mapping[str, Any]:
        return self.best(settings) if callable(self.best) else self.best


PRESETS = ("paper", "best")
