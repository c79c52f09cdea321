"""Chooses the loops that forecast a series best."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from esncore.models.forecast.loop import Network
from esncore.models.forecast.seasons import seasons
from esncore.models.forecast.validation import Trial, Validation
from esncore.models.reservoir import Reservoir

_FAN_IN = 3
_MAX_TAPS = 600
_ORDERS = (1, 2, 3, 5, 8, 13, 25, 50, 100, 200)
_LINEAR_RIDGES = (1e-9, 0.03, 1, 30)
_NOISY_RIDGES = (1e-5, 1e-3, 0.03, 1, 30, 1000)
_CLEAN_RIDGES = (1e-27, 1e-21, 1e-16, 1e-12, 1e-8, 1e-4)
_SMALLEST_RIDGE = 1e-30
# Spectral radius, leak rate, input scale, bias scale and lags. With the whole state of a system in
# view, a reservoir needs no memory; with a part of it, a long one.
_CLEAN_RESERVOIRS = ((0.05, 1, 0.35, 2, 1), (0.05, 1, 1.1, 2, 1), (0.9, 0.4, 0.7, 1, 1))
_NOISY_RESERVOIRS = (
    (0.5, 1, 1.5, 1, 6),
    (0.95, 1, 0.4, 1, 1),
    (0.95, 0.4, 1, 1, 1),
    (0.95, 0.12, 1.5, 1, 1),
    (0.9, 0.03, 1, 1, 1),
)
# The factor by which the search moves a setting, and the range that it keeps to.
_STEPS = {
    "input_scale": (1.7, 0.02, 4),
    "leak_rate": (1.6, 0.02, 1),
    "spectral_radius": (2, 0.1, 1),
    "n_lags": (2, 1, 50),
}
_LAST_VALUE = Network((1,))
_MAX_LOOPS, _MAX_ALIKE = 12, 4
# A difference of scores: an error 1.65 times as large.
_NEAR = 0.5
_LINEAR_SHARE = 0.3


class Design(NamedTuple):
    """A reservoir's settings. It reads the last `n_lags` values."""

    n_units: int
    spectral_radius: float
    leak_rate: float
    input_scale: float
    bias_scale: float = 1.0
    n_lags: int = 1

    def network(self, width: int, seed: int, linear: Network = _LAST_VALUE) -> Network:
        """Its readout also sees the reservoir's input, and all that `linear` sees."""
        settings: dict[str, Any] = self._asdict()
        lags = range(1, settings.pop("n_lags") + 1)
        reservoir = Reservoir(**settings, fan_in=_FAN_IN, random_state=seed)
        reservoir.fit(np.zeros((1, width * len(lags))))
        return Network(tuple(sorted({*lags, *linear.lags})), reservoir, linear.difference)


def autoregressions(validation: Validation, highest_order: int | None = None) -> list[Trial]:
    """The series' next step from its last few, for each order that the data can bear."""
    longest = highest_order or max(1, _most_lags(validation))
    orders = {*_ORDERS, *(season + 1 for season in seasons(validation.series))}
    networks = [Network(tuple(range(1, n + 1))) for n in sorted(orders) if n <= longest]
    return [trial for each in networks for trial in validation.trials(each, _LINEAR_RIDGES)]


def best(trials: list[Trial]) -> Trial:
    return min(trials, key=lambda trial: trial.score)


