"""One random stream for each named draw, so that changing one draw leaves the others alone."""

import zlib

import numpy as np


def stream(seed: int, name: str) -> np.random.Generator:
    """The generator for the draw called `name`; the same in every process."""
    return np.random.default_rng([seed, zlib.crc32(name.encode())])
