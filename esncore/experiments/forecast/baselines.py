"""What a forecast has to beat: a linear autoregression, and repeating the last season."""

import numpy as np

from esncore.arrays import Array
from esncore.experiments.drafts import at_most
from esncore.experiments.forecast import data
from esncore.experiments.forecast.settings import Settings
from esncore.experiments.stages import stage
from esncore.models.forecast import selection
from esncore.models.forecast.loop import Driven, training_steps
from esncore.models.forecast.scaling import filled
from esncore.models.forecast.seasons import seasons
from esncore.models.forecast.validation import Trial, Validation


@stage
def _standardized(s: Settings) -> Array:
    return filled(data.series(s).scaling.standardized(data.record(s)))


@stage
def _best_order(s: Settings) -> Trial:
    """Chosen as the network's settings are, in closed loop. The noise slider has no say in it."""
    series = data.series(s)
    training = filled(series.scaling.standardized(series.values[: series.split]))
    validation = Validation(training, series.known[: series.split], data.default_horizon(s))
    return selection.best(selection.autoregressions(validation, 12 if series.exponent else None))


@stage
def linear(s: Settings) -> Array:
    """(starts, horizon, D), standardized, and kept within reach of the series' range."""
    series, trial = data.series(s), _best_order(s)
    driven = Driven(trial.network, _standardized(s))
    steps = training_steps(trial.network, series.known[: series.split])
    (loop,) = driven.fit(steps[-at_most(len(steps), 3000) :], [trial.ridge])
    paths = np.nan_to_num(driven.run(loop.readout, data.starts(s), data.horizon(s)))
    low, high = series.scaling.low, series.scaling.high
    return np.asarray(np.clip(paths, 2 * low - high, 2 * high - low))


@stage
def periods(s: Settings) -> list[int]:
    """The last value counts as a season of one step."""
    series = data.series(s)
    return [1, *seasons(filled(series.scaling.standardized(series.values[: series.split])))]


def repeated(s: Settings, period: int) -> Array:
    """(starts, horizon, D), standardized: the last `period` steps, over and over."""
    steps = data.starts(s)[:, None] - period + np.arange(data.horizon(s)) % period
    return np.asarray(_standardized(s)[steps])
