"""A reservoir with no task: how it echoes, forgets, saturates and remembers.

This is in neither paper. The preset `paper` is a middling reservoir, and `best` the one with
the longest memory.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from esncore import dynamics
from esncore.arrays import Array
from esncore.experiments.drafts import at_most, exact_or_draft, is_draft
from esncore.experiments.dynamics.settings import Settings
from esncore.experiments.experiment import Diagnosis, Experiment, Metric
from esncore.experiments.shared import diagnoses
from esncore.experiments.shared.recovery import build_reservoir
from esncore.experiments.shared.recovery_checks import strongest_drive
from esncore.experiments.stages import stage
from esncore.models.reservoir import Reservoir
from esncore.numerics.seeding import stream
from esncore.numerics.weights import as_dense, recurrent_weights, rough_spectral_radius

N_STEPS = 1200
SHOWN = 200
ECHO_STEPS = 50
SATURATION_BINS = 40
_ONSET = 10
_PERIOD = 25
_LONG_RUN = 20_000
_DRAFT_SIZES = (100, 160, 250, 360, 500)
_DRAFT_EIGENVALUES = 250
_DRAFT_VALUES = 50_000


@stage
def drive(s: Settings, n_steps: int = N_STEPS) -> Array:
    """(n_steps, 1): the chosen input."""
    t = np.arange(n_steps)[:, None]
    if s.input == "noise":
        return dynamics.NOISE_LEVEL * stream(s.seed, "input noise").standard_normal(t.shape)
    shapes = {"pulse": t == _ONSET, "step": t >= _ONSET, "sine": np.sin(2 * np.pi * t / _PERIOD)}
    return np.asarray(shapes[s.input], float)


@stage
def _drawn_size(s: Settings) -> int:
    """Each new size needs new weights and eigenvalues, so a draft keeps to a few."""
    if s.n_units <= _DRAFT_SIZES[0] or not is_draft():
        return s.n_units
    return min(size for size in _DRAFT_SIZES if size >= s.n_units)


@stage
def _eigenvalue_count(s: Settings) -> int:
    if s.n_units <= _DRAFT_SIZES[0] or not is_draft():
        return s.n_units
    return max(size for size in _DRAFT_SIZES if size <= min(s.n_units, _DRAFT_EIGENVALUES))


def _at_hand(size: Callable[[Settings], int], s: Settings) -> int:
    """While another slider moves, a draft has the exact size ready."""
    return exact_or_draft(lambda: size(s))[0] if is_draft() else size(s)


@stage
def reservoir(s: Settings) -> Reservoir:
    """A draft's may be the first units of a larger one, with about the same radius."""
    network, kept = build_reservoir(s, _at_hand(_drawn_size, s), 1), slice(s.n_units)
    if network.n_units > s.n_units:
        block = recurrent_weights(network.n_units, network.fan_in, 1, s.seed)[kept, kept]
        network.weights_ = block * (s.spectral_radius / rough_spectral_radius(block))
        network.input_weights_, network.bias_ = network.input_weights_[kept], network.bias_[kept]
    return network


@stage
def memory(s: Settings) -> Array:
    network = reservoir(s)
    if is_draft():
        return dynamics.rough_memory_by_delay(network, 100, seed=s.seed)
    # No readout gets back an input whose echo has faded to a ten-millionth.
    horizon = 16 / max(s.leak_rate * (1 - s.spectral_radius), 1e-3)
    return dynamics.memory_by_delay(network, max(100, min(s.n_units, int(horizon))), seed=s.seed)


@dataclass(frozen=True)
class Response:
    """What the chosen input does to the reservoir.

    `saturation` is the share of tanh's outputs that are pinned, and `histogram` the share in each
    bin from -1 to 1.
    """

    first_states: Array
    distances: Array
    exponent: float
    saturation: float
    histogram: Array


