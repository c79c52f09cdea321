"""One closed loop: a readout that predicts the next step, and gets its prediction as input."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from esncore.arrays import Array
from esncore.models.readout import Readout
from esncore.models.reservoir import Reservoir
from esncore.numerics.kernel.layout import Layout
from esncore.numerics.kernel.run import run_closed_loop, steps_to_forget
from esncore.numerics.ridge import ridge_path

_MAX_WASHOUT = 300


@dataclass(frozen=True)
class Network:
    """What a readout sees of a standardized series: a reservoir's states and some earlier values.

    `lags` count back from the step to predict, and the first is 1. The reservoir reads as many of
    them as it has inputs; without one, the loop is a linear autoregression. With a `difference`,
    all this applies to the series' change over that many steps.
    """

    lags: tuple[int, ...]
    reservoir: Reservoir | None = None
    difference: int = 0

    @property
    def memory(self) -> int:
        """How many steps back it looks, the reservoir's echo aside."""
        return max(self.lags) + self.difference

    def washout(self, tolerance: float) -> int:
        """How many steps the reservoir takes to forget that it started at rest."""
        if self.reservoir is None:
            return 0
        radius, leak = self.reservoir.spectral_radius, self.reservoir.leak_rate
        return int(min(steps_to_forget(radius, leak, tolerance), _MAX_WASHOUT))


@dataclass(frozen=True)
class Loop:
    """A network with its readout, and the ridge that it was trained with."""

    network: Network
    readout: Readout
    ridge: float


class Driven:
    """A network that has been driven by a true (T, D) series, so that loops can start anywhere.

    A start is the number of true steps that a forecast has seen.
    """

    def __init__(self, network: Network, series: Array) -> None:
        self.network, self.series = network, series
        self.values = series
        if lag := network.difference:
            self.values = series - _earlier(series, np.arange(len(series)), [lag])[:, 0]
        self.states = np.zeros((len(series), 0))
        if reservoir := network.reservoir:
            lags = network.lags[: reservoir.n_features_in_ // series.shape[1]]
            inputs = _earlier(self.values, np.arange(len(series)) + 1, lags)
            self.states = reservoir.transform(inputs.reshape(len(series), -1))

    def fit(self, steps: Array, ridges: Sequence[float]) -> list[Loop]:
        """A loop for each ridge, trained to predict each of `steps` from the truth before it."""
        earlier = _earlier(self.values, steps, self.network.lags).reshape(len(steps), -1)
        features, targets = np.hstack([self.states[steps - 1], earlier]), self.values[steps]
        # To learn the change from the last value is to lose fewer digits.
        is_last = np.eye(features.shape[1], targets.shape[1], -self.states.shape[1])
        is_last *= self.network.reservoir is not None and not self.network.difference
        changes = targets - features @ is_last
        # Without a constant, a linear loop on changes follows the recent drift, not the mean one.
        has_constant = self.network.reservoir is not None or not self.network.difference
        mean, drift = has_constant * features.mean(axis=0), has_constant * changes.mean(axis=0)
        features -= mean
        features -= (rest := has_constant * features.mean(axis=0))  # the mean's rounding error
        fits = zip(ridge_path(features, changes - drift, ridges), ridges, strict=True)
        return [
            Loop(self.network, Readout((w + is_last).T, mean, drift - rest @ w + mean @ is_last), r)
            for w, r in fits
        ]

    def run(self, readout: Readout, starts: Array, n_steps: int) -> Array:
        """(B, n_steps, D): the closed loop from each start. One that runs away may hold NaN."""
        lags = np.array(self.network.lags)
        paths = run_closed_loop(
            self._layout,
            (readout.weights, readout.state_mean, readout.target_mean),
            lags,
            _earlier(self.values, starts, np.arange(lags.max(), 0, -1)),
            self.states[starts - 1],
            n_steps,
        )
        if lag := self.network.difference:
            # Each change is added to the value one `lag` before it.
            last = _earlier(self.series, starts, np.arange(lag, 0, -1))
            changes = np.pad(paths, ((0, 0), (0, -n_steps % lag), (0, 0)))
            with np.errstate(all="ignore"):
                sums = last[:, None] + changes.reshape(len(last), -1, *last.shape[1:]).cumsum(1)
            paths = sums.reshape(changes.shape)[:, :n_steps]
        return paths

    @cached_property
    def _layout(self) -> Layout:
        dtype = np.dtype(np.float64)
        if (net := self.network.reservoir) is None:
            return Layout(np.zeros((0, 0)), np.zeros((0, 0)), np.zeros(0), 1.0, dtype)
        return Layout(net.weights_, net.input_weights_, net.bias_, float(net.leak_rate), dtype)


def _earlier(values: Array, steps: Array, lags: Sequence[int] | Array) -> Array:
    """(steps, lags, D): `values[step - lag]`, with the first value for what lies before it."""
    return np.asarray(values[np.maximum(steps[:, None] - np.asarray(lags), 0)])


def stretches(series: Array, starts: Array, n_steps: int) -> Array:
    """(B, n_steps, D): the steps from each start on, with NaN past the end."""
    steps = starts[:, None] + np.arange(n_steps)
    found = series[np.minimum(steps, len(series) - 1)]
    return np.where(steps[:, :, None] < len(series), found, np.nan)


def training_steps(network: Network, known: Array) -> Array:
    """The steps to learn: known ones after the washout, and as far from a gap as can be spared."""
    steps = np.flatnonzero(known)
    wait = max(network.memory, min(network.washout(1e-16), len(steps) // 8))
    steps = steps[steps >= min(wait, steps[-1])]
    gaps = np.flatnonzero(np.append(True, ~known)) - 1
    since_gap = steps - gaps[np.searchsorted(gaps, steps) - 1]
    return np.asarray(steps[since_gap >= min(wait + 1, np.quantile(since_gap, 0.2))])
