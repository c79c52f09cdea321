"""The home page's one plot: the sine experiment at a glance."""

from esncore.experiments.sine import SineResult
from esncore.figures import colors, sine
from esncore.figures.plot import Figure, Plot
from esncore.figures.sine import View as View


def glance(result: SineResult, view: View) -> Figure:
    given = sine.signals(result, view)
    clean, distorted = given["data"]
    found = sine.reconstruction(result, view)["data"][-1]
    traces = [
        distorted | {"name": "What the network is given"},
        clean | {"name": "The hidden wave", "line": {**clean["line"], "width": 9}, "opacity": 0.4},
        found | {"name": "What it finds", "line": {"color": colors.OURS, "width": 3}},
    ]
    return given | {"data": traces}


PLOTS = {
    "glance": Plot(
        "A random network finds a wave under the drift",
        "Computed as you drag, on a signal that the network has never seen.",
        glance,
        height=290,
    )
}
