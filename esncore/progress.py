"""Lets long work say how far it is, and lets whoever waits for it call it off."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Listener = Callable[[str, float | None], None]
_listeners: ContextVar[tuple[Listener, ...]] = ContextVar("listeners", default=())


def report(doing: str, fraction: float | None = None) -> None:
    """Tell the listeners, if there are any. One may raise to end work that nobody wants."""
    for listener in _listeners.get():
        listener(doing, fraction)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Send the block's reports to `listener` too."""
    token = _listeners.set((*_listeners.get(), listener))
    try:
        yield
    finally:
        _listeners.reset(token)
