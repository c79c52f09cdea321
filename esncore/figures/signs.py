"""Keeps features from flipping over between one frame of a drag and the next.

A feature's sign is arbitrary, and every fixed rule for it flips somewhere along a slider.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

import numpy as np

from esncore.arrays import Array

_last_frame: ContextVar[list[Array] | None] = ContextVar("last_frame", default=None)


@contextmanager
def following(last_frame: list[Array]) -> Iterator[None]:
    """Draw one plot after what `last_frame` holds of it, and leave this frame there."""
    token = _last_frame.set(last_frame)
    try:
        yield
    finally:
        _last_frame.reset(token)


def steady(features: Array) -> Array:
    """(n, ...) features, each with the sign that makes it most like its last frame."""
    if (last := _last_frame.get()) is None:
        return features
    if last and last[0].shape == features.shape:
        overlap = (last[0] * features).sum(axis=tuple(range(1, features.ndim)), keepdims=True)
        features = np.where(overlap < 0, -features, features)
    last[:] = [features]
    return features
