"""Picks the row that names the columns, and lines its names up with the data."""

import re
from itertools import pairwise
from statistics import mode

from esncore.arrays import Array
from esncore.data.readers.cells import Kind
from esncore.data.readers.grid import Grid
from esncore.data.readers.source import UnreadableError
from esncore.data.readers.text import COMMENT
from esncore.data.time_columns import is_time_name

_BRACKETED = re.compile(r"[(\[].*[)\]]")
_UNIT = re.compile(
    rf"{_BRACKETED.pattern}|[-_=]*|.{{0,6}}[°%µμ/$€£].{{0,6}}|[mkhn]?(s|m|g|V|A|W|Pa|Hz)"
    r"|K|min|sec|ppm|ppb|units?|deg ?[CF]?"
)


def is_numbering(rows: list[list[str]]) -> bool:
    """Whether the first row is the 0, 1, 2, ... that pandas writes over unnamed columns."""
    names = rows[0][1:] if rows[0][0] == "" else rows[0]
    if names != [str(place) for place in range(len(names))] or len(rows) < 2:
        return False
    if rows[0][0] == "":
        return rows[1][0] != ""
    return len(names) > 2 and not all(cell.isdecimal() for cell in rows[1])


def pick_header(
    grid: Grid, above: Array, is_comment: Array, width: int
) -> tuple[list[int], list[str]]:
    """The header's row, if there is one, and its cells. `above`: the rows before the data."""
    plain = above[~is_comment[above]]
    if len(plain):
        row = plain[-1]
        for higher in plain[-2:-4:-1]:
            is_wide = sum(map(bool, grid.row(higher))) >= max(width - 1, min(width, 2))
            if is_wide and _is_units(grid.row(row)):
                row = higher
        cells = grid.row(row)
        if grid.separator == " ":
            cells = _join_units(cells) if len(cells) > width else cells
        if sum(map(bool, cells)) > 1 or width == 1 or (width == 2 and not cells[0]):
            return [int(row)], cells
    # numpy and many instruments write the header as the last comment.
    if len(above) and is_comment[above[-1]]:
        first, *rest = grid.row(above[-1])
        first = COMMENT.sub("", first, count=1)
        cells = [first, *rest] if first or grid.separator != " " else rest
        if len(cells) == width and re.search(r"\w", "".join(cells)):
            return [int(above[-1])], cells
    return [], []


def _is_units(cells: list[str]) -> bool:
    return 3 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) >= 2 * len(cells)


def _join_units(words: list[str]) -> list[str]:
    names = words[:1]
    for word in words[1:]:
        if _BRACKETED.fullmatch(word):
            names[-1] += f" {word}"
        else:
            names.append(word)
    return names


def column_names(
    header: list[str], grid: Grid, rows: Array, filled: Array, kinds: list[Kind]
) -> list[str]:
    """One name for each column of data; empty where the header has none.

    `filled`: the widths of `rows` without their empty cells at the end.
    """
    width = len(kinds)
    n_names = max((place + 1 for place, name in enumerate(header) if name), default=0)
    if not header:
        return [""] * min(width, int(filled.max()))
    if len(header) >= width and n_names <= width:
        return header[: max(n_names, min(width, int(filled.max())))]
    if n_names > width and grid.separator != " " and filled.max() > width:
        return header[:n_names]  # most rows leave their last cells out
    spare = width - len(header)
    if spare > 0 and min(filled[0], mode(filled[:200].tolist())) <= len(header):
        return header + [""] * min(spare, max(0, int(filled.max()) - len(header)))
    if spare == 1 and _has_row_names(header, grid, rows, kinds):
        return ["", *header]
    if grid.separator == " " and abs(spare) != 1:
        return [""] * width  # a title
    raise UnreadableError(
        f"has {n_names} names in its header and {width} cells on line {grid.lines[rows[0]]}; "
        "give each column one name, and quote cells that contain the separator"
    )


def _has_row_names(header: list[str], grid: Grid, rows: Array, kinds: list[Kind]) -> bool:
    """R writes a label or a count before each row, and no name above it."""
    if is_time_name(header[0]) and kinds[1] is not Kind.DATE:
        return False
    return kinds[0] is not Kind.NUMBER or starts_with_counter(grid, rows)


def starts_with_counter(grid: Grid, rows: Array) -> bool:
    """Whether the first column holds whole numbers that rise."""
    labels = grid.column(0, rows[:200]).to_pylist()
    rises = all((len(a), a) < (len(b), b) for a, b in pairwise(labels))
    return rises and all(label.isdecimal() for label in labels)
