"""A finished scorecard, and its form as JSON."""

import json
from collections import Counter
from dataclasses import asdict, dataclass
from statistics import median, stdev
from typing import Any, Self

from esncore.paths import ASSETS

SAVED = ASSETS / "scorecard.json"
VERDICTS = ("reproduced", "not reproduced", "inconclusive", "not comparable")
REPRODUCED, NOT_REPRODUCED, INCONCLUSIVE, NOT_COMPARABLE = VERDICTS


def number(value: float | None, unit: str = "") -> str:
    if value is None:
        return "–"
    digits = f"{value:.0f}" if abs(value) >= 100 else f"{value:.3g}"
    if "e" in digits:
        digits = f"{value:.0e}".replace("e-0", "e-")
    return f"{digits}{unit}".replace("-", "−")


@dataclass(frozen=True)
class Ours:
    """One measure under one preset, over the seeds. `link` opens the first seed's experiment."""

    median: float | None
    low: float | None
    high: float | None
    std: float | None
    link: str

    @classmethod
    def of(cls, values: list[float], link: str) -> Self:
        if not values:
            return cls(None, None, None, None, link)
        std = stdev(values) if len(values) > 1 else None
        return cls(median(values), min(values), max(values), std, link)

    def spread(self) -> str:
        low, high = number(self.low), number(self.high)
        return "" if low == high else f"{low} to {high}"


@dataclass(frozen=True)
class Row:
    """`stated` is the paper's value or words. `paper` and `best` are ours, by preset.

    Where `paper` adds to the paper's settings, `printed` is our number without those additions.
    """

    id: str
    source: str
    claim: str
    stated: str
    measure: str
    unit: str
    paper: Ours
    best: Ours
    printed: Ours | None
    rule: str
    verdict: str
    reason: str
    is_extension: bool


@dataclass(frozen=True)
class Section:
    """The rows that one set of runs gives. `paper_adds` and `best_adds` say what is ours."""

    paper: str
    title: str
    seeds: dict[str, int]
    speaker_splits: int | None
    paper_adds: list[str]
    best_adds: list[str]
    rows: list[Row]

    def caption(self) -> str:
        count, for_best = self.seeds["paper"], self.seeds["best"]
        seeds = f"{count} {'seed' if count == 1 else 'seeds'}"
        if (self.speaker_splits or 0) > 1:
            seeds += f" in {self.speaker_splits} speaker splits"
        if for_best != count:
            seeds += f", and {for_best} for best"
        sentences = [f"{seeds}."]
        if self.paper_adds:
            sentences += [f"Our readings and additions under paper: {'; '.join(self.paper_adds)}."]
        if self.best_adds:
            sentences += [f"Best also has: {'; '.join(self.best_adds)}."]
        return " ".join(sentences)


@dataclass(frozen=True)
class Scorecard:
    version: str
    corpus: str
    sections: list[Section]

    def rows(self) -> list[Row]:
        return [row for section in self.sections for row in section.rows]

    def counts(self) -> dict[str, int]:
        """The papers' own claims by verdict; our extensions are not counted."""
        found = Counter(row.verdict for row in self.rows() if not row.is_extension)
        return {verdict: found[verdict] for verdict in VERDICTS}

    def by_paper(self) -> dict[str, list[Section]]:
        papers: dict[str, list[Section]] = {}
        for section in self.sections:
            papers.setdefault(section.paper, []).append(section)
        return papers

    def to_json(self) -> str:
        content = {"version": self.version, "corpus": self.corpus, "counts": self.counts()}
        return json.dumps(content | asdict(self), indent=1, allow_nan=False) + "\n"

    @classmethod
    def from_json(cls, text: str) -> Self:
        def row(fields: dict[str, Any]) -> Row:
            names = [name for name in ("paper", "best", "printed") if fields[name]]
            fields |= {name: Ours(**fields[name]) for name in names}
            return Row(**fields)

        content = json.loads(text)
        sections = [
            Section(**fields | {"rows": [row(each) for each in fields["rows"]]})
            for fields in content["sections"]
        ]
        return cls(content["version"], content["corpus"], sections)


def load_saved() -> Scorecard:
    return Scorecard.from_json(SAVED.read_text(encoding="utf-8"))
