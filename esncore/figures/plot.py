"""The declaration of an experiment's plots, which pages, lessons and exports refer to by name."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from importlib import import_module
from typing import Any

from esncore.arrays import Array
from esncore.experiments.parameters import Sketch
from esncore.experiments.settings import BaseSettings

# A plotly figure as a plain dict: plotly's own objects take 40 ms to build.
Figure = dict[str, Any]
# Stands among plot names for the audio players.
PLAYERS = "players"


@dataclass(frozen=True)
class Plot:
    """`draw(settings, view)` makes the figure; `caption` says in a sentence how to read it.

    `view` is the module's `View`: settings that choose what to look at and change no result.
    `controls` names those that this plot uses, which are shown while it is. Dragging or
    clicking on the plot's first axes sets the two view settings in `pointer` to that x and y.
    `height` is in pixels: two rows of 230, or one of 500, fill the first screen. `width` is
    its share of the row. `--out` leaves out a plot that is not `exported`, such as a slow study.
    With `playhead`, its x axes are in seconds, and a line on each follows the sound that plays.
    """

    title: str
    caption: str
    draw: Callable[[Any, Any], Figure]
    height: int = 230
    controls: tuple[str, ...] = ()
    pointer: tuple[str, str] | None = None
    width: float = 1
    exported: bool = True
    playhead: bool = False


@dataclass(frozen=True)
class Animation(Plot):
    """A plot whose `draw` gives a scene from `figures.network`, which the browser plays."""

    height: int = 480
    exported: bool = False


@dataclass(frozen=True)
class Figures:
    """What an experiment's `figures.py` exports as `FIGURES`. The functions take the settings.

    Parameters
    ----------
    view_type : the settings that choose what to look at.
    notes : gives sentences about the run, such as what was read from a file.
    helps : gives the help of each metric that means something else under these settings.
    players : maps the names of the run's sounds to the captions of their players.
    sound : also takes one of those names, and gives that clip alone.
    choices : gives what each `Names` setting can pick from, and under its `in_use_key` the
        names that the run uses while none is picked.
    limits : gives where sliders end, such as at the last column.
    """

    plots: Mapping[str, Plot]
    view_type: type[BaseSettings] = BaseSettings
    _: KW_ONLY
    notes: Callable[[Any], list[str]] = lambda _: []
    helps: Callable[[Any], dict[str, str]] = lambda _: {}
    players: Callable[[Any], dict[str, str]] = lambda _: {}
    sound: Callable[[Any, str], Array] | None = None
    choices: Callable[[Any], dict[str, list[str]]] = lambda _: {}
    limits: Callable[[Any], dict[str, float]] = lambda _: {}

    def sketches(self) -> dict[str, Sketch]:
        """The view's drawings. Their names stand among plot names for a canvas."""
        parameters = self.view_type.parameters()
        return {name: each for name, each in parameters.items() if isinstance(each, Sketch)}


def in_use_key(setting: str) -> str:
    return f"{setting} in use"


def figures_of(experiment: str) -> Figures:
    found: Figures = import_module(f"esncore.experiments.{experiment}.figures").FIGURES
    return found
