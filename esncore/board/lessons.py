"""Reads lessons: TOML files that name an experiment, its settings, controls and plots."""

import re
import tomllib
from collections.abc import Collection, Iterable, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from esncore import experiments
from esncore.board.goals import Goal
from esncore.experiments.parameters import File, Number, Parameter, Sketch
from esncore.figures.plot import PLAYERS, figures_of
from esncore.paths import ASSETS

SHIPPED = ASSETS / "lessons"
FOLDER_VARIABLE = "ESNCORE_LESSONS"
MAX_BYTES = 100_000
MAX_CHOICES = 6
MAX_STOPS = 250

_FORMS: dict[object, tuple[type, str]] = {
    str: (str, "text in quotes"),
    list[str]: (list, "a list in brackets"),
    list[Any]: (list, "a list in brackets"),
    dict[str, Any]: (dict, "a table of names and values"),
    Goal | None: (dict, "a table of names and values"),
}


@dataclass(frozen=True)
class Lesson:
    """One step of a course. `settings` go on top of the preset.

    Each item of `plots` is a row: a name, or a list of names and of lists of names to stack.
    `choices` are offered for the prediction, and `answer` is the right one. `ranges` holds the two
    ends of a control's slider, and perhaps its step.
    """

    title: str
    experiment: str
    predict: str
    do: str
    explain: str
    plots: list[Any]
    about: str = ""
    controls: list[str] = field(default_factory=list)
    metrics: list[str] = field(default_factory=list)
    preset: str = "paper"
    settings: dict[str, Any] = field(default_factory=dict)
    chapter: str = ""
    choices: list[str] = field(default_factory=list)
    answer: str = ""
    goal: Goal | None = None
    ranges: dict[str, Any] = field(default_factory=dict)

    def shown_metrics(self) -> list[str]:
        is_missing = self.goal and self.goal.metric not in self.metrics
        return [self.goal.metric, *self.metrics] if self.goal and is_missing else self.metrics

    def rows(self) -> list[list[Any]]:
        return [_listed(row) for row in self.plots]

    def opening(self, **changes: Any) -> tuple[Any, Any]:
        """The experiment's settings and its view as the lesson opens, with `changes` on top."""
        view_type, given = figures_of(self.experiment).view_type, self.settings | changes
        view = view_type(
            **{name: given.pop(name) for name in view_type.parameters() & given.keys()}
        )
        return experiments.get(self.experiment).settings(self.preset, **given), view

    def check(self) -> None:
        """Raises ValueError for a name or a value that the experiment does not have."""
        experiment, found = experiments.get(self.experiment), figures_of(self.experiment)
        parameters = {**experiment.settings_type.parameters(), **found.view_type.parameters()}
        settings = [name for name, each in parameters.items() if not isinstance(each, File)]
        controls = [name for name in settings if not isinstance(parameters[name], Sketch)]
        if misplaced := [name for name in self.settings if name in _KEYS and name not in settings]:
            raise ValueError(f"{misplaced[0]!r} is not a setting; move it above [settings].")
        _require("setting", self.settings, settings)
        _require("control", self.controls, controls)
        _require("metric", self.shown_metrics(), experiment.metrics)
        self._check_exercise()
        stacks = [_listed(item) for row in self.rows() for item in row]
        if not (stacks and all(stacks) and all(self.rows())):
            raise ValueError("'plots' has an empty list; name a plot in it.")
        panels = [*found.plots, *found.sketches()]
        players = [PLAYERS] if found.sound else []
        for stack in stacks:
            _require("plot", stack, [*panels, *players] if len(stack) == 1 else panels)
        settings_now, view = self.opening()
        values = vars(settings_now) | vars(view)
        for name in self.controls:
            for other, wanted in parameters[name].needs.items():
                if values[other] not in wanted and other not in self.controls:
                    raise ValueError(
                        f"the control {name!r} has no effect with this {other}; "
                        f"change {other} under [settings], or add it to the controls."
                    )
        for name, ends in self.ranges.items():
            if name not in self.controls or not isinstance(parameters[name], Number):
                raise ValueError(f"{name!r} has a range, but is not a slider among the controls.")
            _check_range(name, ends, parameters[name], values[name])

    def _check_exercise(self) -> None:
        choices = self.choices
        if not all(isinstance(each, str) and each.strip() for each in choices):
            raise ValueError("each of the choices must be text in quotes.")
        if choices and not 2 <= len(set(choices)) == len(choices) <= MAX_CHOICES:
            raise ValueError(f"'choices' needs 2 to {MAX_CHOICES} texts that all differ.")
        if self.answer and self.answer not in choices:
            raise ValueError("'answer' must repeat one of the 'choices', letter for letter.")
        if self.goal and not self.controls:
            raise ValueError("a goal needs 'controls' with which to reach it.")


