"""The columns of a numpy file."""

import math
from tokenize import TokenError
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy

from esncore.arrays import Array
from esncore.data.readers.limits import check_table_size
from esncore.data.readers.source import UnreadableError

_REAL = "biuf"


def array_columns(file: BinaryIO) -> list[tuple[str, Array | None]]:
    """Each column's name, if it has one, and its values, if they are real numbers."""
    try:
        is_old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if is_old else npy.read_array_header_2_0)(file)
        _check(shape, dtype)
        file.seek(0)
        array = npy.read_array(file, allow_pickle=False)
    except (ValueError, SyntaxError, TokenError):
        raise UnreadableError("is not a whole npy file; save it again with numpy.save") from None
    if names := array.dtype.names:
        columns = [(name, array[name]) for name in names]
    else:
        columns = [("", column) for column in array.reshape(len(array), -1).T]
    return [(name, c.astype(np.float64) if c.dtype.kind in _REAL else None) for name, c in columns]


def _check(shape: tuple[int, ...], dtype: np.dtype[Any]) -> None:
    fields = [dtype[name] for name in dtype.names or ()]
    if dtype.hasobject or not any(field.kind in _REAL for field in fields or [dtype]):
        raise UnreadableError(f"holds {dtype.name} values; save an array of real numbers")
    if not 1 <= len(shape) <= (1 if fields else 2) or 0 in shape or any(f.shape for f in fields):
        raise UnreadableError(f"has shape {shape}; save an array of shape (steps, channels)")
    check_table_size(shape[0], max(dtype.itemsize // 16, len(fields), math.prod(shape[1:])))
