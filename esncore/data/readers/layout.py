"""Finds the table in a grid: its names and rows, among titles, comments, units and totals."""

import re
from statistics import mode

import numpy as np
import pyarrow.compute as pc

from esncore.arrays import Array
from esncore.data.readers.cells import Kind, Spelling, is_number, quoted
from esncore.data.readers.grid import PREAMBLE_ROWS, Grid, matches
from esncore.data.readers.header import column_names, is_named_by_years, is_numbering, pick_header
from esncore.data.readers.limits import check_table_size
from esncore.data.readers.source import UnreadableError
from esncore.data.readers.text import COMMENT
from esncore.data.time_columns import is_time_name

_TOTAL = r"(?i)(grand |sub)?(totals?|sum|summe|mean|average)\b"
_FOOTER_ROWS = 50


class NoNumbersError(UnreadableError):
    def __init__(self) -> None:
        super().__init__("has no column of numbers; choose a table with one step a row")


def find_layout(grid: Grid, spelling: Spelling) -> tuple[list[str], Array, list[str]]:
    """The columns' names (empty where there is none), the grid's rows of data, and notes."""
    filled = grid.filled_widths()
    is_comment = _comments(grid, spelling)
    content = np.flatnonzero(
        (filled > 0) & ~is_comment & (grid.lines > (spelling.header_line or 0))
    )
    given = np.flatnonzero((filled > 0) & (grid.lines == spelling.header_line))
    if spelling.header_line and not (len(given) and len(content)):
        raise UnreadableError(f"has no header on line {spelling.header_line}; choose another line")
    check_table_size(0, int(filled[content].max(initial=0)))
    kinds = _column_kinds(grid, content, spelling)
    first = _first_row(
        grid, _past_small_tables(grid, content, filled, kinds, spelling), kinds, spelling
    )
    last = _last_row(grid, content[content >= first], kinds, spelling)
    above = given if len(given) else np.flatnonzero(filled[:first])
    header_row, header = pick_header(grid, above, is_comment, len(kinds))
    if len(given):  # the user vouches for it, so names with no cells below are spare
        header = (header or grid.row(given[0]))[: grid.widths[last]]
    rows = content[(content >= first) & (content <= last)]
    if kinds[0] in (Kind.DATE, Kind.NUMBER):
        rows = _without_totals(grid, rows, kinds[0])
    if header:
        rows = rows[~_repeats(grid, rows, header)]
    names = column_names(header, grid, rows, filled[rows], kinds)
    check_table_size(len(rows), len(names))
    notes = _check_widths(grid, rows, filled, len(names))

    used = np.append(rows, np.array(header_row, int)) if any(names) else rows
    if len(skipped := np.setdiff1d(np.flatnonzero(filled), used, assume_unique=True)):
        if len(rows) < 3 and len(skipped) > 5:  # prose with a number in it
            raise NoNumbersError
        notes.append(f"Not data, and skipped: {_lines(grid, skipped)}.")
    gaps = _gap_rows(grid, rows, filled, kinds)
    if n_empty := int(np.sum(filled[first:last] == 0)) - len(gaps):
        notes.append(f"Empty rows skipped: {n_empty:,}.")
    return names, np.sort(np.concatenate([rows, gaps])), notes


def _comments(grid: Grid, spelling: Spelling) -> Array:
    firsts = grid.column(0, np.arange(len(grid.lines)))
    marked = matches(firsts, f"(?s)(?:{COMMENT.pattern}).*")
    marked[marked] = ~matches(firsts.filter(marked), rf"{spelling.gap_pattern}|#\d+")
    return marked


