"""What Streamlit draws: the navigation, and a place for the board on each page."""

from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.components.v2 import component

from esncore.board.page import pages

STATIC = Path(__file__).parent / "static"


def _mount_board(page: str) -> None:
    loader = (STATIC / "loader.js").read_text(encoding="utf-8")
    component("esncore_board", js=loader, isolate_styles=False)(key=page, data=page)


def main() -> None:
    hidden = ",".join(st.query_params.get_all("hide")).split(",")
    current = st.navigation(
        [
            st.Page(partial(_mount_board, n), title=n.title(), url_path=n, default=n == "home")
            for n in pages()
        ],
        position="hidden" if "navigation" in hidden else "top",
    )
    st.set_page_config(f"{current.title} · esncore", STATIC / "icon.svg", layout="wide")
    st.html(STATIC / "page.css")
    current.run()
