"""The embedding experiment's figures (Emmerich et al. 2012, Fig. 2 and Table 1)."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np

from esncore.arrays import Array
from esncore.data.sketch import strokes_to_image
from esncore.experiments.embedding import map_figures
from esncore.experiments.embedding.data import HELD_OUT, class_at, modalities, one_hot
from esncore.experiments.embedding.map_figures import EDGE
from esncore.experiments.embedding.network import ASSOCIATION, network, recall_of
from esncore.experiments.embedding.network_view import NETWORK
from esncore.experiments.embedding.settings import WITH_LABEL, Settings
from esncore.experiments.parameters import Choice, Number, Sketch, Strokes
from esncore.experiments.settings import BaseSettings
from esncore.experiments.stages import stage
from esncore.figures import association, colors, parts
from esncore.figures.plot import Figure, Figures, Plot
from esncore.models.association import Recall

_CUES = ("image", "position", "label", "image-position", "image-label", "position-label")
_N_PASSES_SHOWN = 6
_CELL_GLOW = 0.07  # wide enough to join a cell to its neighbours


@dataclass(frozen=True)
class View(BaseSettings):
    """What to look at."""

    # The held-out digit at the default place has about the median error under both presets.
    x: Annotated[float, Number("Across", "The marker's place on the map.", -EDGE, EDGE)] = 0.4
    y: Annotated[float, Number("Up", "The marker's place on the map.", -EDGE, EDGE)] = 0.15
    sketch: Annotated[Strokes, Sketch("Draw a digit", "Any size, anywhere in the box.")] = ()
    ask_for: Annotated[
        str,
        Choice(
            "Label given",
            "Give the network this label together with the position.",
            {"none": "None", **{digit: digit for digit in "0123456789"}},
            needs=WITH_LABEL,
        ),
    ] = "none"
    cue: Annotated[
        str,
        Choice(
            "Given",
            "What the network is told about the picked digit. It recalls the rest.",
            {cue: cue.replace("-", " and ").capitalize() for cue in _CUES},
            needs=WITH_LABEL,
        ),
    ] = "image"
    recalled: Annotated[
        str,
        Choice(
            "Recall", "The network is given the other.", {"image": "Image", "position": "Place"}
        ),
    ] = "image"
    example: Annotated[
        int, Number("Digit", "Which held-out digit to use.", 1, 50, integer=True)
    ] = 44  # its error is close to the median too


@dataclass(frozen=True)
class _RoundTrip:
    """One digit's recalls, by what they are given: the cue and, after an image, its position."""

    truth: dict[str, Array]
    cue: list[str]
    recalls: dict[str, Recall]

    def path(self, name: str) -> Array:
        """(passes, D) from the first recall that has it, or one row if it was given."""
        paths = [each.path[name][:, 0] for each in self.recalls.values() if name in each.path]
        return paths[0] if paths else self.truth[name]


def _there_and_back(s: Settings, truth: dict[str, Array], cue: list[str]) -> _RoundTrip:
    first = network(s, cue).recall({name: truth[name] for name in cue})
    recalls = {f"From the {' and '.join(cue)}": first}
    if "image" in cue:
        place = truth["position"] if "position" in cue else first.estimates["position"]
        recalls["Back from the position"] = network(s, ["position"]).recall({"position": place})
    return _RoundTrip(truth, cue, recalls)


def _picked(s: Settings, view: View) -> _RoundTrip:
    """The round trip of the held-out digit nearest to the marker."""
    distances = np.linalg.norm(modalities(s, HELD_OUT)["position"] - [view.x, view.y], axis=1)
    return _held_out_trip(s, int(distances.argmin()), view.cue if s.label else "image")


@stage
def _held_out_trip(s: Settings, index: int, cue: str) -> _RoundTrip:
    truth = {name: rows[[index]] for name, rows in modalities(s, HELD_OUT).items()}
    return _there_and_back(s, truth, cue.split("-"))


def _drawn(s: Settings, view: View) -> _RoundTrip:
    return _there_and_back(s, {"image": strokes_to_image(view.sketch)[None]}, ["image"])


def _verdict(recalls: list[Recall]) -> str:
    """Where the digit landed, the label that was recalled, and what went wrong."""
    first = recalls[0].estimates
    words = [f"Lands among the {class_at(first['position'])[0]}s"] if "position" in first else []
    words += [f"Label {first['label'].argmax()}"] if "label" in first else []
    image = next(r.estimates["image"] for r in recalls if "image" in r.estimates)
    if np.abs(image - 0.5).max() > 1.5:
        words.append("Error amplification")
    elif not all(recall.settled for recall in recalls):
        words.append("Not settled")
    return ". ".join(words)


def _path_traces(trip: _RoundTrip, name: str, color: str) -> list[parts.Part]:
    x, y = np.clip(trip.path("position"), -0.98 * EDGE, 0.98 * EDGE).T
    path = parts.line(
        y, None, color, x=x, width=2.5, mode="lines+markers", hoverinfo="none", compare=True
    )
    outline = {"line": {"color": colors.PAPER, "width": 2}}
    return [path, parts.points(x[-1:], y[-1:], name, color, size=15, marker=outline)]


def plain_map(s: Settings, view: View) -> Figure:
    return map_figures.over_classes([], 0.85)


def morph(s: Settings, view: View) -> Figure:
    cue = {"position": np.array([[view.x, view.y]], np.float32)}
    if s.label and view.ask_for != "none":
        cue["label"] = one_hot([int(view.ask_for)])
    recall = network(s, cue).recall(cue, keep_path=False)
    return map_figures.digit_row([recall.estimates["image"]], [], 1, _verdict([recall]))


