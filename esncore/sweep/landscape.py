"""A sweep's results so far, as maps."""

from collections.abc import Iterable

import numpy as np
from scipy import ndimage

from esncore.arrays import Array
from esncore.sweep.grid import Sweep
from esncore.sweep.runs import Outcome


class Landscape:
    """Maps have one dimension for each of the sweep's axes, in their order.

    `done` marks the places with a finished run, and `errors` says why runs failed, by place.
    """

    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.errors: dict[tuple[int, ...], str] = {}
        self._finished = np.zeros((*sweep.shape, sweep.n_seeds), bool)
        self._runs = {
            name: np.full(self._finished.shape, np.nan) for name in sweep.experiment.metrics
        }

    def add(self, outcomes: Iterable[Outcome]) -> None:
        for outcome in outcomes:
            at = (*outcome.cell.place, outcome.cell.repeat)
            self._finished[at] = True
            for name, runs in self._runs.items():
                runs[at] = outcome.metrics.get(name, np.nan)
            if outcome.error:
                self.errors[outcome.cell.place] = outcome.error

    @property
    def done(self) -> Array:
        return np.asarray(self._finished.any(axis=-1))

    @property
    def fraction_done(self) -> float:
        return float(self._finished.mean())

    def medians(self, metric: str) -> Array:
        """Over the seeds run so far; NaN where there is no result."""
        runs = self._runs[metric]
        known = ~np.isnan(runs).all(axis=-1)
        medians = np.full(self.sweep.shape, np.nan)
        medians[known] = np.nanmedian(runs[known], axis=-1)
        return medians

    def filled(self, metric: str) -> Array:
        """The medians, with each place that is not yet done showing the nearest one that is."""
        if not self.done.any():
            return self.medians(metric)
        nearest = ndimage.distance_transform_edt(
            ~self.done, return_distances=False, return_indices=True
        )
        return np.asarray(self.medians(metric)[tuple(nearest)])

    def best(self, metric: str) -> tuple[int, ...] | None:
        """The place with the best median so far."""
        medians = self.medians(metric)
        if np.isnan(medians).all():
            return None
        sign = -1 if self.sweep.experiment.metrics[metric].higher_is_better else 1
        return tuple(map(int, np.unravel_index(np.nanargmin(sign * medians), medians.shape)))
