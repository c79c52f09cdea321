"""The settings of the experiment `digits`."""

from dataclasses import dataclass
from typing import Annotated, Any

from esncore.experiments import shared_parameters as shared
from esncore.experiments.parameters import Choice, Number, Switch
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import recovery

MAX_TRAIN = 9000
_MODULAR = {"architecture": ("modular",)}
_GATEABLE = {"architecture": ("single",), "distortion": ("shift",)}
_GATED = {**_GATEABLE, "gated": (True,)}


def _count(label: str, help: str, low: int, high: int, group: str, **more: Any) -> Number:
    return Number(label, help, low, high, integer=True, group=group, **more)


def _gate_number(label: str, help: str, low: float, high: float) -> Number:
    return Number(label, help, low, high, group="Gate", needs=_GATED)


_ARCHITECTURE = Choice(
    "Architecture",
    "One reservoir that sees every row, or small copies of one that each see a few rows.",
    {"single": "Single", "modular": "Modular"},
    group="Network",
)
_UNITS = shared.varied(shared.Units, needs={"architecture": ("single",)})
_STRENGTH = shared.varied(
    recovery.Strength,
    help="How large the distortion is. A shift gains a pixel with each 0.5; the paper's is 1.",
    stops_if={("distortion", "shift"): (0, 0.5, 1, 1.5, 2)},
)
_DELAY = _count("Delay", "How many columns the network may wait before it answers.", 0, 12, "Data")
_N_TRAIN = _count(
    "Training digits", "How many digits to learn from.", 20, MAX_TRAIN, "Data", log=True
)
_MODULE_UNITS = _count(
    "Module units", "The size of each module.", 2, 200, "Modules", log=True, needs=_MODULAR
)
_WINDOW = _count("Window", "How many rows each module sees.", 1, 16, "Modules", needs=_MODULAR)
_STRIDE = _count("Stride", "The rows from one module to the next.", 1, 4, "Modules", needs=_MODULAR)
_INVARIANCE = Choice(
    "Invariance",
    "Pair each module with the next one down, with itself a step later, or with both moves.",
    {"vertical": "Vertical", "horizontal": "Horizontal (slow)", "diagonal": "Diagonal"},
    group="Modules",
    needs=_MODULAR,
)
_GATE = Switch(
    "Gated readout",
    "Our extension: estimate the shift first, then undo it. It is told the training shifts.",
    group="Gate",
    needs=_GATEABLE,
)
_SHARPNESS = _gate_number("Sharpness", "How firmly the gate commits to the likeliest shift.", 0, 30)
_INK_POWER = _gate_number(
    "Ink power", "The gate sees pixels to this power, so that faint ink counts; 1 is off.", 0.05, 1
)
_MIDDLE_GAIN = _gate_number(
    "Middle rows",
    "The gate's gain on the middle rows, which say little of a shift; 1 is off.",
    0,
    1,
)
_HELD_OUT = Choice(
    "Score on",
    "Choose settings on the validation digits, and keep the test digits for the final number.",
    {"test": "Test", "validation": "Validation"},
    group="Test",
)


@dataclass(frozen=True)
class Settings(BaseSettings):
    architecture: Annotated[str, _ARCHITECTURE] = "single"
    distortion: Annotated[str, recovery.distortion_choice("image")] = "shift"
    strength: Annotated[float, _STRENGTH] = 1.0
    delay: Annotated[int, _DELAY] = 4
    n_train: Annotated[int, _N_TRAIN] = 1000
    spectral_radius: shared.SpectralRadius = 0.9
    leak_rate: shared.LeakRate = 0.7
    input_scale: shared.InputScale = 0.1
    bias_scale: shared.BiasScale = 0.0
    n_units: Annotated[int, _UNITS] = 500
    n_features: shared.FeatureCount = 200
    module_units: Annotated[int, _MODULE_UNITS] = 50
    window: Annotated[int, _WINDOW] = 6
    stride: Annotated[int, _STRIDE] = 1
    invariance: Annotated[str, _INVARIANCE] = "vertical"
    gated: Annotated[bool, _GATE] = False
    sharpness: Annotated[float, _SHARPNESS] = 8.0
    ink_power: Annotated[float, _INK_POWER] = 0.15
    middle_gain: Annotated[float, _MIDDLE_GAIN] = 0.3
    test_distortion: Annotated[str, recovery.held_out_distortion_choice("image")] = "same"
    test_strength: recovery.TestStrength = 1.0
    held_out: Annotated[str, _HELD_OUT] = "test"
    seed: shared.Seed = 0

    @property
    def is_modular(self) -> bool:
        return self.architecture == "modular"

    @property
    def is_gated(self) -> bool:
        return self.gated and self.matters("gated")
