"""The figures of the experiment on the user's own table."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Annotated

import numpy as np

from esncore.experiments.parameters import Text
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared.own_table import sheet_names
from esncore.experiments.table import data as table_data
from esncore.experiments.table import experiment
from esncore.experiments.table.data import ORDINALS, groups
from esncore.experiments.table.network_view import NETWORK
from esncore.experiments.table.settings import Settings
from esncore.figures import colors, parts
from esncore.figures.plot import Figure, Figures, Plot, in_use_key

_MAX_MARKERS = 300
_DRAWN = "The one to draw."


@dataclass(frozen=True)
class View(BaseSettings):
    column_a: Annotated[str, Text("First group's column", _DRAWN)] = ""
    column_b: Annotated[str, Text("Second group's column", _DRAWN)] = ""


def _place(wanted: str, names: list[str]) -> int:
    """Of the column with that name or number, or else of the first."""
    if wanted in names:
        return names.index(wanted)
    return min(max(int(wanted), 1), len(names)) - 1 if wanted.isdecimal() else 0


def estimates(group: str, s: Settings, view: View) -> Figure:
    data = groups(s)
    column = _place(getattr(view, f"column_{group}"), data.names[group])
    truth, estimate = data.test[group][:, column], experiment.estimate(s, group)[:, column]
    # Thinned by the error, so that the worst estimates stay in the picture.
    shown = parts.peak_indices(estimate - truth, _MAX_MARKERS)
    mean = float(data.train[group][:, column].mean())
    ends = np.array([truth.min(), truth.max()])
    traces = [
        parts.line(ends, "Perfect", colors.TRUTH, x=ends, width=1.2),
        parts.points(
            truth[shown], estimate[shown], "Held-out row", colors.OURS, size=5, opacity=0.7
        ),
    ]
    x = parts.axis(f"True {parts.short(data.names[group][column])}")
    y = parts.axis("Recalled", including=(mean,))
    # With less room, plotly.js can go round and round between its ticks and its margins.
    margin = {"l": 60, "r": 24, "b": 44}
    return parts.figure(traces, x, y, shapes=[parts.rule(y=mean)], margin=margin)


def errors(s: Settings, view: View) -> Figure:
    columns = experiment.curves(s)["columns"]
    places = list(range(len(columns["column"])))
    bars = {"error": ("Network", colors.OURS), "error_linear": ("Linear regression", colors.PCA)}
    traces = [
        {"type": "bar", "x": places, "y": columns[key], "name": name, "marker": {"color": color}}
        for key, (name, color) in bars.items()
    ]
    pairs = zip(columns["group"], columns["column"], strict=True)
    names = [f"{parts.short(name)} ({ORDINALS[group]})" for group, name in pairs]
    step = -(-len(places) // 24)
    x = parts.axis(tickvals=places[::step], ticktext=names[::step], automargin=True)
    y = parts.axis("Error", including=(0, 1))
    return parts.figure(traces, x, y, shapes=[parts.rule(y=1)], bargap=0.4)


def notes(s: Settings) -> list[str]:
    return list(groups(s).notes)


def choices(s: Settings) -> dict[str, list[str]]:
    names, in_use = list[str](), {group: list[str]() for group in ORDINALS}
    with suppress(ValueError):  # the run says why
        names = list(table_data.table(s).columns)
        in_use = groups(s).names
    found = {"sheet": sheet_names(s.file)}
    for group, used in in_use.items():
        found |= {f"group_{group}": names, in_use_key(f"group_{group}"): used}
        found |= {
            f"column_{group}": used if len(used) > 1 else [],
            in_use_key(f"column_{group}"): used[:1],
        }
    return found


_CAPTION = (
    "The network gets only the {} group of a row that it has not seen. On the diagonal it is "
    "right; the dotted line is predicting the mean."
)
PLOTS = {
    "network": NETWORK,
    "b_from_a": Plot(
        "The second group, recalled",
        _CAPTION.format("first"),
        partial(estimates, "b"),
        controls=("column_b",),
    ),
    "a_from_b": Plot(
        "The first group, recalled",
        _CAPTION.format("second"),
        partial(estimates, "a"),
        controls=("column_a",),
    ),
    "errors": Plot(
        "Error of each column",
        "Each column recalled from the other group. The dotted line is guessing the mean or, "
        "where that is better, guessing from the neighbouring rows.",
        errors,
    ),
}
FIGURES = Figures(PLOTS, View, notes=notes, choices=choices)
