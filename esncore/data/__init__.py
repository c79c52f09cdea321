"""Signals, distortions, the shipped data, and readers for users' files."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from esncore.data.readers.audio import read_audio as read_audio
    from esncore.data.readers.series import read_series as read_series

# Loaded on first use, so that importing a sibling module costs neither pandas nor FFmpeg.
_HOMES = {"read_audio": "esncore.data.readers.audio", "read_series": "esncore.data.readers.series"}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'esncore.data' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
