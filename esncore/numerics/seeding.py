"""One random stream for each named draw, so that changing one draw leaves the others alone."""

import zlib
from numbers import Integral
from typing import Any

import numpy as np


def stream(seed: int, name: str) -> np.random.Generator:
    """The generator for the draw called `name`; the same in every process."""
    return np.random.default_rng([seed, zlib.crc32(name.encode())])


def as_seed(random_state: Any) -> int:
    """An estimator's `random_state` as a seed: the number itself, or a new draw."""
    if isinstance(random_state, Integral):
        return int(random_state)
    return int.from_bytes((random_state or np.random.default_rng()).bytes(8))
