"""A course, one lesson at a time: predict, try it, read why."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from esncore.experiments.parameters import Choice, Parameter, Switch
from esncore.lessons import FOLDER_VARIABLE, SHIPPED, Lesson, read_lessons
from esncore.ui import dialogs
from esncore.ui.board import PRESENT
from esncore.ui.controls import button, toggle
from esncore.ui.links import Values, checked
from esncore.ui.readings import readings
from esncore.ui.run_board import Rows, RunBoard

_EXPLAIN = Switch("Explain", "Read why, once you have made a prediction and tried it.")
_ROW_HEIGHTS = {1: 500, 2: 230}


@cache
def _course() -> dict[str, Lesson]:
    # The shipped lessons are checked by the tests, and a lecturer's when the server starts.
    return read_lessons(Path(os.environ.get(FOLDER_VARIABLE, SHIPPED)), check=False)


class LessonBoard(RunBoard):
    subject = "step"

    def __init__(self) -> None:
        super().__init__("lessons")
        self.lessons = _course()
        self.step = Choice("Step", "", {name: each.title for name, each in self.lessons.items()})

    def lesson(self, given: Mapping[str, Any]) -> Lesson:
        values, _ = checked({"step": self.step}, given, {"step": next(iter(self.lessons))})
        return self.lessons[values["step"]]

    def experiment_name(self, values: Mapping[str, Any]) -> str:
        return self.lesson(values).experiment

    def rows(self, values: Values) -> Rows:
        return self.lesson(values).plots

    def declare(self, given: Mapping[str, Any]) -> tuple[dict[str, Parameter], Values]:
        parameters, _ = super().declare(given)
        own = {"step": next(iter(self.lessons)), "explain": False}
        return {"step": self.step, "explain": _EXPLAIN, **parameters}, own | self.lesson(
            given
        ).values()

    def parts(self, values: Values, published: Mapping[str, Any]) -> dict[str, Any]:
        lesson, names = self.lesson(values), list(self.lessons)
        place = names.index(values["step"])
        parts = super().parts(values, published)
        height = _ROW_HEIGHTS.get(len(lesson.plots), 200)
        parts["rows"] = [[panel | {"height": height} for panel in row] for row in parts["rows"]]
        story = [("Predict", lesson.predict), ("Try it", lesson.do)]

        def move(label: str, by: int, keys: list[str]) -> dict[str, Any]:
            exists = 0 <= place + by < len(names)
            sets = {"step": names[place + by]} if exists else {}
            return button(label, f"Keys: {', '.join(keys)}", sets, keys=keys, disabled=not exists)

        return {
            **parts,
            **readings(self.experiment(values), lesson.metrics, published),
            "heading": {"title": lesson.title, "summary": f"Step {place + 1} of {len(names)}"},
            "story": [("Why", lesson.explain)] if values["explain"] else story,
            "presets": [toggle("explain", _EXPLAIN, values)],
            "controls": self.control_groups({"": lesson.controls}, values, published),
            "tabs": [
                button(str(number), each.title, {"step": name}, pressed=name == values["step"])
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
