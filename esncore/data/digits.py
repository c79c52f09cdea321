"""The shipped handwritten digits.

Each set is shuffled so that every run of 100 images holds each digit ten times: slice it to split
it. The arrays are loaded once and shared, so they are read-only.
"""

from functools import cache

import numpy as np

from esncore.arrays import Array
from esncore.paths import ASSETS


def load_usps() -> tuple[Array, Array]:
    """USPS images (11000, 16, 16), float32 with ink at 1 and the top row first, and labels."""
    usps = _load("usps")
    return usps["images"], usps["labels"]


def load_mnist_map() -> tuple[Array, Array, Array]:
    """MNIST images (2000, 784), float32 with ink at 1, labels, and t-SNE positions in [-1, 1]."""
    mnist = _load("mnist")
    return mnist["images"], mnist["labels"], mnist["positions"]


@cache
def _load(name: str) -> dict[str, Array]:
    with np.load(ASSETS / f"{name}.npz") as file:
        arrays = dict(file)
    arrays["images"] = np.ascontiguousarray(arrays["images"] / np.float32(255))
    arrays["labels"] = arrays["labels"].astype(np.int64)
    for array in arrays.values():
        array.setflags(write=False)
    return arrays
