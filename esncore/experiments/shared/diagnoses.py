"""Checks that several experiments make on a run. Each returns a diagnosis or None."""

import numpy as np

from esncore.arrays import Array
from esncore.experiments.experiment import Diagnosis


def found(*checks: Diagnosis | None) -> tuple[Diagnosis, ...]:
    return tuple(check for check in checks if check)


def saturated_share(activity: Array) -> float:
    """The share of values in the flat ends of tanh, where its slope is under 0.1."""
    return float(np.mean(np.abs(activity) > 0.95))


def saturated(share: float, control: str = "input_scale") -> Diagnosis | None:
    if share < 0.5:
        return None
    message = (
        f"The units spend {share:.0%} of the time pinned at ±1, where they lose detail: "
        f"lower the {control.replace('_', ' ')}."
    )
    return Diagnosis("saturated", message, control)


def not_forgetting(remaining: float, spectral_radius: float) -> Diagnosis | None:
    """`remaining`: the share of the distance between two start states left at the end.

    Below radius 1 it is only slow to forget, which may be just what a slow signal needs.
    """
    if remaining < 0.01 or spectral_radius < 1:
        return None
    message = (
        "The reservoir does not forget its start state, so the same input can give different "
        "answers: lower the spectral radius below 1."
    )
    return Diagnosis("not_forgetting", message, "spectral_radius")


def rank_deficient(rank: int, n_features: int) -> Diagnosis | None:
    if rank >= n_features:
        return None
    message = (
        f"The states span only {rank} independent directions, so {rank} features are used "
        f"instead of {n_features}: lower the feature count."
    )
    return Diagnosis("rank_deficient", message, "n_features")


def overfitting(train: float, test: float, control: str, remedy: str) -> Diagnosis | None:
    """Errors are mean squared errors as a share of the error of predicting the mean."""
    if test < 0.25 or test < 4 * train:
        return None
    message = f"The fit is far better on training data than on held-out data: {remedy}."
    return Diagnosis("overfitting", message, control)


def worse_than_mean(error: float, what: str, control: str, remedy: str) -> Diagnosis | None:
    """`error`: the held-out error as a share of the error of predicting the mean."""
    if error <= 1:
        return None
    message = f"The {what} is worse than always predicting the mean: {remedy}."
    return Diagnosis("worse_than_mean", message, control)
