"""Figures in the JSON form that plotly.js reads, with arrays as base64."""

import base64
from typing import Any

import numpy as np


def encode(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: encode(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [encode(part) for part in value]
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        return value
    if value.dtype.kind not in "iuf" or value.size < 32:
        return value.tolist()
    packed = value if value.dtype == np.uint8 else value.astype(_float_type(value))
    return {
        "dtype": packed.dtype.str[1:],
        "bdata": base64.b64encode(packed.tobytes()).decode(),
        "shape": ",".join(map(str, value.shape)),
    }


def _float_type(values: np.ndarray[Any, Any]) -> str:
    """float32, unless the values vary too little for their size to survive it."""
    finite = values[np.isfinite(values)]
    if finite.size == 0:
        return "<f4"
    size = float(np.abs(finite).max())
    return "<f4" if size < 1e30 and size <= 1e3 * float(np.ptp(finite)) else "<f8"
