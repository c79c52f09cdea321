"""The diagnoses of a recovery: of its reservoir, and of its features and readout."""

from esncore.arrays import Array
from esncore.dynamics import activations, remaining_distance, runs_from_two_starts
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.settings import BaseSettings
from esncore.experiments.shared import diagnoses
from esncore.experiments.shared.recovery import Comparison
from esncore.models.invariance import InvariantFeatures
from esncore.models.reservoir import Reservoir


def check_reservoir(reservoir: Reservoir, u: Array) -> tuple[Diagnosis, ...]:
    """Whether the units saturate, or fail to forget, on one (T, D) input."""
    states, distances = runs_from_two_starts(reservoir, u[:200])
    share = diagnoses.saturated_share(activations(reservoir, states))
    remembers = diagnoses.not_forgetting(distances[-1])
    if remembers:  # a slow reservoir may only need longer
        remembers = diagnoses.not_forgetting(remaining_distance(reservoir, u[:3000]))
    return diagnoses.found(diagnoses.saturated(share), remembers)


def check_readout(
    found: Comparison,
    n_features: int,
    remedy: str = "use fewer features",
    untrained: str | None = None,
) -> list[Diagnosis]:
    """`untrained` names a setting that takes the test outside the training conditions."""
    test, train = found.metrics(n_features)["nrmse"], float(found.train_errors[:n_features][-1])
    overfitting = diagnoses.overfitting(train**2, test**2, "n_features", remedy)
    control, advice = "n_features", "change the feature count or the distortion"
    if untrained:  # a gap to the training error is then expected
        overfitting, control = None, untrained
        advice = f"bring the {untrained.replace('_', ' ')} back to what it was trained on"
    checks = diagnoses.found(
        too_few_steps(found.features),
        diagnoses.rank_deficient(found.features.rank_, n_features),
        overfitting,
        diagnoses.worse_than_mean(test, "reconstruction", control, advice),
    )
    return list(checks)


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
