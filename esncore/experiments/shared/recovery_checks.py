"""The diagnoses of a recovery: of its reservoir, and of its features and readout."""

from typing import NamedTuple

import numpy as np

from esncore.arrays import Array
from esncore.dynamics import activations, remaining_distance, runs_from_two_starts
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import diagnoses
from esncore.experiments.shared.recovery import Comparison
from esncore.models.invariance import InvariantFeatures
from esncore.models.reservoir import Reservoir


class Remedy(NamedTuple):
    control: str
    advice: str


def check_reservoir(reservoir: Reservoir, u: Array) -> tuple[Diagnosis, ...]:
    """Whether the units saturate, or fail to forget, on one (T, D) input."""
    states, distances = runs_from_two_starts(reservoir, u[:200])
    share = diagnoses.saturated_share(activations(reservoir, states))
    radius = reservoir.spectral_radius
    remembers = diagnoses.not_forgetting(distances[-1], radius)
    if remembers:  # a slow reservoir may only need longer
        remembers = diagnoses.not_forgetting(remaining_distance(reservoir, u[:3000]), radius)
    cause = strongest_drive(reservoir, u[:200], states)
    return diagnoses.found(diagnoses.saturated(share, cause), remembers)


def strongest_drive(reservoir: Reservoir, u: Array, states: Array) -> str:
    """The setting that scales the largest of the terms inside tanh."""
    terms = {
        "input_scale": reservoir.input_weights_ @ u.T,
        "spectral_radius": reservoir.weights_ @ states.T,
        "bias_scale": reservoir.bias_,
    }
    return max(terms, key=lambda name: np.abs(terms[name]).mean())


def check_readout(
    found: Comparison, n_features: int, remedy: Remedy, untrained: str | None = None
) -> list[Diagnosis]:
    """`remedy` is the experiment's own against overfitting.

    `untrained` names a setting that takes the test outside the training conditions.
    """
    test, train = found.metrics(n_features)["nrmse"], float(found.train_errors[:n_features][-1])
    control, advice = remedy
    if untrained:
        control = untrained
        advice = f"bring the {untrained.replace('_', ' ')} back to what it was trained on"
    elif fewer_features_help(found, n_features):
        control, advice = "n_features", f"use fewer features, or {advice}"
    checks = diagnoses.found(
        too_few_steps(found.features),
        diagnoses.rank_deficient(found.features.rank_, n_features),
        # Outside the training conditions, a gap to the training error is to be expected.
        None if untrained else diagnoses.overfitting(train**2, test**2, control, advice),
        diagnoses.worse_than_mean(test, "reconstruction", control, advice),
    )
    return list(checks)


def fewer_features_help(found: Comparison, n_features: int) -> bool:
    """Falling back to about the mean does not count as help."""
    errors = found.errors["invariant"][:n_features]
    return bool(errors.min() < 0.9 * min(errors[-1], 1))


def too_few_steps(features: InvariantFeatures) -> Diagnosis | None:
    if features.has_enough_steps_:
        return None
    message = (
        f"{features.n_samples_seen_:,} training steps are too few for {features.rank_} "
        "independent units, so features can look invariant by chance and get no score: "
        "use fewer units."
    )
    return Diagnosis("too_few_steps", message, "n_units")


def untrained_condition(settings: BaseSettings) -> str | None:
    """The first setting, if any, that makes the held-out data differ in kind from the training."""
    values = vars(settings)
    if values["test_distortion"] not in ("same", values["distortion"]):
        return "test_distortion"
    return next((n for n in ("test_frequency", "test_strength") if values.get(n, 1) != 1), None)
