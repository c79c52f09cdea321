"""What a cell's text can be: a gap, a number in some spelling, a date or a word."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

# Compared in lower case. Spreadsheet errors and runs of dashes or stars are gaps too.
_GAP = (
    r"|-?nan|na|n/a|n\.a\.|nat|null|none|missing|<na>|\\n|[-–—*?._]+"
    r"|#(?:n/a|nv|na|div/0!|value!|wert!|ref!|num!|null!|name\?)"
)
UNIT = r"[$€£¥%‰]|°[CF]?"
SPACE = "[ \u00a0\u202f\u2009]"
_GROUPING = "[ '’\u00a0\u202f\u2009]"


def number_pattern(decimal: str) -> str:
    """A number with this decimal mark, whose thousands may be grouped by the other mark."""
    mark, other = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{other}|{_GROUPING})[0-9]{{3}})+)"
    digits = rf"(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eEdD][-+]?[0-9]+)?"
    return rf"[-+−–]?(?:{digits}|(?i:inf|infinity))"


_BARE = f"(?:{number_pattern('.')}|{number_pattern(',')})"
_WITH_UNIT = f"[-+−–]?(?:(?:{UNIT}){SPACE}?)?{_BARE}(?:{SPACE}?(?:{UNIT}))?"
# Accountants write a negative number in brackets, and some programs put its minus last.
NUMBER = rf"(?:{_WITH_UNIT}-?|\({_WITH_UNIT}\))"
_NUMBER = re.compile(NUMBER)
_DATE = re.compile(
    r"\d+[-/:.]\d+.*|\d{4}\W?[QMW]\d+"
    r"|(\d+\W*|[a-z]+,? )?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\W*\d.*",
    re.IGNORECASE,
)


class Kind(Enum):
    GAP = "gap"
    NUMBER = "number"
    DATE = "date"
    WORD = "word"


@dataclass(frozen=True)
class Spelling:
    """What the user says about a file: more markers of a gap, its decimal mark, its header line."""

    missing: tuple[str, ...] = ()
    decimal: str | None = None
    header_line: int | None = None

    @cached_property
    def gap_pattern(self) -> str:
        return f"(?i:{'|'.join([_GAP, *map(re.escape, self.missing)])})"

    def kind(self, cell: str) -> Kind:
        if _NUMBER.fullmatch(cell):
            return Kind.NUMBER
        if re.fullmatch(self.gap_pattern, cell):
            return Kind.GAP
        return Kind.DATE if _DATE.fullmatch(cell) else Kind.WORD


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def quoted(text: str) -> str:
    """A user's text, short enough for a message."""
    return repr(text if len(text) <= 40 else text[:39] + "…")


def listed(names: Iterable[str], limit: int = 5) -> str:
    names = list(names)
    more = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(map(quoted, names[:limit])) + more
