"""A population code: a few numbers as the activity of a grid of cells with Gaussian tuning curves.

A regression onto the numbers averages between rival answers. One onto their code gives each answer
a peak of its own, and decoding favours the highest.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from esncore.arrays import Array

MAX_CELLS = 4096
_TUNING_WIDTH = 0.75  # a tuning curve's standard deviation, in cells
_FARTHEST = 6  # tuning widths; beyond them a curve would soon underflow, which is slow


@dataclass(frozen=True)
class PopulationCode:
    """`preferred` (D, cells a side) holds the values that the cells prefer along each column.

    The network works with the activity less its `mean` (cells,), over `scale`.
    """

    preferred: Array
    mean: Array
    scale: float

    def encode(self, values: Array) -> Array:
        """(n, D) -> (n, cells). A value beyond the grid counts as its edge."""
        activity = np.full((len(values), 1), 1 / self.scale, values.dtype)
        for column, preferred in zip(values.T, self.preferred, strict=True):
            width = _TUNING_WIDTH * (preferred[1] - preferred[0]) or 1
            distance = (column.clip(preferred[0], preferred[-1])[:, None] - preferred) / width
            tuning = np.exp(-np.minimum(distance**2, _FARTHEST**2) / 2)
            activity = (activity[:, :, None] * tuning[:, None]).reshape(len(values), -1)
        activity -= self.mean / self.scale
        return activity

    def belief(self, encoded: Array) -> Array:
        """(..., cells) -> the same, as weights that sum to 1."""
        activity = np.maximum(encoded + self.mean / self.scale, 1e-4)
        activity /= activity.max(axis=-1, keepdims=True)
        activity *= np.square(np.square(activity))  # to the fifth, so low peaks hardly count
        belief: Array = activity / activity.sum(axis=-1, keepdims=True)
        return belief

    def decode(self, encoded: Array) -> Array:
        """(..., cells) -> (..., D), the mean of the belief."""
        values: Array = self.belief(encoded) @ self.cells
        return values

    @cached_property
    def cells(self) -> Array:
        """(cells, D), the values that each cell prefers."""
        return np.stack([axis.ravel() for axis in np.meshgrid(*self.preferred, indexing="ij")], 1)


def fit_code(name: str, values: Array, n_cells: int) -> PopulationCode:
    """A grid of `n_cells` a side over the values' range, whose code varies as much as they do."""
    if n_cells ** values.shape[1] > MAX_CELLS:
        raise ValueError(
            f"A grid of {n_cells} cells along each of the {values.shape[1]} columns of {name!r} "
            f"has over {MAX_CELLS} cells; give population_code fewer, or a narrower modality."
        )
    preferred = np.linspace(values.min(axis=0), values.max(axis=0), n_cells, dtype=values.dtype).T
    plain = PopulationCode(preferred, np.zeros(1, values.dtype), 1.0)
    activity = plain.encode(values)
    wanted, found = (float(np.var(each, axis=0).sum()) for each in (values, activity))
    scale = (found / wanted) ** 0.5 if wanted and found else 1.0
    return replace(plain, mean=activity.mean(axis=0), scale=scale)
