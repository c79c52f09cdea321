"""Many frames in little room: whatever they share is stored once, and the rest is compressed."""

import base64
import gzip
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import orjson

from esncore.board.parts import Part, part
from esncore.publish.grid import Axis

# A reference to anything shorter would save little.
_SHARED_FROM_BYTES = 120
_ABSENT = -1


def packed(content: bytes) -> str:
    """Text that can stand in a script, which is all that a page on the disk may load."""
    return base64.b64encode(gzip.compress(content, 6, mtime=0)).decode()


class Store:
    """Numbered JSON values. `{"$ref": n}` stands for value n, and `{"$file": …}` for bytes."""

    def __init__(self) -> None:
        self._values: list[Any] = []
        self._numbers: dict[bytes | str, int] = {}

    @property
    def size(self) -> int:
        return len(self._values)

    def add_all(self, parts: Mapping[str, Part]) -> dict[str, int]:
        for each in parts.values():
            if each.digest not in self._numbers:
                file = each.is_binary and {"$file": base64.b64encode(each.body).decode()}
                self._numbers[each.digest] = self._number(
                    file or self._shared(orjson.loads(each.body))
                )
        return {name: self._numbers[each.digest] for name, each in parts.items()}

    def packed(self, start: int, end: int | None = None, **more: Any) -> str:
        return packed(orjson.dumps({"values": self._values[start:end], **more}))

    def _number(self, value: Any) -> int:
        key = part(value).digest.encode()
        if key not in self._numbers:
            self._numbers[key] = len(self._values)
            self._values.append(value)
        return self._numbers[key]

    def _shared(self, value: Any) -> Any:
        """The value, with a reference in place of each long thing inside it."""

        def inner(item: Any) -> Any:
            if len(orjson.dumps(item)) < _SHARED_FROM_BYTES:
                return item
            return {"$ref": self._number(self._shared(item))}

        if isinstance(value, dict):
            return {key: inner(item) for key, item in value.items()}
        if isinstance(value, list) and any(isinstance(item, dict) for item in value[:2]):
            return [*map(inner, value)]
        return value


def tabulated(frames: Sequence[Mapping[str, int]], axes: Sequence[Axis]) -> dict[str, Any]:
    """For each part, its number at every point of those axes that it depends on."""
    tables = {}
    for name in sorted({name for frame in frames for name in frame}):
        cells = np.reshape(
            [frame.get(name, _ABSENT) for frame in frames], [len(a.values) for a in axes]
        )
        matters = [bool(np.diff(cells, axis=i).any()) for i in range(len(axes))]
        kept = cells[tuple(slice(None) if each else 0 for each in matters)]
        names = [axis.name for axis, each in zip(axes, matters, strict=True) if each]
        tables[name] = {"axes": names, "cells": np.ravel(kept).tolist()}
    return tables
