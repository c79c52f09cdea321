"""Imports librosa on first use, also on an install where numba finds no folder for its cache."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from typing import Any


@cache
def load_librosa() -> Any:
    """The package. It imports, and compiles, each of its submodules when that is first used."""
    import librosa
    import numba

    try:
        numba.njit(librosa.show_versions, cache=True)  # only looks for a cache folder
    except RuntimeError:
        # librosa cannot be imported without one. Child processes share it by the variable.
        folder = tempfile.mkdtemp(prefix="esncore-numba-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        os.environ["NUMBA_CACHE_DIR"] = folder
        numba.config.reload_config()
    return librosa
