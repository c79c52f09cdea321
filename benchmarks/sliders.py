"""Finds every main slider of every tab, preset and lesson, with the rate that it should reach."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from esncore import experiments
from esncore.board.links import from_query
from esncore.board.page import pages
from tests.board.client import Client

_FASTEST_PAGES = ("sine", "dynamics", "signal")


class Slider(NamedTuple):
    page: str
    link: str
    name: str
    stops: list[float]
    target: int

    def __str__(self) -> str:
        return f"{self.page}?{self.link} {self.name}"


def _target(page: str, link: str, name: str) -> int:
    if "preset=best" in link:
        return 10 if page == "sine" else 3
    return 25 if page in _FASTEST_PAGES else 15 if (page, name) == ("embedding", "g_image") else 10


def links() -> Iterator[tuple[str, str]]:
    yield "home", ""
    for name in (name for name in pages() if name in experiments.NAMES):
        presets = ["", "preset=best&"] if experiments.get(name).best else [""]
        yield from ((name, f"{p}tab={tab}") for p in presets for tab in pages()[name].tab_labels)
    yield from (("lessons", f"lesson={name}") for name in pages()["lessons"].lessons)


def layout(page: str, link: str) -> dict[str, Any]:
    """Some sliders end where the data does, so only those pages are run."""
    if page in ("signal", "table", "forecast"):
        return Client(page, link).parts
    return pages()[page].layout(pages()[page].form(from_query(link)), {})


def sliders(*words: str) -> Iterator[Slider]:
    """Those whose address has all of `words` in it."""
    for page, link in links():
        if all(word in f"{page}?{link}" for word in words):
            for group in (g for g in layout(page, link)["controls"] if not g["title"]):
                for control in (each for each in group["controls"] if each["kind"] == "slider"):
                    name = control["name"]
                    yield Slider(page, link, name, control["stops"], _target(page, link, name))
