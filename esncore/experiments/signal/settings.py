"""The settings of the experiment on the user's own series."""

from dataclasses import dataclass, replace
from typing import Annotated

from esncore.data.readers.source import RECORDINGS
from esncore.experiments import shared_parameters as shared
from esncore.experiments.parameters import Choice, File, Names, Number
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import own_table, recovery
from esncore.experiments.user_file import UserFile

_EXTENSIONS = (*own_table.EXTENSIONS, *RECORDINGS)
_UNPAIRED = {"pair": (None,)}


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
            "With none picked, all are used but time and index.",
            group="Data",
            of_file=True,
        ),
    ] = ()
    missing: own_table.Missing = ""
    decimal: own_table.Decimal = "auto"
    sheet: own_table.Sheet = ""
    header_line: own_table.HeaderLine = 0
    time_order: own_table.TimeOrder = True
    distortion: Annotated[str, replace(recovery.distortion_choice("signal"), needs=_UNPAIRED)] = (
        "shift"
    )
    strength: Annotated[
        float,
        Number(
            "Strength",
            "At 1, a drift of 2 to 3 standard deviations.",
            0,
            2,
            group="Data",
            needs=_UNPAIRED,
        ),
    ] = 1.0
    speed: Annotated[
        float,
        Number(
            "Speed",
            "How fast the distortion changes, as a share of the signal's own pace.",
            0.01,
            10,
            log=True,
            group="Data",
            needs=_UNPAIRED,
        ),
    ] = 0.3
    noise: Annotated[
        float,
        Number(
            "Noise",
            "Noise added to the input, in standard deviations. A little steadies the fit.",
            0,
            1,
            log=True,
            group="Data",
        ),
    ] = 0.01
    spectral_radius: shared.SpectralRadius = 0.9
    leak_rate: Annotated[float, shared.automatic(shared.LeakRate, "follows the signal")] = 0.0
    input_scale: shared.InputScale = 0.03
    bias_scale: shared.BiasScale = 0.0
    n_units: Annotated[int, shared.automatic(shared.Units, "follows the number of channels")] = 0
    slow_units: Annotated[
        float,
        Number(
            "Slow units",
            "The share of units that are slowed down, to tell a drift from a lasting change.",
            0,
            1,
            group="Network",
        ),
    ] = 0.5
    n_features: Annotated[
        int, shared.automatic(shared.FeatureCount, "is chosen on the training stretch", up_to="")
    ] = 0
    variety: Annotated[
        float,
        Number(
            "Augmentation",
            "How much the training stretches are moved to other levels and, in a short series, "
            "rearranged. At 0 they are used as recorded.",
            0,
            2,
            group="Readout",
        ),
    ] = 1.0
    state_noise: Annotated[
        float,
        Number(
            "State noise",
            "Noise on the units in training, against overfitting.",
            0,
            1,
            log=True,
            group="Readout",
        ),
    ] = 0.03
    seed: shared.Seed = 0
