"""Pairs the steps of two recordings of one thing, by dynamic time warping (DTW)."""

import numpy as np
from scipy.spatial.distance import cdist

from esncore.arrays import Array
from esncore.models.sequences import read_sequences
from esncore.numerics.kernel.compiling import compiled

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
    path = np.full((len(a) + len(b), 2), -1, np.intp)
    _trace_cheapest_path(cdist(a, b), path)
    i, j = path[path[:, 0] >= 0][::-1].T
    return i, j


@compiled
def _trace_cheapest_path(costs: Array, path: Array) -> None:
    """Sum up `costs` in place, and fill `path` from the last cell back to the first.

    librosa's DTW gives the same path, but takes seconds to compile and is too slow for a drag.
    """
    n_rows, n_columns = costs.shape
    for j in range(1, n_columns):
        costs[0, j] += costs[0, j - 1]
    for i in range(1, n_rows):
        above, row = costs[i - 1], costs[i]
        row[0] = total = row[0] + above[0]
        for j in range(1, n_columns):
            row[j] = total = row[j] + min(total, min(above[j - 1], above[j]))
    i, j = n_rows - 1, n_columns - 1
    for step in range(len(path)):
        path[step, 0], path[step, 1] = i, j
        if i == 0 and j == 0:
            return
        if i and j and costs[i - 1, j - 1] <= min(costs[i, j - 1], costs[i - 1, j]):
            i, j = i - 1, j - 1
        elif i == 0 or (j and costs[i, j - 1] <= costs[i - 1, j]):
            j -= 1
        else:
            i -= 1
