"""Finds what can be changed on a page, and at how many values it can be computed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from esncore.board.links import Form, Values
from esncore.board.page import Files, Published, Task
from esncore.board.parts import Part, part
from esncore.board.run_page import RunPage
from esncore.experiments.parameters import Choice, Switch
from esncore.publish.grid import Axis, Budget, combinations
from esncore.publish.packing import Store

Parts = dict[str, Part]
# These change a lesson's words, and nothing that is computed.
_OF_THE_STORY = ("explain", "guess")


@dataclass(frozen=True)
class Source:
    """A page as it opens with the values `given`. `last` is what that opening published."""

    page: RunPage
    given: Values = field(default_factory=dict)
    files: Files = field(default_factory=dict)
    last: Published = field(default_factory=dict)

    def form(self, changes: Values) -> Form:
        return self.page.form(self.given | changes)

    def publish(self, changes: Values) -> dict[str, Any]:
        published: dict[str, Any] = {}
        self.page.show_all(Task(self.form(changes), self.files, self.last), published.update)
        return published

    def frame(self, changes: Values) -> Parts:
        """A refusal is a frame too, as it is on the dashboard."""
        try:
            return parts_of(self.publish(changes))
        except ValueError as error:
            return {"error": part(str(error))}


@dataclass(frozen=True)
class Plan:
    """A source with its axes. `options` change the page's words or its look, and no number."""

    source: Source
    axes: list[Axis]
    options: list[Axis]

    @property
    def computed_axes(self) -> list[Axis]:
        """Those that need a run come first, so that each run serves many frames in a row."""
        looks = [axis for axis in self.options if axis.name not in _OF_THE_STORY]
        return [*sorted(self.axes, key=lambda axis: not axis.reruns), *looks]

    @property
    def layout_axes(self) -> list[Axis]:
        return [*(axis for axis in self.axes if axis.kind == "choice"), *self.options]


def parts_of(published: Published) -> Parts:
    return {name: item for name, item in published.items() if isinstance(item, Part)}


def panels_in(rows: Any) -> Iterator[dict[str, Any]]:
    for item in rows:
        yield from [item] if isinstance(item, dict) else panels_in(item)


def controls_in(layout: dict[str, Any]) -> list[dict[str, Any]]:
    return [control for group in layout["controls"] for control in group["controls"]]


def find_axes(source: Source) -> list[Axis]:
    """One for each control and pointer, also for the controls that only a choice brings out."""
    opening, axes = source.form({}).values, dict[str, Axis]()
    settings = source.page.experiment(opening).settings_type.parameters()

    def look(changes: Values) -> None:
        layout = source.page.layout(source.form(changes), source.last)
        pointers = [
            spec for panel in panels_in(layout["rows"]) for spec in panel.get("pointer") or ()
        ]
        for spec in (*controls_in(layout), *(each | {"kind": "pointer"} for each in pointers)):
            if axis := Axis.of(spec, opening[spec["name"]], reruns=spec["name"] in settings):
                axes.setdefault(axis.name, axis)

    look({})
    for choice in [axis for axis in axes.values() if axis.kind == "choice"]:
        for changes in combinations([choice]):
            look(changes)
    return list(axes.values())


def planned(source: Source, budget: Budget, options: Sequence[str] = ()) -> Plan:
    """Computes a few frames, to find where the sliders end and how many stops fit the budget."""
    opened = source.publish({})
    # Every frame follows the opening one, as after a click there, so features keep their signs.
    source = replace(source, last={n: item for n, item in opened.items() if n != "results"})
    axes = budget.thinned(find_axes(source))
    store = Store()
    store.add_all(parts_of(opened))

    def added_by(moved: list[Axis]) -> int:
        before = store.size
        store.add_all(source.frame({axis.name: axis.other_value for axis in moved}))
        return len(store.packed(before))

    frame_bytes = added_by([axis for axis in axes if not axis.reruns])
    run_bytes = added_by([axis for axis in axes if axis.reruns])
    budget = replace(budget, run_bytes=max(run_bytes - frame_bytes, 0), frame_bytes=frame_bytes)
    form = source.form({})
    return Plan(source, budget.thinned(axes), [_option(name, form) for name in options])


def _option(name: str, form: Form) -> Axis:
    parameter = form.parameters[name]
    assert isinstance(parameter, Choice | Switch)
    stops = tuple(parameter.options) if isinstance(parameter, Choice) else (False, True)
    return Axis(name, "choice", stops, form.values[name], reruns=False)
