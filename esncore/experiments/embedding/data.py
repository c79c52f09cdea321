"""MNIST images with their places on the t-SNE map, split into training and held-out images."""

import numpy as np

from esncore.arrays import Array
from esncore.data.digits import load_mnist_map
from esncore.experiments.embedding.settings import Settings

TRAINING = slice(0, 1500)
TRAINING_SAMPLE = slice(0, 500)
HELD_OUT = slice(1500, 2000)


def one_hot(labels: Array | list[int]) -> Array:
    return np.eye(10, dtype=np.float32)[labels]


def modalities(s: Settings, rows: slice) -> dict[str, Array]:
    images, labels, positions = load_mnist_map()
    data = {"image": images[rows], "position": positions[rows].astype(np.float32)}
    return data | ({"label": one_hot(labels[rows])} if s.label else {})
