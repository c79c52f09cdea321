"""Turns columns of text into numbers, with one decimal mark for each column."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from esncore import progress
from esncore.arrays import Array
from esncore.data.readers.cells import NUMBER, SPACE, UNIT, Spelling, number_pattern, quoted
from esncore.data.readers.grid import Grid, matches
from esncore.data.readers.source import UnreadableError

# A column's numbers, why they cannot be read, or None if it holds none.
Column = Array | UnreadableError | None


def _misfits(cells: pa.Array, pattern: str) -> Array:
    """The places of the values that do not match."""
    return np.flatnonzero(~matches(cells, pattern) & np.asarray(cells.is_valid()))


def to_numbers(
    grid: Grid, names: list[str], rows: Array, spelling: Spelling, notes: list[str]
) -> dict[str, Column]:
    """A column such as 1,234 that reads both ways takes the mark that the other columns use."""
    columns: dict[str, Column] = dict.fromkeys(names)
    numeric, lines = {}, grid.lines[rows]
    for place, name in enumerate(names):
        progress.report("Reading the numbers", place / len(names))
        cells = grid.column(place, rows)
        try:
            if found := _bare_numbers(name, cells, lines, spelling):
                numeric[name] = found
        except UnreadableError as fault:  # a column that is nearly empty holds notes
            columns[name] = fault if matches(cells, "").mean() < 0.8 else None
    certain = {marks for _, marks, _ in numeric.values() if len(marks) == 1}
    for name, (cells, marks, _) in numeric.items():
        try:
            mark = marks if len(marks) == 1 else _settle(name, cells, certain, grid.separator)
            columns[name] = _convert(cells, mark)
            notes += ["Commas are read as decimal marks."] if mark == "," else []
        except UnreadableError as fault:
            columns[name] = fault
    if units := [f"{quoted(name)} in {unit}" for name, (*_, unit) in numeric.items() if unit]:
        notes.append(f"Read as plain numbers: {', '.join(units[:5])}.")
    return columns


def _bare_numbers(
    name: str, cells: pa.Array, lines: Array, spelling: Spelling
) -> tuple[pa.Array, str, str] | None:
    """The cells with null at gaps, the decimal marks that fit them all, and their unit.

    None for a column of text or dates. A few words among numbers are refused.
    """
    cells = pc.if_else(matches(cells, spelling.gap_pattern), None, cells)
    if not (n_values := len(cells) - cells.null_count):
        return None
    unit = ""
    misfits = {mark: _misfits(cells, number_pattern(mark)) for mark in spelling.decimal or ".,"}
    if all(map(len, misfits.values())):  # there may be words or units
        if 2 * len(words := _misfits(cells, NUMBER)) > n_values:
            return None
        if len(words):
            raise UnreadableError(
                f"has {quoted(cells[words[0]].as_py())} among the numbers of {quoted(name)} on "
                f"line {lines[words[0]]}; correct it or name it as a missing-value marker"
            )
        cells, unit = _without_unit(name, cells)
        misfits = {mark: _misfits(cells, number_pattern(mark)) for mark in misfits}
    if not (marks := "".join(mark for mark, places in misfits.items() if len(places) == 0)):
        place = max(places[0] for places in misfits.values())
        raise UnreadableError(
            f"has {quoted(cells[place].as_py())} in {quoted(name)} on line {lines[place]}, which "
            "does not fit the column's decimal mark; write all its numbers one way"
        )
    return cells, marks, unit


def _without_unit(name: str, cells: pa.Array) -> tuple[pa.Array, str]:
    """The numbers with a leading minus and without their unit, and that unit."""
    found = pc.extract_regex(cells, f"(?P<unit>{UNIT})").drop_null().field("unit")
    units = found.unique().to_pylist()
    if len(units) > 1 or (units in (["%"], ["‰"]) and len(found) + cells.null_count < len(cells)):
        raise UnreadableError(f"mixes units in {quoted(name)}; write all its numbers in one unit")
    if units:
        cells = pc.replace_substring_regex(cells, f"{SPACE}?(?:{UNIT}){SPACE}?", "")
    return pc.replace_substring_regex(cells, r"^\((.*)\)$|^(.*)-$", r"-\1\2"), "".join(units)


def _settle(name: str, cells: pa.Array, certain: set[str], separator: str | None) -> str:
    if len(marked := _misfits(cells, "[^.,]*")) == 0:
        return "."
    example = cells[marked[0]].as_py()
    used = "." if "." in example else ","
    # Where every value has three digits after the mark, they may well be decimals.
    always = len(marked) + cells.null_count == len(cells)
    if len(certain) == 1 and (used in certain or used == "," or not always):
        return min(certain)
    if used == "." and "," not in certain and separator != ";":
        return "."
    if used == "," and not certain and separator == ";":
        return ","
    raise UnreadableError(
        f"has {quoted(example)} in {quoted(name)}, where {used!r} can mark decimals or thousands; "
        "set the decimal mark"
    )


def _convert(cells: pa.Array, mark: str) -> Array:
    if mark == "," or len(_misfits(cells, "[-+.0-9eE]*")):
        grouping = f"[{'.' if mark == ',' else ','}'’]|{SPACE}"
        for pattern, replacement in ((grouping, ""), (",", "."), ("[−–]", "-"), ("[dD]", "e")):
            cells = pc.replace_substring_regex(cells, pattern, replacement)
    return np.asarray(cells.cast(pa.float64()).to_numpy(zero_copy_only=False))
