"""From the user's table to two groups of columns, split into training and held-out rows."""

from dataclasses import dataclass

import numpy as np

from esncore.arrays import Array
from esncore.data import examples
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.parameters import SettingError
from esncore.experiments.shared import own_table
from esncore.experiments.shared.own_table import Table, counted, listed
from esncore.experiments.stages import stage
from esncore.experiments.table.settings import Settings
from esncore.numerics.seeding import stream

MIN_ROWS = 40
MAX_ROWS = 20_000


@dataclass(frozen=True)
class Groups:
    """Column names and (rows, columns) values by group, "a" and "b"."""

    names: dict[str, list[str]]
    train: dict[str, Array]
    test: dict[str, Array]
    notes: tuple[str, ...]
    marker: Diagnosis | None

    def error(self, group: str, estimate: Array) -> float:
        """As a share of the error of the training mean, with every column in standard units."""
        missed, usual = self.column_errors(group, estimate)
        return float(np.linalg.norm(missed) / np.linalg.norm(usual))

    def column_errors(self, group: str, estimate: Array) -> tuple[Array, Array]:
        """Each column's RMS error, and that of the training mean, in standard deviations."""
        train = self.train[group]
        truth, spread = self.test[group], train.std(axis=0)
        missed, usual = (
            np.sqrt(np.mean(np.square((truth - guess) / spread), axis=0))
            for guess in (estimate, train.mean(axis=0))
        )
        return missed, np.maximum(usual, 1e-9)


@stage
def table(s: Settings) -> Table:
    if s.file:
        return Table.read(s.file, s.missing, s.decimal)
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


@stage
def groups(s: Settings) -> Groups:
    source = table(s)
    names = _grouped_names(s, source)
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
        f"A is {listed(names['a'])}; B is {listed(names['b'])}.",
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
    return Groups(names, train, test, tuple(notes), source.unnamed_marker(used))
