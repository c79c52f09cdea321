"""The HTML file around a published board."""

from html import escape
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

from esncore.board import front_end
from esncore.paths import ASSETS
from esncore.publish.packing import packed

_MARK = '<meta name="generator" content="esncore">'
_HOST = Path(__file__).parent / "static" / "host.js"
_DOCUMENT = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
{mark}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>{title}</title>
<body>
<noscript>This page needs JavaScript.</noscript>
<script>{host}.then((host) => host.start({contents}));</script>
"""


def check_writable(path: Path) -> None:
    """Before the minutes of work, and not after. Only a published page may be replaced."""
    if path.exists() and _MARK.encode() not in path.read_bytes():
        raise ValueError(f"{path} is not from esncore and would be lost; choose another --out.")
    path.parent.mkdir(parents=True, exist_ok=True)
    TemporaryFile(dir=path.parent).close()


def packed_plotly() -> str:
    return packed(front_end.plotly_js().encode())


def document(title: str, **contents: Any) -> str:
    """static/host.js lists the `contents`. The data's credits travel with whatever shows it."""
    contents["credits"] = (ASSETS / "NOTICE.md").read_text(encoding="utf-8")
    host, literal = front_end.script(_HOST), front_end.literal(contents)
    return _DOCUMENT.format(mark=_MARK, title=escape(title), host=host, contents=literal)
