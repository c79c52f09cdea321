"""The paper's open question: do pairs of different writers' digits work too?

Each pairing gives features of the single reservoir. Linear discriminant analysis then names
each distorted held-out digit from those features at three of its columns.
"""

from functools import partial
from typing import Any

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data.digits import load_usps
from esncore.experiments.digits import strips
from esncore.experiments.digits.networks import reservoir, steps_used
from esncore.experiments.digits.settings import Settings
from esncore.experiments.stages import stage
from esncore.models.invariance import InvariantFeatures
from esncore.numerics import whitening
from esncore.numerics.parallel import side_by_side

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
    return x.reshape(-1, strips.SIZE, x.shape[1]).take(_COLUMNS, axis=1)


@stage
def accuracies(s: Settings) -> dict[str, Array]:
    """`n_features`, and the share recognised for "same_digit", "other_writer", "slow" and "pca"."""
    groups, run, used = strips.training_digits(s), reservoir(s).transform, steps_used(s)

    def learn(index: int) -> tuple[Array, dict[str, InvariantFeatures]]:
        first, second = strips.training_pair(s, index)
        others, draw = other_writers(groups[index]), f"other writers {index}"
        other = strips.make_strip(s, others, draw, s.distortion, s.strength)
        x = run(first.input)
        warm = x[strips.WASHOUT :]

        def fit(a: Array, b: Array) -> InvariantFeatures:
            return InvariantFeatures.for_readout(a[used], b[used])

        return _at_columns(x), {
            "same_digit": fit(warm, run(second.input)[strips.WASHOUT :]),
            "other_writer": fit(warm, run(other.input)[strips.WASHOUT :]),
            "slow": fit(warm[:-1], warm[1:]),
        }

    samples: list[Array] = []
    fits: dict[str, InvariantFeatures] = {}
    for sample, more in strips.over_training(s, "Pairing digits", learn):
        samples.append(sample)
        fits = {name: fits[name].merged(fit) for name, fit in more.items()} if fits else more
    counts = np.array([count for count in COUNTS if count <= s.n_units])
    known, new = np.concatenate(samples), _at_columns(run(strips.held_out_strip(s).input))
    labels = load_usps()[1]
    known_labels = labels[np.concatenate(groups)[: len(known)]]

    def curve(name: str) -> Array:
        progress.report("Recognising digits")
        if name == "pca":
            directions = whitening.principal_directions(fits["same_digit"].moments_)
        else:
            directions = fits[name].components_
        a, b = (_features(x, directions[: counts[-1]]) for x in (known, new))
        guesses = nested_guesses(a, known_labels, b, len(_COLUMNS) * counts)
        return np.asarray((guesses == labels[strips.held_out_digits(s)]).mean(axis=1))

    names = [*fits, "pca"]
    curves = side_by_side(*(partial(curve, name) for name in names))
    return {"n_features": counts, **dict(zip(names, curves, strict=True))}


def _features(samples: Array, directions: Array) -> Array:
    """(digits, 3 K): feature 1 at each of the columns, then feature 2, and so on."""
    y = samples.reshape(-1, samples.shape[2]) @ directions.T
    return y.reshape(len(samples), len(_COLUMNS), -1).swapaxes(1, 2).reshape(len(samples), -1)


def nested_guesses(known: Array, labels: Array, new: Array, widths: Array) -> Array:
    """(widths, new rows): linear discriminant analysis on the first few columns, for each width.

    One whitening serves every width, where scikit-learn's would be fitted anew for each.
    """
    classes, places, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    centre = known.mean(axis=0)
    means = np.array([known[places == place].mean(axis=0) for place in range(len(classes))])
    within = known - means[places]
    white = whitening.decorrelate_in_order(within.T @ within / len(known))
    means, new = (means - centre) @ white.T, (new - centre) @ white.T
    scores = (
        new[:, :width] @ means[:, :width].T - np.square(means[:, :width]).sum(axis=1) / 2
        for width in widths
    )
    return np.array([classes[(each + np.log(sizes)).argmax(axis=1)] for each in scores])
