"""Computes a page at every point of its grid, through the same code that serves the dashboard."""

from collections.abc import Callable, Sequence
from typing import Any

import orjson

from esncore import progress
from esncore.board.links import Values
from esncore.board.parts import part
from esncore.publish.grid import combinations, count
from esncore.publish.packing import Store, tabulated
from esncore.publish.plan import Parts, Plan, Source, controls_in, panels_in, parts_of
from esncore.workers.pool import Batches

# Like `pool.on_processes`, with its number of workers already given.
Workers = Callable[[Callable[[Any], Any], Sequence[Any]], Batches[Any]]
_FRAMES_IN_A_BATCH = 100
_LEFT_OUT = "{} is left out here. For that, install esncore on your computer and run its dashboard."


class Recording:
    """A plan's frames as they arrive. What the page needs to open is stored first."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.store, self._notices = plan, Store(), list[str]()
        self._layouts = [
            self.store.add_all(self._layout(c)) for c in combinations(plan.layout_axes)
        ]
        self.store.add_all(parts_of(plan.source.last))
        self._goals_met: set[bool] = set()
        self._n_opening = self.store.size
        self._frames: list[dict[str, int]] = [{}] * count(plan.computed_axes)

    def add(self, start: int, frames: Sequence[Parts]) -> None:
        self._frames[start : start + len(frames)] = map(self.store.add_all, frames)
        readings = (orjson.loads(each["readings"].body) for each in frames if "readings" in each)
        self._goals_met |= {each["goal"]["isMet"] for each in readings if "goal" in each}

    def _layout(self, changes: Values) -> Parts:
        """The page's own layout, with the computed stops, and without what needs a server."""
        source, axes = self.plan.source, {axis.name: axis for axis in self.plan.axes}
        layout = source.page.layout(source.form(changes), source.last)

        def is_kept(control: dict[str, Any]) -> bool:
            notice = _LEFT_OUT.format(f"“{control['label']}”")
            if control["name"] not in axes and notice not in self._notices:
                self._notices.append(notice)
            return control["name"] in axes

        def snapped(control: dict[str, Any]) -> dict[str, Any]:
            axis = axes[control["name"]]
            stops = {"kind": "slider", "stops": axis.values, "snaps": True}
            return control if axis.kind == "choice" else control | stops

        def published(rows: list[Any]) -> list[Any]:
            kept = [row for row in rows if "control" not in row or is_kept(row["control"])]
            return [*filter(None, map(each_of, kept))]

        def each_of(item: Any) -> Any:
            if isinstance(item, list):
                return published(item)
            return (
                item | {"pointer": [*map(snapped, item["pointer"])]}
                if item.get("pointer")
                else item
            )

        controls = [snapped(control) for control in controls_in(layout) if is_kept(control)]
        layout |= {
            "controls": [{"title": "", "controls": controls}],
            "rows": published(layout["rows"]),
        }
        return {name: part(body) for name, body in layout.items()}

    @property
    def needs_plotly(self) -> bool:
        page, form = self.plan.source.page, self.plan.source.form({})
        return any(panel["kind"] == "plot" for panel in panels_in(page.panels(form)))

    @property
    def has_unreachable_goal(self) -> bool:
        return self._goals_met == {False}

    def depends_on(self, axis: str) -> bool:
        tables = tabulated(self._frames, self.plan.computed_axes)
        return any(axis in table["axes"] for table in tables.values())

    def packed(self) -> tuple[str, str]:
        """What the page needs to open, and the other frames; static/recording.js reads both."""
        plan, form = self.plan, self.plan.source.form({})
        axes = {
            axis.name: {
                "values": axis.values,
                "texts": [*map(form.parameters[axis.name].to_text, axis.values)],
                "opening": axis.values.index(axis.opening),
            }
            for axis in (*plan.axes, *plan.options)
        }
        tables = tabulated(self._layouts, plan.layout_axes) | tabulated(
            self._frames, plan.computed_axes
        )
        head = {"axes": axes, "tables": tables, "notices": self._notices}
        return self.store.packed(0, self._n_opening, **head), self.store.packed(self._n_opening)


def _compute(item: tuple[int, int, Source, list[Values]]) -> tuple[int, int, list[Parts]]:
    index, start, source, points = item
    return index, start, [source.frame(changes) for changes in points]


def record(plans: Sequence[Plan], workers: Workers) -> list[Recording]:
    recordings, items = [Recording(each) for each in plans], []
    for index, each in enumerate(plans):
        points = list(combinations(each.computed_axes))
        per_run = count([axis for axis in each.computed_axes if not axis.reruns])
        size = per_run if per_run < 2 * _FRAMES_IN_A_BATCH else _FRAMES_IN_A_BATCH
        items += [
            (index, at, each.source, points[at : at + size]) for at in range(0, len(points), size)
        ]
    n_done = 0
    progress.report("Computing the frames", 0)
    for batch in workers(_compute, items):
        for index, start, frames in batch:
            recordings[index].add(start, frames)
        n_done += len(batch)
        progress.report("Computing the frames", n_done / len(items))
    return recordings
