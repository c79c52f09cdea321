"""A user's table as `signal` and `table` use it: reading it, picking columns, spotting faults."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated, Protocol, Self

import numpy as np

from esncore import data
from esncore.arrays import Array
from esncore.data.readers.cells import listed, quoted
from esncore.data.readers.source import opened, peek
from esncore.data.time_columns import is_time_column
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.parameters import Choice, Number, SettingError, Switch, Text
from esncore.experiments.settings import BaseSettings
from esncore.experiments.user_file import UserFile

EXTENSIONS = ("csv", "tsv", "txt", "xlsx", "npy")
MAX_CHANNELS = 256
TRAINING_SHARE = 0.75
_DECIMAL_MARKS = {"auto": None, "point": ".", "comma": ","}

Missing = Annotated[
    str,
    Text(
        "Missing value",
        "What your file writes for a missing value, such as -200. Put spaces between several.",
        group="File",
        of_file=True,
    ),
]
Decimal = Annotated[
    str,
    Choice(
        "Decimal mark",
        "Only needed when numbers such as 1,234 can be read both ways.",
        {name: name.title() for name in _DECIMAL_MARKS},
        group="File",
        of_file=True,
    ),
]
Sheet = Annotated[
    str,
    Text(
        "Sheet",
        "The workbook's sheet to read. With none named, it is the longest that has numbers.",
        group="File",
        of_file=True,
    ),
]
HeaderLine = Annotated[
    int,
    Number(
        "Header line",
        "The line that names the columns, counted from 1. On auto it is looked for.",
        0,
        2000,
        auto=True,
        log=True,
        integer=True,
        group="File",
        of_file=True,
    ),
]
TimeOrder = Annotated[
    bool,
    Switch(
        "Time order",
        "Sort the rows by their dates or times, and take missing steps as gaps.",
        group="File",
        of_file=True,
    ),
]


@dataclass(frozen=True)
class ReadingSettings(BaseSettings):
    """For reading a file outside an experiment."""

    missing: Missing = ""
    decimal: Decimal = "auto"
    sheet: Sheet = ""
    header_line: HeaderLine = 0
    time_order: TimeOrder = True


class FileSettings(Protocol):
    @property
    def missing(self) -> str: ...
    @property
    def decimal(self) -> str: ...
    @property
    def header_line(self) -> int: ...


@dataclass(frozen=True)
class Table:
    """Columns of one length, with NaN at gaps. `clocks` names the time and index columns.

    `times` gives each row's date or time, from the column `time_name`. `unreadable` says why a
    column's numbers could not be read, and `outliers` which of its values became gaps.
    """

    title: str
    columns: Mapping[str, Array]
    clocks: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    times: Array | None = None
    time_name: str = ""
    unreadable: Mapping[str, str] = field(default_factory=dict)
    outliers: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, title: str, columns: Mapping[str, Array]) -> Self:
        clocks = tuple(name for name, values in columns.items() if is_time_column(name, values))
        return cls(title, columns, clocks)

    @classmethod
    def read(cls, file: UserFile, s: FileSettings, sheet: str) -> Self:
        """The rows in the file's order."""
        frame = data.read_series(
            file.source(),
            missing=dict.fromkeys([s.missing, *s.missing.split()]),  # a marker may hold a space
            decimal=_DECIMAL_MARKS[s.decimal],
            sheet=sheet,
            header_line=s.header_line,
            columns=(),
            sort=False,
        )
        columns, outliers = {}, {}
        for name in frame:
            columns[name] = values = frame[name].to_numpy()
            if len(rows := _outlier_rows(values)):
                outliers[name] = ", ".join(f"{values[row]:.10g} in row {row + 1}" for row in rows)
                columns[name] = np.where(np.isin(np.arange(len(values)), rows), np.nan, values)
        return replace(
            cls.of(title_of(file), columns),
            times=frame.index.to_numpy() if frame.index.name else None,
            time_name=frame.index.name or "",
            outliers=outliers,
            **frame.attrs,
        )

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def stack(self, names: Iterable[str]) -> Array:
        return np.column_stack([self.columns[name] for name in names])

    def named(self, wanted: Iterable[str]) -> list[str]:
        """The columns that the user picked. In a file with no header, "4" is "column 4"."""
        names = []
        for name in wanted:
            spellings = (name, " ".join(name.split()), f"column {name}")
            self.check_readable(spellings)
            if not (match := next((n for n in spellings if n in self.columns), None)):
                raise SettingError(
                    f"{self.title} has no column of numbers called {quoted(name)}; "
                    f"choose from {listed(self.columns, 12)}."
                )
            if fault := _fault(self.columns[match]):
                raise ValueError(f"The column {quoted(match)} {fault}; choose another.")
            names.append(match)
        if len(set(names)) > MAX_CHANNELS:
            raise ValueError(f"That is more than {MAX_CHANNELS} columns; choose fewer.")
        return list(dict.fromkeys(names))

    def namesake(self, name: str) -> str | None:
        """The column of this name, whatever its case. It may be an unreadable one."""
        names = [*self.columns, *self.unreadable]
        folded = {each.casefold(): each for each in names}
        return name if name in names else folded.get(name.casefold())

    def measurements(self) -> list[str]:
        """The columns to use when the user picks none.

        They vary and tell no time, and their gaps together spoil at most a quarter of the rows
        that the fullest has.
        """
        self.check_readable(self.unreadable)
        faults = {n: _fault(v) for n, v in self.columns.items() if n not in self.clocks}
        if not faults:
            raise ValueError(
                f"{self.title} has only time or index columns ({listed(self.clocks)}); "
                "pick one by name to use it anyway."
            )
        known = {n: ~np.isnan(self.columns[n]) for n, fault in faults.items() if not fault}
        if not known:
            name, fault = next(iter(faults.items()))
            raise ValueError(
                f"The column {quoted(name)} of {self.title} {fault}; choose other data."
            )
        fullest_first = sorted(known, key=lambda name: -known[name].sum())
        complete, kept = known[fullest_first[0]], set()
        least = 0.75 * complete.sum()
        for name in fullest_first[:MAX_CHANNELS]:
            if np.sum(complete & known[name]) >= least:
                complete = complete & known[name]
                kept.add(name)
        return [name for name in known if name in kept]

    def left_out(self, used: Iterable[str]) -> list[str]:
        """Sentences on the columns that were not used although the user picked none."""
        used = set(used)
        clocks = [name for name in self.clocks if name not in used]
        others = [name for name in self.columns if name not in used and name not in clocks]
        reasons = {"as time or index": clocks, "as constant, patchy or too many": others}
        return [f"Not used, {why}: {listed(names)}." for why, names in reasons.items() if names]

    def diagnoses(self, names: Sequence[str]) -> list[Diagnosis]:
        """Values in these columns that do not look like measurements."""
        found = []
        for name in names:
            values = self.columns[name]
            if (marker := _lone_extreme(values[~np.isnan(values)])) is not None:
                message = (
                    f"{quoted(name)} of {self.title} is exactly {marker:.10g} in "
                    f"{np.sum(values == marker):,} rows, far from its other values: if that "
                    "stands for a gap, enter it as the missing value."
                )
                found.append(Diagnosis("unnamed_marker", message, "missing"))
                break
        if places := [f"{quoted(n)} has {self.outliers[n]}" for n in names if n in self.outliers]:
            message = (
                f"In the data of {self.title}, {' and '.join(places[:5])}, far from all other "
                "values and so taken as missing: correct it, or enter it as the missing value."
            )
            found.append(Diagnosis("outlier", message, "missing"))
        return found

    def check_readable(self, names: Iterable[str]) -> None:
        for name in names:
            if name in self.unreadable:
                raise ValueError(f"{self.title} {self.unreadable[name]}, or pick other columns.")


