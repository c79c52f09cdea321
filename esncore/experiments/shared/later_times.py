"""Continues a series' dates or times past its end."""

import numpy as np
import pandas as pd

from esncore.arrays import Array

_RECENT = 60
_MONTH = pd.Timedelta(days=30.44)


def later_times(times: Array | None, n_steps: int) -> Array | None:
    """The next `n_steps` after `times`, which has one for each step and a gap for a missing one.

    None unless there are several times, each later than the one before.
    """
    if times is None or len(steps := np.flatnonzero(pd.notna(times))) < 2:
        return None
    known, ahead = pd.Index(times[steps]), np.arange(n_steps) + len(times) - steps[-1]
    if not (known.is_monotonic_increasing and known.is_unique):
        return None
    if isinstance(known, pd.DatetimeIndex):
        step = _date_step(known[-_RECENT:], np.diff(steps[-_RECENT:]))
        if isinstance(step, pd.Timedelta):
            return np.asarray(known[-1] + pd.Index(ahead) * step)
        return np.array([(known[-1] + int(n) * step).to_datetime64() for n in ahead])
    first = max(0, len(steps) - 10 * _RECENT)
    interval = (known[-1] - known[first]) / (steps[-1] - steps[first])
    found = known[-1] + pd.Index(ahead) * interval
    if times.dtype.kind != "m":
        found = found.round(6 - int(np.log10(interval)))
    return np.asarray(found)


def _date_step(dates: pd.DatetimeIndex, n_steps: Array) -> pd.Timedelta | pd.DateOffset:
    """The interval, or else the calendar's step, that leads best from each date to the next."""
    # The usual interval, since a clock that was put forward or back skews the mean one.
    usual = pd.Series((dates[1:] - dates[:-1]) / n_steps).median()
    steps, offsets = [usual], pd.offsets
    if months := round(usual / _MONTH):
        ends = (offsets.MonthEnd, offsets.BMonthEnd, offsets.BMonthBegin)
        steps += [*(each(months) for each in ends), pd.DateOffset(months=months)]
    if pd.Timedelta(hours=20) < usual < _MONTH:
        weekdays = "".join(str(int(day in dates.day_of_week)) for day in range(7))
        steps += [offsets.SemiMonthBegin(), offsets.SemiMonthEnd(), offsets.CDay(weekmask=weekdays)]

    def miss(step: pd.Timedelta | pd.DateOffset) -> float:
        pairs = zip(dates[:-1], n_steps, dates[1:], strict=True)
        return sum(abs(date + int(n) * step - later).total_seconds() for date, n, later in pairs)

    return min(steps, key=miss)


def as_text(times: Array) -> Array:
    """Dates and times of day in ISO form, no finer than they need to be. Numbers stay numbers."""
    if times.dtype.kind == "m":
        return np.array(
            [str(time) for time in pd.DatetimeIndex(np.datetime64(0, "s") + times).time]
        )
    if times.dtype.kind == "M":
        return np.array(pd.DatetimeIndex(times).astype(str), str)
    return times.astype(np.int64) if np.all(times == np.round(times)) else times
