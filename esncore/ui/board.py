"""The live board: controls that stream their values, and plots that change in place.

The browser sends all of a page's values, one request at a time. Each reply holds the parts of the
page that differ from what the browser has. While a job is unfinished the browser asks again at
once, so progress, partial results and newer values all take this one path.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from hashlib import blake2b
from typing import Any, NamedTuple

import orjson
import streamlit as st
from streamlit.components.v2 import component

from esncore.experiments.parameters import Names, Parameter, Switch
from esncore.experiments.user_file import UserFile
from esncore.ui.links import Values, checked, to_query
from esncore.ui.server import STATIC
from esncore.workers.jobs import Job

# Work that ends within the first wait is painted even during a drag; longer work is superseded.
FIRST_WAIT_SECONDS = 0.3
LATER_WAIT_SECONDS = 0.1

_LOADER = (STATIC / "loader.js").read_text(encoding="utf-8")

PRESENT = Switch("Present", "Large type and thick lines, for a projector.")
DISPLAY: dict[str, Parameter] = {
    "present": PRESENT,
    "hide": Names("Hide", "Controls to leave out, and `navigation`."),
}


class Packed(NamedTuple):
    """A part of the page as JSON, with the digest by which the browser knows it."""

    digest: str
    json: bytes


def pack(part: Any) -> Packed:
    json = orjson.dumps(part, option=orjson.OPT_SERIALIZE_NUMPY)
    return Packed(blake2b(json, digest_size=8).hexdigest(), json)


@dataclass
class Memory:
    """What one visitor has on one page. It outlasts a change of page."""

    values: Values = field(default_factory=dict)
    files: dict[str, UserFile] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)
    is_changed: bool = False  # since the link was opened
    request: int = 0
    job: Job | None = None
    job_inputs: object = None
    published: dict[str, Any] = field(default_factory=dict)


def memory_of(page: str) -> Memory:
    memory: Memory = st.session_state.setdefault(f"memory:{page}", Memory())
    return memory


class Board(ABC):
    """A page's content. Subclasses say what the values are, and what to show for them."""

    # The value, if any, that the others belong to: when it changes, they start afresh.
    subject = ""

    def __init__(self, name: str) -> None:
        self.name = name
        self.memory = memory_of(name)

    @abstractmethod
    def declare(self, given: Mapping[str, Any]) -> tuple[dict[str, Parameter], Values]:
        """The page's parameters and their defaults, which may depend on the values given."""

    @abstractmethod
    def work(self, values: Values, job: Job) -> None:
        """Compute on the job's thread, and publish. Streamlit is out of reach here."""

    @abstractmethod
    def parts(self, values: Values, published: Mapping[str, Any]) -> dict[str, Any]:
        """What to show, given the last of everything published; see static/board.js."""

    def queue(self, values: Values) -> str | None:
        """The queue in which the job waits for its turn, if any."""
        return None

    def above_controls(self) -> None:  # noqa: B027
        """Streamlit elements, drawn once for the page."""

    def below_controls(self) -> None:  # noqa: B027
        """Streamlit elements, drawn once for the page."""

    def below_plots(self, values: Values, published: Mapping[str, Any]) -> None:  # noqa: B027
        """Streamlit elements, drawn with every reply."""

    def show(self) -> None:
        if st.session_state.get("page") != self.name:
            self._arrive()
        with st.container(key="board"):
            side, stage = st.columns([1, 3.4], gap="medium")
        with side:
            self.above_controls()
            _mount(key=f"side-{self.name}", data=b"")
            self.below_controls()
        with stage:
            st.fragment(self._reply)()

    def _arrive(self) -> None:
        """Start from the link, or else from where the visitor left this page."""
        link = {name: st.query_params.get_all(name) for name in st.query_params}
        display = st.session_state.get("display", {})
        self._take({**(link or self.memory.values), **display, **link}, is_link=bool(link))
        self.memory.request = 0
        if (left := memory_of(st.session_state.get("page", self.name))).job:
            left.job.called_off = True
        st.session_state["page"] = self.name

    def declared(self, given: Mapping[str, Any]) -> tuple[dict[str, Parameter], Values]:
        """`declare`, with the parameters that every page has."""
        parameters, defaults = self.declare(given)
        return parameters | DISPLAY, defaults | {"present": False, "hide": ()}

    def short_query(self) -> str:
        """The values that differ from the defaults, as the address bar shows them."""
        values = self.memory.values
        parameters, defaults = self.declared(values)
        return to_query(parameters, {n: v for n, v in values.items() if v != defaults[n]})

    def _take(self, given: Values, *, is_link: bool = False) -> None:
        parameters, defaults = self.declared(given)
        values, notices = checked(parameters, given, defaults)
        if is_link:
            unknown = [name for name in given if name not in values]
            notices += [f"The link's {name[:40]!r} is not a setting here." for name in unknown]
        values.pop("preset", None)  # it only chose the defaults
        if not is_link and self.memory.values:
            # A value left at its default follows it, as when another task has other defaults.
            _, before = self.declared(self.memory.values)
            values |= {n: defaults[n] for n, v in values.items() if (n, v) in before.items()}
        if notices or values != self.memory.values:
            self.memory.values, self.memory.notices = values, notices
            self.memory.is_changed = not is_link
        st.session_state["display"] = {name: values[name] for name in DISPLAY}

    def _collect(self) -> tuple[Job, bool]:
        """Start a job if the values are new, and wait a little for what it has."""
        memory, wait = self.memory, LATER_WAIT_SECONDS
        inputs = (memory.values, dict(memory.files))
        if memory.job is None or memory.job.called_off or inputs != memory.job_inputs:
            # The first reply goes at once: the browser has scripts to load meanwhile.
            wait = FIRST_WAIT_SECONDS if memory.request else 0
            if memory.job:
                memory.job.called_off = True
            memory.job = Job(partial(self.work, memory.values), self.queue(memory.values))
            memory.job_inputs = inputs
        job = memory.job
        published, done = job.collect(wait)
        memory.published |= published
        return job, done

    def _reply(self) -> None:
        memory, key = self.memory, f"stage-{self.name}"
        request = st.session_state.get(key, {}).get("request") or {}
        if request.get("number", memory.request) != memory.request:
            memory.request = request["number"]
            given = request["values"]
            if given.get(self.subject) != given.get("belong_to"):
                given = {name: given[name] for name in (self.subject, *DISPLAY)}
            self._take(given)
        job, done = self._collect()
        values = memory.values
        parts = {
            name: part if isinstance(part, Packed) else pack(part)
            for name, part in self.parts(values, memory.published).items()
        }
        have = set(request.get("have", ()))
        reply = {
            "page": self.name,
            "answers": memory.request,
            "values": {**values, "belong_to": values.get(self.subject)},
            "query": self.short_query(),
            "busy": None if done else {"doing": job.doing, "fraction": job.fraction},
            "current": job.has_published,
            "error": job.error,
            "notices": memory.notices,
            "parts": {name: part.digest for name, part in parts.items()},
            "bodies": {d: orjson.Fragment(json) for d, json in parts.values() if d not in have},
        }
        _mount(key=key, data=orjson.dumps(reply), on_request_change=lambda: None)
        self.below_plots(values, memory.published)


def _mount(**arguments: Any) -> None:
    component("esncore_board", js=_LOADER, isolate_styles=False)(**arguments)
