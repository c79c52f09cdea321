"""Makes visitors' computations take turns: a multilevel feedback queue.

Work starts in the queue for quick work, and moves down a level whenever it has used up its time
slice. Each queue runs only a few at once, which bounds the memory in use and keeps slow work from
holding up a class's drags. Work that has to wait is unwound, so that it holds no memory and no
stage's lock, and later starts again from the stages that it has cached.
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
_N_CORES = min(max(os.cpu_count() or 2, 2), 8)
_PLACES = (_N_CORES, _N_CORES, _N_CORES + 1, _N_CORES // 2)
# Work that waits for another visitor's stage uses no processor, but must not keep its place.
_WAITING_SHARE = 0.25
_LOOK_EVERY_SECONDS = 0.02
_MEMORY_PAUSE_SECONDS = 0.3

_changed = threading.Condition()
_running: list[list["_Turn"]] = [[] for _ in SLICES]
_waiting: list[list["_Turn"]] = [[] for _ in SLICES]


class _MustWait(BaseException):
    """Not an Exception, so that no handler inside the work can swallow it."""


def is_crowded() -> bool:
    """Whether ordinary work would have to share a core."""
    return sum(map(len, [*_running, *_waiting])) >= _N_CORES - 1 and memory.budget.is_shared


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


class _Turn:
    def __init__(self, level: int) -> None:
        self.level, self.thread = level, threading.current_thread()
        self.started = self.processor_start = self.looked = self.not_before = 0.0

    @property
    def queue(self) -> int:
        return min(self.level, HEAVY)

    def wait(self) -> None:
        waiting, running = _waiting[self.queue], _running[self.queue]
        while not self._may_start():
            progress.report("Waiting for memory on the server")
            time.sleep(0.05)
        with _changed:
            waiting.append(self)
            waiting.sort(key=lambda turn: turn.level)
            while waiting[0] is not self or len(running) >= _PLACES[self.queue]:
                progress.report("Waiting for a turn on the server")
                _changed.wait(0.05)
            running.append(waiting.pop(0))
            _changed.notify_all()
        self._start_slice()

    def leave(self) -> None:
        with _changed:
            for turns in (*_running, *_waiting):
                if self in turns:
                    turns.remove(self)
            _changed.notify_all()
        if self.level >= SLOW:
            memory.release_freed_memory()

    def look(self, doing: str, fraction: float | None) -> None:
        now = time.monotonic()
        if now - self.looked > _LOOK_EVERY_SECONDS:
            self.looked = now
            self._check_memory()
        if threading.current_thread() is not self.thread:
            return
        used = max(time.thread_time() - self.processor_start, _WAITING_SHARE * (now - self.started))
        if used > SLICES[self.queue] * 2 ** (self.level - self.queue):
            self._move_down()

    def _start_slice(self) -> None:
        self.started, self.processor_start = time.monotonic(), time.thread_time()
        # Only on Linux is priority a thread's own. It cannot be raised again.
        if self.level > QUICK and memory.budget.is_shared and sys.platform == "linux":
            os.nice(4)

    def _move_down(self) -> None:
        with _changed:
            _running[self.queue].remove(self)
            self.level += 1
            _changed.notify_all()
            if _waiting[self.queue] or len(_running[self.queue]) >= _PLACES[self.queue]:
                raise _MustWait
            _running[self.queue].append(self)
        if self.level == SLOW and not self._may_start():
            raise _MustWait
        self._start_slice()

    def _others(self) -> list["_Turn"]:
        with _changed:
            return [turn for turns in _running for turn in turns if turn is not self]

    def _may_start(self) -> bool:
        """Slow work tends to be large, so it joins quicker slow work only with room to spare."""
        if time.monotonic() < self.not_before:
            return False
        has_company = any(SLOW <= turn.level <= self.level for turn in self._others())
        return not has_company or memory.budget.could_free(2 * memory.RESERVE)

    def _check_memory(self) -> None:
        """As memory runs short, the longest-running work waits, and then all but the shortest."""
        if memory.budget.has_room(memory.RESERVE):
            return
        others, is_urgent = self._others(), not memory.budget.has_room(memory.RESERVE * 0.7)
        if not others and is_urgent:
            raise ValueError(memory.TOO_LARGE)
        is_longer = [(self.level, -self.started) > (turn.level, -turn.started) for turn in others]
        if any(is_longer) and (is_urgent or (all(is_longer) and self.level >= SLOW)):
            self.not_before = time.monotonic() + _MEMORY_PAUSE_SECONDS * (1 + self.level)
            raise _MustWait
