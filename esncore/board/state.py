"""What the server keeps for one visitor. All of it can be rebuilt from what their browser has."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from esncore.board.links import Form, Values
from esncore.board.uploads import references
from esncore.experiments import stages
from esncore.experiments.user_file import UserFile
from esncore.workers.jobs import Job


@dataclass
class PageState:
    """One page's values, its job, and the last of everything that its jobs have published.

    `sources` holds the values that each published item was computed from. Values name their files,
    so an item is current exactly if its source equals the page's values.
    """

    form: Form = field(default_factory=lambda: Form({}, {}, {}, []))
    notices: list[str] = field(default_factory=list)
    job: Job | None = None
    job_values: Values | None = None
    is_for_drag: bool = False
    published: dict[str, Any] = field(default_factory=dict)
    sources: dict[str, Values | None] = field(default_factory=dict)

    def is_current(self, name: str) -> bool:
        return self.sources.get(name) == self.form.values

    def collect(self, seconds: float) -> bool:
        """Take over the job's news, waiting that long for some. Tells whether the job has ended."""
        assert self.job
        news, is_done = self.job.collect(seconds)
        self.published = self.published | news  # a new dict, since a job may be reading the old one
        self.sources |= dict.fromkeys(news, self.job_values)
        if is_done and not self.job.error and not self.is_for_drag:
            self.published = {n: item for n, item in self.published.items() if self.is_current(n)}
            self.sources = dict.fromkeys(self.published, self.job_values)
        return is_done

    def stop(self) -> None:
        if self.job:
            self.job.cancel()
        self.job = self.job_values = None


@dataclass(eq=False)
class Visitor:
    """`address` is where the pages are, and `is_public` whether others can open that address.

    A host that can publish a figure gives `figure_html`, as in esncore/publish/figure.py.
    """

    address: str = ""
    is_public: bool = False
    figure_html: Callable[..., str] | None = None
    page: str = ""
    pages: dict[str, PageState] = field(default_factory=dict)
    uploads: dict[str, UserFile] = field(default_factory=dict)
    downloads: list[Job] = field(default_factory=list)  # under way, in the order asked for

    def files(self, form: Form) -> dict[str, UserFile]:
        """The uploads that the values name, by setting."""
        named = references(form)
        return {name: self.uploads[each] for name, each in named.items() if each in self.uploads}

    def missing(self, form: Form) -> dict[str, str]:
        return {name: each for name, each in references(form).items() if each not in self.uploads}

    def forget_unused_uploads(self) -> None:
        used = {each for page in self.pages.values() for each in references(page.form).values()}
        for name in self.uploads.keys() - used:
            stages.forget(self.uploads.pop(name))

    def upload_bytes(self) -> int:
        contents = (file.content for file in self.uploads.values())
        return sum(len(content) for content in contents if isinstance(content, bytes))

    def stop_work(self) -> None:
        for page in self.pages.values():
            page.stop()
        self.cancel_downloads()

    def cancel_downloads(self) -> None:
        while self.downloads:
            self.downloads.pop().cancel()

    def leave(self) -> None:
        """End the visitor's work, and drop their uploads and what was computed from those."""
        self.stop_work()
        self.pages.clear()
        self.forget_unused_uploads()
