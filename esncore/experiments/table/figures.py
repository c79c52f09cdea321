"""The figures of the experiment on the user's own table."""

from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np

from esncore.experiments.parameters import Number
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared.own_table import sheet_names
from esncore.experiments.table import data as table_data
from esncore.experiments.table import experiment
from esncore.experiments.table.data import groups
from esncore.experiments.table.settings import Settings
from esncore.figures import colors, parts
from esncore.figures.plot import Figure, Figures, Plot

_MAX_MARKERS = 300


@dataclass(frozen=True)
class View(BaseSettings):
    column_a: Annotated[int, Number("Column of A", "The one to draw.", 1, 256, integer=True)] = 1
    column_b: Annotated[int, Number("Column of B", "The one to draw.", 1, 256, integer=True)] = 1


def estimates(group: str, s: Settings, view: View) -> Figure:
    data = groups(s)
    column = min(getattr(view, f"column_{group}"), len(data.names[group])) - 1
    truth, estimate = data.test[group][:, column], experiment.estimate(s, group)[:, column]
    # Thinned by the error, so that the worst estimates stay in the picture.
    shown = parts.peak_indices(estimate - truth, _MAX_MARKERS)
    everything = np.concatenate([truth, data.train[group][:, column]])
    ends = np.array([everything.min(), everything.max()])
    span = (ends + 0.04 * np.ptp(ends) * np.array([-1, 1])).tolist()
    traces = [
        parts.line(ends, "Perfect", colors.TRUTH, x=ends, width=1.2),
        parts.points(
            truth[shown], estimate[shown], "Held-out row", colors.OURS, size=5, opacity=0.7
        ),
    ]
    x = parts.axis(f"True {parts.short(data.names[group][column])}", span)
    mean = parts.rule(y=float(data.train[group][:, column].mean()))
    return parts.figure(traces, x, parts.axis("Recalled", span), shapes=[mean])


def errors(s: Settings, view: View) -> Figure:
    columns = experiment.curves(s)["columns"]
    places = list(range(len(columns["column"])))
    bars = {"error": ("Network", colors.OURS), "error_linear": ("Linear regression", colors.PCA)}
    traces = [
        {"type": "bar", "x": places, "y": columns[key], "name": name, "marker": {"color": color}}
        for key, (name, color) in bars.items()
    ]
    pairs = zip(columns["group"], columns["column"], strict=True)
    names = [f"{group.upper()}: {parts.short(name)}" for group, name in pairs]
    step = -(-len(places) // 24)
    x = parts.axis(tickvals=places[::step], ticktext=names[::step], automargin=True)
    y = parts.axis("Error", (0, 1.25))
    return parts.figure(traces, x, y, shapes=[parts.rule(y=1)], bargap=0.4)


def notes(s: Settings) -> list[str]:
    return list(groups(s).notes)


def choices(s: Settings) -> dict[str, list[str]]:
    try:
        names = list(table_data.table(s).columns)
    except ValueError:  # the run says why
        names = []
    return {"group_a": names, "group_b": names, "sheet": sheet_names(s.file)}


def limits(s: Settings) -> dict[str, float]:
    return {f"column_{group}": len(names) for group, names in groups(s).names.items()}


_CAPTION = (
    "The network gets only group {} of a row that it has not seen. On the diagonal it is right; "
    "the dotted line is predicting the mean."
)
PLOTS = {
    "b_from_a": Plot(
        "B recalled from A", _CAPTION.format("A"), partial(estimates, "b"), controls=("column_b",)
    ),
    "a_from_b": Plot(
        "A recalled from B", _CAPTION.format("B"), partial(estimates, "a"), controls=("column_a",)
    ),
    "errors": Plot(
        "Error of each column",
        "Each column recalled from the other group. The dotted line is predicting the mean.",
        errors,
    ),
}
FIGURES = Figures(PLOTS, View, notes=notes, choices=choices, limits=limits)
