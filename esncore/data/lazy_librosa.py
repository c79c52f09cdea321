"""Imports librosa on first use, with as little compiling as it allows."""

import atexit
import os
import shutil
import tempfile
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

_lock = threading.Lock()


def load_librosa() -> Any:
    with _lock:
        return _load()


@cache
def _load() -> Any:
    librosa = import_module("librosa")
    _ensure_cache_folder(librosa.show_versions)
    if librosa.__version__.startswith("0."):
        _import_without_compiling("librosa.util.utils", "librosa.core.audio", "librosa.core.pitch")
    return librosa


def _ensure_cache_folder(function: Callable[..., Any]) -> None:
    """librosa fails to import where numba finds no cache folder, as on a read-only install."""
    numba = import_module("numba")
    try:
        numba.njit(function, cache=True)  # compiles nothing, but looks for the folder
    except RuntimeError:
        folder = tempfile.mkdtemp(prefix="esncore-numba-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        os.environ["NUMBA_CACHE_DIR"] = folder
        numba.config.reload_config()


def _import_without_compiling(*modules: str) -> None:
    """Make each ufunc of these modules compile on its first call, as it does from librosa 1.0.

    librosa 0.11 compiles seven on import, for about 20 s, and we call none of them.
    """
    numba = import_module("numba")
    eager = {name: getattr(numba, name) for name in ("guvectorize", "vectorize")}
    vars(numba).update({name: _deferred(decorator) for name, decorator in eager.items()})
    try:
        for module in modules:
            import_module(module)
    finally:
        vars(numba).update(eager)


def _deferred(decorator: Callable[..., Any]) -> Callable[..., Any]:
    def with_options(*signatures: Any, **options: Any) -> Callable[..., Any]:
        def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
            compiled = cache(lambda: decorator(*signatures, **options)(function))
            return lambda *args, **kwargs: compiled()(*args, **kwargs)

        return decorate

    return with_options
