"""The blocks of a scene. Each shows one thing at the current step; board/static/blocks.js draws it.

Values go to the browser as shares of their span, so it needs no axes.
"""

import base64
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from esncore.arrays import Array
from esncore.figures import colors

Block = dict[str, Any]
MOST_UNITS = 60
_TOP = 1000  # a height, in thousandths of its block
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)


class Line(NamedTuple):
    """A `reference` is drawn wide and pale, behind the others."""

    values: Array
    color: str
    reference: bool = False


def _bytes(values: Array, low: float, high: float) -> str:
    shares = np.clip((np.nan_to_num(values) - low) / (high - low or 1), 0, 1)
    return base64.b64encode(np.rint(254 * shares).astype(np.uint8).tobytes()).decode()


def _heights(values: Array, low: float, high: float) -> Any:
    shares = np.clip((np.nan_to_num(values) - low) / (high - low or 1), 0, 1)
    return np.rint(_TOP * shares).astype(int).tolist()


def _lines(lines: Sequence[Line], including: Sequence[float]) -> list[dict[str, Any]]:
    """A line that runs away is cut off, so that it cannot flatten its reference."""
    values = np.concatenate([including, *(line.values.ravel() for line in lines)])
    low, high = np.nanmin(values), np.nanmax(values)
    if references := [line.values.ravel() for line in lines if line.reference]:
        usual = np.concatenate([including, *references])
        bottom, top = np.nanmin(usual), np.nanmax(usual)
        low, high = max(low, 2 * bottom - top), min(high, 2 * top - bottom)
    return [
        {"heights": _heights(line.values, low, high), "color": line.color, "pale": line.reference}
        for line in lines
    ]


def units(title: str, note: str, states: Array, peak: float) -> Block:
    """(T, n) states, from -peak to peak. The units sit in a disc like a sunflower's seeds."""
    index = np.arange(states.shape[1])
    places = np.sqrt((index + 0.5) / len(index)) * np.exp(1j * _GOLDEN_ANGLE * index)
    return {
        "kind": "units",
        "title": title,
        "note": note,
        "places": np.column_stack([places.real, places.imag]).round(3).tolist(),
        "states": _bytes(states, -peak, peak),
    }


def probe(note: str, of: dict[str, str], picked: int | None = None) -> Block:
    """The trace of the unit that was clicked, in the given colour for each block of units."""
    return {"kind": "probe", "note": note, "of": of} | (
        {} if picked is None else {"picked": picked}
    )


def traces(title: str, note: str, *lines: Line, including: Sequence[float] = ()) -> Block:
    """(T,) lines with the steps from left to right."""
    return {"kind": "traces", "title": title, "note": note, "lines": _lines(lines, including)}


def strip(title: str, note: str, columns: Array, color: str) -> Block:
    """(T, rows) ink from 0 to 1, as a picture with the steps from left to right."""
    return _ink("strip", title, note, columns.T, color)


def pictures(title: str, note: str, images: Array, color: str) -> Block:
    """(T, rows, columns) ink from 0 to 1: a picture for each step, or one for all."""
    return _ink("pictures", title, note, images, color)


def _ink(kind: str, title: str, note: str, ink: Array, color: str) -> Block:
    picture = {"ink": _bytes(ink, 0, 1), "size": ink.shape[:-3:-1], "color": color}
    return {"kind": kind, "title": title, "note": note, **picture}


def vectors(
    title: str, note: str, rows: Array, color: str, truth: Array, including: Sequence[float] = ()
) -> Block:
    """(T, D): a curve for each step, or one for all, beside the (D,) true one."""
    lines = [Line(truth[None], colors.TRUTH, reference=True), Line(rows, color)]
    return {"kind": "vectors", "title": title, "note": note, "lines": _lines(lines, including)}


def places(
    title: str, note: str, path: Array, color: str, truth: Array, *, ground: str, edge: float
) -> Block:
    """A (T, 2) path and its true end, over the picture at the address `ground`, out to ±edge."""
    marks = {"path": _heights(path, -edge, edge), "truth": _heights(truth, -edge, edge)}
    return {"kind": "map", "title": title, "note": note, "color": color, "ground": ground, **marks}


def sample(states: Array, n_units: int) -> tuple[Array, str]:
    """The states of as many units as fit in a picture, and words that say how many those are."""
    shown = states[..., :MOST_UNITS]
    count = f"{n_units} unit{'s' * (n_units > 1)}"
    return shown, f"A sample: {shown.shape[-1]} of {count}" if n_units > shown.shape[-1] else count


def peak_of(states: Array) -> float:
    """The end of the colour scale: a round number just above the largest state."""
    largest = max(float(np.abs(states).max()), 1e-6)
    step = 10 ** np.floor(np.log10(largest)) / 2
    return min(float(f"{np.ceil(largest / step) * step:.2g}"), 1.0)
