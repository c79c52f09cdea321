"""A shared server's one budget of memory, for uploads, caches and work under way.

There is one rule, `Budget.has_room`: whatever is about to take memory claims an amount, and goes
ahead only if that fits beside the server's measured size and the claims of the others. A visitor
who has the server alone is not limited.
"""

import ctypes
import platform
import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import NamedTuple

import psutil

from esncore.experiments import stages

DEFAULT_GIGABYTES = 2.0
# Claims are estimates, so this much always stays free.
MARGIN = 150e6
# Work that finds no room waits for large work to end. If there is none, it is soon refused.
LARGE = 250e6
REFUSE_AFTER_SECONDS = 3.0
# A large run is nearly all matrices of units by units. At 2000 units it takes 400 to 880 MB.
_BYTES_A_SQUARED_UNIT = 200
_READING_BYTES_A_BYTE = 4
# Between two reports, work on a file grows by up to this many times the file's size.
_STEP_BYTES_A_BYTE = 3
TOO_LARGE = (
    "This needs more memory than the server has for each of its visitors; use fewer units or a "
    "smaller file, or start esncore with a larger --memory."
)
_WORKERS_FRESH_SECONDS = 0.25
_M_ARENA_MAX = -8
_glibc = ctypes.CDLL("libc.so.6") if platform.libc_ver()[0] == "glibc" else None


class Estimate(NamedTuple):
    """The bytes that work needs free in order to start, and in order to take another step."""

    start: float = 0
    step: float = 0


_estimate: ContextVar[Estimate | None] = ContextVar("estimate", default=None)


@contextmanager
def expecting(n_units: int, file_bytes: int = 0) -> Iterator[None]:
    """The block's work runs networks of up to this size, on uploads of this size."""
    step = _STEP_BYTES_A_BYTE * file_bytes
    token = _estimate.set(Estimate(_BYTES_A_SQUARED_UNIT * n_units**2 + step, step))
    try:
        yield
    finally:
        _estimate.reset(token)


def estimate() -> Estimate:
    return _estimate.get() or Estimate()


class Budget:
    def __init__(self) -> None:
        self.size = DEFAULT_GIGABYTES * 1e9
        self.n_visitors = 0
        self._claims: dict[object, float] = {}
        self._hopeless_since: dict[object, float] = {}
        self._uploads: dict[object, int] = {}
        self._workers = (0, -float("inf"))  # their size, and when it was measured
        self._server = psutil.Process()
        self._lock = threading.Lock()

    @property
    def is_shared(self) -> bool:
        return self.n_visitors > 1

    @contextmanager
    def visit(self, visitor: object) -> Iterator[None]:
        with self._lock:
            self.n_visitors += 1
        try:
            yield
        finally:
            with self._lock:
                self.n_visitors -= 1
                self._uploads.pop(visitor, None)

    def hold_uploads(self, visitor: object, size: int) -> bool:
        """Reserve `size` bytes for all of a visitor's uploads, if there is room for that."""
        with self._lock:
            more = size - self._uploads.get(visitor, 0)
            # The others' uploads may be read at the same time.
            reading = [_READING_BYTES_A_BYTE * each for each in self._uploads.values()]
            if more > 0 and not self.has_room(_READING_BYTES_A_BYTE * more, reading):
                return False
            self._uploads[visitor] = size
            return True

    def claim(self, work: object, size: float) -> bool:
        """Reserve `size` bytes until `release`, if there is room for that."""
        with self._lock:
            others = [claim for each, claim in self._claims.items() if each is not work]
            if fits := self.has_room(size, others):
                self._claims[work] = size
                self._hopeless_since.pop(work, None)
            else:
                self._hopeless_since.setdefault(work, time.monotonic())
            if max(self._claims.values(), default=0) >= LARGE:
                self._hopeless_since.clear()
            return fits

    def release(self, work: object) -> None:
        with self._lock:
            self._claims.pop(work, None)
            self._hopeless_since.pop(work, None)

    def is_only_claim(self, work: object) -> bool:
        return list(self._claims) == [work]

    def refuse_if_hopeless(self, work: object) -> None:
        now = time.monotonic()
        if now - self._hopeless_since.get(work, now) > REFUSE_AFTER_SECONDS:
            raise ValueError(TOO_LARGE)

    def has_room(self, size: float = 0, others: Iterable[float] = ()) -> bool:
        """Whether a claim fits, if need be after the cache has made way for it.

        No other claim counts for more than this one, so large work cannot lock out small work.
        """
        if not self.is_shared:
            return True
        limit = self.size - MARGIN - size - sum(min(each, size) for each in others)
        if self._used() > limit:
            release_freed_memory()
            if 0 < (excess := self._used() - limit) <= stages.cached_bytes() or not size:
                stages.evict(excess)
                release_freed_memory()
        return self._used() <= limit

    def _used(self) -> int:
        if time.monotonic() - self._workers[1] > _WORKERS_FRESH_SECONDS:
            self._workers = sum(map(resident_bytes, self._server.children())), time.monotonic()
        return resident_bytes(self._server) + self._workers[0]


budget = Budget()


def resident_bytes(process: psutil.Process) -> int:
    with suppress(psutil.Error):  # it may just have ended
        return int(process.memory_info().rss)
    return 0


def share_one_heap() -> None:
    """glibc gives threads heaps of their own, and each would grow to its largest job."""
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def release_freed_memory() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
