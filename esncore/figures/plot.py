"""The declaration of a plot, which pages, lessons and exports all refer to by name."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

# A plotly figure as a plain dict: plotly's own objects take 40 ms to build.
Figure = dict[str, Any]


@dataclass(frozen=True)
class Plot:
    """`draw(result, view)` makes the figure; `caption` says in a sentence how to read it.

    `view` is the module's `View`: settings that choose what to look at and change no result.
    `controls` names those that this plot uses, which are shown while it is. Dragging or
    clicking on the plot's first axes sets the two view settings in `pointer` to that x and y.
    `height` is in pixels: two rows of 230, or one of 500, fill the first screen. `width` is
    its share of the row. `--out` leaves out a plot that is not `exported`, such as a slow study.
    """

    title: str
    caption: str
    draw: Callable[[Any, Any], Figure]
    height: int = 230
    controls: tuple[str, ...] = ()
    pointer: tuple[str, str] | None = None
    width: float = 1
    exported: bool = True
