"""Measures of how a fitted reservoir behaves: forgetting, stability and memory."""

import math
from copy import deepcopy

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from sklearn.utils.validation import check_is_fitted

from esncore.arrays import Array
from esncore.models.reservoir import AUTO_DRIVE, Reservoir
from esncore.models.sequences import read_sequences
from esncore.numerics.kernel.compiling import compiled
from esncore.numerics.ridge import solve_ridge
from esncore.numerics.seeding import stream

# Stands for minus infinity, where a disturbance vanishes in one step.
LOWEST_EXPONENT = -20.0
NOISE_LEVEL = 0.5
_LONGEST_RUN = 12_000
_RIDGES = (1e-13, 1e-10, 1e-7, 1e-5, 1e-3)


def _one_sequence(u: Array) -> Array:
    sequences = read_sequences(u)
    if len(sequences) > 1:
        raise ValueError(f"The input holds {len(sequences)} sequences; give one.")
    return sequences.steps


def _states(reservoir: Reservoir, u: Array, initial_state: Array | None = None) -> Array:
    """An array, also if `set_output` has asked for tables."""
    plain = deepcopy(reservoir).set_output(transform="default")
    return np.asarray(plain.transform(u, initial_state))


def activations(reservoir: Reservoir, states: Array) -> Array:
    """(T, N) values of tanh behind a run from zero. A slow unit's state hides that they pin."""
    states = np.asarray(states)
    before = np.vstack([np.zeros_like(states[:1]), states[:-1]])
    return np.asarray(np.clip(before + (states - before) / reservoir.leak_rate, -1, 1))


def runs_from_two_starts(reservoir: Reservoir, u: Array) -> tuple[Array, Array]:
    """The (T, N) states from zero, and `start_distances`."""
    check_is_fitted(reservoir)
    u, other = _one_sequence(u), stream(0, "other start state").uniform(-1, 1, len(reservoir.bias_))
    states, others = _states(reservoir, np.stack([u, u]), np.stack([0 * other, other]))
    gap = states - others
    return states, np.sqrt(np.einsum("ti,ti->t", gap, gap) / (other @ other))


def start_distances(reservoir: Reservoir, u: Array) -> Array:
    """(T,) distances between runs from zero and from a random state, as a share of the first."""
    return runs_from_two_starts(reservoir, u)[1]


def remaining_distance(reservoir: Reservoir, u: Array) -> float:
    """The share of the distance between two start states that is left after one sequence `u`."""
    return float(start_distances(reservoir, u)[-1])


def lyapunov_exponent(reservoir: Reservoir, u: Array) -> float:
    """The largest Lyapunov exponent along one sequence `u`, in natural log per step.

    A tiny disturbance is carried through each step's Jacobian, (1 - λ) I + λ diag(tanh') W.
    The first quarter of the steps only turn it towards the direction that grows fastest.
    """
    return exponent_along(reservoir, activations(reservoir, _states(reservoir, _one_sequence(u))))


