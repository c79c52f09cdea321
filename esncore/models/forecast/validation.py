"""Scores closed loops by their forecasts of later stretches of the training series."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.models.forecast.loop import Driven, Network, stretches, training_steps
from esncore.models.forecast.seasons import seasons

_LONG = 5000
_MAX_STARTS = 150
_MAX_FORECAST_STEPS = 8000


@dataclass(frozen=True)
class Trial:
    """A network and a ridge, with the score of their forecasts. Lower is better."""

    network: Network
    ridge: float
    score: float


class Validation:
    """Rolling origins: each fold trains on all that lies before its starts.

    `series` is standardized and has its gaps filled; `known` marks the steps that had none.
    """

    def __init__(self, series: Array, known: Array, horizon: int) -> None:
        self.series, self.known, self.horizon = series, known, horizon
        # A forecast starts after a known step, and is scored on at least the next.
        places = np.flatnonzero(known[:-1] & known[1:]) + 1
        shares = (0.75, 1) if len(places) > _LONG else (0.61, 0.74, 0.87, 1)
        n_starts = np.clip(_MAX_FORECAST_STEPS // horizon, 30, _MAX_STARTS) // (len(shares) - 1)
        bounds = [int(share * len(places)) for share in shares]
        folds = [places[first:stop] for first, stop in pairwise(bounds) if stop > first]
        self.folds = [spread_out(fold, n_starts) for fold in folds]
        self.truth = stretches(
            np.where(known[:, None], series, np.nan), np.concatenate(self.folds), horizon
        )
        self._counts = np.isfinite(self.truth).sum(axis=(0, 2))

    @property
    def n_training(self) -> int:
        """How many steps the first fold learns from."""
        return int(self.known[: self.folds[0][0]].sum())

    def trials(self, network: Network, ridges: Sequence[float]) -> list[Trial]:
        progress.report("Choosing the settings")
        driven, forecasts = Driven(network, self.series), []
        for starts in self.folds:
            loops = driven.fit(training_steps(network, self.known[: starts[0]]), ridges)
            forecasts.append([driven.run(loop.readout, starts, self.horizon) for loop in loops])
        # One runaway among many starts must not outweigh all the others.
        low, high = self.series.min(axis=0), self.series.max(axis=0)
        room = (high - low) / 4
        paths = np.clip(np.nan_to_num(np.hstack(forecasts), nan=np.inf), low - room, high + room)
        errors = np.nan_to_num(paths - self.truth)
        return [Trial(network, r, self._score(e)) for r, e in zip(ridges, errors, strict=True)]

    def _score(self, errors: Array) -> float:
        """The log of the RMS error, averaged over the steps ahead, so that each counts alike."""
        seen = self._counts > 0
        squares = np.einsum("shd,shd->h", errors, errors)[seen] / self._counts[seen]
        return float(np.average(np.log(squares + 1e-32), weights=self._counts[seen]) / 2)


def usual_horizon(series: Array) -> int:
    """A season, but from 40 to 200 steps, and at most an eighth of the series."""
    return max(1, min(max([40, *seasons(series)]), 200, len(series) // 8))


def spread_out(places: Array, count: int) -> Array:
    """At most `count` of `places`, from the first on. Even steps could lock onto a season."""
    if len(places) <= count:
        return places
    offsets = np.arange(count) * (5**0.5 - 1) / 2 % 1
    return np.unique(places[((np.arange(count) + offsets) * len(places) / count).astype(int)])
