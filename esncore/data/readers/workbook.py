"""The sheets of an xlsx workbook as grids."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

import openpyxl

from esncore import progress
from esncore.data.readers.grid import Grid, gather
from esncore.data.readers.limits import MAX_WORKBOOK_BYTES, check_table_size
from esncore.data.readers.source import UnreadableError


@contextmanager
def visible_sheets(file: BinaryIO) -> Iterator[dict[str, Any]]:
    """openpyxl's sheets by title. They are parsed on demand, so damage can show at any time."""
    try:
        _check_archive(zipfile.ZipFile(file))
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
        yield {s.title: s for s in book.worksheets if s.sheet_state == "visible"}
    except UnreadableError:
        raise
    except Exception:  # zip, zlib, XML and openpyxl each have their own
        raise UnreadableError("is not a whole xlsx workbook; save it as xlsx or CSV") from None


def _check_archive(archive: zipfile.ZipFile) -> None:
    """A sheet need not declare its size, and counting its rows is far quicker than parsing them."""
    if not any(name.startswith("xl/") for name in archive.namelist()):
        raise UnreadableError(
            "is an archive, such as npz, zip or ods; save one table as CSV or npy"
        )
    if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
        raise UnreadableError(f"unpacks to over {MAX_WORKBOOK_BYTES >> 20} MB; save it as CSV")
    for name in archive.namelist():
        n_rows = 0
        with archive.open(name) as part:
            while name.endswith(".xml") and (block := part.read(2**20)):
                n_rows += block.count(b"<row")
                check_table_size(n_rows - 1, 1)


def sheet_grid(sheet: Any) -> Grid:
    """Measured by its values: the declared size can be too small, or take in stray formatting."""
    sheet.reset_dimensions()
    rows, width = {}, 0
    for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
        if filled := [place for place, value in enumerate(row, 1) if value is not None]:
            rows[line], width = row[: filled[-1]], max(width, filled[-1])
            check_table_size(line - 1, width)
        progress.report("Reading the table")
    lines = range(1, max(rows, default=0) + 1)
    texts = ([_text(value) for value in rows.pop(line, ())] for line in lines)
    return gather(enumerate((row + [""] * (width - len(row)) for row in texts), 1), None)


def _text(value: Any) -> str:
    if isinstance(value, float):  # a fourth decimal, so that 1.234 cannot be grouped thousands
        return re.sub(r"\.\d{3}$", r"\g<0>0", repr(value))
    return "" if value is None else str(value)
