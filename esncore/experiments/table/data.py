"""From the user's table to two groups of columns, split into training and held-out rows."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from esncore.arrays import Array
from esncore.data import examples
from esncore.data.readers.cells import listed
from esncore.data.time_columns import is_time_name
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.parameters import SettingError
from esncore.experiments.shared import own_table
from esncore.experiments.shared.own_table import Table, counted
from esncore.experiments.stages import stage
from esncore.experiments.table.settings import Settings
from esncore.models.association.outliers import ordinary_range, replace_outliers
from esncore.numerics.seeding import stream

MIN_ROWS = 40
MAX_ROWS = 20_000
# On a page, A and B are the pinned run and the current one.
ORDINALS = {"a": "first", "b": "second"}


@dataclass(frozen=True)
class Groups:
    """Column names and (rows, columns) values by group, "a" and "b".

    `interpolated` guesses each held-out row from the training rows before and after it. Slow
    columns follow each other by chance, so only beating that guess too shows an association.
    """

    names: dict[str, list[str]]
    train: dict[str, Array]
    test: dict[str, Array]
    interpolated: dict[str, Array] | None
    notes: tuple[str, ...]
    suspect_values: tuple[Diagnosis, ...]

    def error(self, group: str, estimate: Array) -> float:
        """As a share of the baseline's error, with every column in standard units."""
        missed, usual = self.column_errors(group, estimate)
        return float(np.linalg.norm(missed) / np.linalg.norm(usual))

    def column_errors(self, group: str, estimate: Array) -> tuple[Array, Array]:
        """Each column's RMS error, and that of its baseline, in standard deviations.

        The baseline is the better of the training mean and the interpolation.
        """
        usual = self._rms(group, self.train[group].mean(axis=0))
        if self.interpolated:
            usual = np.minimum(usual, self._rms(group, self.interpolated[group]))
        return self._rms(group, estimate), np.maximum(usual, 1e-9)

    def diagnoses(self, metrics: dict[str, float]) -> tuple[Diagnosis, ...]:
        """Suspect values, and slow groups whose recall is hardly better than the interpolation."""
        unproven = [
            f"the {ORDINALS[group]} group"
            for group, train in self.train.items()
            if metrics[f"error_{group}"] > 0.9 and self.error(group, train.mean(axis=0)) > 1.25
        ]
        message = (
            f"There is no evidence of an association for {' or '.join(unproven)}, whose slow "
            "columns are guessed as well from neighbouring rows: pick other columns or, if the "
            "rows are merely sorted, hold out random ones."
        )
        no_evidence = [Diagnosis("no_evidence", message, "split")] if unproven else []
        return (*self.suspect_values, *no_evidence)

    def _rms(self, group: str, guess: Array) -> Array:
        misses = (self.test[group] - guess) / self.train[group].std(axis=0)
        return np.asarray(np.sqrt(np.mean(np.square(misses), axis=0)))


@stage
def table(s: Settings) -> Table:
    if s.file:
        return Table.read(s.file, s, s.sheet)
    return Table.of("The simulated robot arm", examples.robot_arm())


def _grouped_names(s: Settings, source: Table) -> dict[str, list[str]]:
    a, b = source.named(s.group_a), source.named(s.group_b)
    if both := [name for name in a if name in b]:
        raise SettingError(f"Both groups have {listed(both)}; keep each column in one group.")
    if not (a and b):
        rest = [name for name in source.measurements() if name not in a + b]
        half = (len(rest) + 1) // 2
        a, b = (a or rest, b or rest) if a or b else (rest[:half], rest[half:])
    if not (a and b):
        raise ValueError(
            f"{source.title} leaves no column for the other group beside {listed(a + b)}; "
            "pick columns for both groups, or use a table with two or more."
        )
    return {"a": a, "b": b}


