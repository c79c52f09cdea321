"""The errors of a hidden state associator's recall, and the diagnoses that follow from them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from esncore.arrays import Array
from esncore.experiments.experiment import Diagnosis, Metric
from esncore.experiments.shared.diagnoses import found, overfitting, worse_than_mean
from esncore.models.association import RECURRENCE, HiddenStateAssociator, Recall


class Remedy(NamedTuple):
    """The setting to move, and the advice that ends a diagnosis."""

    control: str
    advice: str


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


def residual_table(recall: Recall) -> dict[str, Array]:
    return {
        "pass": np.arange(1, len(recall.residuals) + 1),
        "mean_residual": recall.residuals.mean(axis=1),
        "largest_residual": recall.residuals.max(axis=1),
    }


def weakest_modality(associator: HiddenStateAssociator) -> str | None:
    """The one that is drowned out, with under a sixth of an equal share of the activation."""
    shares = {name: share for name, share in associator.shares_.items() if name != RECURRENCE}
    weakest = min(shares, key=shares.__getitem__)
    return weakest if shares[weakest] * len(shares) < sum(shares.values()) / 6 else None


def drowned_out(what: str, share: float, remedy: Remedy) -> Diagnosis:
    message = (
        f"The input from the {what} is drowned out, with {share:.1%} of the activation: "
        f"{remedy.advice}."
    )
    return Diagnosis("drowned_out", message, remedy.control)


def _diverging(
    first_error: float, last_error: float, what: str, remedy: Remedy
) -> Diagnosis | None:
    """Errors after the first and the last pass, as shares of the error of predicting the mean."""
    if last_error <= max(1, 1.5 * first_error):
        return None
    message = (
        f"Recall of the {what} diverges: feedback amplifies its error "
        f"{last_error / first_error:,.1f}-fold, so {remedy.advice}."
    )
    return Diagnosis("diverging", message, remedy.control)


def _not_settled(recall: Recall, what: str, remedy: Remedy) -> Diagnosis | None:
    if recall.settled:
        return None
    moving = np.count_nonzero(~recall.sample_settled)
    message = (
        f"Recall of the {what} has not settled after {len(recall.residuals)} passes for "
        f"{moving} of {len(recall.sample_settled)} samples: {remedy.advice}."
    )
    return Diagnosis("not_settled", message, remedy.control)


def recall_faults(
    errors: Errors, recall: Recall, what: str, remedy_for: Callable[[str], Remedy]
) -> tuple[Diagnosis, ...]:
    """What is amiss in one direction of recall. A divergence explains all the rest."""
    first, last, training = (
        error / (errors.mean or 1)
        for error in (errors.first_pass, errors.held_out, errors.training)
    )
    if diverging := _diverging(first, last, what, remedy_for("diverging")):
        return (diverging,)
    overfit = overfitting(training, last, *remedy_for("overfitting"))
    remedy = remedy_for("overfitting" if overfit else "worse_than_mean")
    useless = worse_than_mean(last, f"estimate of the {what}", *remedy)
    return found(_not_settled(recall, what, remedy_for("not_settled")), useless or overfit)


def gravest_first(*checks: Diagnosis | None) -> tuple[Diagnosis, ...]:
    """The page shows the first in full, so a cause goes before its symptoms."""
    order = ["drowned_out", "saturated", "diverging"]
    return tuple(sorted(found(*checks), key=lambda d: [*order, d.code].index(d.code)))
