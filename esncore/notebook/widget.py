"""Carries the board's requests and replies over a widget's messages.

The kernel holds the page and its values, as a browser's address bar otherwise does. So Python can
read and change them, and all views of one widget agree. static/kernel.js is the other end.
"""

import hashlib
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from esncore.board import front_end, uploads
from esncore.board.links import Form, Values
from esncore.board.page import pages
from esncore.board.protocol import Request, answer, take_values
from esncore.board.run_page import RunPage
from esncore.board.state import Visitor
from esncore.experiments.experiment import Result
from esncore.experiments.parameters import File, SettingError
from esncore.publish.figure import figure_html

# Shared links open in a dashboard that was started with its defaults.
_DASHBOARD = "http://localhost:8501/"


def _module() -> str:
    """Each widget imports this anew, but a browser tab starts the board's scripts only once.

    They start with the first view, because anywidget gives the import only two seconds.
    """
    script = front_end.script(Path(__file__).parent / "static" / "host.js")
    host = f"globalThis.esncore_{hashlib.sha256(script.encode()).hexdigest()[:12]}"
    return f"export default {{render: async (view) => (await ({host} ??= {script})).render(view)}}"


class LivePage(anywidget.AnyWidget):
    """What `esncore.show` gives."""

    _esm = _module()
    _page = traitlets.Unicode().tag(sync=True)
    _previous_page = traitlets.Unicode().tag(sync=True)

    def __init__(self, page: str, data: Any = None, /, **settings: Any) -> None:
        self._visitor = Visitor(_DASHBOARD, figure_html=figure_html)
        self._history: list[tuple[str, str]] = []
        self._pieces: dict[str, list[bytes]] = defaultdict(list)  # of uploads, by request
        # JupyterLab delivers messages on another thread than the one that runs the cells.
        self._lock = threading.RLock()
        if page not in pages():
            raise ValueError(f"There is no page {page!r}; choose from {', '.join(pages())}.")
        take_values(Request(page), self._visitor)
        self._change(data, settings)
        super().__init__(_page=page)
        self.on_msg(self._receive)

    @property
    def settings(self) -> Any:
        """The experiment's settings, as the page has them now."""
        with self._lock:
            return self._run_page.settings(self._form.values, self._files())

    @property
    def result(self) -> Result[Any]:
        """The exact run at those settings. It is computed now, if the page has not done so."""
        with self._lock:
            experiment, settings = self._run_page.experiment(self._form.values), self.settings
        return experiment.run(settings)

    def update(self, data: Any = None, **settings: Any) -> None:
        """Change the page, with the arguments that `esncore.show` takes."""
        with self._lock:
            self._change(data, settings)
            self.send({"link": self._link})

    def close(self) -> None:
        self._visitor.stop_work()
        super().close()

    def __repr__(self) -> str:
        """Stands in a saved notebook in place of the page."""
        return f"<esncore's {self._visitor.page} page, which is live in a running notebook>"

    @property
    def _form(self) -> Form:
        return self._visitor.pages[self._visitor.page].form

    @property
    def _link(self) -> str:
        return self._form.query(self._form.changed)

    @property
    def _run_page(self) -> RunPage:
        if not isinstance(page := pages()[self._visitor.page], RunPage):
            raise ValueError(f"The {page.name} page runs no experiment; open one of its links.")
        return page

    def _files(self) -> Values:
        if missing := self._visitor.missing(self._form):
            names = " and ".join(repr(uploads.name_in(each)) for each in missing.values())
            raise ValueError(f"The page is waiting for {names}; upload or remove it.")
        return self._visitor.files(self._form)

    def _change(self, data: Any, changes: Values) -> None:
        """A page only notes a value that it cannot use, but a program must get an error."""
        page, files = pages()[self._visitor.page], {}
        known = page.form(self._form.changed | changes).parameters
        takes_file = [name for name, each in known.items() if isinstance(each, uploads.Upload)]
        if data is not None:
            if not takes_file:
                raise ValueError(f"The {page.name} page takes no data; try signal or table.")
            changes = changes | {takes_file[0]: data}
        checked: Values = {}
        for name, value in changes.items():
            if name not in known:
                names = ", ".join(known)
                raise SettingError(f"{page.name} has no setting {name!r}; it has {names}.")
            if value is None:
                checked[name] = None
            elif isinstance(upload := known[name], uploads.Upload):
                file = File(upload.label, "", extensions=upload.extensions).parse(name, value)
                checked[name] = uploads.reference(file)
                files[checked[name]] = file
            else:
                checked[name] = known[name].parse(name, value)
        # Another subject, such as a sweep's experiment, resets all else. So it goes first.
        subject = {name: value for name, value in checked.items() if name == page.subject}
        take_values(Request(page.name, self._link, subject), self._visitor)
        self._visitor.uploads |= files
        take_values(Request(page.name, self._link, checked), self._visitor)

    def _receive(self, _: Any, message: dict[str, Any], buffers: Sequence[bytes]) -> None:
        with self._lock:
            match message:
                case {"kind": "piece", "id": number}:
                    self._pieces[number] += buffers
                case {"kind": "ask", "id": number, "request": fields}:
                    content = b"".join(self._pieces.pop(number, ()))
                    self._answer(number, Request(**fields, content=content))
                case {"kind": "echo", "id": number}:
                    self.send({"id": number})
                case {"kind": "plotly", "id": number}:
                    self.send({"id": number}, [front_end.plotly_js().encode()])
                case {"kind": "open", "href": href}:
                    self._history.append((self._visitor.page, self._link))
                    page, _, link = href.partition("?")
                    self._open(page, link)
                case {"kind": "back"} if self._history:
                    self._open(*self._history.pop())
                case {"kind": "leave"}:  # as when the cell runs again; Python may still read it
                    self._visitor.stop_work()
                    for state in self._visitor.pages.values():
                        state.published, state.sources = {}, {}

    def _answer(self, number: str, request: Request) -> None:
        if request.page != self._visitor.page:  # sent before its view had heard of the new page
            request = Request(self._visitor.page)
        reply = answer(replace(request, link=self._link), self._visitor)
        # The link tells the other views to catch up. Their requests would end a drag's drafts.
        news = {} if request.is_dragging else {"link": self._link}
        self.send({"id": number, **news}, [reply.json, *reply.buffers])

    def _open(self, page: str, link: str) -> None:
        take_values(Request(page, link), self._visitor)
        self._page, self._previous_page = page, self._history[-1][0] if self._history else ""
        self.send({"link": self._link})
