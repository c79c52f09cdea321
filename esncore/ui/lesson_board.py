"""A course, one lesson at a time: predict, try it, read why."""

import os
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from esncore.experiments.parameters import Choice, Parameter, Switch
from esncore.figures.plot import PLAYERS
from esncore.lessons import FOLDER_VARIABLE, SHIPPED, Lesson, read_lessons
from esncore.ui import dialogs
from esncore.ui.board import PRESENT
from esncore.ui.controls import button, toggle
from esncore.ui.links import Values, checked
from esncore.ui.readings import readings
from esncore.ui.run_board import Rows, RunBoard, names_in

_EXPLAIN = Switch("Explain", "Read why, once you have made a prediction and tried it.")
# In a plot's pixels: the first screen, what a title and a caption take, and the audio players.
_SCREEN, _TRIMMINGS, _PLAYERS, _LOWEST = 510, 50, 130, 120


@cache
def _course() -> dict[str, Lesson]:
    # The shipped lessons are checked by the tests, and a lecturer's when the server starts.
    return read_lessons(Path(os.environ.get(FOLDER_VARIABLE, SHIPPED)), check=False)


def _fitted(panels: list[Any], room: float) -> list[Any]:
    """Rows, or the plots of a stack, sharing `room` evenly."""
    share = room / max(len(panels), 1)

    def fit(panel: Any) -> Any:
        if isinstance(panel, list):
            return _fitted(panel, share)
        return panel | {"height": max(round(share) - _TRIMMINGS, _LOWEST)}

    return [[*map(fit, row)] if isinstance(row, list) else fit(row) for row in panels]


class LessonBoard(RunBoard):
    subject = "lesson"

    def __init__(self) -> None:
        super().__init__("lessons")
        self.lessons = _course()
        self.choice = Choice(
            "Lesson", "", {name: each.title for name, each in self.lessons.items()}
        )

    def lesson(self, given: Mapping[str, Any]) -> Lesson:
        values, _ = checked({"lesson": self.choice}, given, {"lesson": next(iter(self.lessons))})
        return self.lessons[values["lesson"]]

    def experiment_name(self, values: Mapping[str, Any]) -> str:
        return self.lesson(values).experiment

    def rows(self, values: Values) -> Rows:
        return self.lesson(values).rows()

    def declare(self, given: Mapping[str, Any]) -> tuple[dict[str, Parameter], Values]:
        parameters, _ = super().declare(given)
        settings, view = self.lesson(given).opening()
        own = {"lesson": next(iter(self.lessons)), "explain": False}
        defaults = vars(settings) | vars(view) | own
        return {**parameters, "lesson": self.choice, "explain": _EXPLAIN}, defaults

    def parts(self, values: Values, published: Mapping[str, Any]) -> dict[str, Any]:
        lesson, names = self.lesson(values), list(self.lessons)
        place = names.index(values["lesson"])
        parts = super().parts(values, published)
        room = _SCREEN - _PLAYERS * (PLAYERS in names_in(lesson.rows()))
        story = [("Predict", lesson.predict), ("Try it", lesson.do)]

        def move(label: str, by: int, keys: list[str]) -> dict[str, Any]:
            exists = 0 <= place + by < len(names)
            sets = {"lesson": names[place + by]} if exists else {}
            return button(label, f"Keys: {', '.join(keys)}", sets, keys=keys, disabled=not exists)

        return {
            **parts,
            **readings(self.experiment(values), lesson.metrics, published),
            "rows": _fitted(parts["rows"], room),
            # No "Show the control": it is either in view already or not in this lesson.
            "diagnoses": [replace(each, control="") for each in parts.get("diagnoses", ())],
            "heading": {"title": f"{place + 1}. {lesson.title}", "summary": lesson.about},
            "story": [("Why", lesson.explain)] if values["explain"] else story,
            "presets": [toggle("explain", _EXPLAIN, values)],
            "controls": self.control_groups({"": lesson.controls}, values, published),
            "tabs": [
                button(str(number), each.title, {"lesson": name}, pressed=name == values["lesson"])
                for number, (name, each) in enumerate(self.lessons.items(), 1)
            ],
            "tools": [
                move("Previous", -1, ["ArrowLeft", "PageUp"]),
                move("Next", 1, ["ArrowRight", "PageDown"]),
                toggle("present", PRESENT, values),
            ],
        }

    def below_controls(self) -> None:
        dialogs.show_link_button(self)
