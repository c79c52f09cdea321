"""A sweep as CSV: each run's axes and seed, then its results, then the other settings."""

import csv
import hashlib
import io
import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from esncore import spreadsheet
from esncore.experiments.user_file import UserFile
from esncore.sweep.grid import Cell, Sweep
from esncore.sweep.runs import Outcome

# Only a corpus is usefully larger, and reading all of one would take longer than most sweeps.
MAX_HASHED_BYTES = 500 * 2**20


def csv_bytes(sweep: Sweep, outcomes: Iterable[Outcome]) -> bytes:
    """The file that `write_csv` writes for these outcomes."""
    layout = Layout(sweep)
    return layout.header() + layout.rows(outcomes)


class Layout:
    """`fixed` holds the cells that every row shares. `accepted` adds how esncore 0.1 wrote each."""

    def __init__(self, sweep: Sweep) -> None:
        self.sweep = sweep
        self.varied = [*(axis.name for axis in sweep.axes), "seed"]
        self.results = [*sweep.experiment.metrics, "diagnoses", "error"]
        self.fixed: dict[str, str] = {}
        self.accepted: dict[str, set[str]] = {}
        for name, value in vars(sweep.settings).items():
            if name not in self.varied:
                self._fix(name, _text(value), _unescaped(value, ensure_ascii=True))
            if isinstance(value, UserFile):
                self._fix(f"{name}_digest", _content_digest(value)[:16], value.digest[:16])
        self.columns = [*self.varied, *self.results, *self.fixed]

    def _fix(self, name: str, text: str, earlier_text: str) -> None:
        self.fixed[name], self.accepted[name] = text, {text, earlier_text}

    def key(self, cell: Cell) -> tuple[str, ...]:
        """The first fields of the cell's row."""
        return tuple(map(_text, self.sweep.changes(*cell).values()))

    def header(self) -> bytes:
        return f"{','.join(self.columns)}\n".encode(spreadsheet.ENCODING)

    def rows(self, outcomes: Iterable[Outcome]) -> bytes:
        lines = io.StringIO()
        writer = csv.DictWriter(lines, self.columns, extrasaction="ignore", lineterminator="\n")
        for outcome in outcomes:
            values = self.sweep.changes(*outcome.cell) | outcome.metrics
            values |= {"diagnoses": " ".join(outcome.diagnoses), "error": outcome.error}
            writer.writerow(self.fixed | {name: _text(value) for name, value in values.items()})
        return lines.getvalue().encode()


def _text(value: Any) -> str:
    text = _unescaped(value)
    return text if isinstance(value, int | float) else spreadsheet.as_text(text)


def _unescaped(value: Any, *, ensure_ascii: bool = False) -> str:
    """On one line, so that a row is whole exactly when its line is."""
    if value in (None, ()):
        return ""
    text = json.dumps(value, ensure_ascii=ensure_ascii) if isinstance(value, tuple) else str(value)
    return text.replace("\n", "\\n").replace("\r", "\\r").encode(errors="replace").decode()


def _content_digest(file: UserFile) -> str:
    """A path's own digest follows its time stamps, which `touch` or a copy changes."""
    if not isinstance(root := file.content, Path):
        return file.digest
    paths = (
        [path for path in sorted(root.rglob("*")) if path.is_file()] if root.is_dir() else [root]
    )
    if sum(path.stat().st_size for path in paths) > MAX_HASHED_BYTES:
        return file.digest
    digests = {}
    for path in paths:
        with path.open("rb") as content:
            digest = hashlib.file_digest(content, "sha256").hexdigest()
        digests[path.relative_to(root).as_posix()] = digest
    return hashlib.sha256(repr(digests).encode()).hexdigest()
