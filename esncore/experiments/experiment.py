"""What an experiment is, and what a run of it returns."""

from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Generic, TypeVar

from esncore.arrays import Array
from esncore.experiments.column_map import ColumnMap
from esncore.experiments.parameters import SettingError
from esncore.experiments.settings import BaseSettings

S = TypeVar("S", bound=BaseSettings)
PRESETS = ("paper", "best")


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


def _no_diagnoses(_: Any) -> tuple[Diagnosis, ...]:
    return ()


def _nothing(_: Any) -> dict[str, Any]:
    return {}


@dataclass(frozen=True)
class Experiment(Generic[S]):
    """An experiment's declaration. Each of its functions takes the settings.

    Parameters
    ----------
    settings_type : its defaults are the preset `paper`.
    measure : gives the held-out numbers, which `metrics` describes. The first is the headline.
    best : what the preset `best` changes, or a function that gives that for the chosen task.
    diagnose : gives what is amiss in the run.
    arrays, features, curves, sounds, models : give what `Result`'s methods of these names do.
    column_maps : gives the columns that the entry "model" of `models` takes and makes, for each
        way of using it. `esncore apply` and the page can then apply it to another file.
    reservoir : gives the reservoir that `arrays`' "input" drives. Sweeps then draw its stability.
    warm_up : takes nothing, and does what only a first run has to. A server calls it at its start.
    """

    name: str
    summary: str
    settings_type: type[S]
    measure: Callable[[S], dict[str, float]]
    metrics: Mapping[str, Metric]
    best: Mapping[str, Any] | Callable[[S], Mapping[str, Any]] = field(default_factory=dict)
    _: KW_ONLY
    diagnose: Callable[[S], Iterable[Diagnosis]] = _no_diagnoses
    arrays: Callable[[S], dict[str, Array]] = _nothing
    features: Callable[[S], dict[str, Array]] = _nothing
    curves: Callable[[S], dict[str, dict[str, Array]]] = _nothing
    sounds: Callable[[S], dict[str, Array]] = _nothing
    models: Callable[[S], dict[str, Any]] = _nothing
    column_maps: Callable[[S], tuple[ColumnMap, ...]] | None = None
    reservoir: Callable[[S], Any] | None = None
    warm_up: Callable[[], object] = lambda: None

    def run(self, settings: S) -> "Result[S]":
        return Result(self, settings, self.measure(settings), tuple(self.diagnose(settings)))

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


@dataclass(frozen=True)
class Result(Generic[S]):
    """A run's held-out numbers, with the settings and files that they came from.

    The methods compute the rest on demand. They return copies, because a change to a cached array
    or model would spoil every later run.
    """

    experiment: Experiment[S] = field(repr=False, compare=False)
    settings: S
    metrics: dict[str, float]
    diagnoses: tuple[Diagnosis, ...]

    def arrays(self) -> dict[str, Array]:
        """Held-out inputs, targets and estimates."""
        return deepcopy(self.experiment.arrays(self.settings))

    def features(self) -> dict[str, Array]:
        """What the network made of the held-out input."""
        return deepcopy(self.experiment.features(self.settings))

    def curves(self) -> dict[str, dict[str, Array]]:
        """Tables by name, each as columns of one length."""
        return deepcopy(self.experiment.curves(self.settings))

    def sounds(self) -> dict[str, Array]:
        """Clips at 16 kHz, at one shared gain, within [-1, 1]."""
        return deepcopy(self.experiment.sounds(self.settings))

    def models(self) -> dict[str, Any]:
        """The fitted estimators by name, and under "columns" any `column_maps`."""
        models, maps = self.experiment.models(self.settings), self.experiment.column_maps
        return deepcopy(models | ({"columns": maps(self.settings)} if maps else {}))
