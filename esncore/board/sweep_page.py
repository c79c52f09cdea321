"""The sweep page: a map of one metric over one or two settings of any experiment.

`esncore.sweep` is imported where it is used: it takes seconds, and listing the pages must not wait.
"""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from esncore import experiments
from esncore.board import dialogs, uploads
from esncore.board.controls import action_button, button, toggle
from esncore.board.links import Declaration, Form, Values, value_of
from esncore.board.page import Files, Published, Task
from esncore.board.parts import part
from esncore.board.readings import number_text
from esncore.board.run_page import RunPage, declared_with_preset
from esncore.board.state import Visitor
from esncore.experiments.parameters import Choice, Number, Switch
from esncore.figures.theme import finished
from esncore.workers.jobs import Job
from esncore.workers.turns import ORDINARY, in_turn

if TYPE_CHECKING:
    from esncore.sweep import Landscape, Sweep

_EXPERIMENT = Choice(
    "Experiment", "The one to run in every cell.", {n: n.title() for n in experiments.NAMES}
)
_STOP = Switch("Stop", "Keep the map as it is; press again to go on.")
_FIXED: Declaration = {
    "cells": (Number("Cells a side", "How fine the map is.", 2, 40, integer=True), 20),
    "n_seeds": (
        Number("Seeds", "Each cell shows the median over this many.", 1, 10, integer=True),
        1,
    ),
    "edge": (Switch("Edge of stability", "Past this line the reservoir no longer forgets."), True),
    "stopped": (_STOP, False),
}
# Round steps at 20 cells, and no time spent on the few largest networks.
_USUAL_RANGES = {
    "spectral_radius": (0.1, 2.0),
    "leak_rate": (0.05, 1.0),
    "n_units": (10, 500),
    "n_features": (1, 200),
}
_MAP = {
    "kind": "plot",
    "name": "map",
    "title": "The landscape",
    "caption": "Brighter is better. Click a cell to open the experiment with its settings. Cells "
    "are scored on the held-out data, so the best one flatters itself: confirm it on other seeds.",
    "height": 480,
    "width": 1,
    "click": "open",
}
_PREVIEW_CELLS = 9
_SUMMARY = "Run an experiment over a grid of settings, and see the whole landscape at once."


