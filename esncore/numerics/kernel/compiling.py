"""Compiles loops with numba, behind a disk cache that cannot go stale."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit

from esncore.numerics.kernel.vectors import VECTOR_BYTES


def compiled(function: Callable[..., None]) -> Any:
    """`function` as machine code that releases the GIL, cached wherever a folder is writable."""
    # numba watches only the function's own file, but names its cache files after the function.
    function.__qualname__ += f"_{_fingerprint()}"
    try:
        return njit(function, nogil=True, cache=True)
    except RuntimeError:  # no folder is writable, so each process compiles for itself
        return njit(function, nogil=True)


@cache
def _fingerprint() -> str:
    """Changes with any file of the kernel, and with the vector width."""
    sources = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
    return f"{hashlib.sha256(sources).hexdigest()[:12]}_{VECTOR_BYTES}"
