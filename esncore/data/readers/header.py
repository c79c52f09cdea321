"""Picks the row that names the columns, and lines its names up with the data."""

import re
from itertools import pairwise
from statistics import mode

from esncore.arrays import Array
from esncore.data.readers.cells import Kind, is_number
from esncore.data.readers.grid import Grid
from esncore.data.readers.source import UnreadableError
from esncore.data.readers.text import COMMENT
from esncore.data.time_columns import is_time_name

_BRACKETED = re.compile(r"[(\[].*[)\]]")
_UNIT = re.compile(
    rf"{_BRACKETED.pattern}|[-_=]*|.{{0,6}}[°%µμ/$€£].{{0,6}}|[Mkmhnud]?(s|m|g|V|A|W|Wh|N|Nm|Pa|Hz)"
    r"|[KL]|TS|RN|dB\w?|(?i:min|sec|pp[mb]|rpm|m?bar|psi|lux|yr|mo|dy|deg ?[CF]?|hh:mm.*|yyyy.*"
    r"|(unit|second|minute|m?volt|amp|watt|meter|metre|degree|count)s?|percent|celsius)"
)


def is_numbering(rows: list[list[str]]) -> bool:
    """Whether the first row is the 0, 1, 2, ... that pandas writes over unnamed columns."""
    names = rows[0][1:] if rows[0][0] == "" else rows[0]
    if names != [str(place) for place in range(len(names))] or len(rows) < 2:
        return False
    if rows[0][0] == "":
        return rows[1][0] != ""
    return len(names) > 2 and not all(cell.isdecimal() for cell in rows[1])


def is_named_by_years(rows: list[list[str]]) -> bool:
    """Whether the first row is a word and then years that count up, unlike the next row."""

    def has_years(row: list[str]) -> bool:
        years = [int(cell) for cell in row[1:] if re.fullmatch(r"(1[89]|20)\d\d", cell)]
        return len(years) == len(row) - 1 > 1 and all(b == a + 1 for a, b in pairwise(years))

    return len(rows) > 1 and rows[0][0][:1].isalpha() and has_years(rows[0]) > has_years(rows[1])


def pick_header(
    grid: Grid, above: Array, is_comment: Array, width: int
) -> tuple[list[int], list[str]]:
    """The header's row, if there is one, and its cells. `above`: the rows before the data."""
    if len(plain := above[~is_comment[above]]):
        row, cells = _names_row(grid, plain, width)
        if sum(map(bool, cells)) > 1 or width == 1 or (width == 2 and not cells[0]):
            return [row], cells
    # numpy and many instruments write the header as the last comment.
    if len(above) and is_comment[above[-1]]:
        row, cells = _names_row(grid, above[is_comment[above]], width, is_comment=True)
        if len(cells) == width and re.search(r"\w", "".join(cells)):
            return [row], cells
    return [], []


def _names_row(
    grid: Grid, rows: Array, width: int, *, is_comment: bool = False
) -> tuple[int, list[str]]:
    """The last of `rows`, or the one above it where the last only gives units or the like."""

    def cells(row: int) -> list[str]:
        found = grid.row(row)
        is_name = len(rows) == 1 and grid.separator != " " and re.match(r"%|# of ", found[0])
        if is_comment and not is_name:
            found[0] = COMMENT.sub("", found[0], count=1)
            found = found if found[0] or grid.separator != " " else found[1:]
        return _join_units(found) if grid.separator == " " and len(found) > width else found

    row = rows[-1]
    for higher in rows[-2:-5:-1]:
        names, lower = cells(higher), cells(row)
        n_names = sum(map(bool, names))
        is_wide = n_names == width if is_comment else n_names >= max(width - 1, min(width, 2))
        # A row such as Ticker, AAPL, AAPL does not tell the columns apart.
        is_clearer = len(set(names)) == n_names == width == len(lower) > len(set(lower))
        if is_wide and (_is_units(lower) or (is_clearer and not any(map(is_number, names)))):
            row = higher
    return int(row), cells(row)


def _is_units(cells: list[str]) -> bool:
    return 3 * sum(bool(_UNIT.fullmatch(cell.strip("'"))) for cell in cells) >= 2 * len(cells)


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
    # Oscilloscopes and LabVIEW name further columns, which the rows leave out.
    if n_names > width and (kinds[-1] is Kind.GAP or header[width:n_names] == ["Comment"]):
        return header[:width]
    spare = width - len(header)
    if spare > 0 and min(filled[0], mode(filled[:200].tolist())) <= len(header):
        return header + [""] * min(spare, max(0, int(filled.max()) - len(header)))
    if spare == 1 and _has_row_names(header, grid, rows, kinds):
        return ["", *header]
    if grid.separator == " " and abs(spare) != 1:
        return [""] * width  # a title
    raise UnreadableError(
        f"has {n_names} names in its header and {width} cells on line {grid.lines[rows[0]]}; "
        "set the header line, or give each column one name and quote cells with the separator"
    )


def _has_row_names(header: list[str], grid: Grid, rows: Array, kinds: list[Kind]) -> bool:
    """R writes a label or a count before each row, and no name above it."""
    if is_time_name(header[0]) and kinds[1] is not Kind.DATE:
        return False
    return kinds[0] is not Kind.NUMBER or grid.starts_with_counter(rows)
