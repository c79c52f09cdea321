"""A visitor's computation, on its own thread so that a newer change can call it off."""

import logging
import os
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable
from typing import Any

from esncore import progress
from esncore.ui import allocator

# Bounds the memory in use when a class opens a heavy page; other pages have their own queue.
AT_ONCE = 2
ABANDONED_AFTER_SECONDS = 15
HEAVY_AFTER_SECONDS = 0.05

_queues: defaultdict[str, threading.Semaphore] = defaultdict(lambda: threading.Semaphore(AT_ONCE))


class _CalledOff(BaseException):
    """Not an Exception, so that no handler inside the work can swallow it."""


class Job:
    """Runs `work(job)`, which hands over what it has with `publish`, as often as it likes."""

    def __init__(self, work: Callable[["Job"], None], queue: str | None) -> None:
        self.doing = ""
        self.fraction: float | None = None
        self.error = ""
        self.done = False
        self.has_published = False
        self.called_off = False
        self._published: dict[str, Any] = {}
        self._news = threading.Condition()
        self._last_asked = time.monotonic()
        self._heavy = False
        self._queue = _queues[queue] if queue else threading.Semaphore()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def publish(self, parts: dict[str, Any]) -> None:
        self._check()
        with self._news:
            self._published |= parts
            self._news.notify_all()

    def collect(self, seconds: float) -> tuple[dict[str, Any], bool]:
        """What is new, and whether that is all. Waits up to `seconds` for something."""
        self._last_asked = time.monotonic()
        with self._news:
            self._news.wait_for(lambda: self.done or self._published, seconds)
            # The end usually follows at once; waiting for it saves a round trip.
            self._news.wait_for(lambda: self.done, 0.005)
            published, self._published = self._published, {}
            self.has_published |= bool(published)
            return published, self.done

    def _check(self) -> None:
        if time.monotonic() - self._last_asked > ABANDONED_AFTER_SECONDS:
            self.called_off = True
        if self.called_off:
            raise _CalledOff

    def _hear(self, doing: str, fraction: float | None) -> None:
        self._check()
        if doing:
            self.doing, self.fraction = doing, fraction
        if not self._heavy and time.thread_time() > HEAVY_AFTER_SECONDS:
            self._heavy = True
            if sys.platform == "linux":  # only there is priority a thread's own
                os.nice(5)

    def _run(self, work: Callable[["Job"], None]) -> None:
        try:
            while not self._queue.acquire(timeout=0.1):
                self._hear("Waiting for a turn on the server", None)
            try:
                self.doing = ""
                self._check()
                with progress.listening(self._hear):
                    work(self)
            finally:
                self._queue.release()
        except _CalledOff:
            pass
        except ValueError as error:
            self.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A computation failed")
            self.error = "These settings could not be computed; change one, or reset them."
        with self._news:
            self.done = True
            self._news.notify_all()
        if self._heavy:
            allocator.release_freed_memory()
