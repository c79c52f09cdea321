"""A shared server's one budget of memory, for uploads, caches and work under way.

What counts is the measured size of the server and its worker processes, so that no experiment has
to estimate its own. A visitor who has the server alone is not limited.
"""

import ctypes
import platform
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

from esncore.experiments import stages

DEFAULT_GIGABYTES = 2.0
# Memory is only looked at between steps of the work, so this much is kept free for those steps.
RESERVE = 450e6
_READING_BYTES_A_BYTE = 4
TOO_LARGE = (
    "This needs more memory than the server has for each of its visitors; use fewer units or a "
    "smaller file, or start esncore with a larger --memory."
)
_WORKERS_FRESH_SECONDS = 0.25
_M_ARENA_MAX = -8
_glibc = ctypes.CDLL("libc.so.6") if platform.libc_ver()[0] == "glibc" else None


class Budget:
    def __init__(self) -> None:
        self.size = DEFAULT_GIGABYTES * 1e9
        self.n_visitors = 0
        self._uploads: dict[object, int] = {}
        self._workers = (0, -float("inf"))  # their size, and when it was measured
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
            if more > 0 and self.is_shared:
                # All may be read at once, but a small file is not to blame for the large ones.
                alike = sum(min(each, more) for each in self._uploads.values())
                if not self.has_room(RESERVE + _READING_BYTES_A_BYTE * (alike + more)):
                    return False
            self._uploads[visitor] = size
            return True

    def has_room(self, size: float) -> bool:
        """Whether that much is free, if need be after the cache has given up what it holds."""
        if not self.is_shared or self._used() + size <= self.size:
            return True
        release_freed_memory()
        stages.evict(self._used() + size - self.size)
        release_freed_memory()
        return self._used() + size <= self.size

    def could_free(self, size: float) -> bool:
        """As `has_room`, but the cache is left as it is."""
        return not self.is_shared or self._used() - stages.cached_bytes() + size <= self.size

    def _used(self) -> int:
        server = psutil.Process()
        if time.monotonic() - self._workers[1] > _WORKERS_FRESH_SECONDS:
            self._workers = sum(map(resident_bytes, server.children())), time.monotonic()
        return resident_bytes(server) + self._workers[0]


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