_KEYS = [each.name for each in fields(Lesson)]


def _check_range(name: str, given: Any, parameter: Parameter, opening: float) -> None:
    is_numbers = isinstance(given, list) and all(type(each) in (int, float) for each in given)
    if not (is_numbers and len(given) in (2, 3) and given[0] < given[1]):
        raise ValueError(f"the range of {name!r} must be [low, high] or [low, high, step].")
    low, high = (parameter.parse(name, end) for end in given[:2])
    if not low <= opening <= high:
        raise ValueError(f"the range of {name!r} must include its opening value, {opening:g}.")
    if given[2:] and not (high - low) / MAX_STOPS <= given[2] <= high - low:
        raise ValueError(f"the step of {name!r} must cut its range into 1 to {MAX_STOPS} parts.")
    for stop in narrowed((), *given):
        parameter.parse(name, stop)


def narrowed(stops: Sequence[float], low: float, high: float, step: float = 0) -> list[float]:
    """The ends, and between them either the slider's own `stops` or one at every `step`."""
    if step:
        stops = [float(f"{low + step * i:.10g}") for i in range(int((high - low) / step) + 1)]
    return [low, *(stop for stop in stops if low < stop < high), high]


def _listed(item: Any) -> list[Any]:
    return item if isinstance(item, list) else [item]


def _require(kind: str, names: Iterable[Any], known: Collection[str]) -> None:
    if unknown := [name for name in names if not isinstance(name, str) or name not in known]:
        raise ValueError(f"there is no {kind} {unknown[0]!r}; choose from {', '.join(known)}.")


def _read(path: Path) -> Lesson:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"a lesson may have at most {MAX_BYTES // 1000} kB.")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise ValueError("it is not UTF-8 text; save it as that.") from None
    except tomllib.TOMLDecodeError as error:
        raise ValueError(f"it is not valid TOML: {error}.") from None
    _require("key", table, _KEYS)
    for each in fields(Lesson):
        kind, form = _FORMS[each.type]
        is_required = each.default is MISSING and each.default_factory is MISSING
        if (is_required or each.name in table) and not isinstance(table.get(each.name), kind):
            raise ValueError(f"it needs {each.name!r}, as {form}.")
    if "goal" in table:
        table["goal"] = Goal.read(table["goal"])
    return Lesson(**table)


def _place(path: Path) -> tuple[int, str]:
    """The leading number, so that 2 comes before 10, and the rest of the name."""
    numbered = re.fullmatch(r"(\d+)[-_. ]*(.*)", path.stem)
    return (int(numbered[1]), numbered[2] or path.stem) if numbered else (0, path.stem)


def read_lessons(folder: Path, *, check: bool = True) -> dict[str, Lesson]:
    """The folder's lessons in the order of their file names, by the name in their link.

    That name is the file's, less a leading number, so lessons can be reordered and links hold.
    A lesson that names no chapter stays in that of the one before.
    `check` loads each lesson's experiment.
    """
    lessons: dict[str, Lesson] = {}
    chapter = ""
    for path in sorted(folder.glob("[!.]*.[tT][oO][mM][lL]"), key=_place):
        _, name = _place(path)
        try:
            if name in lessons:
                raise ValueError(f"another lesson is called {name!r} too; rename one.")
            lesson = _read(path)
            chapter = lesson.chapter or chapter
            lessons[name] = replace(lesson, chapter=chapter)
            if check:
                lessons[name].check()
        except ValueError as error:
            raise ValueError(f"Lesson {path.name}: {error}") from None
    if not lessons:
        raise ValueError(f"{folder} holds no lessons; put .toml files there.")
    return lessons
