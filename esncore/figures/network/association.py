"""The scene of a recall, which goes round the loop pass by pass."""

from collections.abc import Callable, Mapping

import numpy as np

from esncore.arrays import Array
from esncore.figures import colors
from esncore.figures.network import blocks, wiring
from esncore.figures.network.blocks import Block
from esncore.figures.plot import Figure
from esncore.models.association import RECURRENCE, HiddenStateAssociator

# Makes a modality's block from its title, its note, its (passes, D) values and their colour.
Shown = Callable[[str, str, Array, str], Block]
_MOST_PASSES = 30
# A pass takes the signal into the layer, out through the readout and back round the loop.
_INTO, _OUT, _BACK = (0, 0.35), (0.35, 0.65), (0.65, 1)


def recalling(
    associator: HiddenStateAssociator,
    cue: Mapping[str, Array],
    wanted: str,
    shown: Mapping[str, tuple[str, Shown]],
    *,
    n_units: int,
) -> Figure:
    """The recall of `wanted` from a `cue` of rows, of which the last is shown.

    `shown` has each modality's title, and the function that makes its block.
    """
    recall = associator.recall(cue)
    assert recall.states is not None
    paths = {name: path[:_MOST_PASSES, -1] for name, path in recall.path.items()}
    states, count = blocks.sample(recall.states[:_MOST_PASSES, -1], n_units)
    peak = blocks.peak_of(states)
    shares = associator.balance_ if associator.balancing else associator.shares_
    # The modality that is fed back comes last, so that the loop crosses nothing.
    names = sorted(shown, key=lambda name: (name not in cue, name == wanted))
    parts, links = {}, []
    for name in names:
        title, block = shown[name]
        if name in cue:
            color = colors.INPUT
            parts[name] = block(title, "given", cue[name][-1:], color)
        else:
            color = colors.OURS
            fed = np.vstack([associator.scalings_[name].mean, paths[name][:-1]])
            parts[name] = block(title, "the last estimate", fed, color)
        label = f"g = {shares[name]:.2f}" if associator.balancing else f"{shares[name]:.0%}"
        links.append(wiring.band(name, "units", shares[name], color, label, during=_INTO))

    if RECURRENCE in shares:
        count += f"; the frame before gets the share {shares[RECURRENCE]:.2f}"
    title, block = shown[wanted]
    parts["units"] = blocks.units("Hidden layer", count, states, peak) | {"lag": _INTO[1]}
    ending = f"{'settled' if recall.settled else 'not settled'} after pass {len(recall.states)}"
    parts["output"] = block(f"{title}, recalled", ending, paths[wanted], colors.OURS)
    parts["output"]["lag"] = _OUT[1]
    parts["probe"] = blocks.probe("", {"units": colors.INK})
    weights = associator.network_.readouts_for(cue)[wanted].weights[: blocks.MOST_UNITS]
    links += [
        wiring.learned("units", "output", weights, "Learned readout", during=_OUT),
        wiring.feedback("output", wanted, "Fed back", during=_BACK),
    ]
    return {
        "clock": "Pass",
        "steps": len(states),
        "rate": 0.7,
        "peak": peak,
        "layouts": _layouts(names),
        "blocks": parts,
        "links": links,
    }


def _layouts(names: list[str]) -> tuple[str, str]:
    """Values of CSS's grid-template, for a wide panel and for a narrow one."""
    right = ["probe"] * len(names) + ["output"] * 2 * len(names)
    left = [name for name in names for _ in range(3)]
    rows = " ".join(f'"{a} units {b}" 1fr' for a, b in zip(left, right, strict=True))

    def across(name: str) -> str:
        return " ".join([name] * (len(names) - 1))

    narrow = (
        f'"{" ".join(names)}" 1.3fr "{across("units")} units" 3fr "{across("probe")} output" 1.5fr'
    )
    return f"{rows} / 1fr 3.4fr 1fr", f"{narrow} / {' 1fr' * len(names)}"