class Search:
    """Tries linear loops and then reservoirs, with the settings in `given` held fixed."""

    def __init__(self, validation: Validation, given: Mapping[str, Any], seed: int) -> None:
        self.validation, self.given, self.seed = validation, given, seed
        self.width = validation.series.shape[1]
        self.trials = autoregressions(validation)
        self.autoregression = best(self.trials)
        self._tried: dict[Any, Trial] = {}

    def run(self) -> list[Trial]:
        for network in _seasonal_networks(self.validation):
            self.trials += self.validation.trials(network, (*_LINEAR_RIDGES, 1e9))
        linear = best(self.trials)
        if linear.score > math.log(1e-10):
            self._try_as_clean(linear)
        if best(self.trials).score > math.log(1e-4):
            self._try_as_noisy(linear)
        return self.trials

    def _try_as_clean(self, linear: Trial) -> None:
        """A series without noise repays nearly linear units, a tiny ridge and many units."""
        designs = [self._design(400, *settings) for settings in _CLEAN_RESERVOIRS]
        design = min(designs, key=lambda design: self._attempt(design, _CLEAN_RIDGES).score)
        leader = self._attempt(design, _CLEAN_RIDGES)
        if leader.ridge > 1e-6 or leader.score > linear.score - 1:
            return
        design, leader = self._descend(design, leader, 1e3)
        # More units can bear a stronger drive. The most are only tried where they still promise.
        for most, gains in ((1000, (1, 1.5)), (2000, (1.1,))):
            if self._units(most) == design.n_units:
                return
            grown = design._replace(n_units=self._units(most))
            options = [grown._replace(input_scale=gain * design.input_scale) for gain in gains]
            ridges, before = _around(leader.ridge, 1e3), leader.score
            design = min(options, key=lambda option: self._attempt(option, ridges).score)
            leader = self._attempt(design, ridges)
            if not math.log(1e-10) < leader.score < before - 1:
                return

    def _try_as_noisy(self, linear: Trial) -> None:
        """Unlike reservoirs, each alone and on top of the best linear loop."""
        alone: dict[Design, Trial] = {}
        for settings in _NOISY_RESERVOIRS:
            design = self._design(250, *settings)
            alone[design] = self._attempt(design, _NOISY_RIDGES)
            self._attempt(design, _NOISY_RIDGES, linear.network)
        design = min(alone, key=lambda design: alone[design].score)
        if alone[design].score < linear.score - 0.1:
            self._descend(design._replace(n_units=self._units(500)), alone[design], 30)

    def _descend(self, design: Design, leader: Trial, spacing: float) -> tuple[Design, Trial]:
        """Scale one setting at a time, up or else down, for as long as that helps."""
        for name, (factor, low, high) in _STEPS.items():
            origin = design
            for step in (factor, 1 / factor):
                while low <= (value := getattr(design, name) * step) <= high:
                    other = design._replace(**{name: int(value) if name == "n_lags" else value})
                    trial = self._attempt(other, _around(leader.ridge, spacing))
                    if trial.score > leader.score - max(0.05, 0.01 * abs(leader.score)):
                        break
                    design, leader = other, trial
                if design != origin:
                    break
        return design, leader

    def _attempt(
        self, design: Design, ridges: tuple[float, ...], linear: Network = _LAST_VALUE
    ) -> Trial:
        design = design._replace(**{k: v for k, v in self.given.items() if k != "ridge"})
        ridges = (self.given["ridge"],) if "ridge" in self.given else ridges
        if (key := (design, linear, ridges)) not in self._tried:
            trials = self.validation.trials(design.network(self.width, self.seed, linear), ridges)
            self.trials += trials
            self._tried[key] = best(trials)
        return self._tried[key]

    def _design(
        self, most_units: int, radius: float, leak: float, scale: float, bias: float, n_lags: int
    ) -> Design:
        """With as many units as the data can bear, and the same drive for any number of inputs."""
        n_lags = min(n_lags, max(1, _most_lags(self.validation)))
        scale /= (self.width * n_lags) ** 0.5
        return Design(self._units(most_units), radius, leak, scale, bias, n_lags)

    def _units(self, most: int) -> int:
        return int(np.clip(self.validation.n_training // 4, 10, most))


def _around(ridge: float, spacing: float) -> tuple[float, ...]:
    return tuple(sorted({max(ridge / spacing, _SMALLEST_RIDGE), ridge, ridge * spacing}))


def _most_lags(validation: Validation) -> int:
    return min(validation.n_training // 3, _MAX_TAPS) // int(validation.series.shape[1])


def _seasonal_networks(validation: Validation) -> Iterator[Network]:
    """Autoregressions that look back whole seasons, of the series itself and of its changes.

    Under a huge ridge, those of the changes repeat the last value or season.
    """
    periods, found = seasons(validation.series), {}
    room = validation.n_training // 2
    for difference in (0, 1, *periods):
        for order, n_seasons in ((1, 0), (3, 1), (2, 3), (12, 2), (30, 7)):
            lags = set(range(1, order + 1))
            for period in periods:
                whole = range(period, min(n_seasons * period, room - difference) + 1, period)
                lags |= {lag + shift for lag in whole for shift in (-1, 0, 1, 2)[: 2 + order]}
            if len(lags) <= _most_lags(validation) and difference < room:
                found[Network(tuple(sorted(lags)), None, difference)] = True
    for difference in (1, *periods[:1]):
        for order in (2, 5, 13, 25, 50, 100):
            if order <= _most_lags(validation) and difference < room:
                found[Network(tuple(range(1, order + 1)), None, difference)] = True
    yield from found


def shortlist(validation: Validation, trials: list[Trial]) -> list[Trial]:
    """The best trial of each network that comes near the best of all, from the best down."""
    # A reservoir knows only the levels that it has seen, so under a trend it must read changes.
    levels = [part.mean(axis=0) for part in np.array_split(validation.series, 6)]
    has_trend = np.var(levels, axis=0).max() > 0.3 and not is_precise(best(trials))
    leaders: dict[Network, Trial] = {}
    for trial in sorted(trials, key=lambda trial: trial.score):
        if not (has_trend and trial.network.reservoir and not trial.network.difference):
            leaders.setdefault(trial.network, trial)
    ranked = list(leaders.values())
    if is_precise(ranked[0]):
        return ranked[:3]
    # Linear loops on the same changes fail together, so they must not crowd out the others.
    kept, counts = [], Counter[int]()
    for trial in (trial for trial in ranked if trial.score < ranked[0].score + _NEAR):
        counts[trial.network.difference] += trial.network.reservoir is None
        if trial.network.reservoir or counts[trial.network.difference] <= _MAX_ALIKE:
            kept.append(trial)
    return kept[:_MAX_LOOPS]


def linear_share(autoregression: Trial, leader: Trial) -> float:
    """The best of many trials is partly lucky, so a plain autoregression that is near has a say."""
    is_near = autoregression.score < leader.score + _NEAR and not is_precise(leader)
    return _LINEAR_SHARE if is_near else 0.0


def is_precise(trial: Trial) -> bool:
    return trial.score < math.log(0.01)
