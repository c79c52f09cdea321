"""The frame around every page: navigation and style."""

import streamlit as st

from esncore import experiments
from esncore.paths import APP_ROOT
from esncore.ui.server import STATIC

PAGES = ("home", *experiments.NAMES, "sweep", "lessons", "scorecard")


def page(name: str) -> st.Page:
    return st.Page(APP_ROOT / "pages" / f"{name}.py", title=name.title(), default=name == "home")


def main() -> None:
    hidden = ",".join(st.query_params.get_all("hide")).split(",")
    current = st.navigation(
        [page(name) for name in PAGES],
        position="hidden" if "navigation" in hidden else "top",
    )
    st.set_page_config(f"{current.title} · esncore", STATIC / "icon.svg", layout="wide")
    st.html(STATIC / "page.css")
    st.html(STATIC / "board.css")
    current.run()
