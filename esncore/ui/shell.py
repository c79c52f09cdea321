"""What Streamlit draws: the navigation, and a place for the board on each page."""

from functools import partial
from pathlib import Path

import streamlit as st
from streamlit.components.v2 import component
from streamlit.navigation.page import StreamlitPage

from esncore.board.page import pages_by_group

STATIC = Path(__file__).parent / "static"


def _mount_board(page: str) -> None:
    loader = (STATIC / "loader.js").read_text(encoding="utf-8")
    component("esncore_board", js=loader, isolate_styles=False)(key=page, data=page)


def _entry(name: str) -> StreamlitPage:
    mount = partial(_mount_board, name)
    return st.Page(mount, title=name.title(), url_path=name, default=name == "home")


def main() -> None:
    hidden = ",".join(st.query_params.get_all("hide")).split(",")
    current = st.navigation(
        {group: [_entry(page.name) for page in each] for group, each in pages_by_group().items()},
        position="hidden" if "navigation" in hidden else "top",
    )
    st.set_page_config(f"{current.title} · esncore", STATIC / "icon.svg", layout="wide")
    st.html(STATIC / "page.css")
    current.run()
