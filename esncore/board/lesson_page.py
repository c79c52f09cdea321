"""A course, one lesson at a time: predict, try it, read why."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import Any

from esncore.board import dialogs
from esncore.board.controls import action_button, button, toggle
from esncore.board.lessons import FOLDER_VARIABLE, SHIPPED, Lesson, narrowed, read_lessons
from esncore.board.links import Declaration, Form, Values
from esncore.board.page import Published
from esncore.board.parts import Part, part
from esncore.board.readings import readings
from esncore.board.run_page import Rows, RunPage, declared, names_in
from esncore.experiments import drafts
from esncore.experiments.experiment import Result
from esncore.experiments.parameters import Choice, Switch
from esncore.figures.plot import PLAYERS

_EXPLAIN = Switch("Explain", "Read why, once you have made a prediction and tried it.")
# In a plot's pixels: the first screen, what a title and a caption take, and the audio players.
_SCREEN, _TRIMMINGS, _PLAYERS, _LOWEST = 510, 50, 90, 120
_TITLES_IN_A_ROW = 7


def _fitted(panels: list[Any], room: float) -> list[Any]:
    """Rows, or the plots of a stack, sharing `room` evenly."""
    share = room / max(sum(row != [{"kind": PLAYERS}] for row in panels), 1)

    def fit(panel: Any) -> Any:
        if isinstance(panel, list):
            return _fitted(panel, share)
        # A network is drawn from left to right, and needs the width more than a plot beside it.
        width = {"width": 2.2} if panel["kind"] == "network" else {}
        return panel | {"height": max(round(share) - _TRIMMINGS, _LOWEST)} | width

    return [[*map(fit, row)] if isinstance(row, list) else fit(row) for row in panels]


def _guesses(lesson: Lesson) -> dict[str, str]:
    """The choices by their value in the link."""
    return {str(number): text for number, text in enumerate(lesson.choices, 1)}


def _story(lesson: Lesson, guess: str, *, is_explained: bool) -> list[tuple[Any, ...]]:
    guesses = _guesses(lesson)
    if not is_explained:
        choices = [
            button(text, "", {"guess": n}, pressed=n == guess) for n, text in guesses.items()
        ]
        return [("Predict", lesson.predict, choices), ("Try it", lesson.do)]
    why, guessed = ("Why", lesson.explain), guesses.get(guess)
    if not guessed:
        return [why]
    if not lesson.answer:
        return [("You predicted", guessed), why]
    if guessed == lesson.answer:
        return [("✓ You predicted it", guessed), why]
    return [("Not quite. The answer is", lesson.answer), why]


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
        return self.lesson(values).shown_metrics()

    def declare(self, given: Mapping[str, Any]) -> Declaration:
        lesson = self.lesson(given)
        settings, view = lesson.opening()
        guess = Choice("Prediction", "", {"none": "", **_guesses(lesson)})
        of_the_story: Declaration = {"explain": (_EXPLAIN, False), "guess": (guess, "none")}
        return self._choice | declared(settings) | declared(view) | of_the_story

    def readings(self, values: Values, results: list[Result[Any]], over_seeds: Any = ()) -> Part:
        """The numbers, and with them the verdict on the goal, so that the two never disagree."""
        lesson, (result,) = self.lesson(values), results
        helps = self.figures(values).helps(result.settings)
        shown = readings(self.metrics(values), helps, results)
        if lesson.goal:
            opening, _ = lesson.opening()
            changed = [n for n, value in vars(result.settings).items() if value != vars(opening)[n]]
            others = [name for name in changed if name not in lesson.controls]
            shown["goal"] = lesson.goal.verdict(result, others, is_draft=drafts.in_draft_mode())
        return part(shown)

    def layout(self, form: Form, published: Published) -> dict[str, Any]:
        values, names = form.values, list(self.lessons)
        lesson, place = self.lesson(values), names.index(values["lesson"])
        room = _SCREEN - _PLAYERS * (PLAYERS in names_in(lesson.rows()))
        controls = self.controls({"": lesson.controls}, form, published)
        for spec in (spec for group in controls for spec in group["controls"]):
            if spec["name"] in lesson.ranges and "stops" in spec:
                spec["stops"] = narrowed(spec["stops"], *lesson.ranges[spec["name"]])
        contents = self._contents(values["lesson"])

        def move(label: str, by: int, keys: list[str]) -> dict[str, Any]:
            exists = 0 <= place + by < len(names)
            sets = {"lesson": names[place + by]} if exists else {}
            return button(label, f"Keys: {', '.join(keys)}", sets, keys=keys, disabled=not exists)

        return {
            "heading": {"title": f"{place + 1}. {lesson.title}", "summary": lesson.about},
            "story": _story(lesson, values["guess"], is_explained=values["explain"]),
            "controls": controls,
            "rows": _fitted(self.panels(form), room),
            "contents": contents,
            "tabs": _nearby_steps(contents),
            "tools": [
                move("Previous", -1, ["ArrowLeft", "PageUp"]),
                move("Next", 1, ["ArrowRight", "PageDown"]),
                toggle("present", form),
            ],
            "actions": [
                toggle("explain", form),
                action_button("Share", dialogs.SHARE_HELP, "share"),
            ],
        }

    def _contents(self, chosen: str) -> list[dict[str, Any]]:
        """Each chapter, with a button for each of its steps."""
        steps = [
            button(f"{number}. {each.title}", each.title, {"lesson": name}, pressed=name == chosen)
            for number, (name, each) in enumerate(self.lessons.items(), 1)
        ]
        chapters = groupby(steps, lambda step: self.lessons[step["sets"]["lesson"]].chapter)
        return [{"title": title, "steps": list(members)} for title, members in chapters]


def _nearby_steps(contents: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The open chapter's steps or, where they are too many for a row, those around the open one."""
    steps, place = next(
        (chapter["steps"], place)
        for chapter in contents
        for place, step in enumerate(chapter["steps"])
        if step["pressed"]
    )
    first = place - place % _TITLES_IN_A_ROW
    return list(steps[first : first + _TITLES_IN_A_ROW])
