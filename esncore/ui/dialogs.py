"""The equations, and everything a visitor can take home."""

from typing import TYPE_CHECKING

import segno
import streamlit as st

from esncore.export import files, script
from esncore.ui.address import shared_url
from esncore.ui.board import Board
from esncore.ui.links import to_query

if TYPE_CHECKING:
    from esncore.ui.page import ExperimentPage


def show_buttons(page: "ExperimentPage") -> None:
    with st.container(horizontal=True, gap="xsmall", key="actions"):
        if st.button("Equations", width="stretch"):
            _equations(page.equations)
        if st.button("Share and save", width="stretch"):
            _export(page)


@st.dialog("Equations", width="medium")
def _equations(markdown: str) -> None:
    st.markdown(markdown)


def show_link_button(board: Board) -> None:
    with st.container(horizontal=True, key="actions"):
        if st.button("Share", width="stretch"):
            st.dialog("Share", width="medium")(_show_link)(board)


def _show_link(board: Board) -> None:
    values = board.memory.values
    url = f"{st.context.url}?{to_query(board.declared(values)[0], values)}"
    for_others = shared_url(url, st.get_option("server.address") or "0.0.0.0")
    st.caption("This link spells out every setting, so it outlives a change of defaults.")
    st.code(for_others or url, language=None, wrap_lines=True)
    if board.memory.files:
        st.warning("Your file does not travel with the link: whoever opens it must upload it.")
    if for_others:
        # The short form makes a code that a phone can read from the back of a room.
        short = f"{for_others.partition('?')[0]}?{board.short_query()}".rstrip("?")
        try:
            code = segno.make(short, error="l")
        except segno.DataOverflowError:
            st.caption("This link is too long for a QR code.")
        else:
            st.image(code.png_data_uri(scale=12, border=3), width=320)


@st.dialog("Share and save", width="medium")
def _export(page: "ExperimentPage") -> None:
    link, code, downloads = st.tabs(["Link", "Python", "Files"])
    with link:
        _show_link(page)
    if (result := page.memory.published.get("result")) is None:
        return
    code.caption("This prints the numbers on screen.")
    code.code(script.python_script(result), language="python")
    downloads.caption("To save a figure as SVG or PNG, use the buttons beside its title.")
    with downloads.container(horizontal=True):
        for name, make in files.downloads(result).items():
            st.download_button(name, make, name, on_click="ignore")
