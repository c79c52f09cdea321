"""What is amiss in a digits run."""

from esncore.experiments.digits import gate, networks, strips
from esncore.experiments.digits.settings import Settings
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.shared import diagnoses, recovery_checks
from esncore.experiments.stages import stage

_MORE_DIGITS = recovery_checks.Remedy("n_train", "use more training digits")


def diagnose(s: Settings) -> tuple[Diagnosis, ...]:
    untrained, units = recovery_checks.untrained_condition(s), networks.n_units(s)
    found = networks.comparison(s)
    checks = recovery_checks.check_readout(found, min(s.n_features, units), _MORE_DIGITS, untrained)
    if s.is_gated:  # the error that counts is then the gate's
        checks = [each for each in checks if each.code not in ("overfitting", "worse_than_mean")]
        checks += diagnoses.found(_gate_fails(s, untrained))
    return (*_check_reservoir(s), *diagnoses.found(_more_features_than_units(s)), *checks)


@stage
def _check_reservoir(s: Settings) -> tuple[Diagnosis, ...]:
    u = strips.training_pair(s, 0)[0].input
    if not s.is_modular:
        return recovery_checks.check_reservoir(networks.reservoir(s), u)
    module = networks.modules(s).reservoir_
    return recovery_checks.check_reservoir(module, u[:, networks.middle_rows(s)])


def _more_features_than_units(s: Settings) -> Diagnosis | None:
    if s.n_features <= (units := networks.n_units(s)):
        return None
    message = (
        f"{'A module' if s.is_modular else 'The reservoir'} has only {units} units, so it cannot "
        f"give {s.n_features} features: lower the feature count to {units}, or add units."
    )
    return Diagnosis("more_features_than_units", message, "n_features")


def _gate_fails(s: Settings, untrained: str | None) -> Diagnosis | None:
    control, advice = _MORE_DIGITS
    if untrained:
        control = untrained
        advice = f"bring the {untrained.replace('_', ' ')} back to what it was trained on"
    return diagnoses.worse_than_mean(gate.held_out(s).error, "gated readout", control, advice)
