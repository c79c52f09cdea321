"""The scorecard's page: the saved outcome at once, and a way to recompute it."""

from html import escape

import streamlit as st

from esncore.scorecard.background import SHARED
from esncore.scorecard.card import VERDICTS, Ours, Row, Scorecard, Section, load_saved, number
from esncore.ui.server import STATIC

_SIGNS = dict(zip(VERDICTS, "✓✕≠", strict=True))
_HEADS = ("Claim, and how we measure it", "The paper", "Ours", "Our best", "Verdict")
_LEAD = (
    "Every claim of both papers, beside what we measure. <b>Ours</b> uses the paper's settings: "
    "the median and range over seeds, which a stated rule turns into the verdict. <b>Our best</b> "
    "uses any means. Click a number to open its experiment."
)


def show() -> None:
    st.session_state["page"] = "scorecard"  # so that a board knows it was left
    st.html(STATIC / "scorecard.css")
    card = SHARED.card or load_saved()
    with st.container(key="scorecard"):
        with st.container(key="scorecard-top", horizontal=True, vertical_alignment="bottom"):
            st.html(f'<div class="score-lead"><h1>Scorecard</h1><p>{_LEAD}</p></div>')
            with st.container(key="scorecard-origin", width=270, gap="xsmall"):
                polling = SHARED.is_running
                st.fragment(_origin, run_every=1 if polling else None)(card, polling)
        st.html(to_html(card))


def _origin(card: Scorecard, was_running: bool) -> None:
    if was_running and not SHARED.is_running:
        st.rerun()
    made = "Recomputed here" if card is SHARED.card else "Saved"
    st.caption(f"{made} by esncore {card.version}, with speech from {card.corpus}.")
    if SHARED.is_running:
        st.progress(SHARED.fraction, f"Recomputing: {SHARED.doing}")
        return
    with st.container(horizontal=True, gap="xsmall"):
        if st.button("Recompute", help="Takes a few minutes. All visitors share it."):
            SHARED.start()
            st.rerun()
        st.download_button(
            "Download JSON", card.to_json, "scorecard.json", "application/json", on_click="ignore"
        )
    if SHARED.error:
        st.error(SHARED.error)


def to_html(card: Scorecard) -> str:
    """The tiles are radio buttons, by which the stylesheet filters the rows."""
    tiles = [_tile("all", len(card.rows()), "in all")]
    tiles += [_tile(_kind(name), n, _signed(name)) for name, n in card.counts().items()]
    heads = "".join(f'<th scope="col">{head}</th>' for head in _HEADS)
    tables = [
        f"<h2>{escape(paper)}</h2><table><thead><tr>{heads}</tr></thead>"
        f"{''.join(map(_section, sections))}</table>"
        for paper, sections in card.by_paper().items()
    ]
    return (
        '<div class="score"><div class="score-tiles" role="radiogroup" aria-label="Show">'
        f"{''.join(tiles)}</div>{''.join(tables)}</div>"
    )


def _kind(verdict: str) -> str:
    return verdict.replace(" ", "-")


def _signed(verdict: str) -> str:
    return f'<i aria-hidden="true">{_SIGNS[verdict]}</i>{verdict}'


def _tile(kind: str, count: int, label: str) -> str:
    checked = " checked" if kind == "all" else ""
    return (
        f'<label class="{kind}"><input type="radio" name="verdict" value="{kind}"{checked}>'
        f"<b>{count}</b><span>{label}</span></label>"
    )


def _section(section: Section) -> str:
    heading = f"{escape(section.title)} <small>{escape(section.caption())}</small>"
    return (
        f'<tbody><tr class="score-section"><th colspan="{len(_HEADS)}">{heading}</th></tr>'
        f"{''.join(map(_row, section.rows))}</tbody>"
    )


def _ours(ours: Ours, unit: str) -> str:
    link = f'<a href="{escape(ours.link)}">{escape(number(ours.median, unit))}</a>'
    return f"{link}<small>{ours.spread()}</small>"


def _row(row: Row) -> str:
    mark = " <em>our extension</em>" if row.is_extension else ""
    cells = (
        escape(row.stated),
        _ours(row.paper, row.unit),
        _ours(row.best, row.unit),
        f"<b>{_signed(row.verdict)}</b><small>{escape(row.reason)}</small>",
    )
    labelled = zip(_HEADS[1:], cells, strict=True)
    return (
        f'<tr class="{_kind(row.verdict)}"><th scope="row"><cite>{escape(row.source)}</cite>'
        f"{escape(row.claim)}{mark}<small>{escape(row.measure)}</small></th>"
        + "".join(f'<td data-label="{head}">{cell}</td>' for head, cell in labelled)
        + "</tr>"
    )