def _belief(s: Settings, trip: _RoundTrip, color: str) -> list[parts.Part]:
    """A readout of two numbers has no grid: its belief is one blur, as wide as its usual error."""
    recall = next(iter(trip.recalls.values()))
    if "position" in recall.beliefs:
        model = network(s, trip.cue)
        places = model.scalings_["position"].decode(model.codes_["position"].cells, clip=False)
        return [map_figures.glow(places, recall.beliefs["position"][-1, 0], _CELL_GLOW, color)]
    if "position" not in recall.estimates or "image" in recall.estimates:
        return []
    width = ASSOCIATION.errors(s, "position").held_out ** 0.5
    return [map_figures.glow(recall.estimates["position"], np.ones(1), width, color)]


def _paths(picked: _RoundTrip, more: list[parts.Part]) -> Figure:
    x, y = picked.truth["position"].T
    traces = [
        parts.points(x, y, "True place", colors.INK, size=12, marker={"symbol": "x"}),
        *_path_traces(picked, "Recalled", colors.OURS),
    ]
    return map_figures.over_classes([*traces, *more], 0.3, margin={"t": 26})


def path(s: Settings, view: View) -> Figure:
    picked = _picked(s, view)
    return _paths(picked, _belief(s, picked, colors.OURS))


def landing(s: Settings, view: View) -> Figure:
    if not view.sketch:
        return path(s, view)
    drawn = _drawn(s, view)
    traces = [*_path_traces(drawn, "Yours", colors.INPUT), *_belief(s, drawn, colors.INPUT)]
    return _paths(_picked(s, view), traces)


def _before_and_after(trip: _RoundTrip, title: str) -> Figure:
    images = [trip.truth["image"][0], trip.path("image")[-1]]
    return map_figures.digit_row(images, [title, "Recalled"], 2, _verdict([*trip.recalls.values()]))


def drawn_trip(s: Settings, view: View) -> Figure:
    if view.sketch:
        return _before_and_after(_drawn(s, view), "Centred")
    return map_figures.digit_row([np.zeros(784)] * 2, ["Centred", "Recalled"], 2, "Draw a digit")


def picked_trip(s: Settings, view: View) -> Figure:
    return _before_and_after(_picked(s, view), "Held out")


def forming(s: Settings, view: View) -> Figure:
    trip = _picked(s, view)
    images = trip.path("image")
    passes = np.unique(np.geomspace(1, len(images), _N_PASSES_SHOWN).round().astype(int))
    return map_figures.digit_row(
        [trip.truth["image"][0], *images[passes - 1]],
        ["Held out", *(f"Pass {number}" for number in passes)],
        _N_PASSES_SHOWN + 1,
        _verdict([*trip.recalls.values()]),
    )


def residuals(s: Settings, view: View) -> Figure:
    curves = {name: each.residuals[:, 0] for name, each in _picked(s, view).recalls.items()}
    return association.residuals(curves, network(s, ["image"]))


def embedded(s: Settings, view: View) -> Figure:
    places = recall_of(s, "position").estimates["position"]
    return map_figures.digits_at(modalities(s, HELD_OUT)["image"], places)


def generated(s: Settings, view: View) -> Figure:
    images = recall_of(s, "image").estimates["image"]
    return map_figures.digits_at(images, modalities(s, HELD_OUT)["position"][: len(images)])


def shares(s: Settings, view: View) -> Figure:
    return association.shares(network(s, ["position"]))


def errors(s: Settings, view: View) -> Figure:
    return association.errors(ASSOCIATION.all_errors(s))


_MARKER = ("x", "y")
PLOTS = {
    "network": NETWORK,
    "map": Plot(
        "Drag over the map",
        "Drag the ring. Each dot is a handwritten digit, placed near similar ones by t-SNE.",
        plain_map,
        height=500,
        pointer=_MARKER,
        width=1.3,
    ),
    "morph": Plot(
        "The digit for that place",
        "The network draws it from the ring's two coordinates, and a label if one is given.",
        morph,
        height=205,
        controls=("ask_for",),
    ),
    "shares": Plot("Share of the activation", association.SHARES_CAPTION, shares, height=235),
    "landing": Plot(
        "Where it lands",
        "The glow is where the network believes the digit belongs. Click to pick another digit.",
        landing,
        height=500,
        controls=("cue",),
        pointer=_MARKER,
        width=1.7,
    ),
    "drawn": Plot("Your digit", "To the map and back.", drawn_trip, height=220),
    "picked": Plot("The picked digit", "Never seen in training.", picked_trip, height=220),
    "path": Plot(
        "The path over the map",
        "Dots mark the passes of recall, and the glow its final belief. Click for another digit.",
        path,
        height=500,
        controls=("cue",),
        pointer=_MARKER,
    ),
    "forming": Plot(
        "The image forming",
        "Each pass feeds the last estimate back into the network.",
        forming,
        height=170,
    ),
    "residuals": Plot("Settling", association.RESIDUALS_CAPTION, residuals, height=270),
    "embedded": Plot(
        "Image to position",
        "Held-out digits where the network places them. Any that would cover another is left out.",
        embedded,
        height=500,
    ),
    "generated": Plot(
        "Position to image",
        "What the network draws when it is given only a held-out digit's position.",
        generated,
        height=500,
    ),
    "errors": Plot("Training and held-out error", association.ERRORS_CAPTION, errors, height=280),
}
FIGURES = Figures(PLOTS, View)
