"""Keeps glibc from hoarding freed memory. Other systems need no telling.

By default it gives threads heaps of their own, each of which grows to its largest job. With a
thread for every job, that is several times the memory in use.
"""

import ctypes
import platform

_M_ARENA_MAX = -8
_glibc = ctypes.CDLL("libc.so.6") if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def release_freed_memory() -> None:
    if _glibc:
        _glibc.malloc_trim(0)
