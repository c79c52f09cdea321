"""The embedding's network at work: it recalls a held-out digit's image from its place."""

from functools import partial
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.data.sketch import SIDE
from esncore.experiments.embedding import map_figures
from esncore.experiments.embedding.data import HELD_OUT, modalities
from esncore.experiments.embedding.network import network
from esncore.experiments.embedding.settings import Settings
from esncore.figures.network import blocks, recalling
from esncore.figures.network.association import Shown
from esncore.figures.plot import Animation, Figure


def _pictures(title: str, note: str, rows: Array, color: str) -> blocks.Block:
    return blocks.pictures(title, note, rows.reshape(-1, SIDE, SIDE), color)


def _draw(s: Settings, view: Any) -> Figure:
    truth = {name: rows[view.example - 1] for name, rows in modalities(s, HELD_OUT).items()}
    on_map = {"truth": truth["position"], "ground": map_figures.dots(), "edge": map_figures.EDGE}
    shown: dict[str, tuple[str, Shown]] = {
        "image": ("Image", _pictures),
        "position": ("Place on the map", partial(blocks.places, **on_map)),
    }
    if s.label:
        shown["label"] = "Label", partial(blocks.vectors, truth=truth["label"])
    given = "position" if view.recalled == "image" else "image"
    cue = {given: np.asarray(truth[given])[None]}
    return recalling(network(s, [given]), cue, view.recalled, shown, n_units=s.n_units)


NETWORK = Animation(
    "The network at work",
    "Each band is as wide as that input's share g. In each pass, the purple readout estimates what "
    "is missing, and the estimate goes back in. Before the first pass it is the average.",
    _draw,
    controls=("recalled", "example"),
)
