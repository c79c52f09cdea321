"""Work on a thread of its own, which reports its progress and can be cancelled."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from esncore import progress
from esncore.workers import allocator

# Each queue has a lane for light jobs and one for those that turn out heavy. That bounds the
# memory in use, and a few slow jobs never hold up a class's drags.
AT_ONCE = 2
HEAVY_AFTER_CPU_SECONDS = 0.05
HEAVY_AFTER_SECONDS = 0.5

_queues: dict[str, tuple[threading.Semaphore, threading.Semaphore]] = {}


class _Cancelled(BaseException):
    """Not an Exception, so that no handler inside the work can swallow it."""


class _MustWait(BaseException):
    """Unwinds a job, so that it holds no memory and no stage's lock while it waits."""


def explained(error: Exception) -> str:
    """A ValueError is written for users. Anything else is our fault, and goes to the log."""
    if isinstance(error, ValueError):
        return str(error)
    logging.getLogger(__name__).error("A computation failed", exc_info=error)
    return "These settings could not be computed; change one, or reset them."


class Job:
    """Runs `work(job)`, which hands over what it has with `publish`, as often as it likes."""

    def __init__(self, work: Callable[["Job"], None], queue: str | None) -> None:
        self.doing = ""
        self.fraction: float | None = None
        self.error = ""
        self.done = False
        self._is_cancelled = False
        self._published: dict[str, Any] = {}
        self._news = threading.Condition()
        lanes = threading.Semaphore(AT_ONCE), threading.Semaphore(AT_ONCE)
        self._lane, self._heavy_lane = _queues.setdefault(queue, lanes) if queue else lanes
        self._has_place, self._started = False, 0.0
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def publish(self, parts: dict[str, Any]) -> None:
        self._check()
        with self._news:
            self._published |= parts
            self._news.notify_all()

    def collect(self, seconds: float) -> tuple[dict[str, Any], bool]:
        """What is new, and whether that is all. Waits up to `seconds` for something."""
        with self._news:
            self._news.wait_for(lambda: self.done or self._published, seconds)
            # The end usually follows at once; waiting for it saves a round trip.
            self._news.wait_for(lambda: self.done, 0.005)
            published, self._published = self._published, {}
            return published, self.done

    def cancel(self) -> None:
        """The work ends at its next `progress.report` or `publish`."""
        self._is_cancelled = True

    def _check(self) -> None:
        if self._is_cancelled:
            raise _Cancelled

    def _hear(self, doing: str, fraction: float | None) -> None:
        self._check()
        if doing:
            self.doing, self.fraction = doing, fraction
        if self._lane is self._heavy_lane:
            return
        seconds = time.monotonic() - self._started
        if time.thread_time() > HEAVY_AFTER_CPU_SECONDS or seconds > HEAVY_AFTER_SECONDS:
            if sys.platform == "linux":  # only there is priority a thread's own
                os.nice(5)
            self._lane.release()
            self._lane = self._heavy_lane
            self._has_place = self._lane.acquire(blocking=False)
            if not self._has_place:
                raise _MustWait

    def _work_in_turn(self, work: Callable[["Job"], None]) -> None:
        while not self._lane.acquire(timeout=0.1):
            self.doing, self.fraction = "Waiting for a turn on the server", None
            self._check()
        self.doing, self._has_place, self._started = "", True, time.monotonic()
        try:
            self._check()
            with progress.listening(self._hear):
                work(self)
        finally:
            if self._has_place:
                self._lane.release()

    def _run(self, work: Callable[["Job"], None]) -> None:
        try:
            for _ in range(2):
                with suppress(_MustWait):
                    self._work_in_turn(work)
                    break
        except _Cancelled:
            pass
        except Exception as error:
            self.error = explained(error)
        with self._news:
            self.done = True
            self._news.notify_all()
        if self._lane is self._heavy_lane:
            allocator.release_freed_memory()
