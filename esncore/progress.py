"""Lets long work say how far it is, and lets whoever waits for it call it off."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]
_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


def report(doing: str, fraction: float | None = None) -> None:
    """Tell the listener, if there is one. It may raise to end work that nobody wants any more."""
    if listener := _listener.get():
        listener(doing, fraction)


@contextmanager
def listening(listener: Listener | None) -> Iterator[None]:
    """Send this thread's reports to `listener`."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
