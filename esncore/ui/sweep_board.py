"""The sweep page: a map of one metric over one or two settings of any experiment."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from esncore import experiments
from esncore.experiments.parameters import Choice, Names, Number, Parameter, Switch, Text
from esncore.figures.sweep import landscape_figure
from esncore.figures.theme import finished
from esncore.sweep import (
    Landscape,
    Sweep,
    edge_of_stability,
    has_edge,
    in_background,
    make_axis,
    sweepable,
)
from esncore.ui import dialogs, shell
from esncore.ui.board import PRESENT, memory_of, pack
from esncore.ui.controls import button, toggle
from esncore.ui.links import Values, checked, from_query, to_query
from esncore.ui.readings import number_text
from esncore.ui.run_board import Rows, RunBoard
from esncore.workers.jobs import Job

_EXPERIMENT = Choice(
    "Experiment", "The one to run in every cell.", {n: n.title() for n in experiments.NAMES}
)
_FIXED: dict[str, tuple[Parameter, Any]] = {
    "cells": (Number("Cells a side", "How fine the map is.", 2, 40, integer=True), 20),
    "n_seeds": (
        Number("Seeds", "Each cell shows the median over this many.", 1, 10, integer=True),
        1,
    ),
    "edge": (Switch("Edge of stability", "Past this line the reservoir no longer forgets."), True),
    "stopped": (Switch("Stop", "Keep the map as it is; press again to go on."), False),
    "clicked": (Text("Cell", "The cell to open."), ""),
}
# Round steps at 20 cells, and no time spent on the few largest networks.
_USUAL_RANGES = {
    "spectral_radius": (0.1, 2.0),
    "leak_rate": (0.05, 1.0),
    "n_units": (10, 500),
    "n_features": (1, 200),
}
_MAP = {
    "name": "map",
    "title": "The landscape",
    "caption": "Brighter is better. Click a cell to open the experiment with its settings. Cells "
    "are scored on the held-out data, so the best one flatters itself: confirm it on other seeds.",
    "height": 480,
    "width": 1,
    "click": "clicked",
}


class SweepBoard(RunBoard):
    subject = "experiment"

    def __init__(self) -> None:
        super().__init__("sweep")
        self.pages = {name: memory_of(name) for name in experiments.NAMES}

    def experiment_name(self, values: Mapping[str, Any]) -> str:
        found, _ = checked({"experiment": _EXPERIMENT}, values, {"experiment": "sine"})
        return str(found["experiment"])

    def rows(self, values: Values) -> Rows:
        return []

    def queue(self, values: Values) -> None:
        return None  # the work is done in other processes

    def files(self, values: Values) -> dict[str, Any]:
        return self.pages[self.experiment_name(values)].files

    def declare(self, given: Mapping[str, Any]) -> tuple[dict[str, Parameter], Values]:
        experiment = self.experiment(given)
        numbers = sweepable(experiment)
        labels = {name: parameter.label for name, parameter in numbers.items()}
        preferred = dict.fromkeys(["spectral_radius", "leak_rate", *numbers])
        usual = [name for name in preferred if name in numbers and not numbers[name].needs]
        metrics = {name: metric.label for name, metric in experiment.metrics.items()}
        declared: dict[str, tuple[Parameter, Any]] = {
            "experiment": (_EXPERIMENT, "sine"),
            "x": (Choice("Across", "The setting along the bottom.", labels), usual[0]),
            "y": (Choice("Up", "A second one, or none.", {**labels, "none": "None"}), usual[1]),
            "metric": (Choice("Show", "The number to map.", metrics), next(iter(metrics))),
            **_FIXED,
        }
        parameters, defaults = _unzipped(declared)
        axes, _ = checked(parameters, given, defaults)
        for name in {axes["x"], axes["y"]} & numbers.keys():
            number = replace(numbers[name], help="", symbol="", needs={}, up_to="")
            ends = _USUAL_RANGES.get(name, (number.low, number.high))
            for side, end in zip(("from", "to"), ends, strict=True):
                limit = replace(number, label=f"{number.label} {side}")
                declared[f"{name}_{side}"] = limit, min(max(end, number.low), number.high)
        own = self.pages[experiment.name]
        for name, parameter in experiment.settings_type.parameters().items():
            default = getattr(experiment.settings_type, name)
            if own.files and isinstance(parameter, Names | Text):  # how to read the visitor's file
                default = own.values[name]
            declared[name] = parameter, default
        return _unzipped(declared)

    def sweep(self, values: Values) -> Sweep:
        experiment = self.experiment(values)
        axes = tuple(
            make_axis(
                experiment,
                name,
                values[f"{name}_from"],
                values[f"{name}_to"],
                values["cells"],
                log=sweepable(experiment)[name].log,
            )
            for name in (values["x"], values["y"])
            if name != "none"
        )
        return Sweep(experiment.name, self.settings(values), axes, values["n_seeds"])

    def work(self, values: Values, job: Job) -> None:
        sweep, last = self.sweep(values), self.memory.published.get("landscape")
        landscape = last if last and last.sweep == sweep else Landscape(sweep)

        def publish(edge: Any = None) -> None:
            figure = landscape_figure(landscape, values["metric"], edge)
            packed = pack([finished(figure, large=values["present"])])
            notes = _notes(landscape, values["metric"], edge)
            job.publish({"landscape": landscape, "figure:map": packed, "notes": notes})

        if not values["stopped"]:
            with closing(in_background(sweep)) as batches:
                for outcomes in batches:
                    landscape.add(outcomes)
                    publish()
        publish()
        if values["edge"] and has_edge(sweep) and not values["stopped"]:
            publish(edge_of_stability(sweep))

    def parts(self, values: Values, published: Mapping[str, Any]) -> dict[str, Any]:
        axes = [values["x"], values["y"]]
        main = ["experiment", "x", "y", "metric", "cells", "n_seeds"]
        main += ["edge"] if set(axes) == {"spectral_radius", "leak_rate"} else []
        groups = {
            "": main,
            "Ranges": [f"{n}_{side}" for n in axes if n != "none" for side in ("from", "to")],
            "Other settings": [
                n for n in self.experiment(values).settings_type.parameters() if n not in axes
            ],
        }
        stop = "Go on" if values["stopped"] else "Stop"
        is_done = "landscape" in published and bool(published["landscape"].done.all())
        summary = "Run an experiment over a grid of settings, and see the whole landscape at once."
        return {
            **{name: published[name] for name in ("figure:map", "notes") if name in published},
            "heading": {"title": "Sweep", "summary": summary},
            "rows": [[_MAP]],
            "controls": self.control_groups(groups, values, published),
            "tools": [
                button(
                    stop,
                    _FIXED["stopped"][0].help,
                    {"stopped": not values["stopped"]},
                    disabled=is_done and not values["stopped"],
                ),
                toggle("present", PRESENT, values),
            ],
        }

    def below_controls(self) -> None:
        dialogs.show_link_button(self)

    def below_plots(self, values: Values, published: Mapping[str, Any]) -> None:
        if not values["clicked"]:
            return
        self.memory.values = values | {"clicked": ""}
        if "landscape" not in published:
            return
        sweep = published["landscape"].sweep
        try:
            place = tuple(int(index) for index in values["clicked"].split(","))
            settings = replace(sweep.settings, **sweep.changes(place))
        except (ValueError, IndexError):
            return
        query = from_query(to_query(settings.parameters(), vars(settings)))
        st.switch_page(shell.page(sweep.name), query_params=query)


def _unzipped(declared: Mapping[str, tuple[Parameter, Any]]) -> tuple[dict[str, Parameter], Values]:
    parameters = {name: parameter for name, (parameter, _) in declared.items()}
    return parameters, {name: default for name, (_, default) in declared.items()}


def _notes(landscape: Landscape, metric: str, edge: Any) -> list[str]:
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
