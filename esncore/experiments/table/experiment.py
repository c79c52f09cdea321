"""Hidden state association between two groups of columns of the user's own table."""

from copy import copy
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.experiments.experiment import Diagnosis, Experiment, Metric
from esncore.experiments.shared import association_checks, diagnoses
from esncore.experiments.stages import stage
from esncore.experiments.table.data import groups
from esncore.experiments.table.settings import Settings
from esncore.models.association import HiddenStateAssociator

OTHER = {"a": "b", "b": "a"}


@stage
def _with_inputs(s: Settings) -> HiddenStateAssociator:
    model = HiddenStateAssociator(s.n_units, input_scale=s.input_scale, random_state=s.seed)
    return model.fit_inputs(groups(s).train)


@stage
def associator(s: Settings) -> HiddenStateAssociator:
    model: HiddenStateAssociator = copy(_with_inputs(s))
    model.set_params(balance={"a": s.balance, "b": 1 - s.balance}, alpha=s.alpha or None)
    return model.fit_readouts(groups(s).train)


@stage
def recalled(s: Settings, group: str) -> tuple[Array, Diagnosis | None]:
    """The held-out rows of one group from those of the other, and whether that failed to settle."""
    given = OTHER[group]
    recall = associator(s).recall({given: groups(s).test[given]}, keep_path=False)
    what = f"group {group.upper()}"
    moving = association_checks.not_settled(recall, what, "alpha", "raise the readout ridge")
    return recall.estimates[group], moving


@stage
def linear_estimate(s: Settings, group: str) -> Array:
    """The same by least squares, to show what the hidden layer adds."""
    data = groups(s)
    given, wanted = data.train[OTHER[group]], data.train[group]
    mean, spread = given.mean(axis=0), given.std(axis=0)
    weights = np.linalg.lstsq((given - mean) / spread, wanted - wanted.mean(axis=0))[0]
    return np.asarray((data.test[OTHER[group]] - mean) / spread @ weights + wanted.mean(axis=0))


def arrays(s: Settings) -> dict[str, Array]:
    return groups(s).test | {f"{group}_estimate": recalled(s, group)[0] for group in OTHER}


def features(s: Settings) -> dict[str, Array]:
    model, test = associator(s), groups(s).test
    return {f"hidden_from_{group}": model.transform({group: test[group]}) for group in OTHER}


def curves(s: Settings) -> dict[str, dict[str, Array]]:
    """Each column's error, as a share of that of predicting its mean."""
    data = groups(s)

    def shares(estimates: dict[str, Array]) -> Array:
        return np.concatenate([np.divide(*data.column_errors(g, estimates[g])) for g in OTHER])

    columns = {
        "column": np.array(data.names["a"] + data.names["b"]),
        "group": np.array([group for group in OTHER for _ in data.names[group]]),
        "error": shares({group: recalled(s, group)[0] for group in OTHER}),
        "error_linear": shares({group: linear_estimate(s, group) for group in OTHER}),
    }
    return {"columns": columns}


def models(s: Settings) -> dict[str, Any]:
    return {"associator": associator(s)}


def measure(s: Settings) -> dict[str, float]:
    data = groups(s)
    return {f"error_{group}": data.error(group, recalled(s, group)[0]) for group in "ba"} | {
        f"error_{group}_linear": data.error(group, linear_estimate(s, group)) for group in "ba"
    }


def diagnose(s: Settings) -> tuple[Diagnosis, ...]:
    checks, metrics = [groups(s).marker], measure(s)
    for group in "ba":
        error, what = metrics[f"error_{group}"], f"estimate of {group.upper()}"
        remedy = "raise the readout ridge, or pick columns that depend on each other"
        checks += [recalled(s, group)[1], diagnoses.worse_than_mean(error, what, "alpha", remedy)]
    shares = {f"group {group.upper()}": share for group, share in associator(s).shares_.items()}
    checks.append(association_checks.drowned_out(shares, "balance", "move the share of A"))
    return diagnoses.found(*checks)


_SCALE = "on held-out rows: 0 is perfect, 1 is predicting the mean."
EXPERIMENT = Experiment(
    "table",
    "One network learns two groups of your columns, and recalls each from the other.",
    Settings,
    measure,
    {
        "error_b": Metric("B from A", f"The error of group B recalled from A, {_SCALE}"),
        "error_a": Metric("A from B", f"The error of group A recalled from B, {_SCALE}"),
        "error_b_linear": Metric("B from A, linear", "The same error for linear regression."),
        "error_a_linear": Metric("A from B, linear", "The same error for linear regression."),
    },
    diagnose=diagnose,
    arrays=arrays,
    features=features,
    curves=curves,
    models=models,
)
