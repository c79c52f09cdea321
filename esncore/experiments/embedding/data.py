"""MNIST images with their places on the t-SNE map, split into training and held-out images."""

from functools import cache

import numpy as np
from scipy.spatial import KDTree

from esncore.arrays import Array
from esncore.data.digits import load_mnist_map
from esncore.experiments.embedding.settings import Settings

TRAINING = slice(0, 1500)
TRAINING_SAMPLE = slice(0, 500)
HELD_OUT = slice(1500, 2000)
_N_VOTERS = 10


def one_hot(labels: Array | list[int]) -> Array:
    return np.eye(10, dtype=np.float32)[labels]


def modalities(s: Settings, rows: slice) -> dict[str, Array]:
    images, labels, positions = load_mnist_map()
    data = {"image": images[rows], "position": positions[rows].astype(np.float32)}
    return data | ({"label": one_hot(labels[rows])} if s.label else {})


def class_at(positions: Array) -> Array:
    """The most common class among the ten training digits nearest to each position."""
    voters = _training_places().query(positions, _N_VOTERS)[1]
    return np.asarray(one_hot(load_mnist_map()[1][TRAINING][voters]).sum(axis=1).argmax(axis=1))


@cache
def _training_places() -> KDTree:
    return KDTree(load_mnist_map()[2][TRAINING])
