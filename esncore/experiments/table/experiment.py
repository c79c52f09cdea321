"""Hidden state association between two groups of columns of the user's own table."""

from typing import Any, ClassVar

import numpy as np

from esncore.arrays import Array
from esncore.experiments.column_map import ColumnMap, Reading
from esncore.experiments.experiment import Diagnosis, Experiment, Metric
from esncore.experiments.shared.association_advice import Controls
from esncore.experiments.shared.association_checks import Remedy
from esncore.experiments.shared.association_pipeline import Association, DraftSize, Modalities
from esncore.experiments.shared.diagnoses import found
from esncore.experiments.stages import stage
from esncore.experiments.table.data import MAX_ROWS, groups
from esncore.experiments.table.recall import GroupRecall
from esncore.experiments.table.settings import Settings
from esncore.metrics import nmse
from esncore.models.association import HiddenStateAssociator

OTHER = {"a": "b", "b": "a"}
_SAMPLE_ROWS = 100


class TableAssociation(Association[Settings]):
    recalled: ClassVar = {"b": "second group", "a": "first group"}
    controls = Controls(
        ("balance",),
        dict.fromkeys("ab", "input_scale"),
        ridge="alpha",
        no_fit=Remedy("group_b", "pick columns that depend on each other"),
    )

    def training(self, s: Settings) -> Modalities:
        return groups(s).train

    def training_sample(self, s: Settings) -> Modalities:
        train = groups(s).train
        return {group: rows[:: -(-len(rows) // _SAMPLE_ROWS)] for group, rows in train.items()}

    def held_out(self, s: Settings) -> Modalities:
        return groups(s).test

    def unfitted(self, s: Settings) -> HiddenStateAssociator:
        return HiddenStateAssociator(input_scale=s.input_scale, random_state=s.seed)

    def readout_parameters(self, s: Settings) -> dict[str, Any]:
        balance = {"a": s.balance, "b": 1 - s.balance}
        return {"balance": balance, "alpha": s.alpha or None, "rehearsals": 2}

    def draft_size(self, s: Settings) -> DraftSize:
        return DraftSize(100, 1000, MAX_ROWS, 10)

    def error(self, s: Settings, name: str, truth: Array, estimate: Array) -> float:
        """In standard deviations, so that a column's unit does not matter."""
        spread = groups(s).train[name].std(axis=0)
        return nmse(truth / spread, estimate / spread)


ASSOCIATION = TableAssociation()


def estimate(s: Settings, group: str) -> Array:
    """The held-out rows of one group, recalled from those of the other."""
    recalled: Array = ASSOCIATION.held_out_recall(s, group).estimates[group]
    return recalled


@stage
def linear_estimate(s: Settings, group: str) -> Array:
    """The same by least squares, to show what the hidden layer adds."""
    data = groups(s)
    given, wanted = data.train[OTHER[group]], data.train[group]
    mean, spread = given.mean(axis=0), given.std(axis=0)
    weights = np.linalg.lstsq((given - mean) / spread, wanted - wanted.mean(axis=0))[0]
    return np.asarray((data.test[OTHER[group]] - mean) / spread @ weights + wanted.mean(axis=0))


def arrays(s: Settings) -> dict[str, Array]:
    return groups(s).test | {f"{group}_estimate": estimate(s, group) for group in OTHER}


def features(s: Settings) -> dict[str, Array]:
    model, test = ASSOCIATION.network(s), groups(s).test
    return {f"hidden_from_{group}": model.transform({group: test[group]}) for group in OTHER}


def curves(s: Settings) -> dict[str, dict[str, Array]]:
    """Each column's error, as a share of that of its baseline."""
    data = groups(s)

    def shares(estimates: dict[str, Array]) -> Array:
        return np.concatenate([np.divide(*data.column_errors(g, estimates[g])) for g in OTHER])

    columns = {
        "column": np.array(data.names["a"] + data.names["b"]),
        "group": np.array([group for group in OTHER for _ in data.names[group]]),
        "error": shares({group: estimate(s, group) for group in OTHER}),
        "error_linear": shares({group: linear_estimate(s, group) for group in OTHER}),
    }
    return {"columns": columns}


def models(s: Settings) -> dict[str, Any]:
    return {"model": ASSOCIATION.network(s), "associator": ASSOCIATION.network(s)}


def column_maps(s: Settings) -> tuple[ColumnMap, ...]:
    names = {group: tuple(each) for group, each in groups(s).names.items()}
    return tuple(
        GroupRecall(names[given], names[wanted], Reading.of(s), given=given, wanted=wanted)
        for wanted, given in OTHER.items()
    )


def measure(s: Settings) -> dict[str, float]:
    data = groups(s)
    ASSOCIATION.all_errors(s)  # both directions at once
    return {f"error_{group}": data.error(group, estimate(s, group)) for group in "ba"} | {
        f"error_{group}_linear": data.error(group, linear_estimate(s, group)) for group in "ba"
    }


def diagnose(s: Settings) -> tuple[Diagnosis, ...]:
    return found(*groups(s).diagnoses(measure(s)), *ASSOCIATION.diagnose(s))


_SCALE = "on held-out rows. 0 is perfect, and 1 is guessing the mean or from neighbouring rows."
EXPERIMENT = Experiment(
    "table",
    "One network learns two groups of your columns, and recalls each from the other.",
    Settings,
    measure,
    {
        "error_b": Metric("Second group's error", f"Recalled from the first group, {_SCALE}"),
        "error_a": Metric("First group's error", f"Recalled from the second group, {_SCALE}"),
        "error_b_linear": Metric("Second, linear", "The same error for linear regression."),
        "error_a_linear": Metric("First, linear", "The same error for linear regression."),
    },
    diagnose=diagnose,
    arrays=arrays,
    features=features,
    curves=curves,
    models=models,
    column_maps=column_maps,
)
