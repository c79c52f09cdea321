"""Splits a text file into cells, at the separator that its rows of numbers agree on."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import islice, pairwise, repeat
from statistics import mode

from charset_normalizer import from_bytes

from esncore.data.readers.cells import Kind, Spelling, is_number, quoted
from esncore.data.readers.grid import PREAMBLE_ROWS, Grid, gather
from esncore.data.readers.limits import MAX_CELLS, check_table_size
from esncore.data.readers.source import UnreadableError

COMMENT = re.compile(r"(?:#|%|//)+\s*|sep=")
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]
# Excel's Comma and Accounting styles write a zero as a dash with blanks or a currency around it.
_ZERO = re.compile(r'(?m)(?:^|(?<=[,;\t"]))(?: ?[$€£¥] *- *| - {1,3}(?:€ ?)?)(?=[,;\t"\r]|$)')
_OTHER_FORMAT = re.compile(rb'\s*(\{|\[\s*[-\[{"\d]|<!|<html|<\?xml|%PDF)', re.IGNORECASE)
_BLANK_SEPARATED = re.compile(r'"([^"]*)"|([^ \t\r\n]+)')
_MAX_LINE = 100_000
_SAMPLE_CHARACTERS = 200_000


def text_grid(content: bytes, spelling: Spelling, notes: list[str]) -> Grid:
    n_rows = (content.count(b"\n") or content.count(b"\r")) - 1
    check_table_size(n_rows, 1)
    # A file with room for too many cells is judged by its start, before all of it is decoded.
    if len(content) > MAX_CELLS and (end := content.find(b"\n", 2**20)) > 0:
        check_table_size(n_rows, _width(_sample(_as_utf8(content[:end], spelling, [])), spelling))
    content = _as_utf8(content, spelling, notes)
    if b"\0" in content or _OTHER_FORMAT.match(content):
        raise UnreadableError("is not a CSV, TSV, text, xlsx or npy table; save it as one")
    separator = _separator(_sample(content), spelling)
    return gather(_rows(_lines(content), separator), separator)


def _as_utf8(content: bytes, spelling: Spelling, notes: list[str]) -> bytes:
    # Judged as prose, short tables are misread. Given one byte to judge, the first to fit wins.
    matches = from_bytes(content, 1, 1, 100, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    text = str(matches.best() or "")
    if ("- " in text or "$-" in text) and "-" not in spelling.missing and _ZERO.search(text):
        text = _ZERO.sub("0", text)
        notes.append("Dashes in Excel's style for zero are read as 0; name - as missing if not.")
    return text.encode()


def _width(sample: list[str], spelling: Spelling) -> int:
    separator = _separator(sample, spelling)
    return mode([len(_split(line, separator)) for line in sample[-20:]] or [1])


def _lines(content: bytes) -> Iterator[str]:
    text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8")
    while line := text.readline(_MAX_LINE):
        if len(line) == _MAX_LINE:
            raise UnreadableError(f"has a line over {_MAX_LINE:,} characters; save one step a row")
        yield line


def _sample(content: bytes) -> list[str]:
    """The first lines that are neither blank nor comments."""
    sample, room = [], _SAMPLE_CHARACTERS
    for line in islice(_lines(content), 2 * PREAMBLE_ROWS):
        if line.strip() and not COMMENT.match(line):
            sample.append(line.rstrip("\n"))
            if (room := room - len(line)) < 0:
                break
    return sample


def _rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    if separator == " ":
        yield from enumerate(map(_split, lines, repeat(separator)), 1)
        return
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for row in reader:
            if reader.line_num > line and _swallows_rows(row, separator):
                raise csv.Error
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise UnreadableError(f"has a quote on line {line} that is not closed; remove it") from None


def _swallows_rows(row: list[str], separator: str) -> bool:
    """Whether the lines inside a quoted cell are really rows of the table."""
    inner = [line.split(separator) for cell in row for line in cell.split("\n")[1:]]
    return any(len(cells) >= len(row) and any(map(is_number, cells)) for cells in inner)


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        return [inside or bare for inside, bare in _BLANK_SEPARATED.findall(line)]
    row = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in row]


def _separator(sample: list[str], spelling: Spelling) -> str:
    """The first candidate that splits most lines into several cells with a number among them."""
    late = [line for line in sample if re.search(r"\d", line)]
    late = late[len(late) // 2 :][-50:]  # past any preamble

    def splits(separator: str) -> bool:
        rows = [_split(line, separator) for line in late]
        usable = (Kind.NUMBER, Kind.GAP, Kind.DATE)
        count = sum(len(r) > 1 and any(spelling.kind(c) in usable for c in r) for r in rows)
        return 2 * count >= len(rows) > 0

    for separator in ";\t|,":
        if not splits(separator):
            continue
        if separator == "\t" and _tabs_only_align(sample):
            return " "
        if separator == "," and _commas_are_decimal(sample, late, spelling):
            break
        return separator
    # One column, whose cells may hold blanks, is split at a mark that it does not use.
    return " " if splits(" ") else ";"


def _tabs_only_align(sample: list[str]) -> bool:
    """Whether the number of tabs varies from row to row where the number of cells does not."""
    tabbed = [line for line in sample if "\t" in line.strip()]
    by_tab, by_blank = ({len(_split(line, mark)) for line in tabbed} for mark in "\t ")
    return len(by_tab) > 1 and len(by_blank) == 1


def _commas_are_decimal(sample: list[str], late: list[str], spelling: Spelling) -> bool:
    """Whether a line such as "1,5" is one number and not two."""

    def could_be(line: str) -> bool:
        cells = [cell for cell in line.split() if "," in cell]
        return all(re.fullmatch(r"[-+−]?\d+,\d+([eE][-+]?\d+)?", cell) for cell in cells)

    if not all(map(could_be, late)):
        return False
    if spelling.decimal:
        return spelling.decimal == ","
    start = next(i for i, line in enumerate(sample) if "," in line and could_be(line))
    width = len(_split(late[-1], ","))
    above = [line for line in sample[:start] if not is_number(line.strip())]
    if above and len(_split(above[-1], ",")) == width > 1:
        return False  # the header has the same commas
    pairs = [line.strip().split(",") for line in sample[start:] if could_be(line)]
    if start or any(len(pair) != 2 or re.match(r"0\d", pair[1]) for pair in pairs):
        return True
    if not all(re.fullmatch(r"[-+]?\d+", first) for first, _ in pairs):
        return True
    steps = {int(after[0][:30]) - int(before[0][:30]) for before, after in pairwise(pairs)}
    if len(steps) == 1 and steps != {0}:
        return False  # a counter and a value
    raise UnreadableError(
        f"has lines such as {quoted(sample[0])}, which can be one number or two; "
        "add a header row or set the decimal mark"
    )
