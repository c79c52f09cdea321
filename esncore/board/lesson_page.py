"""A course, one lesson at a time: predict, try it, read why."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from esncore.board import dialogs
from esncore.board.controls import action_button, button, toggle
from esncore.board.lessons import FOLDER_VARIABLE, SHIPPED, Lesson, read_lessons
from esncore.board.links import Declaration, Form, Values
from esncore.board.page import Published
from esncore.board.run_page import Rows, RunPage, declared, names_in
from esncore.experiments.parameters import Choice, Switch
from esncore.figures.plot import PLAYERS

_EXPLAIN = Switch("Explain", "Read why, once you have made a prediction and tried it.")
# In a plot's pixels: the first screen, what a title and a caption take, and the audio players.
_SCREEN, _TRIMMINGS, _PLAYERS, _LOWEST = 510, 50, 90, 120


def _fitted(panels: list[Any], room: float) -> list[Any]:
    """Rows, or the plots of a stack, sharing `room` evenly."""
    share = room / max(sum(row != [{"kind": PLAYERS}] for row in panels), 1)

    def fit(panel: Any) -> Any:
        if isinstance(panel, list):
            return _fitted(panel, share)
        return panel | {"height": max(round(share) - _TRIMMINGS, _LOWEST)}

    return [[*map(fit, row)] if isinstance(row, list) else fit(row) for row in panels]


class LessonPage(RunPage):
    subject = "lesson"

    @cached_property
    def lessons(self) -> dict[str, Lesson]:
        # The shipped lessons are checked by the tests, and a lecturer's when the server starts.
        return read_lessons(Path(os.environ.get(FOLDER_VARIABLE, SHIPPED)), check=False)

    @cached_property
    def _choice(self) -> Declaration:
        titles = {name: each.title for name, each in self.lessons.items()}
        return {"lesson": (Choice("Lesson", "", titles), next(iter(titles)))}

    def lesson(self, given: Mapping[str, Any]) -> Lesson:
        return self.lessons[Form.filled(self._choice, given).values["lesson"]]

    def experiment_name(self, values: Mapping[str, Any]) -> str:
        return self.lesson(values).experiment

    def rows(self, values: Values) -> Rows:
        return self.lesson(values).rows()

    def metrics(self, values: Values) -> Sequence[str]:
        return self.lesson(values).metrics

    def declare(self, given: Mapping[str, Any]) -> Declaration:
        settings, view = self.lesson(given).opening()
        return self._choice | declared(settings) | declared(view) | {"explain": (_EXPLAIN, False)}

    def layout(self, form: Form, published: Published) -> dict[str, Any]:
        values, names = form.values, list(self.lessons)
        lesson, place = self.lesson(values), names.index(values["lesson"])
        room = _SCREEN - _PLAYERS * (PLAYERS in names_in(lesson.rows()))
        story = [("Predict", lesson.predict), ("Try it", lesson.do)]

        def move(label: str, by: int, keys: list[str]) -> dict[str, Any]:
            exists = 0 <= place + by < len(names)
            sets = {"lesson": names[place + by]} if exists else {}
            return button(label, f"Keys: {', '.join(keys)}", sets, keys=keys, disabled=not exists)

        return {
            "heading": {"title": f"{place + 1}. {lesson.title}", "summary": lesson.about},
            "story": [("Why", lesson.explain)] if values["explain"] else story,
            "presets": [toggle("explain", form)],
            "controls": self.controls({"": lesson.controls}, form, published),
            "rows": _fitted(self.panels(form), room),
            "tabs": [
                button(str(number), each.title, {"lesson": name}, pressed=name == values["lesson"])
                for number, (name, each) in enumerate(self.lessons.items(), 1)
            ],
            "tools": [
                move("Previous", -1, ["ArrowLeft", "PageUp"]),
                move("Next", 1, ["ArrowRight", "PageDown"]),
                toggle("present", form),
            ],
            "actions": [action_button("Share", dialogs.SHARE_HELP, "share")],
        }
