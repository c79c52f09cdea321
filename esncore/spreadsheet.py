"""What a CSV file needs so that a spreadsheet shows it as it was written."""

from typing import Any

# Without the byte order mark that this adds, Excel on Windows assumes the system's code page.
ENCODING = "utf-8-sig"


def as_text(cell: Any) -> Any:
    """Keeps a spreadsheet from running a user's text as a formula. Numbers pass unchanged."""
    is_formula = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if is_formula else cell
