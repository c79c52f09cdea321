"""Drafts: results from less data, for the frames of a drag.

A stage asks `at_most` or `is_draft` how much work to do, and its draft is cached apart from its
exact result. Outside `exact_or_draft`, everything is exact.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, TypeVar

from esncore.experiments.settings import note_read

T = TypeVar("T")
Mode = Literal["exact", "exact if ready", "draft"]
# Stands among the names of the settings that a stage has read.
DRAFT = "<draft>"
mode: ContextVar[Mode] = ContextVar("mode", default="exact")


class _NotReady(BaseException):
    """Not an Exception, so that no handler inside the work can swallow it."""


def in_draft_mode() -> bool:
    """For code outside a stage: unlike `is_draft`, asking never turns the result into a draft."""
    return mode.get() == "draft"


def is_draft() -> bool:
    """Ask this only inside a stage, or a cached exact result will lose out to a draft."""
    if mode.get() == "exact if ready":
        raise _NotReady
    note_read(DRAFT)
    return in_draft_mode()


def at_most(amount: int, in_draft: int) -> int:
    """`amount` of steps, samples or passes, but no more than `in_draft` in a draft."""
    return in_draft if amount > in_draft and is_draft() else amount


def exact_or_draft(work: Callable[[], T]) -> tuple[T, bool]:
    """The exact result if no slow stage has to run for it, else a draft; and whether it is one."""
    try:
        with computing("exact if ready"):
            return work(), False
    except _NotReady:
        with computing("draft"):
            return work(), True


@contextmanager
def computing(wanted: Mode) -> Iterator[None]:
    token = mode.set(wanted)
    try:
        yield
    finally:
        mode.reset(token)
