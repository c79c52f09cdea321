"""The cells of a text file or a sheet, as text in rows of any width."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from esncore import progress
from esncore.arrays import Array
from esncore.data.readers.limits import MAX_COLUMNS, check_table_size

_BATCH_CELLS = 100_000
PREAMBLE_ROWS = 2000  # how far down a table may start


@dataclass(frozen=True)
class Grid:
    """Row `i` is `cells[starts[i]:starts[i] + widths[i]]`, and line `lines[i]` of the file.

    `separator` is " " for any run of blanks, and None for a sheet.
    """

    cells: pa.Array
    starts: Array
    widths: Array
    lines: Array
    separator: str | None

    def row(self, index: int) -> list[str]:
        return list(self.cells.slice(self.starts[index], self.widths[index]).to_pylist())

    def column(self, index: int, rows: Array) -> pa.Array:
        """A row that ends before this column gives an empty cell."""
        places = pa.array(self.starts[rows] + index, mask=self.widths[rows] <= index)
        return self.cells.take(places).fill_null("")

    def starts_with_counter(self, rows: Array) -> bool:
        """Whether the first column holds whole numbers that rise."""
        labels = self.column(0, rows[:200]).to_pylist()
        rises = all((len(a), a) < (len(b), b) for a, b in pairwise(labels))
        return rises and all(label.isdecimal() for label in labels)

    def filled_widths(self) -> Array:
        """The width of each row without its empty cells at the end."""
        is_filled = pc.not_equal(self.cells, "").to_numpy(zero_copy_only=False)
        ends = np.where(is_filled, np.arange(1, len(is_filled) + 1, dtype=np.int32), 0)
        last = np.concatenate([[0], np.maximum.accumulate(ends)])[self.starts + self.widths]
        return np.asarray(np.maximum(last - self.starts, 0))


def gather(rows: Iterable[tuple[int, list[str]]], separator: str | None) -> Grid:
    """Pack numbered rows batch by batch: as Python strings they take six times the memory."""
    batches, widths, lines = [], [], []
    batch: list[str] = []
    n_cells = 0
    for line, row in rows:
        batch += row
        widths.append(len(row))
        lines.append(line)
        if len(batch) > _BATCH_CELLS or len(row) > MAX_COLUMNS or line % _BATCH_CELLS == 0:
            n_cells += len(batch)
            check_table_size(len(widths) - 1, n_cells // len(widths))
            progress.report("Reading the table")
            batches.append(_packed(batch))
            batch = []
    cells = pa.concat_arrays([*batches, _packed(batch)])
    sizes = np.array(widths, dtype=np.int64)
    return Grid(cells, np.cumsum(sizes) - sizes, sizes, np.array(lines), separator)


def matches(cells: pa.Array, pattern: str) -> Array:
    """Which cells match as a whole. A null does not."""
    return np.array(pc.match_substring_regex(cells, f"^(?:{pattern})$").fill_null(False))


def _packed(cells: list[str]) -> pa.Array:
    return pc.utf8_trim_whitespace(pa.array(cells, pa.string()))
