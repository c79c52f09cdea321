"""Finds an experiment's plots by its name."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

from esncore.experiments.parameters import Sketch
from esncore.experiments.settings import BaseSettings
from esncore.figures.plot import Plot

# Stands among plot names for the audio players.
PLAYERS = "players"


@dataclass(frozen=True)
class Catalog:
    """The contents of `esncore.figures.<experiment>`. The functions are optional there.

    `notes(result)` gives sentences about the run, such as what was read from a file.
    `players(result)` maps names in `result.sounds()` to the captions of their players.
    `choices(settings)` gives what each `Names` setting can pick from.
    `limits(result)` gives where sliders end, such as at the last frame.
    """

    view_type: type[BaseSettings]
    plots: Mapping[str, Plot]
    notes: Callable[[Any], list[str]]
    players: Callable[[Any], dict[str, str]]
    choices: Callable[[Any], dict[str, list[str]]]
    limits: Callable[[Any], dict[str, float]]

    def sketches(self) -> dict[str, Sketch]:
        """The view's drawings. Their names stand among plot names for a canvas."""
        parameters = self.view_type.parameters()
        return {name: each for name, each in parameters.items() if isinstance(each, Sketch)}


@cache
def catalog(experiment: str) -> Catalog:
    module = import_module(f"esncore.figures.{experiment}")
    return Catalog(
        module.View,
        module.PLOTS,
        getattr(module, "notes", lambda _: []),
        getattr(module, "players", lambda _: {}),
        getattr(module, "choices", lambda _: {}),
        getattr(module, "limits", lambda _: {}),
    )
