"""Turns a table's column of dates, of times of day, or one of each, into an index."""

import numpy as np
import pandas as pd
import pyarrow as pa

from esncore.data.readers.cells import Kind, Spelling, quoted

_TIME = r"(?i)T?(\d+):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)?"
_DAY = 86_400


def parse_dates(columns: dict[str, pa.Array], notes: list[str]) -> pd.Index | None:
    """Times of day with no date become the time since the first midnight."""
    middles = {name: cells[len(cells) // 2].as_py() for name, cells in columns.items()}
    if not (names := [n for n, cell in middles.items() if Spelling().kind(cell) is Kind.DATE]):
        return None
    text, *others = (_text(columns[name]) for name in names[:2])
    if others and text.str.contains(":").any() != others[0].str.contains(":").any():
        is_time_first = text.str.fullmatch(_TIME).any()
        if is_time_first or others[0].str.fullmatch(_TIME).any():
            text = (others[0] + " " + text if is_time_first else text + " " + others[0]).str.strip()
    times = pd.to_datetime(text, format="ISO8601", utc=True, errors="coerce").dt.tz_localize(None)
    if times[text != ""].isna().any() and (times := _in_local_style(text)) is None:
        notes.append(f"The times in {quoted(names[0])} are not understood, so are not followed.")
        return None
    return pd.Index(times, name=names[0])


def _text(cells: pa.Array) -> pd.Series:
    text = cells.to_pandas().replace(f"^{Spelling().gap_pattern}$", "", regex=True)
    if text.str.fullmatch(r"\d\d?\.00\.\d\d").any():  # no month is 00, so these are times
        return text.str.replace(".", ":")
    return text.str.replace(r"^([A-Za-z]{3})-(\d\d)$", r"1-\1-\2", regex=True)  # Excel's Jan-20


def _in_local_style(text: pd.Series) -> pd.Series | None:
    """Of day first and month first, the reading with the shorter longest step."""
    clock = text.str.extract(_TIME)
    hours, minutes, seconds = (clock[part].astype(float).fillna(0) for part in range(3))
    hours = hours.where(clock[3].isna(), hours % 12 + 12 * clock[3].isin(["pm", "PM"]))
    seconds += 3600 * hours + 60 * minutes
    days = text.str.replace(_TIME, "", regex=True).str.strip(" ,")
    if (days == "").all():
        steps = np.diff(seconds := np.unwrap(seconds, period=_DAY))
        return (
            pd.to_timedelta(seconds, "s")
            if min(steps.max(initial=0), -steps.min(initial=0)) <= 0
            else None
        )
    places, distinct = pd.factorize(days)
    readings = {}
    for day_first in (True, False):
        dates = pd.to_datetime(distinct, "coerce", day_first, utc=True, format="mixed")
        if (dates.year[distinct != ""] > 1000).all():
            steps = np.diff(np.sort(dates.dropna().tz_localize(None))) / np.timedelta64(1, "D")
            readings[steps.max(initial=0)] = dates
    if min(readings, default=np.inf) > 20 * 365:  # as where two-digit years skip a century
        return None
    return readings[min(readings)].tz_localize(None)[places] + pd.to_timedelta(seconds, "s")
