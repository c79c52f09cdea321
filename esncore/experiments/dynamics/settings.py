"""The settings of the experiment `dynamics`."""

from dataclasses import dataclass
from typing import Annotated

from esncore.experiments import shared_parameters as shared
from esncore.experiments.parameters import Choice
from esncore.experiments.settings import BaseSettings

_INPUT = Choice(
    "Input",
    "The signal that goes in. Memory is always measured on noise, and the echo on a pulse.",
    {"pulse": "Pulse", "step": "Step", "sine": "Sine", "noise": "Noise"},
    group="Data",
)
_UNITS = shared.varied(shared.Units, high=500)


@dataclass(frozen=True)
class Settings(BaseSettings):
    input: Annotated[str, _INPUT] = "sine"
    spectral_radius: shared.SpectralRadius = 0.9
    leak_rate: shared.LeakRate = 0.7
    input_scale: shared.InputScale = 0.5
    bias_scale: shared.BiasScale = 0.0
    n_units: Annotated[int, _UNITS] = 100
    seed: shared.Seed = 0
