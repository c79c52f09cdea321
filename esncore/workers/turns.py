"""Makes visitors' computations take turns: a multilevel feedback queue.

Work starts in the queue for quick work, and moves down a level whenever it has used up its time
slice. Each queue runs only a few at once, so slow work cannot hold up a class's drags. Work also
needs room for its claim on `memory.budget`. Work that has to wait is unwound, so that it holds no
memory and no stage's lock, and later starts again from the stages that it has cached.
"""

import os
import sys
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from esncore import progress
from esncore.workers import memory

T = TypeVar("T")
QUICK, ORDINARY, SLOW, HEAVY = range(4)
# Processor seconds at each level. From the last level on, each slice is twice the one before.
SLICES = (0.15, 0.6, 3.0, 6.0)
# The least memory that work claims at each level, since slow work tends to be large.
CLAIMS = (60e6, 80e6, 120e6, 400e6)
_N_CORES = min(max(os.cpu_count() or 2, 2), 8)
_PLACES = (_N_CORES, _N_CORES, _N_CORES + 1, _N_CORES // 2)
# Work that waits for another visitor's stage uses no processor, but must not keep its place.
_WAITING_SHARE = 0.25
_LOOK_EVERY_SECONDS = 0.02
_NICENESS_A_LEVEL = 5

_changed = threading.Condition()
_running: list["_Turn"] = []
_waiting: list["_Turn"] = []


class _MustWait(BaseException):
    """Not an Exception, so that no handler inside the work can swallow it."""


def is_crowded() -> bool:
    """Whether ordinary work would have to share a core."""
    return len(_running) + len(_waiting) >= _N_CORES - 1 and memory.budget.is_shared


def in_turn(work: Callable[[], T], level: int = QUICK) -> T:
    """Run `work`, which should call `progress.report` often, and may be started again."""
    turn = _Turn(level)
    while True:
        try:
            turn.wait()
            with progress.listening(turn.look):
                return work()
        except _MustWait:
            pass
        finally:
            turn.leave()


def _is_quick_work_delayed() -> bool:
    """Slower work then gets one place in all. Each of its threads would compete for the GIL."""
    is_queued = any(turn.level == QUICK for turn in _waiting)
    return is_queued and any(turn.level > QUICK for turn in _running)


def _admit() -> None:
    """Start the waiting work that has a place, quickest first, until some has no room."""
    for turn in sorted(_waiting, key=lambda turn: (turn.level, turn.claim)):
        if turn.level > QUICK and _is_quick_work_delayed():
            return
        if sum(other.queue == turn.queue for other in _running) < _PLACES[turn.queue]:
            if not memory.budget.claim(turn, turn.claim):
                return
            _waiting.remove(turn)
            _running.append(turn)
            _changed.notify_all()


class _Turn:
    def __init__(self, level: int) -> None:
        self.size, self.step = memory.estimate()
        self.thread = threading.current_thread()
        # One step of a large network takes seconds, during which it could not be moved down.
        self.level = max(level, SLOW) if self.size - self.step >= memory.LARGE else level
        self.started = self.processor_start = self.looked = 0.0

    @property
    def queue(self) -> int:
        return min(self.level, HEAVY)

    @property
    def claim(self) -> float:
        return max(self.size, CLAIMS[self.queue])

    def wait(self) -> None:
        with _changed:
            _waiting.append(self)
            _admit()
            while self not in _running:
                progress.report("Waiting for a turn on the server")
                memory.budget.refuse_if_hopeless(self)
                _changed.wait(0.1)
                if _waiting and _waiting[0] is self:  # memory also comes free between turns
                    _admit()
        self._start_slice()

    def leave(self) -> None:
        if self.level >= SLOW:
            memory.release_freed_memory()
        with _changed:
            for turns in (_running, _waiting):
                if self in turns:
                    turns.remove(self)
            memory.budget.release(self)
            _admit()

    def look(self, doing: str, fraction: float | None) -> None:
        now = time.monotonic()
        if now - self.looked > _LOOK_EVERY_SECONDS:
            self.looked = now
            if not memory.budget.has_room(self.step):  # so some claim was too small
                if memory.budget.is_only_claim(self):
                    raise ValueError(memory.TOO_LARGE)
                self.size = 2 * self.claim
                raise _MustWait
        if threading.current_thread() is not self.thread:
            return
        used = max(time.thread_time() - self.processor_start, _WAITING_SHARE * (now - self.started))
        if used > SLICES[self.queue] * 2 ** (self.level - self.queue):
            self._move_down()

    def _start_slice(self) -> None:
        self.started, self.processor_start = time.monotonic(), time.thread_time()
        # Only on Linux is priority a thread's own. It cannot be raised again.
        if memory.budget.is_shared and sys.platform == "linux":
            servers = os.getpriority(os.PRIO_PROCESS, os.getpid())
            os.nice(max(servers + _NICENESS_A_LEVEL * self.queue - os.nice(0), 0))

    def _move_down(self) -> None:
        with _changed:
            _running.remove(self)
            self.level += 1
            _waiting.append(self)
            _admit()
            if self not in _running:
                _waiting.remove(self)
                raise _MustWait
        self._start_slice()
