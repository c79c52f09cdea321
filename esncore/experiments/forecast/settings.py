"""The settings of the forecasting experiment. The defaults are a textbook's."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Annotated, Any

from esncore.experiments import shared_parameters as shared
from esncore.experiments.parameters import Choice, File, Names, Number, Switch
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import own_table
from esncore.experiments.user_file import UserFile


class _ByHand(Number):
    """It matters for an example, and for a file once the automatic choice is off."""

    def matters(self, value_of: Callable[[str], Any]) -> bool:
        return super().matters(value_of) or not value_of("automatic")


def _by_hand(setting: Number) -> Number:
    needs: dict[str, tuple[Any, ...]] = {"file": (None,), "automatic": (True, False)}
    return _ByHand(**vars(replace(setting, needs=needs)))


_NOISE = Number(
    "Noise",
    "Measurement noise on all that the network is given, in standard deviations of the series.",
    0,
    0.3,
    log=True,
    group="Data",
)
_RIDGE = Number(
    "Ridge",
    "A penalty on large readout weights. Lower fits more exactly; higher is steadier.",
    1e-30,
    100,
    symbol="α",
    log=True,
    group="Readout",
)
_LAGS = Number(
    "Past values",
    "How many of the latest values go in at each step.",
    1,
    50,
    log=True,
    integer=True,
    group="Network",
)


@dataclass(frozen=True)
class Settings(BaseSettings):
    file: Annotated[
        UserFile | None, File("Series", "A table with one step a row.", own_table.EXTENSIONS)
    ] = None
    example: Annotated[
        str,
        Choice(
            "Example",
            "A chaotic system. Lorenz's is a toy model of the weather, and Mackey and Glass's "
            "one of the making of blood cells.",
            {"lorenz": "Lorenz", "mackey-glass": "Mackey-Glass"},
            group="Data",
            needs={"file": (None,)},
        ),
    ] = "lorenz"
    column: Annotated[
        tuple[str, ...],
        Names(
            "Columns",
            "What to forecast. With none picked, all are used but time and index.",
            group="Data",
            of_file=True,
        ),
    ] = ()
    automatic: Annotated[
        bool,
        Switch(
            "Automatic settings",
            "Try many networks on your file's training stretch, and keep the best. Switch it off "
            "to set one network by hand.",
            group="Data",
            of_file=True,
        ),
    ] = True
    missing: own_table.Missing = ""
    decimal: own_table.Decimal = "auto"
    sheet: own_table.Sheet = ""
    header_line: own_table.HeaderLine = 0
    time_order: own_table.TimeOrder = True
    horizon: Annotated[
        int,
        Number(
            "Steps ahead",
            "How far ahead the error is measured, and how far the forecast goes past the end. On "
            "auto it is 84 for an example, and for a file about a season.",
            0,
            2000,
            auto=True,
            log=True,
            integer=True,
            group="Data",
        ),
    ] = 0
    noise: Annotated[float, _by_hand(_NOISE)] = 0.0
    spectral_radius: Annotated[float, _by_hand(shared.varied(shared.SpectralRadius))] = 0.9
    leak_rate: Annotated[float, _by_hand(shared.varied(shared.LeakRate))] = 0.5
    input_scale: Annotated[float, _by_hand(shared.varied(shared.InputScale))] = 0.5
    bias_scale: Annotated[float, _by_hand(shared.varied(shared.BiasScale))] = 1.0
    n_units: Annotated[int, _by_hand(shared.varied(shared.Units))] = 300
    n_lags: Annotated[int, _by_hand(_LAGS)] = 1
    ridge: Annotated[float, _by_hand(_RIDGE)] = 1e-6
    seed: shared.Seed = 0

    @property
    def is_automatic(self) -> bool:
        return self.file is not None and self.automatic
