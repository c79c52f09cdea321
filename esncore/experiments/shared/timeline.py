"""Puts a table's rows on evenly spaced steps, by its dates or its time column."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from esncore.arrays import Array
from esncore.data.readers.cells import quoted
from esncore.data.readers.limits import MAX_CELLS, MAX_ROWS
from esncore.data.time_columns import is_time_name
from esncore.experiments.shared.own_table import Table, counted

_CALENDAR = {"year": "year|yr|jahr", "month": "month|mo|monat", "day": "day|dy|tag"}
_CALENDAR |= {"quarter": "quarter|qtr"}
_CALENDAR |= {"hour": "hour|hr", "minute": "minute|min", "second": "second|sec"}
_ROW_LABEL = re.compile(r"(?i)(record|index|idx|id|no|nr|row)\b")
_PART = re.compile(r"(?i)year|yr|jahr|quarter|qtr|month|monat|week|weekday|doy|day|hour|hr|minute")
_HOUR, _DAY = 3600, 86_400


def in_time_order(table: Table) -> Table:
    """Oldest first, with a row of gaps for each missing step and `times` for every row."""
    if (times := _times(table)) is None:
        return _oldest_year_first(table)
    name, notes = quoted(str(times.name)), []
    rows = np.flatnonzero(times.notna())
    if len(rows) < len(table):
        notes.append(f"Left out for having no {name}: {counted(len(table) - len(rows), 'row')}.")
    if np.sum(np.sign(np.diff(_as_numbers(times[rows])))) < 0:
        rows = rows[::-1]
    clock = _without_daylight_saving(times[rows])
    order = np.argsort(clock, kind="stable")
    rows, clock = rows[order], clock[order]
    if np.any(np.diff(rows) < 0):
        notes.append(f"The rows are put in the order of {name}.")
    is_new = np.diff(clock, prepend=-np.inf) > 0
    if not is_new.all():
        _check_repeats(table, times, rows, is_new)
        notes.append(f"Left out for repeating a {name}: {counted(int(np.sum(~is_new)), 'row')}.")
        rows, clock = rows[is_new], clock[is_new]
    steps = _steps(_in_working_days(times[rows], clock))
    most = max(len(rows), min(10 * len(rows), MAX_ROWS, MAX_CELLS // len(table.columns)))
    if steps is None or steps[-1] >= most:
        notes.append(f"{name} is too uneven to show missing steps, so each row is one step.")
        steps = np.arange(len(rows))
    elif n_missing := int(steps[-1]) + 1 - len(rows):
        notes.append(f"Missing from {name}, and taken as gaps: {counted(n_missing, 'step')}.")

    def spread(values: Array) -> Array:
        return np.asarray(pd.Series(values[rows], steps).reindex(range(steps[-1] + 1)))

    return replace(
        table,
        columns={name: spread(values) for name, values in table.columns.items()},
        times=spread(times.to_numpy()),
        time_name=str(times.name),
        notes=(*table.notes, *notes),
    )


def _oldest_year_first(table: Table) -> Table:
    """A year that repeats, as beside a week, still tells which way the rows run."""
    for name in table.clocks:
        steps = np.diff(table.columns[name])
        if re.fullmatch(_CALENDAR["year"], name, re.IGNORECASE) and np.nansum(steps) < 0:
            columns = {each: values[::-1] for each, values in table.columns.items()}
            note = f"The rows are reversed, since {quoted(name)} falls."
            return replace(table, columns=columns, notes=(*table.notes, note))
    return table


def _times(table: Table) -> pd.Index | None:
    """The dates, a date in parts, or the finest numeric time column. None for a mere row count."""
    parts = {
        part: table.columns[name]
        for part, pattern in _CALENDAR.items()
        for name in table.columns
        if re.fullmatch(pattern, name, re.IGNORECASE) and (name in table.clocks or part != "hour")
    }
    if table.times is not None:
        times = pd.Index(table.times, name=table.time_name)
        has_hours = "hour" in parts and times.has_duplicates
        times = times + pd.to_timedelta(parts["hour"], "h") if has_hours else times
        return times.rename(table.time_name) if times.notna().sum() > 2 else None
    if (quarter := parts.pop("quarter", None)) is not None:
        parts.setdefault("month", 3 * quarter - 2)
    if (dates := _dates_from(parts, "date")) is not None:
        return dates
    named = [n for n in table.clocks if is_time_name(n) and not _ROW_LABEL.match(n)]
    unnamed = [name for name in table.clocks if name.startswith("column ")]
    packed = (_dates_from(_unpacked(table.columns[name]), name) for name in table.clocks)
    candidates = [each for each in packed if each is not None]
    candidates += [pd.Index(table.columns[name], name=name) for name in named or unnamed]
    if not candidates:
        return None
    times = max(candidates, key=lambda candidate: candidate.nunique())
    if isinstance(times, pd.DatetimeIndex):
        return times
    # A year or an hour alone is only a part of the time, so it repeats.
    is_part = not named or _PART.fullmatch(times.name)
    return None if is_part and times.nunique() < 0.45 * len(times) else times


def _dates_from(parts: dict[str, Array], name: str) -> pd.Index | None:
    """None unless there are a year and a month, and nearly every row gives a valid date."""
    if not {"year", "month"} <= parts.keys():
        return None
    dates = pd.to_datetime(pd.DataFrame({"day": 1, **parts}), errors="coerce")
    return pd.Index(dates, name=name) if dates.notna().mean() > 0.9 else None


def _unpacked(values: Array) -> dict[str, Array]:
    """The parts of dates that are written as 202001 or 20200131, if these may be such."""
    middle = np.nanmedian(values)
    if 150_000 < middle < 230_000:
        return {"year": values // 100, "month": values % 100}
    if 15_000_000 < middle < 23_000_000:
        return {"year": values // 10_000, "month": values // 100 % 100, "day": values % 100}
    return {}


def _as_numbers(times: pd.Index) -> Array:
    """Dates in seconds."""
    since = times - times[0]
    return np.asarray(since.total_seconds() if isinstance(since, pd.TimedeltaIndex) else since)


def _without_daylight_saving(times: pd.Index) -> Array:
    """Local clocks jump by an hour early on a Sunday in spring and in autumn."""
    clock = _as_numbers(times)
    steps = np.diff(clock)
    if not isinstance(times, pd.DatetimeIndex) or not 0 < (usual := np.median(steps)) <= _HOUR:
        return clock
    before, extra = times[:-1], steps - usual
    is_jump = np.abs(np.abs(extra) - _HOUR) <= usual / 4
    is_jump &= (before.day_of_week == 6) & (before.hour <= 3) & before.month.isin([3, 4, 9, 10, 11])
    return np.asarray(clock - np.cumsum(np.append(0, np.where(is_jump, np.sign(extra) * _HOUR, 0))))


def _check_repeats(table: Table, times: pd.Index, rows: Array, is_new: Array) -> None:
    """A few repeats, or copies of whole rows, come from loggers and joined exports."""
    again = np.flatnonzero(~is_new)
    differs = np.zeros(len(again), bool)
    for name in table.columns.keys() - table.clocks:
        values = np.nan_to_num(table.columns[name][rows])
        differs |= values[again] != values[again - 1]
    if differs.sum() > 0.05 * len(rows):
        example = times[rows[again[differs][0]]]
        count = int(np.sum(times == example))
        raise ValueError(
            f"In {table.title}, {quoted(str(times.name))} repeats: "
            f"{str(example).removesuffix(' 00:00:00')} occurs "
            f"{'twice' if count == 2 else f'{count} times'}, as when several series share a table; "
            "keep one series, or switch the time order off to take the rows as they are."
        )


def _in_working_days(times: pd.Index, clock: Array) -> Array:
    """With several steps a week, a weekday that never occurs is not a step."""
    if not isinstance(times, pd.DatetimeIndex) or not 0.5 < np.median(np.diff(clock)) / _DAY < 6:
        return clock
    days = times.to_numpy().astype("datetime64[D]")
    occurs = np.isin(range(7), times.day_of_week)
    return clock if occurs.all() else np.busday_count(days[0], days, weekmask=occurs)


def _steps(clock: Array) -> Array | None:
    """Each row's step, or None for times with no usual interval. Months round to one step each."""
    intervals = np.diff(clock).astype(np.float64)
    if len(intervals) == 0:
        return None
    intervals /= np.quantile(intervals, 0.5, method="lower")
    if np.mean(intervals < 0.55) > 0.15:
        return None
    intervals /= intervals[(intervals > 0.5) & (intervals < 1.5)].mean()
    missing = np.maximum(np.round(intervals) - 1, 0)
    if missing.any():
        # A late stamp is made up for by the next ones, while a missing step delays them all.
        delay = pd.Series(np.cumsum(np.append(0, intervals - 1)))
        before, after = (d.rolling(21, min_periods=1).median() for d in (delay, delay[::-1]))
        missing *= after.to_numpy()[::-1][1:] - before.to_numpy()[:-1] > 0.6
    return np.cumsum(np.append(0, 1 + missing)).astype(np.int64)
