"""Checks on a hidden state associator and its recall. Each returns a diagnosis or None."""

from collections.abc import Mapping

import numpy as np

from esncore.association import RECURRENCE, Recall
from esncore.experiments.experiment import Diagnosis


def drowned_out(shares: Mapping[str, float], control: str, remedy: str) -> Diagnosis | None:
    """`shares`: the associator's `shares_`. Drowned is under a sixth of an equal share."""
    modalities = {name: share for name, share in shares.items() if name != RECURRENCE}
    weakest = min(modalities, key=modalities.__getitem__)
    if modalities[weakest] * len(modalities) >= 1 / 6:
        return None
    message = (
        f"The {weakest} is drowned out, with {modalities[weakest]:.1%} of the activation: {remedy}."
    )
    return Diagnosis("drowned_out", message, control)


def diverging(
    first_error: float, last_error: float, what: str, control: str, remedy: str
) -> Diagnosis | None:
    """Errors after the first and the last pass, as shares of the error of predicting the mean."""
    if last_error <= max(1, 1.5 * first_error):
        return None
    message = (
        f"Recall of the {what} diverges: feedback amplifies its error "
        f"{last_error / first_error:,.1f}-fold, so {remedy}."
    )
    return Diagnosis("diverging", message, control)


def not_settled(recall: Recall, what: str, control: str, remedy: str) -> Diagnosis | None:
    if recall.settled:
        return None
    moving = np.count_nonzero(~recall.sample_settled)
    message = (
        f"Recall of the {what} has not settled after {len(recall.residuals)} passes for "
        f"{moving} of {len(recall.sample_settled)} samples: {remedy}."
    )
    return Diagnosis("not_settled", message, control)
