"""The settings of the experiment on the user's own series."""

from dataclasses import dataclass, replace
from typing import Annotated, Any

from esncore.data.readers.source import RECORDINGS
from esncore.experiments import shared_parameters as shared
from esncore.experiments.parameters import Choice, File, Names, Number
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import own_table, recovery
from esncore.experiments.user_file import UserFile

_EXTENSIONS = (*own_table.EXTENSIONS, *RECORDINGS)
_DISTORTED = {"pair": (None,), "target": ((),)}
_DISTORTION_HELP = "What is done to your signal, and so what the model learns to undo."


def _automatic(setting: Any, in_cascade: float, in_paper: str) -> Number:
    return shared.automatic(
        setting, f"is {in_cascade} in the cascade, and {in_paper} in the paper's"
    )


@dataclass(frozen=True)
class Settings(BaseSettings):
    file: Annotated[
        UserFile | None, File("Series", "A table with one step a row, or a recording.", _EXTENSIONS)
    ] = None
    pair: Annotated[
        UserFile | None,
        File(
            "Second recording",
            "Optional: the same signal recorded another way, step for step. It takes the place "
            "of the distortion.",
            _EXTENSIONS,
        ),
    ] = None
    example: Annotated[
        str,
        Choice(
            "Example",
            "A series to start from, until you bring your own.",
            {"heartbeat": "Heartbeat", "lorenz": "Lorenz", "voice": "Voice"},
            group="Data",
            needs={"file": (None,)},
        ),
    ] = "heartbeat"
    column: Annotated[
        tuple[str, ...],
        Names(
            "Columns",
            "The model's input. With none picked, all are used but time and index.",
            group="Data",
            of_file=True,
            apart_from="target",
        ),
    ] = ()
    target: Annotated[
        tuple[str, ...],
        Names(
            "Reference",
            "Optional: columns to recover from the others, such as an analyser's beside cheap "
            "sensors. Nothing is then distorted.",
            group="Data",
            of_file=True,
            needs={"pair": (None,)},
            apart_from="column",
        ),
    ] = ()
    missing: own_table.Missing = ""
    decimal: own_table.Decimal = "auto"
    sheet: own_table.Sheet = ""
    header_line: own_table.HeaderLine = 0
    time_order: own_table.TimeOrder = True
    method: Annotated[
        str,
        Choice(
            "Method",
            "Our cascade is a linear filter and reservoirs that correct it. The paper's method "
            "reads the signal out of one reservoir's invariant features.",
            {"cascade": "Our cascade", "paper": "The paper's"},
            group="Network",
        ),
    ] = "cascade"
    distortion: Annotated[
        str, replace(recovery.distortion_choice("signal"), help=_DISTORTION_HELP, needs=_DISTORTED)
    ] = "shift"
    strength: Annotated[
        float,
        Number(
            "Strength",
            "At 1, a drift of 2 to 3 standard deviations.",
            0,
            2,
            group="Data",
            needs=_DISTORTED,
        ),
    ] = 1.0
    period: Annotated[
        int,
        Number(
            "Period",
            "In steps: one swing of the drift, the usual time between steps in level, or the time "
            "that a ramp takes to rise by the strength.",
            0,
            2_000_000,
            auto=True,
            log=True,
            integer=True,
            group="Data",
            needs=_DISTORTED,
        ),
    ] = 0
    speed: Annotated[
        float,
        Number(
            "Speed",
            "While the period is on auto: how fast the distortion changes, as a share of the "
            "signal's own pace.",
            0.01,
            10,
            log=True,
            group="Data",
            needs={**_DISTORTED, "period": (0,)},
        ),
    ] = 0.3
    noise: Annotated[
        float,
        Number(
            "Noise",
            "Noise on the input, in standard deviations. Recorded input gets it in training only.",
            0,
            1,
            log=True,
            group="Data",
        ),
    ] = 0.01
    spectral_radius: shared.SpectralRadius = 0.9
    leak_rate: Annotated[float, _automatic(shared.LeakRate, 0.3, "follows the signal")] = 0.0
    input_scale: Annotated[float, _automatic(shared.InputScale, 1, "is 0.03")] = 0.0
    bias_scale: Annotated[float, _automatic(shared.BiasScale, 0.5, "is 0")] = 0.0
    n_units: Annotated[int, _automatic(shared.Units, 50, "follows the number of channels")] = 0
    n_layers: Annotated[
        int,
        Number(
            "Layers",
            "How many reservoirs correct the linear filter, one after another.",
            0,
            4,
            integer=True,
            group="Network",
            needs={"method": ("cascade",)},
        ),
    ] = 2
    n_features: Annotated[
        int, shared.automatic(shared.FeatureCount, "is chosen on the training stretch", up_to="")
    ] = 0
    variety: Annotated[
        float,
        Number(
            "Augmentation",
            "How much the training stretches are moved to other levels and sizes. At 0 they are "
            "used as recorded.",
            0,
            2,
            group="Data",
            needs=_DISTORTED,
        ),
    ] = 1.0
    seed: shared.Seed = 0

    @property
    def is_paper(self) -> bool:
        return self.method == "paper"
