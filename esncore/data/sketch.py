"""Turns pen strokes into an image that was prepared as MNIST's were."""

from collections.abc import Sequence

import numpy as np

from esncore.arrays import Array

SIDE = 28
BOX = 20
PEN_RADIUS = 1.25  # pixels; gives about MNIST's amount of ink

_PIXELS = np.stack(np.meshgrid(np.arange(SIDE), np.arange(SIDE)), axis=-1).reshape(-1, 2)


def strokes_to_image(strokes: Sequence[Sequence[tuple[float, float]]]) -> Array:
    """Strokes of (x, y), y downwards -> (784,) float32 with ink at 1.

    The drawing is cropped, scaled to fit 20 pixels, and centred on its centre of mass.
    """
    lines = [np.array([*stroke, stroke[-1]], float) for stroke in strokes if len(stroke)]
    if not lines:
        raise ValueError("The drawing is empty; draw a digit first.")
    segments = np.concatenate([np.stack([line[:-1], line[1:]], axis=1) for line in lines])
    low, high = segments.min(axis=(0, 1)), segments.max(axis=(0, 1))
    scale = (BOX - 1 - 2 * PEN_RADIUS) / ((high - low).max() or 1)
    segments = (segments - (low + high) / 2) * scale + SIDE / 2
    centre = np.average(_PIXELS, axis=0, weights=_ink(segments))
    return _ink(segments + SIDE / 2 - centre).astype(np.float32)


def _ink(segments: Array) -> Array:
    """Each pixel's cover by a round pen, from its distance to the nearest segment."""
    along = segments[:, 1] - segments[:, 0]
    offsets = _PIXELS[:, None] - segments[:, 0]
    reach = np.clip(np.vecdot(offsets, along) / (np.vecdot(along, along) + 1e-12), 0, 1)
    distance = np.linalg.norm(offsets - reach[..., None] * along, axis=-1).min(axis=1)
    ink: Array = np.clip(PEN_RADIUS + 0.5 - distance, 0, 1)
    return ink
