"""A reservoir with no task: how it echoes, forgets, saturates and remembers.

This is in neither paper. The preset `paper` is a middling reservoir, and `best` the one with
the longest memory.
"""

from typing import Any

import numpy as np

from esncore import dynamics
from esncore.arrays import Array
from esncore.experiments.dynamics.settings import Settings
from esncore.experiments.experiment import Diagnosis, Experiment, Metric
from esncore.experiments.shared import diagnoses
from esncore.experiments.shared.recovery import build_reservoir
from esncore.experiments.stages import stage
from esncore.models.reservoir import Reservoir
from esncore.numerics.seeding import stream
from esncore.numerics.weights import as_dense

N_STEPS = 1200
SHOWN = 200
ECHO_STEPS = 50
SATURATION_BINS = 40
_ONSET = 10
_PERIOD = 25
_LONG_RUN = 20_000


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


def eigenvalues(s: Settings) -> tuple[Array, Array]:
    """Those of W, and of (1 - λ) I + λ W: one step's effect on a small state."""
    plain = s.spectral_radius * _unit_eigenvalues(s)
    return plain, 1 - s.leak_rate + s.leak_rate * plain


def states(s: Settings, n_steps: int = N_STEPS) -> Array:
    return np.asarray(reservoir(s).transform(drive(s)[:n_steps]))


def echo(s: Settings) -> Array:
    """(ECHO_STEPS, N): what a pulse at step 0 changes in a reservoir left to itself."""
    network, silence = reservoir(s), np.zeros(SHOWN)
    rest = network.transform(silence)[-1]
    quiet, pulse = silence[:ECHO_STEPS], np.eye(ECHO_STEPS)[0]
    return np.asarray(network.transform(pulse, rest) - network.transform(quiet, rest))


def arrays(s: Settings) -> dict[str, Array]:
    return {"input": drive(s)}


def features(s: Settings) -> dict[str, Array]:
    return {"states": states(s)}


def curves(s: Settings) -> dict[str, dict[str, Array]]:
    (plain, leaky) = eigenvalues(s)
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


def models(s: Settings) -> dict[str, Any]:
    return {"reservoir": reservoir(s)}


def measure(s: Settings) -> dict[str, float]:
    return {
        "memory_capacity": float(memory(s).sum()),
        "lyapunov_exponent": exponent(s),
        "saturation": saturation(s)[0],
    }


def diagnose(s: Settings) -> tuple[Diagnosis, ...]:
    checks = diagnoses.saturated(saturation(s)[0]), diagnoses.not_forgetting(remaining_distance(s))
    return diagnoses.found(*checks)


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
    measure,
    METRICS,
    {"spectral_radius": 0.97, "leak_rate": 1.0, "input_scale": 0.01},
    diagnose=diagnose,
    arrays=arrays,
    features=features,
    curves=curves,
    models=models,
)
