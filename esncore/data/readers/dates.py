"""Turns a table's column of dates, of times of day, or one of each, into an index."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from esncore.data.readers.cells import Kind, Spelling, quoted
from esncore.data.readers.grid import matches

_TIME = r"(?i:T?(?P<h>\d+):(?P<m>\d\d)(?::(?P<s>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?)"
_LOCAL_MIDNIGHT = r"[T ]00:00(?::00(?:\.0+)?)? ?[+-]\d\d:?\d\d"
# By whether the day or the year comes first: a date that cannot be in that order.
_ORDERS = {
    (False, True): r".*\D\d{4}",
    (True, False): r"\d{4}.*|\d+\D(?:1[3-9]|[23]\d)\D.*",
    (False, False): r"(?:1[3-9]|[23]\d)\D\d.*",
}


def parse_dates(columns: dict[str, pa.Array], notes: list[str]) -> pd.Index | None:
    """Times of day with no date become the time since the first midnight."""
    by_style: dict[bool, tuple[str, pa.Array]] = {}
    for name, cells in columns.items():
        if Spelling().kind(cells[middle := len(cells) // 2].as_py()) is Kind.DATE:
            if matches(cells[:5000], r"\d\d?\.00\.\d\d").any():  # no month is 00, so a time
                cells = pc.replace_substring(cells, ".", ":")
            by_style.setdefault(bool(re.fullmatch(_TIME, cells[middle].as_py())), (name, cells))
    if not by_style:
        return None
    names, parts = zip(*(by_style[is_time] for is_time in sorted(by_style)), strict=True)
    text = pc.binary_join_element_wise(*parts, " ")
    text = pc.if_else(matches(parts[0], Spelling().gap_pattern), None, text)
    if matches(text.drop_null()[:5000], f".*{_LOCAL_MIDNIGHT}").all():  # days, and not moments
        text = pc.replace_substring_regex(text, f"{_LOCAL_MIDNIGHT}$", "")
    try:
        times = pd.to_datetime(text.to_pandas(), format="ISO8601", utc=True).dt.tz_localize(None)
    except ValueError:
        if (times := _in_local_style(text)) is None:
            notes.append(f"The times in {quoted(names[0])} are not understood, and are ignored.")
    return None if times is None else pd.Index(times, name=names[0])


def _in_local_style(text: pa.Array) -> pd.Index | None:
    """Of the orders of day, month and year that fit, the one that jumps least between rows."""
    *numbers, half = pc.extract_regex(text, _TIME).flatten()
    h, m, s = (np.asarray(pc.utf8_lpad(n.fill_null(""), 1, "0").cast("double")) for n in numbers)
    h = np.where(matches(half, "(?i:[ap]m)"), h % 12 + 12 * matches(half, "(?i:pm)"), h)
    seconds = 3600 * h + 60 * m + s
    days = pc.replace_substring_regex(text, f"[ ,]*{_TIME}", "")
    if matches(days, "").all():
        steps = np.diff(seconds := np.unwrap(seconds, period=86_400))
        return pd.to_timedelta(seconds, "s") if all(steps >= 0) or all(steps <= 0) else None
    days = pc.replace_substring_regex(days, r"^[A-Za-z]{3}-\d\d$", r"1-\0")  # Excel's Jan-20
    places, distinct = pd.factorize(days.fill_null("").to_pandas())
    readings = {}
    for (day_first, year_first), misfit in _ORDERS.items():
        dates = pd.to_datetime(distinct, "coerce", day_first, year_first, utc=True, format="mixed")
        if (dates.year[distinct != ""] > 1000).all() and not matches(days, misfit).any():
            jumps = np.diff(dates.dropna().tz_localize(None)) / np.timedelta64(1, "D")
            readings[np.linalg.norm(jumps)] = dates.tz_localize(None)
    if not readings or (min(readings) > 30_000 and not matches(days, r".*\d{4}.*").any()):
        return None  # two-digit years that skip a century
    return readings[min(readings)][places] + pd.to_timedelta(seconds, "s")
