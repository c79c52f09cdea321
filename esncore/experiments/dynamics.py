"""A reservoir with no task: how it echoes, forgets, saturates and remembers.

This is in neither paper. The preset `paper` is a middling reservoir, and `best` the one with
the longest memory.
"""

from dataclasses import dataclass, replace
from typing import Annotated, Any, get_args

import numpy as np

from esncore import dynamics
from esncore.arrays import Array
from esncore.experiments import diagnoses
from esncore.experiments import shared_parameters as shared
from esncore.experiments.experiment import Experiment, Metric, Result
from esncore.experiments.parameters import Choice
from esncore.experiments.recovery import build_reservoir
from esncore.experiments.settings import BaseSettings
from esncore.experiments.stages import stage
from esncore.reservoir import Reservoir
from esncore.seeding import stream
from esncore.weights import as_dense

N_STEPS = 1200
SHOWN = 200
ECHO_STEPS = 50
SATURATION_BINS = 40
_ONSET = 10
_PERIOD = 25
_LONG_RUN = 20_000

_INPUT = Choice(
    "Input",
    "What drives the units. Memory is always measured on noise, and the echo on a pulse.",
    {"pulse": "Pulse", "step": "Step", "sine": "Sine", "noise": "Noise"},
    group="Data",
)
_UNITS = replace(get_args(shared.Units)[1], high=500)


@dataclass(frozen=True)
class Settings(BaseSettings):
    input: Annotated[str, _INPUT] = "sine"
    spectral_radius: shared.SpectralRadius = 0.9
    leak_rate: shared.LeakRate = 0.7
    input_scale: shared.InputScale = 0.5
    bias_scale: shared.BiasScale = 0.0
    n_units: Annotated[int, _UNITS] = 100
    seed: shared.Seed = 0


@stage
def drive(s: Settings, n_steps: int = N_STEPS) -> Array:
    """(n_steps, 1): the chosen input."""
    t = np.arange(n_steps)[:, None]
    if s.input == "noise":
        return dynamics.NOISE_LEVEL * stream(s.seed, "input noise").standard_normal(t.shape)
    shapes = {"pulse": t == _ONSET, "step": t >= _ONSET, "sine": np.sin(2 * np.pi * t / _PERIOD)}
    return np.asarray(shapes[s.input], float)


@stage
def reservoir(s: Settings) -> Reservoir:
    return build_reservoir(s, s.n_units, 1)


@stage
def memory(s: Settings) -> Array:
    return dynamics.memory_by_delay(reservoir(s), max(100, s.n_units), seed=s.seed)


@stage
def exponent(s: Settings) -> float:
    return dynamics.lyapunov_exponent(reservoir(s), drive(s))


@stage
def distances(s: Settings) -> Array:
    return dynamics.start_distances(reservoir(s), drive(s))


@stage
def remaining_distance(s: Settings) -> float:
    """A slow reservoir that is still closing the gap gets longer to do so."""
    half_way, end = distances(s)[[N_STEPS // 2, -1]]
    if diagnoses.not_forgetting(end) and end < 0.9 * half_way and exponent(s) < 0:
        n_steps = min(_LONG_RUN, 2_000_000 // s.n_units)
        return dynamics.remaining_distance(reservoir(s), drive(s, n_steps))
    return float(end)


@stage
def saturation(s: Settings) -> tuple[float, Array]:
    """The share of tanh's outputs that are pinned, and the share in each bin from -1 to 1."""
    values = dynamics.activations(reservoir(s), reservoir(s).transform(drive(s)))
    bins = np.minimum((values.ravel() + 1) * (SATURATION_BINS / 2), SATURATION_BINS - 1)
    counts = np.bincount(bins.astype(np.intp), minlength=SATURATION_BINS)
    return diagnoses.saturated_share(values), counts / values.size


@stage
def _unit_eigenvalues(s: Settings) -> Array:
    unit = Reservoir(s.n_units, spectral_radius=1, random_state=s.seed).fit([0.0])
    return np.linalg.eigvals(as_dense(unit.weights_)).astype(complex)


@dataclass(frozen=True)
class DynamicsResult(Result[Settings]):
    def eigenvalues(self) -> tuple[Array, Array]:
        """Those of W, and of (1 - λ) I + λ W: one step's effect on a small state."""
        s = self.settings
        plain = s.spectral_radius * _unit_eigenvalues(s)
        return plain, 1 - s.leak_rate + s.leak_rate * plain

    def states(self, n_steps: int = N_STEPS) -> Array:
        return np.asarray(reservoir(self.settings).transform(drive(self.settings)[:n_steps]))

    def echo(self) -> Array:
        """(ECHO_STEPS, N): what a pulse at step 0 changes in a reservoir left to itself."""
        network, silence = reservoir(self.settings), np.zeros(SHOWN)
        rest = network.transform(silence)[-1]
        quiet, pulse = silence[:ECHO_STEPS], np.eye(ECHO_STEPS)[0]
        return np.asarray(network.transform(pulse, rest) - network.transform(quiet, rest))

    def arrays(self) -> dict[str, Array]:
        return {"input": drive(self.settings)}

    def features(self) -> dict[str, Array]:
        return {"states": self.states()}

    def curves(self) -> dict[str, dict[str, Array]]:
        s, (plain, leaky) = self.settings, self.eigenvalues()
        return {
            "memory": {"delay": np.arange(1, len(memory(s)) + 1), "memory": memory(s)},
            "distance": {"step": np.arange(1, N_STEPS + 1), "distance": distances(s)},
            "eigenvalues": {
                "real": plain.real,
                "imaginary": plain.imag,
                "leaky_real": leaky.real,
                "leaky_imaginary": leaky.imag,
            },
        }

    def models(self) -> dict[str, Any]:
        return {"reservoir": reservoir(self.settings)}


def run(s: Settings) -> DynamicsResult:
    pinned, _ = saturation(s)
    metrics = {
        "memory_capacity": float(memory(s).sum()),
        "lyapunov_exponent": exponent(s),
        "saturation": pinned,
    }
    checks = diagnoses.saturated(pinned), diagnoses.not_forgetting(remaining_distance(s))
    return DynamicsResult(s, metrics, diagnoses.found(*checks))


METRICS = {
    "memory_capacity": Metric(
        "Memory capacity",
        "How many past inputs a linear readout gets back, on held-out noise. At most the size.",
        higher_is_better=True,
    ),
    "lyapunov_exponent": Metric(
        "Lyapunov exponent",
        "How fast a tiny disturbance grows, in natural log per step. Below 0 it fades; "
        "at 0 the units keep a rhythm of their own; above 0 is chaos.",
    ),
    "saturation": Metric("Saturation", "The share of the time that units are pinned near ±1."),
}

EXPERIMENT = Experiment(
    "dynamics",
    "See what the radius, the leak and the input scale do to a reservoir's echo and memory.",
    Settings,
    run,
    METRICS,
    {"spectral_radius": 0.97, "leak_rate": 1.0, "input_scale": 0.01},
)
