"""A user's table as `signal` and `table` use it: reading it, picking columns, spotting markers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Annotated, Self

import numpy as np

from esncore import data
from esncore.arrays import Array
from esncore.data.readers.cells import quoted
from esncore.data.time_columns import is_time_column
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.parameters import Choice, SettingError, Text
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
    ),
]
Decimal = Annotated[
    str,
    Choice(
        "Decimal mark",
        "Only needed when numbers such as 1,234 can be read both ways.",
        {name: name.title() for name in _DECIMAL_MARKS},
        group="File",
    ),
]


@dataclass(frozen=True)
class Table:
    """Columns of one length, with NaN at gaps. `clocks` names the time and index columns."""

    title: str
    columns: Mapping[str, Array]
    clocks: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, title: str, columns: Mapping[str, Array], notes: tuple[str, ...] = ()) -> Self:
        clocks = tuple(name for name, values in columns.items() if is_time_column(name, values))
        return cls(title, columns, clocks, notes)

    @classmethod
    def read(cls, file: UserFile, missing: str, decimal: str) -> Self:
        markers = dict.fromkeys([missing, *missing.split()])  # a marker may also hold a space
        frame = data.read_series(file.source(), missing=markers, decimal=_DECIMAL_MARKS[decimal])
        columns = {name: frame[name].to_numpy() for name in frame}
        return cls.of(title_of(file), columns, frame.attrs["notes"])

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def stack(self, names: Iterable[str]) -> Array:
        return np.column_stack([self.columns[name] for name in names])

    def named(self, wanted: Iterable[str]) -> list[str]:
        """The columns that the user picked. In a file with no header, "4" is "column 4"."""
        names = []
        for name in wanted:
            spellings = (name, " ".join(name.split()), f"column {name}")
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

    def measurements(self) -> list[str]:
        """The columns to use when the user picks none.

        They vary and tell no time, and their gaps together spoil at most a quarter of the rows
        that the fullest has.
        """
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

    def unnamed_marker(self, names: Iterable[str]) -> Diagnosis | None:
        for name in names:
            values = self.columns[name]
            if (marker := _lone_extreme(values[~np.isnan(values)])) is not None:
                message = (
                    f"{quoted(name)} is exactly {marker:.10g} in {np.sum(values == marker):,} "
                    "rows, far from its other values: if that stands for a gap, enter it as the "
                    "missing value."
                )
                return Diagnosis("unnamed_marker", message, "missing")
        return None


def title_of(file: UserFile) -> str:
    return quoted(file.name.replace("\\", "/").rpartition("/")[2])


def listed(names: Iterable[str], limit: int = 5) -> str:
    names = list(names)
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(map(quoted, names[:limit])) + more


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


def _lone_extreme(values: Array) -> float | None:
    """A repeated lowest or highest value that is farther from the rest than they spread."""
    for extreme in (values.min(), values.max()):
        rest = values[values != extreme]
        if extreme == 0 or len(rest) > len(values) - 2 or len(np.unique(rest[:5000])) < 10:
            continue
        if np.abs(rest - extreme).min() > np.ptp(rest):
            return float(extreme)
    return None
