"""The board as a function: a request and the visitor's state give a reply.

The browser sends one request at a time, with the page's link and what has changed since. The reply
gives the new link and the parts that the browser lacks. While a job is unfinished the browser asks
again at once, so progress, partial results and newer values all take this one path.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import orjson

from esncore.board import dialogs, uploads
from esncore.board.controls import action_button
from esncore.board.glossary import TERMS
from esncore.board.links import Values, from_query
from esncore.board.page import DISPLAY, Files, Page, Task, pages
from esncore.board.parts import Part, part
from esncore.board.state import PageState, Visitor
from esncore.workers import memory
from esncore.workers.jobs import Job
from esncore.workers.turns import in_turn

# A newer request supersedes work that outlasts its first wait. In a drag one always follows, so
# there the wait is long enough for slow frames too.
DRAG_WAIT_SECONDS = 1.0
FIRST_WAIT_SECONDS = 0.15
LATER_WAIT_SECONDS = 0.1
_CANCEL = action_button("Cancel download", "Stop making the file.", "cancel")
_TERMS = part([term._asdict() for term in TERMS])
_NO_ROOM = (
    "The server has no room for this file beside its other visitors'. Try again later, upload a "
    "part of it, or start esncore with a larger --memory."
)


@dataclass(frozen=True)
class Request:
    """What the browser asks for.

    Parameters
    ----------
    link : the query that holds the page's values so far.
    changes : new values. None stands for the default.
    have : the digests of the parts that need not be sent again.
    is_dragging : whether a hand is still moving a control, so that a draft will do.
    listening : the name of the sound that is playing.
    upload : a setting and the name of a file for it, whose bytes are `content`.
        A host that has no room for them gives None.
    action : what a button asks for, and its argument; see `Page.act`. The argument of
        "apply" is the name of a file, whose bytes are `content`.
    """

    page: str
    link: str = ""
    changes: Values = field(default_factory=dict)
    have: Sequence[str] = ()
    is_dragging: bool = False
    listening: str = ""
    upload: tuple[str, str] | None = None
    action: tuple[str, Any] | None = None
    content: bytes | None = b""


@dataclass(frozen=True)
class Reply:
    """JSON, and the files that it refers to by their place in `buffers`."""

    json: bytes
    buffers: list[bytes]


def answer(request: Request, visitor: Visitor) -> Reply:
    page, is_arrival = pages()[request.page], visitor.page != request.page
    state = take_values(request, visitor)
    wait = DRAG_WAIT_SECONDS if request.is_dragging else FIRST_WAIT_SECONDS
    # The first reply goes at once, since the browser has scripts to load meanwhile.
    status = _advance_job(page, state, visitor, request, 0 if is_arrival else wait)
    if request.action and request.content is not None:
        action, argument = request.action
        if action == "apply":
            argument = uploads.received(argument, request.content)
        status |= _acted(page, action, argument, visitor)
    if visitor.downloads:
        is_idle = not (status["busy"] or request.changes)
        status |= _advance_download(visitor, LATER_WAIT_SECONDS if is_idle else 0)

    buffers: list[bytes] = []

    def attached(content: bytes) -> int:
        buffers.append(content)
        return len(buffers) - 1

    form = state.form
    computed = {name: item for name, item in state.published.items() if isinstance(item, Part)}
    layout = page.layout(form, state.published)
    if visitor.downloads:
        layout["tools"] = [_CANCEL, *layout.get("tools", ())]
    parts = {name: part(each) for name, each in layout.items()} | computed | {"terms": _TERMS}
    new = {each.digest: each for each in parts.values() if each.digest not in request.have}
    reply = {
        "link": form.query(form.changed),
        "values": form.values,
        "notices": state.notices,
        "missing": visitor.missing(form),
        **status,
        "parts": {name: each.digest for name, each in parts.items()},
        "stale": [name for name in computed if not state.is_current(name)],
        "bodies": {d: orjson.Fragment(each.body) for d, each in new.items() if not each.is_binary},
        "files": {d: attached(each.body) for d, each in new.items() if each.is_binary},
        **(dialogs.failure(_NO_ROOM) if request.content is None else {}),
    }
    return Reply(orjson.dumps(reply, default=attached), buffers)


def take_values(request: Request, visitor: Visitor) -> PageState:
    """Go to the request's page and values, and compute nothing yet."""
    page, is_arrival = pages()[request.page], visitor.page != request.page
    if is_arrival:
        visitor.stop_work()
        visitor.page = page.name
    state = visitor.pages.setdefault(page.name, PageState())
    _update_values(page, state, visitor, request, is_arrival)
    return state


