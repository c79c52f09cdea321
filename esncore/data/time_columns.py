"""Tells the columns that say when from the columns that say what."""

import re

import numpy as np

from esncore.arrays import Array

_TIME_NAME = re.compile(
    r"(unix|epoch|elapsed|decimal)?[ _]?"
    r"(time|time_?stamp|date|date_?time|year|yr|quarter|qtr|month|week|weekday|day|doy|hour|hr|minute"
    r"|second|seconds|millis|micros|record|index|idx|id|no|nr|row|step|sample|frame|zeit|datum|jahr|monat)"
    r"[ _.]*([(\[].*[)\]]|s|ms|us|ns|sec|min|h|utc|id|no|index|number)?",
    re.IGNORECASE,
)


def is_time_name(name: str) -> bool:
    # A capital T is a temperature more often than a time.
    is_t = re.fullmatch(r"t([ _/(\[]+([mµun]?s|sec|min|h)[)\]]?)?", name) is not None
    return is_t or _TIME_NAME.fullmatch(name) is not None


def is_time_column(name: str, values: Array) -> bool:
    """Whether the values are a clock, a counter or a part of a date. A name only eases the test."""
    values = values[~np.isnan(values)]
    steps = np.diff(values)
    if len(moves := steps[steps != 0]) < 2:
        return len(moves) == 1 and is_time_name(name)
    back = np.abs(moves[np.sign(moves) != np.sign(np.median(moves))])
    # Months, days and hours move on in small steps, and then start again.
    restarts = 0 < len(back) < 0.4 * len(moves) and np.median(back) > 0.45 * np.ptp(values)
    if is_time_name(name):
        is_shuffled = _is_steady(np.diff(np.sort(values)))
        return bool(len(back) < 0.02 * len(moves) or restarts or is_shuffled)
    if len(back) == 0:  # a running total rises too, but not steadily
        return _is_steady(moves)
    is_count = np.mean(np.abs(moves) == 1) > 0.75 and np.all(values == np.round(values))
    return bool(restarts and is_count and np.mean(back > 1) > 0.9)


def _is_steady(steps: Array) -> bool:
    return bool(np.mean(np.abs(steps - np.median(steps)) < 0.15 * np.abs(np.median(steps))) > 0.9)
