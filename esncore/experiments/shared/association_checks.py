"""Checks on a hidden state associator and its recall. Each returns a diagnosis or None."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from esncore.arrays import Array
from esncore.experiments.experiment import Diagnosis, Metric
from esncore.experiments.shared.diagnoses import found, overfitting, worse_than_mean
from esncore.models.association import RECURRENCE, HiddenStateAssociator, Recall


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


def unbalanced(associator: HiddenStateAssociator, share: str) -> Diagnosis | None:
    """`drowned_out` for an experiment with a `balancing` switch and the g setting `share`."""
    if associator.balancing:
        return drowned_out(associator.shares_, share, "even out the shares g")
    return drowned_out(associator.shares_, "balancing", "switch balancing on")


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


@dataclass(frozen=True)
class Errors:
    """One modality's NMSE: held out, after only the first pass, in training, and of the mean."""

    held_out: float
    first_pass: float
    training: float
    mean: float

    def metrics(self, name: str) -> dict[str, float]:
        return {name: self.held_out, f"{name}_mean": self.mean, f"{name}_train": self.training}


def error_metrics(name: str, label: str, help: str) -> dict[str, Metric]:
    """Describes what `Errors.metrics` gives."""
    return {
        name: Metric(f"{label} error", f"{help}, held out (NMSE)."),
        f"{name}_mean": Metric(f"{label}, guessing", "The error of always guessing the mean."),
        f"{name}_train": Metric(f"{label}, training", f"{help}, on part of the training data."),
    }


def recall_fault(errors: Errors, recall: Recall, what: str, alpha: str) -> Diagnosis | None:
    """The gravest fault of one direction. `alpha` is the setting that regularises its readout."""
    first, last, training = (
        error / (errors.mean or 1)
        for error in (errors.first_pass, errors.held_out, errors.training)
    )
    remedy = f"raise α of the {what}"
    return (
        diverging(first, last, what, alpha, remedy)
        or not_settled(recall, what, alpha, remedy)
        or overfitting(training, last, alpha, remedy)
        or worse_than_mean(last, f"recalled {what}", "balancing", "balance the modalities evenly")
    )


def residual_table(recall: Recall) -> dict[str, Array]:
    return {
        "pass": np.arange(1, len(recall.residuals) + 1),
        "mean_residual": recall.residuals.mean(axis=1),
        "largest_residual": recall.residuals.max(axis=1),
    }


def gravest_first(*checks: Diagnosis | None) -> tuple[Diagnosis, ...]:
    """The page shows the first in full, so a cause goes before its symptoms."""
    order = ["drowned_out", "diverging"]
    return tuple(sorted(found(*checks), key=lambda d: [*order, d.code].index(d.code)))
