"""The table's network at work: it recalls the second group of one held-out row."""

from functools import partial
from typing import Any

from esncore.arrays import Array
from esncore.experiments.table.data import ORDINALS, groups
from esncore.experiments.table.experiment import ASSOCIATION
from esncore.experiments.table.settings import Settings
from esncore.figures.network import blocks, recalling
from esncore.figures.plot import Animation, Figure


def _draw(s: Settings, view: Any) -> Figure:
    data = groups(s)

    def columns(group: str, title: str, note: str, rows: Array, color: str) -> blocks.Block:
        mean, spread = data.train[group].mean(axis=0), data.train[group].std(axis=0)
        found, truth = ((each - mean) / spread for each in (rows, data.test[group][0]))
        return blocks.vectors(title, note, found, color, truth, including=(-2, 2))

    return recalling(
        ASSOCIATION.network_for(s, "b"),
        {"a": data.test["a"][:1]},
        "b",
        {group: (f"{ORDINALS[group].title()} group", partial(columns, group)) for group in "ab"},
        n_units=s.n_units,
    )


NETWORK = Animation(
    "The network at work",
    "The first held-out row, with a dot for each column. Each band is as wide as that group's "
    "share g. In each pass the estimate goes back in. Grey is the truth.",
    _draw,
)
