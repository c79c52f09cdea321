"""The speech network at work: it recalls the spectrum of the clip's loudest frame."""

from functools import partial
from typing import Any

from esncore.arrays import Array
from esncore.experiments.speech.data import held_out, held_out_inputs, training_set
from esncore.experiments.speech.network import ASSOCIATION
from esncore.experiments.speech.settings import Settings
from esncore.figures.network import blocks, recalling
from esncore.figures.plot import Animation, Figure

_TITLES = {"mfcc": "MFCCs", "pitch": "Pitch", "spectrum": "Spectrum"}
# A recurrent network needs the frames that lead up to the one on show.
_LEAD_IN = 30


def _draw(s: Settings, view: Any) -> Figure:
    frame = int(held_out(s)[0].level.mean(axis=1).argmax())
    rows = slice(max(frame - _LEAD_IN * s.recurrent, 0), frame + 1)
    data = {name: utterances[0][rows] for name, utterances in held_out_inputs(s).items()}
    mean, scale = training_set(s).mean, training_set(s).scale

    def curve(name: str, title: str, note: str, values: Array, color: str) -> blocks.Block:
        found, truth = (each * scale[name] + mean[name] for each in (values, data[name][-1]))
        return blocks.vectors(title, note, found, color, truth)

    return recalling(
        ASSOCIATION.network_for(s, "spectrum"),
        {name: data[name] for name in ASSOCIATION.cue(s, "spectrum")},
        "spectrum",
        {name: (_TITLES[name], partial(curve, name)) for name in data},
        n_units=s.n_units,
    )


NETWORK = Animation(
    "The network at work",
    "The loudest 25 ms of the clip. Each band is as wide as that input's share g. In each pass the "
    "readout estimates the spectrum, and the estimate goes back in. Grey is the truth.",
    _draw,
)
