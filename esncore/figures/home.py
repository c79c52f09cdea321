"""The home page's one plot: the sine experiment at a glance."""

from esncore.experiments.sine import SineResult
from esncore.figures import parts, sine
from esncore.figures.plot import Figure, Plot
from esncore.figures.sine import View as View


def glance(result: SineResult, view: View) -> Figure:
    clean, distorted = sine.signals(result, view)["data"]
    out = sine.reconstruction(result, view)
    traces = [
        distorted | {"name": "What the network is given"},
        clean | {"name": "The hidden wave", "line": {**clean["line"], "width": 6}, "opacity": 0.4},
        out["data"][-1] | {"name": "What it finds"},
    ]
    return parts.figure(traces, out["layout"]["xaxis"], parts.axis("Signal", (-7.2, 7.2)))


PLOTS = {
    "glance": Plot(
        "A random network finds a wave under any drift",
        "Computed as you drag, on a signal that the network has never seen.",
        glance,
        height=290,
    )
}
