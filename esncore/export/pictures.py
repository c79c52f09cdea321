"""A run's figures as SVG and PNG, drawn by the same plotly.js as on the page."""

from pathlib import Path
from typing import Any

import kaleido
from kaleido.errors import ChromeNotFoundError

from esncore import progress
from esncore.experiments.experiment import Result
from esncore.figures.plot import figures_of
from esncore.figures.theme import finished

WIDTH = 800
_SCALES = {"svg": 1, "png": 2}


class NoBrowserError(RuntimeError):
    """plotly.js needs a Chrome or Chromium to draw in."""


def write_figures(experiment: str, result: Result[Any], folder: Path) -> None:
    """Every plot of the experiment's page that is not a study of its own, at its default view."""
    found, orders = figures_of(experiment), []
    plots = {name: plot for name, plot in found.plots.items() if plot.exported}
    for done, (name, plot) in enumerate(plots.items()):
        progress.report("Drawing the figures", done / len(plots))
        figure = finished(plot.draw(result.settings, found.view_type()))
        for kind, scale in _SCALES.items():
            options = {"format": kind, "width": WIDTH, "height": plot.height + 100, "scale": scale}
            orders.append({"fig": figure, "path": folder / f"{name}.{kind}", "opts": options})
    folder.mkdir(exist_ok=True)
    try:
        # MathJax would be fetched from the internet.
        kaleido.write_fig_from_object_sync(orders, kopts={"mathjax": False}, cancel_on_error=True)
    except ChromeNotFoundError:
        raise NoBrowserError(
            "All but the figures is written: they need Chrome or Chromium (kaleido_get_chrome "
            "installs one)."
        ) from None
