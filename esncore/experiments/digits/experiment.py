"""Removing a distortion from a strip of handwritten digits (Šakėnas 2010, Figs. 4 to 7)."""

from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.experiments.digits import gate, networks, strips
from esncore.experiments.digits.baseline import linear_error
from esncore.experiments.digits.checks import diagnose
from esncore.experiments.digits.model import DigitModel
from esncore.experiments.digits.settings import Settings
from esncore.experiments.experiment import Experiment, Metric
from esncore.experiments.shared import recovery

MODULE_FEATURES = 30


def plain_prediction(s: Settings) -> Array:
    """The paper's readout, also when the gate is on."""
    return networks.comparison(s).predict(networks.held_out_states(s), s.n_features)


def arrays(s: Settings) -> dict[str, Array]:
    """Row t of the target and of the prediction is the column `delay` rows before t."""
    strip = strips.held_out_strip(s)
    arrays = {
        "input": strip.input[strips.WASHOUT :],
        "target": strips.delayed(s, strip.clean),
        "prediction": plain_prediction(s),
        "model_input": strip.input,
        "model_rows": np.arange(strips.WASHOUT, len(strip.input)),
    }
    if not s.is_gated:
        return arrays
    return arrays | {
        "prediction": gate.held_out(s).prediction,
        "prediction_plain": arrays["prediction"],
        "shift_belief": gate.held_out(s).belief,
    }


def features(s: Settings) -> dict[str, Array]:
    x, found = networks.held_out_states(s), networks.comparison(s)
    features = found.models(s.n_features)["features"]
    return {"features": features.transform(x.reshape(len(x), found.group, -1)).reshape(len(x), -1)}


def curves(s: Settings) -> dict[str, dict[str, Array]]:
    return networks.comparison(s).curves()


def reservoir(s: Settings) -> Any:
    return networks.modules(s) if s.is_modular else networks.reservoir(s)


def models(s: Settings) -> dict[str, Any]:
    network = reservoir(s)
    parts = {"reservoir": network, **networks.comparison(s).models(s.n_features)}
    if s.is_gated:
        return parts | {"gate": gate.readout(s), "model": gate.model(s)}
    return parts | {"model": DigitModel(network, parts["readout"], s.delay)}


def measure(s: Settings) -> dict[str, float]:
    metrics = networks.comparison(s).metrics(s.n_features)
    if s.is_gated:
        metrics |= {"nrmse": gate.held_out(s).error, "nrmse_plain": metrics["nrmse"]}
    return recovery.with_baseline(metrics, lambda: linear_error(s))


def best(s: Settings) -> dict[str, Any]:
    """Chosen with `held_out="validation"`."""
    if s.is_modular:
        return {"n_train": 3000, "input_scale": 0.2, "n_features": 50}
    larger = {"n_train": 4000, "n_units": 1000, "n_features": 1000}
    if s.distortion != "shift":
        return larger | {"spectral_radius": 0.8, "leak_rate": 0.8, "bias_scale": 0.5}
    return larger | {"gated": True, "leak_rate": 0.35, "input_scale": 0.3, "bias_scale": 1.0}


class _Digits(Experiment[Settings]):
    def settings(self, preset: str = "paper", **changes: Any) -> Settings:
        """The paper gives a module 30 features, where the single reservoir has 200."""
        if preset == "paper" and changes.get("architecture") == "modular":
            changes = {"n_features": MODULE_FEATURES, **changes}
        return super().settings(preset, **changes)


EXPERIMENT = _Digits(
    "digits",
    "Straighten a strip of handwritten digits that jump up and down.",
    Settings,
    measure,
    recovery.METRICS
    | {"nrmse_plain": Metric("Without gate", "The error of the paper's linear readout.")},
    best,
    diagnose=diagnose,
    arrays=arrays,
    features=features,
    curves=curves,
    models=models,
    reservoir=reservoir,
    warm_up=lambda: measure(Settings()),
)
