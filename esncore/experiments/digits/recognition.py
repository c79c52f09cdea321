"""The paper's open question: do pairs of different writers' digits work too?

Each pairing gives features of the single reservoir. Linear discriminant analysis then names
each distorted held-out digit from those features at three of its columns.
"""

from typing import Any

import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from esncore import progress
from esncore.arrays import Array
from esncore.data.digits import load_usps
from esncore.experiments.digits import strips
from esncore.experiments.digits.networks import reservoir
from esncore.experiments.digits.settings import Settings
from esncore.experiments.stages import stage
from esncore.models.invariance import InvariantFeatures
from esncore.numerics import whitening

COUNTS = (1, 2, 3, 5, 8, 12, 20, 30, 50)
_COLUMNS = [7, 11, 15]
# Chosen on the validation digits. Telling classes apart needs more nonlinearity than the paper's
# reservoir has.
TUNED: dict[str, Any] = {
    "spectral_radius": 0.9,
    "leak_rate": 0.5,
    "input_scale": 0.2,
    "bias_scale": 0.8,
    "n_units": 500,
    "n_train": 3000,
}


def other_writers(digits: Array) -> Array:
    """For each digit, the next one here of the same class.

    USPS does not name its writers, so this is another sample and almost surely another hand.
    """
    labels, others = load_usps()[1][digits], digits.copy()
    for label in np.unique(labels):
        others[labels == label] = np.roll(digits[labels == label], -1)
    return others


def _at_columns(x: Array) -> Array:
    return x.reshape(-1, strips.SIZE, x.shape[1])[:, _COLUMNS]


@stage
def accuracies(s: Settings) -> dict[str, Array]:
    """`n_features`, and the share recognised for "same_digit", "other_writer", "slow" and "pca"."""
    fits = {pairing: InvariantFeatures() for pairing in ("same_digit", "other_writer", "slow")}
    groups, run = strips.training_digits(s), reservoir(s).transform
    samples: list[Array] = []
    for digits, (first, second) in zip(
        groups, strips.training_pairs(s, "Pairing digits"), strict=True
    ):
        draw = f"other writers {len(samples)}"
        other = strips.make_strip(s, other_writers(digits), draw, s.distortion, s.strength)
        x = run(first.input)
        samples.append(_at_columns(x))
        warm = x[strips.WASHOUT :]
        fits["same_digit"].partial_fit(warm, run(second.input)[strips.WASHOUT :])
        fits["other_writer"].partial_fit(warm, run(other.input)[strips.WASHOUT :])
        fits["slow"].partial_fit(warm[:-1], warm[1:])
    counts = [count for count in COUNTS if count <= s.n_units]
    principal = whitening.principal_directions(fits["same_digit"].moments_)[: counts[-1]].copy()
    bases = {pairing: fits.pop(pairing).components_[: counts[-1]].copy() for pairing in list(fits)}
    bases["pca"] = principal

    labels = load_usps()[1]
    train_labels, test_labels = labels[np.concatenate(groups)], labels[strips.held_out_digits(s)]
    test = _at_columns(run(strips.held_out_strip(s).input))

    def curve(directions: Array) -> Array:
        progress.report("Recognising digits")
        known, new = np.concatenate([x @ directions.T for x in samples]), test @ directions.T
        shares = []
        for count in counts:
            a, b = (y[:, :, :count].reshape(len(y), -1) for y in (known, new))
            shares.append(LinearDiscriminantAnalysis().fit(a, train_labels).score(b, test_labels))
        return np.array(shares)

    return {"n_features": np.array(counts)} | {name: curve(rows) for name, rows in bases.items()}