def exponent_along(reservoir: Reservoir, activity: Array) -> float:
    """`lyapunov_exponent` from a run's `activations`."""
    slopes = 1 - np.square(activity, dtype=np.float64)
    weights = sparse.csr_array(reservoir.weights_, dtype=np.float64)
    disturbance, spare = stream(0, "disturbance").standard_normal((2, slopes.shape[1]))
    disturbance /= np.linalg.norm(disturbance)
    growth = np.zeros(len(slopes))
    rows = weights.indptr.astype(np.uint32), weights.indices.astype(np.uint32), weights.data
    _propagate(*rows, float(reservoir.leak_rate), slopes, disturbance, spare, growth)
    logs = np.log(np.maximum(growth[len(growth) // 4 :], math.exp(LOWEST_EXPONENT)))
    return float(logs.mean())


@compiled
def _propagate(
    starts: Array,
    sources: Array,
    weights: Array,
    leak: float,
    slopes: Array,
    v: Array,
    new: Array,
    growth: Array,
) -> None:
    """Fill `growth` with the factor by which each step stretches the unit vector `v`."""
    for t in range(len(slopes)):
        square = 0.0
        for i in range(len(v)):
            total = 0.0
            for k in range(starts[i], starts[i + 1]):
                total += weights[np.uintp(k)] * v[sources[np.uintp(k)]]
            new[i] = (1 - leak) * v[i] + leak * slopes[t, i] * total
            square += new[i] * new[i]
        growth[t] = math.sqrt(square)
        if square > 0:
            shrink = 1 / growth[t]
            for i in range(len(v)):
                v[i] = new[i] * shrink


def white_noise(n_steps: int, rng: np.random.Generator) -> Array:
    """(T,) noise of RMS `NOISE_LEVEL` with a flat spectrum: its rotations are orthogonal."""
    spectrum = np.fft.rfft(rng.standard_normal(n_steps))
    return np.fft.irfft(spectrum / np.abs(spectrum), n_steps) * NOISE_LEVEL * math.sqrt(n_steps)


def memory_by_delay(reservoir: Reservoir, n_delays: int = 100, *, seed: int = 0) -> Array:
    """(n_delays,) shares of the input 1, 2, ... steps ago that a linear readout gets back.

    Their sum is the memory capacity. The readouts are fitted on one stretch of noise, their ridge
    is chosen on a second, and they are scored on a third, as 1 - squared error / power, and 0 at
    worst; the usual squared correlation would count luck as memory. The delayed test inputs are
    exactly orthogonal, so the sum cannot exceed N. With `input_scale="auto"`, the noise takes
    the mean and spread of the data that the reservoir was fitted on.
    """
    check_is_fitted(reservoir)
    if (n_channels := reservoir.input_weights_.shape[1]) != 1:
        raise ValueError(f"Memory is measured for 1 channel, not {n_channels}; fit on one.")
    if n_delays < 1:
        raise ValueError(f"n_delays must be 1 or more, not {n_delays}.")
    n_units, n_test = len(reservoir.bias_), max(1000, 2 * n_delays)
    # The readouts magnify faint directions, so the start state must be well and truly gone.
    fading = reservoir.leak_rate * max(abs(1 - reservoir.spectral_radius), 0.02)
    lead = max(min(math.ceil(15 / fading), _LONGEST_RUN), n_delays)
    gain = 1.0
    if reservoir.input_scale == "auto":
        gain = AUTO_DRIVE / (NOISE_LEVEL * float(np.sqrt(np.mean(reservoir.input_weights_**2))))

    def recorded(name: str, n_steps: int) -> tuple[Array, Array]:
        u = np.pad(white_noise(n_steps, stream(seed, name)), (lead, 0), mode="wrap")
        past = sliding_window_view(u[lead - n_delays : -1], n_delays)[:, ::-1]
        x = _states(reservoir, reservoir.input_offset_ + gain * u)
        return x[lead:], np.ascontiguousarray(past)

    n_slow = min(math.ceil(300 / reservoir.leak_rate), _LONGEST_RUN)
    x, past = recorded("memory training noise", max(2 * n_test, 10 * n_units, n_slow) + n_test)
    mean = x.mean(axis=0)
    x = x - mean
    train, validation = slice(n_test, None), slice(n_test)
    gram, cross = x[train].T @ x[train], x[train].T @ past[train]
    candidates = [solve_ridge(gram, cross, ridge * np.diag(gram).mean()) for ridge in _RIDGES]
    readouts = max(candidates, key=lambda w: _shares(x[validation] @ w, past[validation]).sum())

    x, past = recorded("memory test noise", n_test)
    return _shares((x - mean) @ readouts, past)


def rough_memory_by_delay(reservoir: Reservoir, n_delays: int, *, seed: int = 0) -> Array:
    """An estimate of `memory_by_delay` from a short run and at most 300 of the units.

    The readouts are scored on the steps that they are fitted on. What they also get of the inputs
    still to come is pure luck, and is taken off. The input scale must not be "auto".
    """
    n_units, n_ahead = min(len(reservoir.bias_), 300), 24
    n_slow = min(math.ceil(200 / reservoir.leak_rate), 300_000 // max(len(reservoir.bias_), 100))
    n_steps, lead = max(400 + n_units, n_slow), n_delays
    u = white_noise(lead + n_steps + n_ahead, stream(seed, "memory training noise"))
    x = _states(reservoir, u[:-n_ahead])[lead:, :n_units]
    x = x - x.mean(axis=0)
    around = sliding_window_view(u[lead - n_delays :], n_delays + 1 + n_ahead)[:, ::-1].copy()
    gram, cross = x.T @ x, x.T @ around
    readouts = solve_ridge(gram, cross, _RIDGES[0] * np.diag(gram).mean())
    errors = 1 - np.vecdot(cross.T, readouts.T) / np.vecdot(around.T, around.T)
    shares = 1 - errors[n_ahead + 1 :] / errors[:n_ahead].mean()
    # Beyond the delay where the shares stop adding up, they are only the luck's scatter.
    shares[np.argmax(np.cumsum(np.append(0, shares - 0.01))) :] = 0
    return np.asarray(np.maximum(shares, 0))


def _shares(estimates: Array, past: Array) -> Array:
    errors = estimates - past
    return np.asarray(
        np.maximum(1 - np.einsum("tk,tk->k", errors, errors) / np.einsum("tk,tk->k", past, past), 0)
    )
