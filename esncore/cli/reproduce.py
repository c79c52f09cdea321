"""`esncore reproduce`: every claim of both papers, beside what we measure."""

import textwrap
from pathlib import Path

from esncore.cli.flags import Parser
from esncore.cli.terminal import progress_bar
from esncore.scorecard.card import REPRODUCED, Ours, Row, Scorecard, number

_WIDTH = 100
_COLUMNS = "{:9}{:26}{:31}{:18}{}"


def main(arguments: list[str]) -> None:
    parser = Parser("esncore reproduce", "Check every claim of both papers. It takes minutes.")
    parser.add_argument("--json", action="store_true", help="print the scorecard as JSON")
    counts = parser.add_mutually_exclusive_group()
    counts.add_argument("--seeds", type=int, metavar="N", help="default: 5 to 10, by experiment")
    counts.add_argument("--paper-seeds", action="store_true", help="as many as each paper used")
    parser.add_argument("--corpus", type=Path, metavar="DIR", help="speech, a folder a speaker")
    options = parser.parse_args(arguments)

    from esncore.scorecard.compute import compute  # slow to load, and --help should not wait

    with progress_bar(always=True):
        card = compute(options.seeds, paper_seeds=options.paper_seeds, corpus=options.corpus)
    print(card.to_json() if options.json else table(card), end="")


def table(card: Scorecard) -> str:
    heads = _COLUMNS.format("", "The paper", "Ours: median (range)", "Our best", "Verdict")
    lines = []
    for paper, sections in card.by_paper().items():
        lines += [paper, "=" * len(paper), ""]
        for section in sections:
            lines += [textwrap.fill(f"{section.title}: {section.caption()}", _WIDTH), ""]
            lines += [heads, "-" * _WIDTH]
            lines += [line for row in section.rows for line in _lines(row)]
    counts = ", ".join(f"{count} {verdict}" for verdict, count in card.counts().items())
    return "\n".join([*lines, f"{counts}. esncore {card.version}, speech from {card.corpus}.\n"])


def _with_range(ours: Ours, unit: str) -> str:
    return number(ours.median, unit) + (f" ({ours.spread()})" if ours.spread() else "")


def _lines(row: Row) -> list[str]:
    values = row.stated, _with_range(row.paper, row.unit), number(row.best.median, row.unit)
    verdict = row.verdict if row.verdict == REPRODUCED else row.verdict.upper()
    indent = " " * 9
    return [
        f"{row.source:9}{row.claim}{' (our extension, not counted)' if row.is_extension else ''}",
        _COLUMNS.format("", *values, verdict),
        textwrap.fill(
            f"{row.measure} {row.reason}", _WIDTH, initial_indent=indent, subsequent_indent=indent
        ),
        "",
    ]
