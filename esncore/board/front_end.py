"""The board's scripts and styles as text, for a host that has no server to fetch them from.

A host is a folder of modules and style sheets. They name one another as `"./name.js"` and the
board's as `"../board/board.js"`, just as if a server had the two folders side by side. Such a path
must be one whole string in double quotes, and modules must not import each other in a circle.
"""

import json
from importlib.resources import files
from pathlib import Path

_HERE = Path(__file__).parent


def script(host: Path) -> str:
    """A JavaScript expression that starts the module `host`, and gives a promise of its exports.

    It can stand inside a `<script>` element, also in a page that is opened from the disk.
    """
    texts = {
        f"{name}/{path.name}": path.read_text(encoding="utf-8")
        for name, folder in (("board", _HERE / "static"), ("host", host.parent))
        for pattern in ("*.js", "*.css")
        for path in sorted(folder.glob(pattern))
    }
    loader = (_HERE / "loader.js").read_text(encoding="utf-8")
    return f"({loader})({literal(texts)}, {literal(f'host/{host.name}')})"


def plotly_js() -> str:
    """A classic script that sets `window.Plotly`. It stands apart because it is several MB."""
    return (files("plotly") / "package_data" / "plotly.min.js").read_text(encoding="utf-8")


def literal(value: object) -> str:
    """JSON in which no text can end the `<script>` element around it."""
    return json.dumps(value).replace("<", "\\u003c")
