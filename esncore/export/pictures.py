"""A run's figures as SVG and PNG, drawn by the same plotly.js as on the page."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from esncore import progress
from esncore.experiments.experiment import Result
from esncore.export.folder import FIGURES
from esncore.figures.plot import Plot, figures_of
from esncore.figures.theme import finished

WIDTH = 800
_SCALES = {"svg": 1, "png": 2}


class BrowserError(RuntimeError):
    """plotly.js needs a working Chrome or Chromium to draw in."""


def picture_names(experiment: str) -> list[str]:
    return [f"{FIGURES}/{name}.{kind}" for name in _plots(experiment) for kind in _SCALES]


def pictures(result: Result[Any]) -> dict[str, bytes]:
    """The page's plots at their default view, under `picture_names`. Empty ones are left out."""
    experiment = result.experiment.name
    plots, view, orders = _plots(experiment), figures_of(experiment).view_type(), {}
    for done, (name, plot) in enumerate(plots.items()):
        progress.report("Drawing the figures", done / len(plots))
        figure = finished(plot.draw(result.settings, view))
        for kind, scale in _SCALES.items() if figure["data"] else ():
            options = {"format": kind, "width": WIDTH, "height": plot.height + 100, "scale": scale}
            orders[f"{FIGURES}/{name}.{kind}"] = {"fig": figure, "opts": options}
    return dict(zip(orders, _render(list(orders.values())), strict=True))


def _plots(experiment: str) -> dict[str, Plot]:
    return {name: plot for name, plot in figures_of(experiment).plots.items() if plot.exported}


def _render(orders: list[dict[str, Any]]) -> list[bytes]:
    import kaleido  # slow to load, and a run without figures should not wait

    logging.getLogger("choreographer").setLevel(logging.CRITICAL)  # BrowserError says it once
    with TemporaryDirectory() as folder:
        paths = [Path(folder, f"{n}.{order['opts']['format']}") for n, order in enumerate(orders)]
        try:
            kaleido.write_fig_from_object_sync(
                [order | {"path": path} for order, path in zip(orders, paths, strict=True)],
                kopts={"mathjax": False},  # it would be fetched from the internet
                cancel_on_error=True,
            )
            return [path.read_bytes() for path in paths]
        except Exception as error:  # a browser that is missing, crashes or hangs each has its own
            raise BrowserError(
                "The figures are left out, because they need Chrome or Chromium and none worked "
                f"({type(error).__name__}); install one with kaleido_get_chrome, or set "
                "BROWSER_PATH to one."
            ) from error
