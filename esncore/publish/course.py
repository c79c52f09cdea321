"""A course as a static site: `index.html`, and a folder of scripts that carry the frames."""

import hashlib
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from esncore import progress
from esncore.board.lesson_page import LessonPage
from esncore.board.lessons import read_lessons
from esncore.publish.document import check_writable, document, packed_plotly
from esncore.publish.grid import MOST_STOPS, Budget
from esncore.publish.plan import Plan, Source, find_axes, planned
from esncore.publish.recording import Recording, Workers, record

MOST_BYTES_A_LESSON = 6e6
_FEWEST_STOPS = 4
_INDEX, _FOLDER = "index.html", "frames"
_OUR_FILE = re.compile(r"esncore-[0-9a-f]{16}\.js")


def publish_course(
    lessons: Path, out: Path, workers: Workers, most_stops: int = MOST_STOPS
) -> dict[str, Recording]:
    """Replaces an earlier site in `out`, and leaves all other files there alone."""
    page = LessonPage("lessons")
    page.lessons = read_lessons(lessons)
    sources = {name: Source(page, {"lesson": name}) for name in page.lessons}
    budget = Budget(most_stops, _FEWEST_STOPS, MOST_BYTES_A_LESSON)
    for name, source in sources.items():
        with _about(name):
            budget.thinned(find_axes(source))
    check_writable(out / _INDEX)
    plans = dict[str, Plan]()
    for batch in workers(partial(_plan, budget), list(sources.items())):
        plans.update(batch)
        progress.report("Choosing the stops", len(plans) / len(sources))
    recordings = dict(zip(sources, record([plans[name] for name in sources], workers), strict=True))
    _write(recordings, out)
    return recordings


def _plan(budget: Budget, lesson: tuple[str, Source]) -> tuple[str, Plan]:
    name, source = lesson
    with _about(name):
        return name, planned(source, budget, ("explain", "guess", "present"))


@contextmanager
def _about(lesson: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"Lesson {lesson!r}: {error}") from None


def _write(recordings: dict[str, Recording], out: Path) -> None:
    written = set()

    def script(text: str) -> dict[str, str]:
        """Named after its content, so that no cache can mix two builds."""
        name = f"esncore-{hashlib.sha256(text.encode()).hexdigest()[:16]}.js"
        (out / _FOLDER / name).write_text(f'document.currentScript.packed = "{text}";\n')
        written.add(name)
        return {"src": f"{_FOLDER}/{name}"}

    progress.report("Writing the site", 1)
    (out / _FOLDER).mkdir(exist_ok=True)
    pages = [(name, [*map(script, each.packed())]) for name, each in recordings.items()]
    text = document("esncore course", page="lessons", pages=pages, plotly=script(packed_plotly()))
    (out / _INDEX).write_text(text, encoding="utf-8")
    for path in (out / _FOLDER).iterdir():
        if _OUR_FILE.fullmatch(path.name) and path.name not in written:
            path.unlink()
