"""Parameters that the association experiments share, and the rule that makes g sum to 1."""

from collections.abc import Mapping
from typing import Annotated, Any

from esncore.experiments.parameters import Number, Switch
from esncore.experiments.shared_parameters import varied

Needs = Mapping[str, tuple[Any, ...]]


def shares_of_remainder(last: str, **shares: float) -> dict[str, float]:
    """Each modality in turn takes its share of what is left, and `last` takes the rest."""
    g, left = {}, 1.0
    for name, share in shares.items():
        g[name] = left * share
        left -= g[name]
    return {**g, last: left}


def share(label: str, help: str, symbol: str = "", needs: Needs | None = None) -> Number:
    needs = {"balancing": (True,), **(needs or {})}
    return Number(label, help, 0, 1, symbol=symbol, group="Network", needs=needs)


def alpha(modality: str, needs: Needs | None = None) -> Number:
    help = f"Keeps the weights that read out the {modality} small. Too little amplifies errors."
    label = f"{modality[0].upper()}{modality[1:]} ridge"
    return Number(
        label, help, 1e-3, 1e4, log=True, symbol="α", group="Regularization", needs=needs or {}
    )


def beta(modality: str, needs: Needs | None = None) -> Number:
    help = f"Keeps the balanced weights from the {modality} small, which calms the feedback."
    needs = {"balancing": (True,), **(needs or {})}
    return Number(
        f"β of {modality}", help, 1e-4, 1e6, log=True, group="Regularization", needs=needs
    )


def input_scale(label: str, modality: str, needs: Needs | None = None) -> Number:
    help = f"The size of the random weights from the {modality}."
    return Number(label, help, 0.01, 100, log=True, group="Network", needs=needs or {})


def of_recurrence(setting: Any) -> Number:
    """One of the reservoir's shared parameters, shown only while `recurrent` is on."""
    return varied(setting, group="Recurrence", needs={"recurrent": (True,)})


Balancing = Annotated[
    bool,
    Switch(
        "Balancing",
        "Give each kind of input a set share, g, of what drives the units.",
        group="Network",
    ),
]
Rehearsals = Annotated[
    int,
    Number(
        "Rehearsals",
        "Train each readout on this many passes of recall, with its own modality missing.",
        0,
        3,
        integer=True,
        group="Improvements",
    ),
]
FeedbackGain = Annotated[
    float,
    Number(
        "Feedback gain",
        "How much of each estimate is fed back. Lower it only with rehearsals.",
        0,
        1,
        group="Improvements",
    ),
]
