"""What a page is, and how the files in `pages` are found."""

import runpy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any

from esncore.board.links import Declaration, Form, Values
from esncore.board.state import Visitor
from esncore.experiments.parameters import Names, Switch
from esncore.experiments.user_file import UserFile
from esncore.paths import APP_ROOT
from esncore.workers.jobs import Job

# Every page has these values.
DISPLAY: Declaration = {
    "present": (Switch("Present", "Large type and thick lines, for a projector."), False),
    "hide": (Names("Hide", "Controls to leave out, and `navigation`."), ()),
}
# The sections of the navigation, in order. A page of no group stands before them.
GROUPS = LEARN, PAPERS, YOUR_DATA = "Learn", "The papers", "Your data"
Files = Mapping[str, UserFile]
Published = Mapping[str, Any]
Publish = Callable[[dict[str, Any]], None]


@dataclass(frozen=True)
class Task:
    """What a job works from. `last` holds what earlier jobs have published.

    While the hand `is_dragging`, a quick draft will do. `listening` names the sound that plays.
    """

    form: Form
    files: Files
    last: Published
    is_dragging: bool = False
    listening: str = ""


class Page(ABC):
    """All visitors share a page, so it holds no state of theirs.

    `invitation` is the page's line on the home page, and `order` its place in its `group` of the
    navigation.
    """

    # The value, if any, that all others depend on: when it changes, they start afresh.
    subject = ""

    def __init__(self, name: str, invitation: str = "", order: float = 50, group: str = "") -> None:
        if group and group not in GROUPS:
            raise ValueError(f"There is no group {group!r}; choose from {', '.join(GROUPS)}.")
        self.name, self.invitation, self.order, self.group = name, invitation, order, group

    @abstractmethod
    def declare(self, given: Mapping[str, Any]) -> Declaration:
        """The page's parameters and their defaults, which may depend on the values given."""

    @abstractmethod
    def work(self, task: Task, job: Job) -> None:
        """Compute on the job's thread, and publish.

        Whatever is published as a `Part` goes to the browser; the rest stays on the server.
        """

    @abstractmethod
    def layout(self, form: Form, published: Published) -> dict[str, Any]:
        """The parts that need no computing, such as the controls; static/board.js lists them."""

    def opening(self, given: Values, visitor: Visitor) -> Values:
        """The values to start from, on arriving at the page or at another subject."""
        return given

    def outdated_by(self, changes: Values) -> list[str]:
        """The values that these changes put back to their defaults."""
        return []

    def act(self, action: str, argument: Any, visitor: Visitor) -> dict[str, Any]:
        """What a button gives: a `dialog` to show, a page to `open`, or a file to `save`."""
        raise ValueError("This page cannot do that; reload it.")

    def form(self, given: Mapping[str, Any]) -> Form:
        return Form.filled(self.declare(given) | DISPLAY, given)


@cache
def pages() -> dict[str, Page]:
    """The `PAGE` of each file in `pages`, in the order of the navigation."""
    found = [runpy.run_path(str(path))["PAGE"] for path in (APP_ROOT / "pages").glob("[!._]*.py")]
    found.sort(key=lambda page: (("", *GROUPS).index(page.group), page.order, page.name))
    return {page.name: page for page in found}


def pages_by_group() -> dict[str, list[Page]]:
    return {group: list(each) for group, each in groupby(pages().values(), lambda page: page.group)}


def tour() -> list[tuple[str, list[tuple[str, str, str]]]]:
    """Each group with the link, the title and the invitation of its pages."""
    return [
        (group, [(page.name, page.name.title(), page.invitation) for page in members])
        for group, members in pages_by_group().items()
        if group
    ]
