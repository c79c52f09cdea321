"""The settings of the experiment `sine`."""

from dataclasses import dataclass
from typing import Annotated

from esncore.data.distortions import SPEED
from esncore.experiments import shared_parameters as shared
from esncore.experiments.parameters import Number
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import recovery


@dataclass(frozen=True)
class Settings(BaseSettings):
    distortion: Annotated[str, recovery.distortion_choice("signal")] = "shift"
    strength: recovery.Strength = 1.0
    speed: recovery.Speed = SPEED
    noise: Annotated[
        float,
        Number("Noise", "The spread of the noise on the input.", 0, 1, log=True, group="Data"),
    ] = 0.01
    n_pairs: Annotated[
        int,
        Number(
            "Training pairs",
            "How many pairs of runs to learn from, each with its own sine. The paper uses one.",
            1,
            32,
            integer=True,
            group="Data",
        ),
    ] = 1
    pair_lag: Annotated[
        int,
        Number(
            "Pair lag",
            "Pair each step with the other run's this much later. Features must then be slow too, "
            "which puts the sine before its overtones. The paper uses 0.",
            0,
            5,
            integer=True,
            group="Data",
        ),
    ] = 0
    stride: Annotated[
        int,
        Number(
            "Stride",
            "Train on one step in this many. Neighbouring steps are so alike that, with many "
            "pairs, this saves time at little cost. The paper uses every step.",
            1,
            10,
            integer=True,
            group="Data",
        ),
    ] = 1
    spectral_radius: shared.SpectralRadius = 0.9
    leak_rate: shared.LeakRate = 0.7
    input_scale: shared.InputScale = 0.5
    bias_scale: shared.BiasScale = 0.0
    n_units: shared.Units = 50
    n_features: shared.FeatureCount = 4
    ridge: Annotated[
        float,
        Number(
            "Ridge",
            "A penalty on large weights in the readout, the one part that is learned.",
            0,
            10,
            symbol="α",
            log=True,
            group="Readout",
        ),
    ] = 0.0
    test_distortion: Annotated[str, recovery.held_out_distortion_choice("signal")] = "same"
    test_strength: recovery.TestStrength = 1.0
    test_frequency: Annotated[
        float,
        Number(
            "Test frequency",
            "The held-out sine's frequency, as a multiple of the range trained on.",
            0.25,
            4,
            log=True,
            group="Test",
        ),
    ] = 1.0
    seed: shared.Seed = 0