def _column_kinds(grid: Grid, content: Array, spelling: Spelling) -> list[Kind]:
    """What each column mostly holds, judged by rows with numbers from all over the file."""
    places = np.linspace(0, len(content) - 1, min(len(content), 60), dtype=int)
    rows = [[spelling.kind(cell) for cell in grid.row(row)] for row in content[places]]
    rows = [row for row in rows if Kind.NUMBER in row or Kind.WORD not in row]
    rows = rows[len(rows) // 3 :][::-1]  # late rows are past the preamble, and win ties
    width = mode([len(row) for row in rows] or [0])
    columns = ([row[i] for row in rows if i < len(row)] for i in range(width))
    kinds = [mode([k for k in column if k is not Kind.GAP] or [Kind.GAP]) for column in columns]
    if Kind.NUMBER not in kinds:  # the numbers may be few among the gaps
        kinds = [Kind.NUMBER if kind is Kind.GAP else kind for kind in kinds]
    if Kind.NUMBER not in kinds:
        raise NoNumbersError
    return kinds


def _misfits(row: list[str], kinds: list[Kind], spelling: Spelling) -> list[int]:
    """The places of words in columns of numbers or dates."""
    return [
        place
        for place, (cell, kind) in enumerate(zip(row, kinds, strict=False))
        if kind in (Kind.NUMBER, Kind.DATE) and spelling.kind(cell) is Kind.WORD
    ]


def _past_small_tables(
    grid: Grid, content: Array, filled: Array, kinds: list[Kind], spelling: Spelling
) -> Array:
    """A few rows about the site may come first, and then an empty row and a new header."""
    numeric = {place for place, kind in enumerate(kinds) if kind is Kind.NUMBER}
    for place in range(min(len(content) // 4, 50), 0, -1):
        row = grid.row(content[place])
        is_header = len(kinds) > 1 and numeric <= set(_misfits(row, kinds, spelling))
        if is_header and not filled[content[place] - 1]:
            is_repeat = any(grid.row(earlier) == row for earlier in content[:place])
            return content if is_repeat else content[place:]
    return content


def _first_row(grid: Grid, content: Array, kinds: list[Kind], spelling: Spelling) -> int:
    def is_plain_data(row: list[str]) -> bool:
        cells = [spelling.kind(cell) for cell in row]
        has_number = any(c is k is Kind.NUMBER for c, k in zip(cells, kinds, strict=False))
        return has_number and len(row) >= len(kinds) and not _misfits(row, kinds, spelling)

    rows = (grid.row(row) for row in content)
    place = next((i for i, row in enumerate(rows) if is_plain_data(row)), None)
    if place is None:
        raise NoNumbersError
    top = [grid.row(row) for row in content[place : place + 20]]
    if is_numbering(top) or is_named_by_years(top):
        return int(content[place + 1])
    while place and _is_flawed_data(grid, content[:place], kinds, spelling):
        place -= 1
    if place > PREAMBLE_ROWS:
        raise UnreadableError(f"has no numbers in its first {PREAMBLE_ROWS:,} lines; remove them")
    return int(content[place])


def _is_flawed_data(grid: Grid, rows: Array, kinds: list[Kind], spelling: Spelling) -> bool:
    """Whether the last of `rows` is data, in spite of gaps, missing cells or a stray word."""
    row = grid.row(rows[-1])
    cells = [spelling.kind(cell) for cell in row[: len(kinds)]]
    n_values = cells.count(Kind.NUMBER) + cells.count(Kind.DATE)
    is_short = len(row) < len(kinds)
    if misfits := _misfits(row, kinds, spelling):
        # A header may have numbers after a first name: time, 1, 2, 3 or date, 0.5, 1.5.
        is_top = len(rows) == 1 or sum(map(bool, grid.row(rows[-2]))) < len(kinds)
        is_clock = kinds[0] is Kind.DATE or is_time_name(row[0])
        is_whole = all(cell.isdecimal() for cell in row if is_number(cell))
        is_numbered = misfits[0] == 0 and (is_clock or is_whole)
        return n_values >= len(misfits) and not is_short and not (is_top and is_numbered)
    if re.fullmatch(r"[-_]{2,}", "".join(row)):  # a line under the header
        return False
    if is_short:
        return n_values > 1 and Kind.WORD not in cells
    return n_values > 0 or Kind.WORD not in cells


def _last_row(grid: Grid, rows: Array, kinds: list[Kind], spelling: Spelling) -> int:
    def is_footer(row: list[str]) -> bool:
        first = next(cell for cell in row if cell)
        if spelling.kind(first) is not Kind.WORD:
            return False
        is_label = kinds[0] is Kind.DATE and first == row[0] and not re.search(r"\d", first)
        if is_label or re.match(_TOTAL, first):
            return True
        if len(kinds) == 1:  # a single word may be a flawed value
            return " " in first
        if grid.separator == " " and len(row) != len(kinds):
            return True
        return not any(map(is_number, row)) and (kinds[0] is not Kind.WORD or len(row) < len(kinds))

    last = len(rows) - 1
    while last > max(0, len(rows) - _FOOTER_ROWS) and is_footer(grid.row(rows[last])):
        last -= 1
    return int(rows[last])


def _without_totals(grid: Grid, rows: Array, kind: Kind) -> Array:
    """Subtotals among the steps, and a last row that alone has no date."""
    labels = grid.column(0, rows)
    is_total = matches(labels, rf"(?s)(?:{_TOTAL}|(min|max)(imum)?\b).*")
    is_blank = matches(labels, "")
    is_total[-1] |= kind is Kind.DATE and is_blank[-1] and not is_blank[:-1].any()
    return rows if is_total.all() else np.asarray(rows[~is_total])


def _repeats(grid: Grid, rows: Array, header: list[str]) -> Array:
    """Where files were joined, the header comes again."""
    same = np.full(len(rows), not all(is_number(name) for name in header if name))
    same[0] = False
    for place, name in enumerate(header):
        same[same] = np.asarray(pc.equal(grid.column(place, rows[same]), name))
    return same


def _check_widths(grid: Grid, rows: Array, filled: Array, width: int) -> list[str]:
    is_short = grid.widths[rows] < width
    # Between blanks, nothing shows which cell is missing.
    for row in rows[(filled[rows] > width) | (is_short & (grid.separator == " "))]:
        if grid.separator == " " or is_number(grid.row(row)[width]):  # else a note at the side
            raise UnreadableError(
                f"has {filled[row]} cells on line {grid.lines[row]} and {width} on others; "
                "give every row the same cells, with NA for a gap"
            )
    short = rows[is_short]
    return [f"Ending early, with gaps for the rest: {_lines(grid, short)}."] if len(short) else []


def _gap_rows(grid: Grid, rows: Array, filled: Array, kinds: list[Kind]) -> Array:
    """The empty rows that stand for a step with no values, so that later steps keep their place.

    A table with dates, labels or a counter would have kept those, so its empty rows only space it.
    """
    empty: Array = rows[0] + np.flatnonzero(filled[rows[0] : rows[-1]] == 0)
    if len(kinds) == 1:
        return empty[:0] if np.all(np.diff(rows) > 1) and len(rows) > 2 else empty  # double-spaced
    counts = len(rows) > 2 and grid.starts_with_counter(rows)
    if counts or Kind.DATE in kinds or Kind.WORD in kinds:
        return empty[:0]
    return np.asarray(empty[grid.widths[empty] > 1])


def _lines(grid: Grid, rows: Array) -> str:
    text = quoted((grid.separator or " ").join(grid.row(rows[0])).strip(",;| \t"))
    more = f" and {len(rows) - 1:,} more" if len(rows) > 1 else ""
    return f"line {grid.lines[rows[0]]} ({text}){more}"
