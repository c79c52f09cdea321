"""Caches each stage of an experiment on the settings that it reads, within a budget of bytes."""

import sys
import threading
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache

from esncore import progress
from esncore.data import distortions
from esncore.experiments import drafts
from esncore.experiments.settings import BaseSettings, note_read, noting_reads
from esncore.experiments.user_file import UserFile

MAX_BYTES = 300 * 2**20
_KEY_BYTES = 2048

S = TypeVar("S", bound=BaseSettings)
T = TypeVar("T")
P = ParamSpec("P")
# The call, the names of the settings that it read, and their values.
Key = tuple[Hashable, tuple[str, ...], tuple[Any, ...]]


def size_in_bytes(value: Any, seen: set[int] | None = None) -> int:
    """All the memory that `value` keeps alive, the whole of each array it has a view of."""
    seen = set() if seen is None else seen
    if id(value) in seen or callable(value):
        return 0
    seen.add(id(value))
    if isinstance(value, np.ndarray):
        is_view = isinstance(value.base, np.ndarray)
        return size_in_bytes(value.base, seen) if is_view else value.nbytes
    if hasattr(value, "memory_usage"):  # pandas counts its own
        return sys.getsizeof(value)
    parts: Any = getattr(value, "__dict__", {}).values()
    if isinstance(value, Mapping):
        parts = value.values()
    elif isinstance(value, list | tuple):
        parts = value
    return sys.getsizeof(value) + sum(size_in_bytes(part, seen) for part in parts)


_cache: LRUCache[Key, tuple[Any, int]] = LRUCache(MAX_BYTES, getsizeof=lambda e: e[1])
_lock = threading.Lock()
_under_way: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()
# By identity, since the same file may be uploaded again.
_forgotten: WeakValueDictionary[int, UserFile] = WeakValueDictionary()


def clear_cache() -> None:
    with _lock:
        _cache.clear()


def cached_bytes() -> float:
    return _cache.currsize


def evict(n_bytes: float) -> None:
    """Drop about that much of what has been unused for longest."""
    with _lock:
        left = _cache.currsize - n_bytes
        while _cache and _cache.currsize > left:
            _cache.popitem()


def forget(file: UserFile) -> None:
    """Drop all that was computed from a file, and all that is still being computed from it."""
    with _lock:
        _forgotten[id(file)] = file
        for key in [key for key in _cache if (file.name, file.digest) in key[-1]]:
            del _cache[key]


def limit_cache(max_bytes: int) -> None:
    """Empty the cache and give it another budget."""
    global _cache
    with _lock:
        _cache = LRUCache(max_bytes, getsizeof=_cache.getsizeof)


def _key(call: Hashable, names: tuple[str, ...], settings: BaseSettings) -> Key:
    values = {**vars(settings), drafts.DRAFT: drafts.in_draft_mode()}
    # A key must not keep an upload's bytes alive.
    plain = [(v.name, v.digest) if isinstance(v := values[n], UserFile) else v for n in names]
    return call, names, tuple(plain)


@contextmanager
def _acquired(lock: Any) -> Iterator[None]:
    """Like `with lock`, but the wait can be called off."""
    progress.report("")
    while not lock.acquire(timeout=0.05):
        progress.report("")
    try:
        yield
    finally:
        lock.release()


def stage(compute: Callable[Concatenate[S, P], T]) -> Callable[Concatenate[S, P], T]:
    """Cache `compute(settings, *hashable_arguments)` on only the settings that it reads.

    Reads are noted as they happen, also inside the stages that it calls, so no key can miss one.
    The result is shared between visitors: never change it, and never keep `settings` in it.
    """
    read_sets: dict[type, set[tuple[str, ...]]] = {}

    def find(call: Hashable, settings: S) -> tuple[T, tuple[str, ...]] | None:
        with _lock:
            for names in read_sets.get(type(settings), ()):
                if entry := _cache.get(_key(call, names, settings)):
                    return entry[0], names
        return None

    def make(call: Hashable, settings: S, work: Callable[[], T]) -> tuple[T, tuple[str, ...]]:
        # A class that opens one page together should compute it once.
        with _lock:
            known = sorted(set().union(*read_sets.get(type(settings), [settings.parameters()])))
            lock = _under_way.setdefault(_key(call, tuple(known), settings), threading.RLock())
        with _acquired(lock):
            if found := find(call, settings):
                return found
            with noting_reads() as reads:
                value = work()
            names = (*settings.names_read(reads), *{drafts.DRAFT} & reads)
            size = size_in_bytes(value) + _KEY_BYTES
            with _lock:
                read_sets.setdefault(type(settings), set()).add(names)
                is_unwanted = any(id(each) in _forgotten for each in vars(settings).values())
                if size <= _cache.maxsize and not is_unwanted:
                    _cache[_key(call, names, settings)] = value, size
            return value, names

    @wraps(compute)
    def cached(settings: S, /, *args: P.args, **kwargs: P.kwargs) -> T:
        call: Any = (compute, type(settings), args, tuple(kwargs.items()), distortions.n_replaced)
        with noting_reads():
            value, names = find(call, settings) or make(
                call, settings, lambda: compute(settings, *args, **kwargs)
            )
        for name in names:  # the calling stage depends on these too
            note_read(name)
        return value

    return cached
