"""Parameters that several experiments have. An experiment supplies only the default."""

from dataclasses import replace
from typing import Annotated, Any, get_args

from esncore.experiments.parameters import Number

N_SEEDS = 2**32


def varied(setting: Any, **changes: Any) -> Number:
    """A shared setting's parameter with some fields changed, as in `varied(Units, high=500)`."""
    parameter: Number = get_args(setting)[1]
    return replace(parameter, **changes)


def automatic(setting: Any, rule: str, **changes: Any) -> Number:
    """A shared setting whose 0 leaves it to the run. `rule` ends the sentence "On auto it ..."."""
    help = f"{varied(setting).help} On auto it {rule}."
    return varied(setting, help=help, low=0, auto=True, **changes)


Seed = Annotated[
    int,
    Number(
        "Seed",
        "Another random draw of weights and data.",
        0,
        N_SEEDS - 1,
        integer=True,
    ),
]
SpectralRadius = Annotated[
    float,
    Number(
        "Spectral radius",
        "How strongly the units feed each other. Higher means a longer echo of the input.",
        0,
        2,
        symbol="ρ",
        group="Network",
    ),
]
LeakRate = Annotated[
    float,
    Number(
        "Leak rate",
        "How fast a unit follows its input. Lower is slower and smoother.",
        0.01,
        1,
        symbol="λ",
        group="Network",
    ),
]
InputScale = Annotated[
    float,
    Number(
        "Input scale",
        "How hard the input pushes the units. Too hard, and they stick at their limits.",
        0.01,
        10,
        log=True,
        group="Network",
    ),
]
BiasScale = Annotated[
    float,
    Number(
        "Bias",
        "A constant push on each unit, which makes the units differ more.",
        0,
        2,
        group="Network",
    ),
]
Units = Annotated[
    int,
    Number(
        "Units",
        "How many artificial neurons there are. More can do more, and take longer.",
        2,
        2000,
        symbol="N",
        log=True,
        integer=True,
        group="Network",
    ),
]
FeatureCount = Annotated[
    int,
    Number(
        "Features",
        "How many mixtures of units make the answer. The least distorted come first.",
        1,
        2000,
        symbol="K",
        log=True,
        integer=True,
        up_to="n_units",
        group="Readout",
    ),
]