def _update_values(
    page: Page, state: PageState, visitor: Visitor, request: Request, is_arrival: bool
) -> None:
    given = from_query(request.link)
    form = page.form(page.opening(given, visitor) if is_arrival else given)
    if is_arrival:
        unknown = [name for name in given if name not in form.values]
        state.notices = form.notices + [
            f"The link's {name[:40]!r} is not a setting here." for name in unknown
        ]
    changes = dict(request.changes)
    file = awaited = None
    if request.upload and request.content is not None:
        setting, name = request.upload
        file, awaited = uploads.received(name, request.content), visitor.missing(form).get(setting)
        changes[setting] = uploads.reference(file)
    if changes:
        if changes.get(page.subject, form.values.get(page.subject)) != form.values.get(
            page.subject
        ):
            fresh = {n: (form.values | changes)[n] for n in (page.subject, *DISPLAY)}
            given = page.opening(fresh, visitor)
        else:
            failed = bool(state.job and state.job.error)
            outdated = uploads.outdated_by(
                changes, form, missing=visitor.missing(form), failed=failed
            )
            outdated += page.outdated_by(changes)
            # Only what differs from a default is kept, so the rest follows when defaults change.
            given = form.changed | dict.fromkeys(outdated) | changes
        form = page.form({name: value for name, value in given.items() if value is not None})
        state.notices = form.notices
    if file:
        if awaited and awaited != uploads.reference(file):
            name = uploads.name_in(awaited)
            state.notices += [f"This file differs from the {name!r} that the link was made with."]
        visitor.uploads[uploads.reference(file)] = file
    if form.values.get(page.subject) != state.form.values.get(page.subject):
        state.published = {}
    state.form = form
    visitor.forget_unused_uploads()


def _advance_job(
    page: Page, state: PageState, visitor: Visitor, request: Request, wait: float
) -> dict[str, Any]:
    """Start a job if the values are new, and wait a little for what it has."""
    form = state.form
    if missing := visitor.missing(form):
        state.stop()
        names = " and ".join(repr(uploads.name_in(each)) for each in missing.values())
        error = f"These settings are for {names}, which a link does not carry: upload or remove it."
        return {"busy": None, "error": error}
    has_let_go = state.is_for_drag and not request.is_dragging
    if state.job and state.job_values == form.values and not has_let_go:
        wait = LATER_WAIT_SECONDS
    else:
        state.stop()
        task = Task(
            form, visitor.files(form), state.published, request.is_dragging, request.listening
        )
        state.job = Job(partial(_work, page, task))
        state.job_values, state.is_for_drag = form.values, request.is_dragging
    if state.collect(wait):
        return {"busy": None, "error": state.job.error}
    return {"busy": {"doing": state.job.doing, "fraction": state.job.fraction}, "error": ""}


def _work(page: Page, task: Task, job: Job) -> None:
    with _expecting(task.form.values, task.files):
        page.work(task, job)


def _expecting(values: Values, files: Files) -> AbstractContextManager[None]:
    """The most units are those of the run, the pinned run, or an end of a sweep's range."""
    sizes = [value for name, value in values.items() if name.startswith("n_units")]
    pinned = from_query(values.get("pin", "")).get("n_units", [])
    sizes += [int(n) for n in pinned if n.isdecimal() and len(n) < 6]
    uploaded = [file.content for file in files.values() if isinstance(file.content, bytes)]
    return memory.expecting(max(sizes, default=0), sum(map(len, uploaded)))


def _acted(page: Page, action: str, argument: Any, visitor: Visitor) -> dict[str, Any]:
    if action == "cancel":
        visitor.cancel_downloads()
    elif action in ("download", "apply", "figure"):
        # The file is of the run on screen now, whatever the visitor changes meanwhile.
        now = replace(visitor, pages={page.name: copy(visitor.pages[page.name])})
        visitor.downloads.append(Job(partial(_download, page, action, argument, now)))
    else:
        job = Job(lambda job: job.publish(in_turn(partial(page.act, action, argument, visitor))))
        outcome, _ = job.collect(None)
        return dialogs.failure(job.error) if job.error else outcome
    return {}


def _download(page: Page, action: str, argument: Any, visitor: Visitor, job: Job) -> None:
    """Making a file can be as much work as a run, so it takes its turn like one."""
    form = visitor.pages[page.name].form
    with _expecting(form.values, visitor.files(form)):
        job.publish(in_turn(partial(page.act, action, argument, visitor)))


def _advance_download(visitor: Visitor, wait: float) -> dict[str, Any]:
    """The first file if it is ready, and the progress of what is left."""
    job = visitor.downloads[0]
    outcome, is_done = job.collect(wait)
    if outcome or is_done:
        del visitor.downloads[0]
    if is_done and job.error:
        outcome = dialogs.failure(job.error)
    if not visitor.downloads:
        return outcome
    step = f": {job.doing[0].lower()}{job.doing[1:]}" if job.doing and not is_done else ""
    busy = {"doing": f"Making the file{step}", "fraction": job.fraction, "isMakingFile": True}
    return outcome | {"busy": busy}