@stage
def response(s: Settings) -> Response:
    network = reservoir(s)
    u = drive(s)[: at_most(N_STEPS, max(SHOWN, _DRAFT_VALUES // s.n_units))]
    states, distances = dynamics.runs_from_two_starts(network, u)
    values = dynamics.activations(network, states)
    bins = np.minimum((values.ravel() + 1) * (SATURATION_BINS / 2), SATURATION_BINS - 1)
    return Response(
        states[:SHOWN].copy(),
        distances,
        dynamics.exponent_along(network, values),
        diagnoses.saturated_share(values),
        np.bincount(bins.astype(np.intp), minlength=SATURATION_BINS) / values.size,
    )


@stage
def remaining_distance(s: Settings) -> float:
    """A slow reservoir that is still closing the gap gets longer to do so."""
    found = response(s)
    half_way, end = found.distances[[len(found.distances) // 2, -1]]
    remembers = diagnoses.not_forgetting(end, s.spectral_radius)
    if remembers and end < 0.9 * half_way and found.exponent < 0:
        n_steps = min(_LONG_RUN, 2_000_000 // s.n_units)
        return dynamics.remaining_distance(reservoir(s), drive(s, n_steps))
    return float(end)


@stage
def _unit_eigenvalues(s: Settings, n_units: int) -> Array:
    unit = Reservoir(n_units, spectral_radius=1, random_state=s.seed).fit([0.0])
    return np.linalg.eigvals(as_dense(unit.weights_)).astype(complex)


@stage
def eigenvalues(s: Settings) -> tuple[Array, Array]:
    """Those of W, and of (1 - λ) I + λ W: one step's effect on a small state.

    In a drag of Units they are a smaller network's, which fill the same disc.
    """
    plain = s.spectral_radius * _unit_eigenvalues(s, _at_hand(_eigenvalue_count, s))
    return plain, 1 - s.leak_rate + s.leak_rate * plain


def echo(s: Settings) -> Array:
    """(ECHO_STEPS, N): what a pulse at step 0 changes in a reservoir left to itself."""
    network = reservoir(s)
    # Without a bias, zero is already at rest.
    rest = network.transform(np.zeros(SHOWN))[-1] if s.bias_scale else None
    pulsed, quiet = network.transform([np.eye(ECHO_STEPS, 1), np.zeros((ECHO_STEPS, 1))], rest)
    return np.asarray(pulsed - quiet)


def arrays(s: Settings) -> dict[str, Array]:
    return {"input": drive(s)}


def features(s: Settings) -> dict[str, Array]:
    return {"states": reservoir(s).transform(drive(s))}


def curves(s: Settings) -> dict[str, dict[str, Array]]:
    (plain, leaky) = eigenvalues(s)
    return {
        "memory": {"delay": np.arange(1, len(memory(s)) + 1), "memory": memory(s)},
        "distance": {"step": np.arange(1, N_STEPS + 1), "distance": response(s).distances},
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
        "lyapunov_exponent": response(s).exponent,
        "saturation": response(s).saturation,
    }


def diagnose(s: Settings) -> tuple[Diagnosis, ...]:
    found = response(s)
    cause = strongest_drive(reservoir(s), drive(s)[:SHOWN], found.first_states)
    return diagnoses.found(
        diagnoses.saturated(found.saturation, cause),
        diagnoses.not_forgetting(remaining_distance(s), s.spectral_radius),
    )


METRICS = {
    "memory_capacity": Metric(
        "Memory capacity",
        "How many past inputs can be read back from the units. It is at most their number.",
        higher_is_better=True,
    ),
    "lyapunov_exponent": Metric(
        "Lyapunov exponent",
        "How fast a tiny disturbance grows, in natural log per step. Below 0 it fades, though "
        "a large one may last; at 0 the units keep a rhythm of their own; above 0 is chaos.",
    ),
    "saturation": Metric(
        "Saturation", "The share of the time that units are stuck near their limits, −1 and 1."
    ),
}

EXPERIMENT = Experiment(
    "dynamics",
    "A reservoir is a network of randomly wired units. See how it echoes and remembers its input.",
    Settings,
    measure,
    METRICS,
    {"spectral_radius": 0.97, "leak_rate": 1.0, "input_scale": 0.01},
    diagnose=diagnose,
    arrays=arrays,
    features=features,
    curves=curves,
    models=models,
    reservoir=reservoir,
    warm_up=lambda: measure(Settings()),
)
