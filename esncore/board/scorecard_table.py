"""The scorecard as HTML, and one of its rows in words."""

import json
from html import escape

from esncore.scorecard.card import Ours, Row, Scorecard, Section, load_saved, number

ALL = "all"
_SIGNS = {"reproduced": "✓", "not reproduced": "✕", "inconclusive": "?", "not comparable": "≠"}
_HEADS = ("Claim, and how we measure it", "The paper", "Ours", "Our best", "Verdict")


def to_html(card: Scorecard, shown: str) -> str:
    """A tile for each verdict, and the rows that have the verdict `shown`, or `ALL`."""
    tiles = [_tile(ALL, sum(card.counts().values()), "claims", shown)]
    tiles += [_tile(name, n, _signed(name), shown) for name, n in card.counts().items()]
    heads = "".join(f'<th scope="col">{head}</th>' for head in _HEADS)
    tables = [
        f"<h2>{escape(paper)}</h2><table><thead><tr>{heads}</tr></thead>"
        f"{''.join(_section(section, shown) for section in sections)}</table>"
        for paper, sections in card.by_paper().items()
    ]
    return (
        '<div class="score"><div class="score-tiles" role="group" aria-label="Show">'
        f"{''.join(tiles)}</div>{''.join(tables)}</div>"
    )


def claim_story(claim: str, preset: str) -> list[tuple[str, str]]:
    """What a page says when a number on the scorecard has led to it."""
    for section in load_saved().sections if claim else ():
        for row in (row for row in section.rows if row.id == claim):
            ours = row.best if preset == "best" else row.paper
            spread = f" ({ours.spread()})" if ours.spread() else ""
            found = (
                f"{row.measure} The paper: {row.stated}. The scorecard has "
                f"{number(ours.median, row.unit)}{spread} over {section.seeds[preset]} seeds; "
                "this page runs the first."
            )
            if row.printed and preset == "paper":
                found += f" Without our additions it has {number(row.printed.median, row.unit)}."
            return [(f"{row.source}: {row.claim}", found)]
    return []


def _kind(verdict: str) -> str:
    return verdict.replace(" ", "-")


def _signed(verdict: str) -> str:
    return f'<i aria-hidden="true">{_SIGNS[verdict]}</i>{verdict}'


def _tile(verdict: str, count: int, label: str, shown: str) -> str:
    sets, is_pressed = escape(json.dumps({"verdict": verdict})), json.dumps(verdict == shown)
    return (
        f'<button class="{_kind(verdict)}" data-sets="{sets}" aria-pressed="{is_pressed}">'
        f"<b>{count}</b><span>{label}</span></button>"
    )


def _section(section: Section, shown: str) -> str:
    rows = [r for r in section.rows if shown == ALL or (r.verdict == shown and not r.is_extension)]
    if not rows:
        return ""
    heading = f"{escape(section.title)} <small>{escape(section.caption())}</small>"
    return (
        f'<tbody><tr class="score-section"><th colspan="{len(_HEADS)}">{heading}</th></tr>'
        f"{''.join(map(_row, rows))}</tbody>"
    )


def _ours(ours: Ours, row: Row) -> str:
    href, value = escape(f"{ours.link}&claim={row.id}"), escape(number(ours.median, row.unit))
    return f'<a href="{href}">{value}</a><small>{ours.spread()}</small>'


def _row(row: Row) -> str:
    mark = " <em>our extension, not counted</em>" if row.is_extension else ""
    printed = row.printed and f"Without our additions: {number(row.printed.median, row.unit)}"
    cells = (
        escape(row.stated),
        _ours(row.paper, row) + (f"<small>{printed}</small>" if printed else ""),
        _ours(row.best, row),
        f"<b>{_signed(row.verdict)}</b><small>{escape(row.reason)}</small>",
    )
    labelled = zip(_HEADS[1:], cells, strict=True)
    return (
        f'<tr class="{_kind(row.verdict)}"><th scope="row"><cite>{escape(row.source)}</cite>'
        f"{escape(row.claim)}{mark}<small>{escape(row.measure)}</small></th>"
        + "".join(f'<td data-label="{head}">{cell}</td>' for head, cell in labelled)
        + "</tr>"
    )
