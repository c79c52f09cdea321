"""Reads lessons: TOML files that name an experiment, its settings, controls and plots."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Any

from esncore import experiments
from esncore.figures.catalog import PLAYERS, catalog
from esncore.paths import ASSETS

SHIPPED = ASSETS / "lessons"
FOLDER_VARIABLE = "ESNCORE_LESSONS"
MAX_BYTES = 100_000


@dataclass(frozen=True)
class Lesson:
    """One step of a course. `plots` are rows of names; `settings` go on top of the preset."""

    title: str
    experiment: str
    predict: str
    do: str
    explain: str
    controls: list[str]
    plots: list[list[str]]
    metrics: list[str] = field(default_factory=list)
    preset: str = "paper"
    settings: dict[str, Any] = field(default_factory=dict)

    def values(self) -> dict[str, Any]:
        """Every setting of the experiment and of its view, as the lesson opens."""
        view_type = catalog(self.experiment).view_type
        of_view = {n: v for n, v in self.settings.items() if n in view_type.parameters()}
        others = {n: v for n, v in self.settings.items() if n not in of_view}
        settings = experiments.get(self.experiment).settings(self.preset, **others)
        return {**vars(settings), **vars(view_type(**of_view))}

    def check(self) -> None:
        """Raises ValueError for a name or a value that the experiment does not have."""
        metrics = experiments.get(self.experiment).metrics
        values, plots = self.values(), catalog(self.experiment).plots
        _require("control", self.controls, values)
        _require("metric", self.metrics, metrics)
        canvases = catalog(self.experiment).sketches()
        _require("plot", [name for row in self.plots for name in row], [*plots, *canvases, PLAYERS])


def _require(kind: str, names: Iterable[str], known: Iterable[str]) -> None:
    if unknown := [name for name in names if name not in list(known)]:
        raise ValueError(f"there is no {kind} {unknown[0]!r}; choose from {', '.join(known)}.")


def _lesson(table: Mapping[str, Any]) -> Lesson:
    _require("key", table, [each.name for each in fields(Lesson)])
    table = dict(table)
    if isinstance(table.get("plots"), list):  # a bare name is a row of its own
        table["plots"] = [row if isinstance(row, list) else [row] for row in table["plots"]]
    for each in fields(Lesson):
        wanted = getattr(each.type, "__origin__", each.type)
        is_required = each.default is MISSING and each.default_factory is MISSING
        if (is_required or each.name in table) and not isinstance(table.get(each.name), wanted):  # type: ignore[arg-type]
            form = {str: "text in quotes", list: "a list in brackets", dict: "a table"}[wanted]  # type: ignore[index]
            raise ValueError(f"it needs {each.name!r}, as {form}.")
    return Lesson(**table)


def read_lessons(folder: Path, *, check: bool = True) -> dict[str, Lesson]:
    """The folder's lessons in the order of their file names, by the name in their link.

    That name is the file's, less a leading number, so lessons can be reordered and links hold.
    `check` loads each lesson's experiment.
    """
    lessons: dict[str, Lesson] = {}
    for path in sorted(folder.glob("[!.]*.toml"), key=_place):
        name = path.stem.lstrip("0123456789-_ ") or path.stem
        try:
            if path.stat().st_size > MAX_BYTES:
                raise ValueError(f"a lesson may have at most {MAX_BYTES // 1000} kB.")
            if name in lessons:
                raise ValueError(f"another lesson is called {name!r} too; rename one.")
            lessons[name] = _lesson(tomllib.loads(path.read_text(encoding="utf-8-sig")))
            if check:
                lessons[name].check()
        except UnicodeDecodeError:
            raise ValueError(f"Lesson {path.name} is not UTF-8 text; save it as that.") from None
        except ValueError as error:
            raise ValueError(f"Lesson {path.name}: {error}") from None
    if not lessons:
        raise ValueError(f"{folder} holds no lessons; put .toml files there.")
    return lessons


def _place(path: Path) -> tuple[int, str]:
    """2 comes before 10."""
    number = path.stem[: len(path.stem) - len(path.stem.lstrip("0123456789"))]
    return int(number or 0), path.name
