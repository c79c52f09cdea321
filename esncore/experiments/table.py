"""Hidden state association between two groups of columns of the user's own table."""

from copy import copy
from dataclasses import dataclass
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.association import HiddenStateAssociator
from esncore.experiments import association_checks, diagnoses
from esncore.experiments.experiment import Diagnosis, Experiment, Metric, Result
from esncore.experiments.stages import stage
from esncore.experiments.table_data import groups
from esncore.experiments.table_settings import Settings as Settings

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


@dataclass(frozen=True)
class TableResult(Result[Settings]):
    def arrays(self) -> dict[str, Array]:
        s = self.settings
        return groups(s).test | {f"{group}_estimate": recalled(s, group)[0] for group in OTHER}

    def features(self) -> dict[str, Array]:
        model, test = associator(self.settings), groups(self.settings).test
        return {f"hidden_from_{group}": model.transform({group: test[group]}) for group in OTHER}

    def curves(self) -> dict[str, dict[str, Array]]:
        """Each column's error, as a share of that of predicting its mean."""
        s, data = self.settings, groups(self.settings)

        def shares(estimates: dict[str, Array]) -> Array:
            return np.concatenate([np.divide(*data.column_errors(g, estimates[g])) for g in OTHER])

        columns = {
            "column": np.array(data.names["a"] + data.names["b"]),
            "group": np.array([group for group in OTHER for _ in data.names[group]]),
            "error": shares({group: recalled(s, group)[0] for group in OTHER}),
            "error_linear": shares({group: linear_estimate(s, group) for group in OTHER}),
        }
        return {"columns": columns}

    def models(self) -> dict[str, Any]:
        return {"associator": associator(self.settings)}


def run(s: Settings) -> TableResult:
    data, metrics = groups(s), {}
    checks = [data.marker]
    for group in ("b", "a"):
        estimate, moving = recalled(s, group)
        metrics[f"error_{group}"] = error = data.error(group, estimate)
        what = f"estimate of {group.upper()}"
        remedy = "raise the readout ridge, or pick columns that depend on each other"
        checks += [moving, diagnoses.worse_than_mean(error, what, "alpha", remedy)]
    for group in ("b", "a"):
        metrics[f"error_{group}_linear"] = data.error(group, linear_estimate(s, group))
    shares = {f"group {group.upper()}": share for group, share in associator(s).shares_.items()}
    checks.append(association_checks.drowned_out(shares, "balance", "move the share of A"))
    return TableResult(s, metrics, diagnoses.found(*checks))


_SCALE = "on held-out rows: 0 is perfect, 1 is predicting the mean."
EXPERIMENT = Experiment(
    "table",
    "One network learns two groups of your columns, and recalls each from the other.",
    Settings,
    run,
    {
        "error_b": Metric("B from A", f"The error of group B recalled from A, {_SCALE}"),
        "error_a": Metric("A from B", f"The error of group A recalled from B, {_SCALE}"),
        "error_b_linear": Metric("B from A, linear", "The same error for linear regression."),
        "error_a_linear": Metric("A from B, linear", "The same error for linear regression."),
    },
)
