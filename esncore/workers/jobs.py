"""Work on a thread of its own, which reports its progress and can be cancelled."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from esncore import progress


class _Cancelled(BaseException):
    """Not an Exception, so that no handler inside the work can swallow it."""


class Job:
    """Runs `work(job)`, which hands over what it has with `publish`, as often as it likes."""

    def __init__(self, work: Callable[["Job"], None]) -> None:
        self.doing = ""
        self.fraction: float | None = None
        self.error = ""
        self.done = False
        self._is_cancelled = False
        self._published: dict[str, Any] = {}
        self._news = threading.Condition()
        threading.Thread(target=self._run, args=(work,), daemon=True).start()

    def publish(self, parts: dict[str, Any]) -> None:
        self._hear("", None)
        with self._news:
            self._published |= parts
            self._news.notify_all()

    def collect(self, seconds: float | None) -> tuple[dict[str, Any], bool]:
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

    def _hear(self, doing: str, fraction: float | None) -> None:
        if self._is_cancelled:
            raise _Cancelled
        if doing:
            self.doing, self.fraction = doing, fraction

    def _run(self, work: Callable[["Job"], None]) -> None:
        try:
            with progress.listening(self._hear):
                work(self)
        except _Cancelled:
            pass
        except ValueError as error:  # these are written for users
            self.error = str(error)
        except Exception:
            logging.getLogger(__name__).exception("A computation failed")
            self.error = "These settings could not be computed; change one, or reset them."
        with self._news:
            self.done = True
            self._news.notify_all()
