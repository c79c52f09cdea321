"""Tells the columns that say when from the columns that say what."""

import re

import numpy as np

from esncore.arrays import Array

_TIME_NAME = re.compile(
    r"(unix|epoch|elapsed|decimal)?[ _]?"
    r"(time|time_?stamp|date|date_?time|year|yr|month|week|weekday|day|doy|hour|hr|minute"
    r"|second|seconds|millis|micros|record|index|idx|id|no|nr|row|step|sample|frame|zeit|datum|jahr|monat)"
    r"[ _.]*([(\[].*[)\]]|s|ms|us|ns|sec|min|h|utc|id|no|index|number)?",
    re.IGNORECASE,
)


def is_time_name(name: str) -> bool:
    # A capital T is a temperature more often than a time, and HR a heart rate.
    is_t = re.fullmatch(r"t([ _/(\[]+([mµun]?s|sec|min|h)[)\]]?)?", name) is not None
    return is_t or (name not in ("HR", "NO") and _TIME_NAME.fullmatch(name) is not None)


def is_time_column(name: str, values: Array) -> bool:
    """Whether the column is a clock, a counter or a part of a date, by its name or its values."""
    values = values[~np.isnan(values)]
    if len(values) < 3:
        return is_time_name(name)
    steps = np.diff(values)
    if np.all(steps >= 0) or np.all(steps <= 0):
        # A clock moves steadily, where a running total does not.
        moves = np.abs(steps[steps != 0])
        is_steady = len(moves) > 1 and np.mean(np.abs(moves / np.median(moves) - 1) < 0.15) > 0.9
        return is_time_name(name) or bool(is_steady)
    if not np.all(values == np.round(values)):
        return False
    # Months, days and hours count up by one and start again.
    moves = steps[steps != 0]
    wraps = np.mean(moves == 1) > 0.75 and np.all(values[1:][steps < 0] == values.min())
    return is_time_name(name) or bool(wraps and np.all(moves <= 1))
