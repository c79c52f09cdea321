"""Measures that several studies use, and the claim that Šakėnas makes of both his tasks."""

from collections.abc import Mapping

import numpy as np

from esncore.arrays import Array
from esncore.metrics import nrmse
from esncore.scorecard.rules import TOLERANCE, near
from esncore.scorecard.study import Claim

MOST_INVARIANT = np.arange(5)
OPTIMUM = "The fewest that come within 5% of their lowest held-out error."
SMALL_SHARE = Claim(
    "share",
    "Sec. 3",
    "A small share of the features is enough",
    "10% to 35%",
    OPTIMUM,
    near(10, 35),
    "%",
)


def mismatch(y: Array, y_tilde: Array) -> Array:
    """Eq. 3 for each column, in per cent of what two unrelated features would give."""
    return np.asarray(100 * np.mean((y - y_tilde) ** 2, axis=0) / (y.var(0) + y_tilde.var(0)))


def explained(target: Array, estimate: Array) -> float:
    """The target's variance that the estimate explains, in per cent."""
    return 100 * (1 - nrmse(target, estimate) ** 2)


def optimum(errors: Array) -> int:
    """The fewest features whose error is within the tolerance of the curve's lowest."""
    return int(np.argmax(errors <= (1 + TOLERANCE) * errors.min())) + 1


def lead(errors: Mapping[str, Array], n_features: int) -> float:
    """The invariant features' error over the better of as many components or units."""
    at = {basis: curve[n_features - 1] for basis, curve in errors.items()}
    return float(at["invariant"] / min(at["pca"], at["raw"]))