def _is_held_out(s: Settings, n_rows: int) -> Array:
    places = np.arange(n_rows)
    if s.split == "blocks":
        return np.asarray(places * 20 // n_rows % 4 == 2)
    order = stream(s.seed, "split").permutation(n_rows) if s.split == "random" else places
    return np.asarray(order >= own_table.TRAINING_SHARE * n_rows)


def _with_ramps(source: Table) -> Table:
    """Where little else is there, a named column that rises steadily is a swept quantity."""
    if len(source.columns) - len(source.clocks) > 1:
        return source
    clocks = [name for name in source.clocks if is_time_name(name)]
    unnamed = [name for name in source.clocks if name.startswith("column ")]
    n_spare = max(0, len(source.columns) - len(clocks) - 2)
    return replace(source, clocks=(*clocks, *unnamed[:n_spare]))


def _is_sorted(source: Table, used: list[str], rows: Array) -> bool:
    """Whether the rows are sorted by a column in use. Their order then gives that column away."""
    steps = (np.diff(source.columns[name][rows]) for name in used)
    n_sorted = sum(bool(np.all(step >= 0) or np.all(step <= 0)) for step in steps)
    has_time = source.times is not None or any(map(is_time_name, source.clocks))
    return bool(set(used) & set(source.clocks)) or (n_sorted == 1 and not has_time)


def _interpolated(train: Array, is_test: Array) -> Array:
    places = np.flatnonzero(is_test), np.flatnonzero(~is_test)
    return np.column_stack([np.interp(*places, column) for column in train.T])


def _has_outliers(train: Array) -> Array:
    """For each column, whether the associator will replace any of its values."""
    return np.asarray((replace_outliers(train, *ordinary_range(train)) != train).any(axis=0))


@stage
def groups(s: Settings) -> Groups:
    source = table(s)
    names = _grouped_names(s, _with_ramps(source))
    used = names["a"] + names["b"]
    complete = np.flatnonzero(~np.any([np.isnan(source.columns[n]) for n in used], axis=0))
    if len(complete) < MIN_ROWS:
        raise ValueError(
            f"{source.title} has only {counted(len(complete), 'complete row')}, too few to train "
            f"on; use at least {MIN_ROWS}, or columns with fewer gaps."
        )
    rows = complete
    if len(rows) > MAX_ROWS:
        rows = np.sort(stream(0, "rows").choice(rows, MAX_ROWS, replace=False))
    if source.times is not None and len(np.unique(source.times[rows])) == len(rows):
        rows = rows[np.argsort(source.times[rows])]  # so that the stretches are ones of time
    is_test = _is_held_out(s, len(rows))
    for group, is_picked in (("a", s.group_a), ("b", s.group_b)):
        flat = [n for n in names[group] if np.ptp(source.columns[n][rows[~is_test]]) == 0]
        if flat and (is_picked or flat == names[group]):
            raise ValueError(
                f"The training rows of {listed(flat)} are constant; choose other columns or "
                "other held-out rows."
            )
        names[group] = [name for name in names[group] if name not in flat]
    notes = [
        f"{source.title}: {counted(len(source), 'row')}, {int(is_test.sum()):,} held out. "
        f"The first group is {listed(names['a'])}; the second is {listed(names['b'])}.",
        *source.notes,
        *([] if s.group_a and s.group_b else source.left_out(names["a"] + names["b"])),
    ]
    if n_gaps := len(source) - len(complete):
        notes.append(f"Left out for having a gap: {counted(n_gaps, 'row')}.")
    if len(rows) < len(complete):
        notes.append(f"A random {MAX_ROWS:,} of the {len(complete):,} complete rows are used.")
    train, test = (
        {g: np.column_stack([source.columns[n][part] for n in names[g]]) for g in names}
        for part in (rows[~is_test], rows[is_test])
    )
    if wild := [n for g in names for n in compress(names[g], _has_outliers(train[g]))]:
        notes.append(f"In training, the mean stands in for a few far values of {listed(wild)}.")
    interpolated = None
    if s.split != "random" and not _is_sorted(source, used, rows):
        interpolated = {g: _interpolated(train[g], is_test) for g in names}
    return Groups(names, train, test, interpolated, tuple(notes), tuple(source.diagnoses(used)))
