"""Continues a series' dates or times past its end."""

import numpy as np
import pandas as pd

from esncore.arrays import Array

_RECENT = 400
_MONTH = pd.Timedelta(days=30.44)


def later_times(times: Array, n_steps: int) -> Array:
    """The next `n_steps` after `times`, which has one for each step and a gap for a missing one."""
    steps = np.flatnonzero(pd.notna(times))[-_RECENT:]
    known, ahead = pd.Index(times[steps]), np.arange(n_steps) + len(times) - steps[-1]
    interval = (known[-1] - known[0]) / (steps[-1] - steps[0])
    if isinstance(known, pd.DatetimeIndex):
        if offset := _calendar_step(known, interval):
            return np.array([(known[-1] + int(n) * offset).to_datetime64() for n in ahead])
        # The usual interval, since a clock that was put forward or back skews the mean one.
        interval = pd.Series((known[1:] - known[:-1]) / np.diff(steps)).median()
    found = known[-1] + pd.Index(ahead) * interval
    return np.asarray(found.to_numpy() if times.dtype.kind in "mM" else found.round(9))


def _calendar_step(dates: pd.DatetimeIndex, interval: pd.Timedelta) -> pd.DateOffset | None:
    """Whole months, or a day among the weekdays that occur."""
    if (months := round(interval / _MONTH)) and abs(
        interval / _MONTH - months
    ) < 0.04 * months**0.5:
        return (
            pd.offsets.MonthEnd(months)
            if dates.is_month_end.all()
            else pd.DateOffset(months=months)
        )
    occurs = np.isin(range(7), dates.day_of_week)
    if round(pd.Series(dates).diff().median() / pd.Timedelta(days=1)) == 1 and not occurs.all():
        return pd.offsets.CustomBusinessDay(weekmask="".join(map(str, occurs.astype(int))))
    return None


def as_text(times: Array) -> Array:
    """Dates and times of day in ISO form, no finer than they need to be. Numbers stay numbers."""
    if times.dtype.kind == "m":
        return np.array(
            [str(time) for time in pd.DatetimeIndex(np.datetime64(0, "s") + times).time]
        )
    if times.dtype.kind == "M":
        return np.array(pd.DatetimeIndex(times).astype(str), str)
    return times.astype(np.int64) if np.all(times == np.round(times)) else times
