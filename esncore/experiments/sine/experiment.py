"""Recovering a sine from drifting offset and gain (Šakėnas 2010, Figs. 2 and 3).

The paper gives no noise level or lengths; we use 0.01, 3000 steps and a washout of 100.
"""

from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.data.alignment import align_steps
from esncore.experiments.experiment import Diagnosis, Experiment, Metric
from esncore.experiments.shared import recovery, recovery_checks
from esncore.experiments.sine.baseline import linear_error
from esncore.experiments.sine.data import held_out_pair
from esncore.experiments.sine.network import (
    WASHOUT,
    comparison,
    held_out_states,
    reservoir,
    reservoir_diagnoses,
)
from esncore.experiments.sine.settings import Settings
from esncore.models.reconstructor import Reconstructor


def arrays(s: Settings) -> dict[str, Array]:
    pair = held_out_pair(s)
    u = pair.first.values

    def scored(rows: Array) -> Array:
        return pair.first.align(rows)[WASHOUT:]

    return {
        "input": scored(u),
        "target": pair.driver[WASHOUT:],
        "prediction": scored(models(s)["model"].predict(u)),
        "model_input": u,
        "model_rows": scored(np.arange(len(u))[:, None])[:, 0],
    }


def features(s: Settings) -> dict[str, Array]:
    return {"features": models(s)["features"].transform(held_out_states(s)[0])}


def curves(s: Settings) -> dict[str, dict[str, Array]]:
    return comparison(s).curves()


def models(s: Settings) -> dict[str, Any]:
    parts = {"reservoir": reservoir(s), **comparison(s).models(s.n_features)}
    return parts | {"model": Reconstructor(parts["reservoir"], parts["readout"])}


def measure(s: Settings) -> dict[str, float]:
    found = recovery.with_baseline(comparison(s).metrics(s.n_features), lambda: linear_error(s))
    return found | {"nrmse_train": float(comparison(s).train_errors[: s.n_features][-1])}


def diagnose(s: Settings) -> tuple[Diagnosis, ...]:
    more_data = recovery_checks.Remedy("n_pairs", "use more training pairs")
    untrained = recovery_checks.untrained_condition(s)
    checks = recovery_checks.check_readout(comparison(s), s.n_features, more_data, untrained)
    return (*reservoir_diagnoses(s), *checks)


def best(s: Settings) -> dict[str, Any]:
    """Chosen on seeds 100 to 111, for four features."""
    names = ("spectral_radius", "leak_rate", "input_scale", "n_units", "n_pairs", "pair_lag")
    values = {
        "shift": (0.95, 0.05, 0.04, 300, 16, 0),
        "scale": (0.85, 0.4, 0.2, 100, 16, 1),
        "both": (0.6, 0.09, 0.6, 400, 24, 0),
    }
    if s.distortion not in values:
        return {"n_pairs": 16, "stride": 4}
    return dict(zip(names, values[s.distortion], strict=True)) | {"stride": 4}


EXPERIMENT = Experiment(
    "sine",
    "A random network finds a sine wave under a drift, with features that ignore the drift.",
    Settings,
    measure,
    recovery.METRICS
    | {"nrmse_train": Metric("On the example", "The error on the waves that it learned from.")},
    best,
    diagnose=diagnose,
    arrays=arrays,
    features=features,
    curves=curves,
    models=models,
    reservoir=reservoir,
    warm_up=lambda: align_steps(np.arange(3.0), np.arange(3.0)),
)
