"""Recovering a sine from drifting offset and gain (Šakėnas 2010, Figs. 2 and 3).

The paper gives no noise level or lengths; we use 0.01, 3000 steps and a washout of 100.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data import signals
from esncore.data.distortions import SPEED, Distorted, distort
from esncore.experiments import recovery
from esncore.experiments import shared_parameters as shared
from esncore.experiments.experiment import Diagnosis, Experiment, Result
from esncore.experiments.parameters import Number
from esncore.experiments.settings import BaseSettings
from esncore.experiments.stages import stage
from esncore.reservoir import Reservoir
from esncore.seeding import stream

N_STEPS = 3000
WASHOUT = 100
SHOWN = 700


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
    spectral_radius: shared.SpectralRadius = 0.9
    leak_rate: shared.LeakRate = 0.7
    input_scale: shared.InputScale = 0.5
    bias_scale: shared.BiasScale = 0.0
    n_units: shared.Units = 50
    n_features: shared.FeatureCount = 4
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


@dataclass(frozen=True)
class Pair:
    """One (T, 1) driver and two noisy distortions of it."""

    driver: Array
    first: Distorted
    second: Distorted


def make_pair(
    s: Settings,
    name: str,
    distortion: str,
    strength: float,
    *,
    frequency: float = signals.FREQUENCY,
    n_steps: int = N_STEPS,
) -> Pair:
    driver = signals.sine(n_steps, stream(s.seed, f"{name} driver"), frequency)

    def member(which: str) -> Distorted:
        rng = stream(s.seed, f"{name} {which} distortion")
        made = distort(distortion, driver, rng, strength=strength, speed=s.speed)
        noise = s.noise * stream(s.seed, f"{name} {which} noise").standard_normal(driver.shape)
        return Distorted(made.values + noise, made.source)

    return Pair(driver, member("first"), member("second"))


@stage
def training_pair(s: Settings, index: int) -> Pair:
    return make_pair(s, f"training {index}", s.distortion, s.strength)


@stage
def held_out_pair(s: Settings, name: str = "test") -> Pair:
    """Errors are those of `first`; `second` only shows how far the features agree."""
    distortion = s.distortion if s.test_distortion == "same" else s.test_distortion
    strength, frequency = s.strength * s.test_strength, signals.FREQUENCY * s.test_frequency
    return make_pair(s, name, distortion, strength, frequency=frequency)


@stage
def reservoir(s: Settings) -> Reservoir:
    return recovery.build_reservoir(s, s.n_units, 1)


def states(s: Settings, *inputs: Distorted) -> list[Array]:
    """Each input's states past the washout. Under a time warp, they follow the driver's clock."""
    runs = reservoir(s).transform([u.values for u in inputs])
    return [u.align(x)[WASHOUT:] for u, x in zip(inputs, runs, strict=True)]


def training_runs(s: Settings) -> Iterator[tuple[Array, Array, Array]]:
    for index in range(s.n_pairs):
        progress.report("Running the reservoir", index / s.n_pairs)
        pair = training_pair(s, index)
        x, x_tilde = states(s, pair.first, pair.second)
        yield x, x_tilde, pair.driver[WASHOUT:]


@stage
def comparison(s: Settings) -> recovery.Comparison:
    test = held_out_pair(s)
    (held_out,) = states(s, test.first)
    return recovery.compare(training_runs(s), [(held_out, test.driver[WASHOUT:])], s.pair_lag)


@stage
def reservoir_diagnoses(s: Settings) -> tuple[Diagnosis, ...]:
    return recovery.check_reservoir(reservoir(s), training_pair(s, 0).first.values)


@stage
def shown_states(s: Settings) -> Array:
    """(2, SHOWN, N): the start of the held-out pair's runs."""
    pair = held_out_pair(s)
    members = [u.head(WASHOUT + SHOWN) for u in (pair.first, pair.second)]
    return np.stack([x[:SHOWN] for x in states(s, *members)])


def shown_features(s: Settings, indices: Array) -> Array:
    """(2, SHOWN, n): some features of `shown_states`."""
    fitted = comparison(s).features
    return np.stack([recovery.pick_features(fitted, x, indices) for x in shown_states(s)])


@dataclass(frozen=True)
class SineResult(Result[Settings]):
    @property
    def comparison(self) -> recovery.Comparison:
        return comparison(self.settings)

    def arrays(self) -> dict[str, Array]:
        pair = held_out_pair(self.settings)
        return {
            "input": pair.first.align(pair.first.values)[WASHOUT:],
            "target": pair.driver[WASHOUT:],
            "prediction": self.comparison.predict(self._states(), self.settings.n_features),
        }

    def features(self) -> dict[str, Array]:
        return {"features": self.models()["features"].transform(self._states())}

    def curves(self) -> dict[str, dict[str, Array]]:
        return self.comparison.curves()

    def models(self) -> dict[str, Any]:
        s = self.settings
        return {"reservoir": reservoir(s), **self.comparison.models(s.n_features)}

    def _states(self) -> Array:
        return states(self.settings, held_out_pair(self.settings).first)[0]


def run(s: Settings) -> SineResult:
    found = comparison(s)
    checks = found.diagnoses(s.n_features, untrained=recovery.untrained_condition(s))
    return SineResult(s, found.metrics(s.n_features), (*reservoir_diagnoses(s), *checks))


def best(s: Settings) -> dict[str, Any]:
    """Chosen on seeds 100 to 111, for four features."""
    names = ("spectral_radius", "leak_rate", "input_scale", "n_units", "n_pairs", "pair_lag")
    values = {
        "shift": (0.95, 0.05, 0.04, 300, 16, 0),
        "scale": (0.85, 0.4, 0.2, 100, 16, 1),
        "both": (0.6, 0.09, 0.6, 400, 24, 0),
    }
    if s.distortion not in values:
        return {"n_pairs": 16}
    return dict(zip(names, values[s.distortion], strict=True))


EXPERIMENT = Experiment(
    "sine",
    "Recover a sine wave from a drifting offset or gain, with a few invariant features.",
    Settings,
    run,
    recovery.METRICS,
    best,
)