def sheet_names(file: UserFile | None) -> list[str]:
    """Empty for anything but a readable workbook."""
    if file:
        with suppress(ValueError), opened(file.source()) as content:
            if peek(content).startswith(b"PK"):
                from esncore.data.readers.workbook import visible_sheets  # slow to import

                with visible_sheets(content) as sheets:
                    return list(sheets)
    return []


def title_of(file: UserFile) -> str:
    return quoted(file.name.replace("\\", "/").rpartition("/")[2])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _fault(values: Array) -> str:
    """Why nothing can be learnt from a column, if so."""
    known = values[~np.isnan(values)]
    if len(known) == 0:
        return "has only gaps"
    if known.min() == known.max():
        return "is constant"
    if not 1e-100 < np.abs(known).max() < 1e100:  # its squares would not fit a float
        return "has numbers too large or too small to work with"
    return ""


def _outlier_rows(values: Array) -> Array:
    """Up to three values at either end that lie over three times the others' range beyond them.

    Real spikes recur, or have values on their flanks, and so widen that range.
    """
    known = values[~np.isnan(values)]
    if len(known) < 30:
        return np.empty(0, np.intp)
    ends = np.partition(known, [3, -4])
    low, high = np.sort(ends[:4])[::-1], np.sort(ends[-4:])  # each from the inside outwards
    is_outlier = np.zeros(len(values), bool)
    for sign, tail, other in ((1, high, low[0]), (-1, -low, -high[0])):
        is_far = (np.diff(tail) / 3 > tail[:-1] - other) & (tail[:-1] > other)
        if is_far.any():
            is_outlier |= sign * values > tail[is_far.argmax()]
    return np.flatnonzero(is_outlier)


def _lone_extreme(values: Array) -> float | None:
    """A repeated lowest or highest value that is farther from the rest than they spread."""
    for extreme in (values.min(), values.max()):
        rest = values[values != extreme]
        if extreme == 0 or len(rest) > len(values) - 2 or len(np.unique(rest[:5000])) < 10:
            continue
        if np.abs(rest - extreme).min() > np.ptp(rest):
            return float(extreme)
    return None