class SweepPage(RunPage):
    subject = "experiment"

    def experiment_name(self, values: Mapping[str, Any]) -> str:
        return str(value_of(_EXPERIMENT, "sine", "experiment", values))

    def opening(self, given: Values, visitor: Visitor) -> Values:
        """A sweep starts running, on the file that the visitor has on the experiment's page."""
        given = given | {"stopped": False}
        state = visitor.pages.get(self.experiment_name(given))
        if not state or not (files := uploads.references(state.form)) or files.keys() & given:
            return given
        form = state.form
        return files | {n: v for n, v in form.changed.items() if form.parameters[n].of_file} | given

    def declare(self, given: Mapping[str, Any]) -> Declaration:
        from esncore.sweep import sweepable

        experiment = self.experiment(given)
        settings = declared_with_preset(experiment, given)
        fixed = Form.filled(settings, given).values
        numbers = {n: p for n, p in sweepable(experiment).items() if p.matters(fixed.get)}
        labels = {name: parameter.label for name, parameter in numbers.items()}
        preferred = dict.fromkeys(["spectral_radius", "leak_rate", *numbers])
        usual = [name for name in preferred if name in numbers]
        metrics = {name: metric.label for name, metric in experiment.metrics.items()}
        axes: Declaration = {
            "x": (Choice("Across", "The setting along the bottom.", labels), usual[0]),
            "y": (Choice("Up", "A second one, or none.", {**labels, "none": "None"}), usual[1]),
        }
        ranges: Declaration = {}
        varied = [name for name in Form.filled(axes, given).values.values() if name in numbers]
        for name in varied:
            cap = numbers[name].up_to
            high = (cap not in varied and fixed.get(cap)) or numbers[name].high
            number = replace(numbers[name], help="", symbol="", needs={}, up_to="", high=high)
            ends = _USUAL_RANGES.get(name, (number.low, number.high))
            for side, end in zip(("from", "to"), ends, strict=True):
                limit = replace(number, label=f"{number.label} {side}")
                ranges[f"{name}_{side}"] = limit, min(max(end, number.low), number.high)
        return {
            "experiment": (_EXPERIMENT, "sine"),
            **axes,
            "metric": (Choice("Show", "The number to map.", metrics), next(iter(metrics))),
            **_FIXED,
            **ranges,
            **settings,
        }

    def _sweep(self, values: Values, files: Files) -> "Sweep":
        from esncore import sweep as sweeps

        experiment = self.experiment(values)
        axes = tuple(
            sweeps.make_axis(
                experiment,
                name,
                values[f"{name}_from"],
                values[f"{name}_to"],
                values["cells"],
                log=sweeps.sweepable(experiment)[name].log,
            )
            for name in (values["x"], values["y"])
            if name != "none"
        )
        return sweeps.Sweep(experiment.name, self.settings(values, files), axes, values["n_seeds"])

    def work(self, task: Task, job: Job) -> None:
        from esncore import sweep as sweeps
        from esncore.figures.sweep import landscape_figure

        values, last = task.form.values, task.last
        sweep = self._sweep(values, task.files)
        is_same = "landscape" in last and last["landscape"].sweep == sweep
        landscape = last["landscape"] if is_same else sweeps.Landscape(sweep)
        outcomes = dict(last["outcomes"]) if is_same else {}
        choices = in_turn(partial(self.figures(values).choices, sweep.settings))

        def publish(edge: Any = None) -> None:
            figure = landscape_figure(landscape, values["metric"], edge)
            job.publish(
                {
                    "landscape": landscape,
                    "outcomes": dict(outcomes),
                    "choices": choices,
                    "figure:map": part([finished(figure, large=values["present"])]),
                    "notes": part(_notes(landscape, values["metric"], edge)),
                }
            )

        def add(batch: list[sweeps.Outcome]) -> None:
            landscape.add(batch)
            outcomes.update({outcome.cell: outcome for outcome in batch})
            publish()

        if not task.form.changed and not outcomes:
            # The opening map's runs are quick, while a worker may need seconds to start.
            first = sweep.cells()[:_PREVIEW_CELLS]
            add(in_turn(lambda: [sweeps.run_cell(sweep, cell) for cell in first]))
        if not values["stopped"]:
            with closing(sweeps.in_background(sweep)) as batches:
                for batch in batches:
                    add(batch)
        publish()
        if values["edge"] and sweeps.has_edge(sweep) and not values["stopped"]:
            publish(in_turn(partial(sweeps.edge_of_stability, sweep), ORDINARY))

    def layout(self, form: Form, published: Published) -> dict[str, Any]:
        from esncore.sweep.edge import has_edge_over

        values, axes = form.values, [form.values["x"], form.values["y"]]
        main = ["experiment", *uploads.references(form), "x", "y", "metric", "cells", "n_seeds"]
        main += ["edge"] if has_edge_over(self.experiment_name(values), axes) else []
        others = ["preset", *self.experiment(values).settings_type.parameters()]
        groups = {
            "": main,
            "Ranges": [f"{n}_{side}" for n in axes if n != "none" for side in ("from", "to")],
            "Other settings": [n for n in others if n in values and n not in (*axes, *main)],
        }
        is_stopped = values["stopped"]
        is_done = "landscape" in published and bool(published["landscape"].done.all())
        stop = "Go on" if is_stopped else "Stop"
        return {
            "heading": {"title": "Sweep", "summary": _SUMMARY},
            "rows": [[_MAP]],
            "controls": self.controls(groups, form, published),
            "tools": [
                button(
                    stop,
                    _STOP.help,
                    {"stopped": not is_stopped},
                    disabled=is_done and not is_stopped,
                ),
                toggle("present", form),
            ],
            "actions": [
                action_button("Share", dialogs.SHARE_HELP, "share"),
                action_button("Download CSV", "A row for each run so far.", "download"),
            ],
        }

    def act(self, action: str, argument: Any, visitor: Visitor) -> dict[str, Any]:
        if action not in ("open", "download"):
            return super().act(action, argument, visitor)
        state = visitor.pages[self.name]
        if not state.is_current("landscape"):
            raise ValueError("There is no map for these settings yet.")
        sweep = state.published["landscape"].sweep
        if action == "download":
            from esncore.sweep import csv_bytes

            table = csv_bytes(sweep, state.published["outcomes"].values())
            return {"save": (f"{sweep.name}-sweep.csv", table)}
        place = tuple(int(index) for index in argument.split(","))
        names = ("preset", *sweep.settings.parameters())
        fixed = {name: value for name, value in state.form.changed.items() if name in names}
        query = state.form.query(fixed | sweep.changes(place))
        seeds = f"&seeds=on&n_seeds={sweep.n_seeds}" if sweep.n_seeds > 1 else ""
        return {"open": f"{sweep.name}?{query}{seeds}"}


def _notes(landscape: "Landscape", metric: str, edge: Any) -> list[str]:
    from esncore.sweep import sweepable

    sweep, sentences = landscape.sweep, []
    if landscape.fraction_done < 1:
        sentences.append(f"Preview, from {int(100 * landscape.fraction_done)}% of the runs.")
    if best := landscape.best(metric):
        numbers, changes = sweepable(sweep.experiment), sweep.changes(best)
        at = ", ".join(f"{numbers[a.name].label.lower()} {changes[a.name]:.3g}" for a in sweep.axes)
        sentences.append(f"Best: {number_text(landscape.medians(metric)[best])} at {at}.")
    if edge and np.isnan(edge["spectral_radius"]).all():
        sentences.append("The edge of stability lies off this map.")
    if errors := list(landscape.errors.values()):
        sentences.append(f"{len(errors)} cells failed; the first: {errors[0]}")
    return [" ".join(sentences)]
