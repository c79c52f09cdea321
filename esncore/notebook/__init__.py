"""The board's host in a notebook: an anywidget, with the kernel computing."""

from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from esncore.notebook.widget import LivePage


def show(page: str = "sine", /, data: Any = None, **settings: Any) -> "LivePage":
    """A page of the dashboard, live in a notebook. Make it the last line of a cell.

    Parameters
    ----------
    page : an experiment, or another page such as "lessons" or "sweep".
    data : a DataFrame, an array or a file's path, for a page that takes your own data.
    settings : the values to start from, named as in a link, such as `preset` and `tab`.
    """
    if not find_spec("anywidget"):
        raise ImportError(
            "esncore.show needs anywidget; run `pip install anywidget`, then reload the notebook."
        )
    from esncore.notebook.widget import LivePage

    return LivePage(page, data, **settings)
