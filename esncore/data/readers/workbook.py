"""The sheets of an xlsx workbook as grids."""

import re
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, BinaryIO

import openpyxl

from esncore.data.readers.grid import Grid, gather
from esncore.data.readers.limits import MAX_WORKBOOK_BYTES, check_table_size
from esncore.data.readers.source import UnreadableError


def sheets(file: BinaryIO) -> Iterator[tuple[str, Grid]]:
    """Each visible sheet's title and cells."""
    with _refusing_damage():
        with zipfile.ZipFile(file) as archive:
            _check_size(archive)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    with closing(book):
        visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in visible:
            width = sheet.max_column or 0
            check_table_size((sheet.max_row or 0) - 1, width)
            sheet.reset_dimensions()  # some programs declare too few rows
            yield sheet.title, gather(_rows(sheet, width), None)


def _check_size(archive: zipfile.ZipFile) -> None:
    """A sheet need not declare its size, and counting its rows is far quicker than parsing them."""
    if sum(part.file_size for part in archive.infolist()) > MAX_WORKBOOK_BYTES:
        raise UnreadableError(
            f"unpacks to more than {MAX_WORKBOOK_BYTES >> 20} MB; save the sheet as CSV"
        )
    for name in archive.namelist():
        n_rows = n_cells = 0
        with archive.open(name) as part:
            while name.endswith(".xml") and (block := part.read(2**20)):
                n_rows, n_cells = n_rows + block.count(b"<row"), n_cells + block.count(b"<c")
                check_table_size(n_rows - 1, n_cells // n_rows if n_rows else 0)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except UnreadableError:
        raise
    except Exception:  # zip, zlib, XML and openpyxl each have their own
        raise UnreadableError(
            "is not a whole xlsx workbook; save it again as xlsx or CSV"
        ) from None


def _rows(sheet: Any, width: int) -> Iterator[tuple[int, list[str]]]:
    with _refusing_damage():
        for line, row in enumerate(sheet.iter_rows(values_only=True), 1):
            width = max(width, len(row))
            yield line, [_text(value) for value in row] + [""] * (width - len(row))


def _text(value: Any) -> str:
    if isinstance(value, float):  # a fourth decimal, so that 1.234 cannot be grouped thousands
        return re.sub(r"\.\d{3}$", r"\g<0>0", repr(value))
    return "" if value is None else str(value)
