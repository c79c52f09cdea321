"""The trained forecaster, and its free runs from the held-out starts."""

from dataclasses import dataclass

import numpy as np

from esncore.arrays import Array
from esncore.experiments.drafts import at_most
from esncore.experiments.forecast import data
from esncore.experiments.forecast.settings import Settings
from esncore.experiments.stages import stage
from esncore.models.forecast import Forecaster
from esncore.models.forecast.forecaster import Forecasts
from esncore.models.forecast.loop import stretches

# A forecast is valid until its RMS error, in standard deviations, passes this.
VALID_ERROR = 0.4
_CLIMATE_STEPS = 8000
_DRAFT_UNITS, _DRAFT_STEPS, _DRAFT_STARTS = 300, 2000, 3


@stage
def by_hand(s: Settings, end: int) -> Forecaster:
    """One loop with the sliders' settings, trained on the steps before `end`."""
    n_steps = end if np.isnan(data.record(s)[:end]).any() else at_most(end, _DRAFT_STEPS)
    return Forecaster(
        at_most(s.n_units, _DRAFT_UNITS + max(0, s.n_units - _DRAFT_UNITS) // 10),
        spectral_radius=s.spectral_radius,
        leak_rate=s.leak_rate,
        input_scale=s.input_scale,
        bias_scale=s.bias_scale,
        ridge=s.ridge * n_steps / end,  # it is weighed against a sum over the steps
        n_lags=s.n_lags,
        random_state=s.seed,
    ).fit(data.record(s)[end - n_steps : end])


@stage
def _automatic(s: Settings, end: int) -> Forecaster:
    return Forecaster(random_state=s.seed).fit(data.record(s)[:end])


def model(s: Settings) -> Forecaster:
    """The one that is scored. It has seen nothing that is held out."""
    return (_automatic if s.is_automatic else by_hand)(s, data.series(s).split)


def final_model(s: Settings) -> Forecaster:
    """The one that is kept. For a file, it is trained again on every step."""
    if not s.file:
        return model(s)
    return (_automatic if s.is_automatic else by_hand)(s, len(data.record(s)))


@dataclass(frozen=True)
class HeldOut:
    """(B, steps, D) forecasts from the B `starts`, in the user's units, and their errors.

    The errors are standardized, with NaN where the truth has a gap.
    """

    starts: Array
    values: Array
    errors: Array
    ran_away: Array

    @property
    def distances(self) -> Array:
        """(B, steps): the RMS error over the channels."""
        return np.asarray(
            np.sqrt(np.einsum("bsd,bsd->bs", self.errors, self.errors) / self.errors.shape[2])
        )

    @property
    def valid_steps(self) -> Array:
        return np.asarray(np.sum(~np.logical_or.accumulate(self.distances > VALID_ERROR, 1), 1))


def _from_starts(s: Settings, starts: Array) -> HeldOut:
    series, n_steps = data.series(s), data.run_length(s)
    values, n_bounded = model(s).backtest(data.record(s), starts, n_steps)
    truth = stretches(series.values, starts, n_steps)
    errors = series.scaling.standardized(values) - series.scaling.standardized(truth)
    return HeldOut(starts, values, errors, n_bounded < n_steps)


@stage
def held_out(s: Settings) -> HeldOut:
    starts = data.starts(s)
    most = max(_DRAFT_STARTS, 2000 // data.run_length(s))
    return _from_starts(s, starts[: at_most(len(starts), most)])


@stage
def one_start(s: Settings, number: int) -> HeldOut:
    """`number` counts from 1."""
    return _from_starts(s, data.starts(s)[:number][-1:])


@stage
def long_run(s: Settings) -> Forecasts:
    """From the first start, for long after the forecast has lost the truth."""
    series = data.series(s)
    n_steps = at_most(min(_CLIMATE_STEPS, len(series.values)), _DRAFT_STEPS)
    return model(s).backtest(data.record(s), data.starts(s)[:1], n_steps)


@stage
def future(s: Settings) -> Forecasts:
    return final_model(s).past_the_end(data.record(s), data.steps_past_the_end(s))
