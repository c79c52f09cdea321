"""Pairs the steps of two recordings of one thing, by dynamic time warping (DTW)."""

import numpy as np

from esncore.arrays import Array
from esncore.data.lazy_librosa import load_librosa
from esncore.models.sequences import read_sequences

MAX_CELLS = 25_000_000


def align_steps(first: Array, second: Array) -> tuple[Array, Array]:
    """Indices (i, j) for which `first[i]` matches `second[j]`, from both starts to both ends.

    Each is (T,) or (T, D). To learn features that ignore the tempo, pair their states so:
    `InvariantFeatures().fit(x[i], x_tilde[j])`.
    """
    a, b = read_sequences(first).steps, read_sequences(second).steps
    if a.shape[1] != b.shape[1]:
        raise ValueError(f"The recordings have {a.shape[1]} and {b.shape[1]} channels; match them.")
    if len(a) * len(b) > MAX_CELLS:
        raise ValueError(
            f"Aligning {len(a)} steps with {len(b)} would take too much memory; "
            "cut or thin both to 5000 steps or fewer."
        )
    path = load_librosa().sequence.dtw(a.T, b.T)[1][::-1]
    return np.asarray(path[:, 0]), np.asarray(path[:, 1])
