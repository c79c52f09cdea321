"""The links between a scene's blocks; board/static/wiring.js draws them.

`during` is the part of each step in which a link carries its signal. Without it, it always does.
"""

from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.figures import colors

Link = dict[str, Any]
_MOST_RECURRENT_WIRES = 130
_PIXELS_PER_WEIGHT, _WIDEST = 2.2, 4.5


def _wires(source: str, target: str, ends: Array, widths: Array, **more: Any) -> Link:
    """`ends` has each wire's two units. A block that has no units has one port for all."""
    wires = np.column_stack([ends, np.minimum(widths, _WIDEST).round(2)])[widths > 0]
    return {"kind": "wires", "from": source, "to": target, "wires": wires.tolist(), **more}


def _fan(weights: Array) -> tuple[Array, Array]:
    """(n, D) weights -> each unit's index twice, and the root mean square of its weights."""
    index = np.arange(len(weights))
    return np.column_stack([index, index]), np.sqrt(np.square(weights).mean(axis=1))


def recurrent(block: str, weights: Array) -> Link:
    """The strongest of (n, n) weights. Their scale is fixed, so they thicken with the radius."""
    sizes = np.abs(weights) * (1 - np.eye(len(weights)))
    strongest = np.argsort(-sizes, axis=None, kind="stable")[:_MOST_RECURRENT_WIRES]
    targets, sources = np.unravel_index(np.sort(strongest), sizes.shape)
    widths = _PIXELS_PER_WEIGHT * sizes[targets, sources]
    return _wires(block, block, np.column_stack([sources, targets]), widths)


def fixed(source: str, target: str, weights: Array, label: str = "") -> Link:
    """(n, D) weights into the units. Even very weak ones stay in sight."""
    ends, sizes = _fan(weights)
    return _wires(
        source, target, ends, 0.4 * (sizes > 0) + np.sqrt(np.minimum(sizes, 2)), label=label
    )


def learned(source: str, target: str, weights: Array, label: str = "", **more: Any) -> Link:
    """(n, D) weights out of the units, as shares of the largest."""
    ends, sizes = _fan(weights)
    widths = 3 * sizes / (sizes.max() or 1)
    return _wires(source, target, ends, widths, label=label, color=colors.LEARNED, **more)


def band(source: str, target: str, share: float, color: str, label: str, **more: Any) -> Link:
    """A stream into a block of units, which is as wide as `share` of all such streams."""
    looks = {"share": round(share, 4), "color": color, "label": label}
    return {"kind": "band", "from": source, "to": target, **looks, **more}


def feedback(source: str, target: str, label: str, **more: Any) -> Link:
    """The way back from an output to an input, which is closed from the step `start` on."""
    return {
        "kind": "loop",
        "from": source,
        "to": target,
        "color": colors.OURS,
        "label": label,
        **more,
    }
