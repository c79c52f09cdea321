"""Invariant features of the user's own series (Šakėnas 2010, on any data).

The first three quarters train and the last is held out. Long series run in chunks, so time and
memory grow linearly.
"""

from copy import copy
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.data.signals import sample_at
from esncore.experiments.column_map import ColumnMap, Reading
from esncore.experiments.experiment import Diagnosis, Experiment, Metric
from esncore.experiments.shared import recovery, recovery_checks
from esncore.experiments.signal.data import series
from esncore.experiments.signal.model import SignalModel, aligned_rows
from esncore.experiments.signal.runs import (
    counted_steps,
    distorted_input,
    held_out,
    held_out_runs,
    held_out_steps,
    reservoir,
    training_runs,
)
from esncore.experiments.signal.settings import Settings
from esncore.experiments.stages import stage
from esncore.metrics import nrmse
from esncore.models.reservoir import Reservoir

MAX_EXPORTED_VALUES = 50_000_000


@stage
def comparison(s: Settings) -> recovery.Comparison:
    return recovery.compare(training_runs(s), held_out_runs(s))


def feature_count(s: Settings) -> int:
    """Unless set: the fewest features whose training error is near the whole reservoir's."""
    errors = comparison(s).train_errors
    return s.n_features or 1 + int(np.argmax(errors <= 1.1 * errors[-1] + 0.01))


@stage
def reservoir_diagnoses(s: Settings) -> tuple[Diagnosis, ...]:
    start = distorted_input(s, slice(0, min(series(s).split, 3000)), "training 0", is_first=True)
    return recovery_checks.check_reservoir(reservoir(s), start.values)


def scored_input_and_target(s: Settings) -> tuple[Array, Array]:
    data, u = series(s), held_out(s)
    steps = held_out_steps(s)
    counts = counted_steps(data, steps)
    given = data.given.unscaled(u.align(u.values)[counts])
    return given, data.clean.values[steps][counts]


@stage
def input_error(s: Settings) -> float:
    given, target = scored_input_and_target(s)
    return nrmse(target, given)


def model(s: Settings) -> SignalModel:
    given, readout = series(s).given, comparison(s).models(feature_count(s))["readout"]
    return SignalModel(given.names, given.mean, given.scale, reservoir(s), readout)


def held_out_estimate(s: Settings) -> Array:
    """The model's output at every held-out step, gaps included."""
    data, u = series(s), held_out(s)
    estimate = model(s).predict(data.given.unscaled(u.values))
    return sample_at(estimate, aligned_rows(u)[data.washout :])


def arrays(s: Settings) -> dict[str, Array]:
    """In the user's units. `step` is each row's place in the series, from 0."""
    data, u = series(s), held_out(s)
    given, target = scored_input_and_target(s)
    scored = np.flatnonzero(data.known[data.split :])
    return {
        "input": given,
        "target": target,
        "prediction": held_out_estimate(s)[scored],
        "step": data.split + scored,
        "model_input": data.given.unscaled(u.values),
        "model_rows": aligned_rows(u)[data.washout + scored],
    }


def features(s: Settings) -> dict[str, Array]:
    """Only the most invariant, where all would take hundreds of megabytes."""
    fitted, data = comparison(s).features, series(s)
    most = MAX_EXPORTED_VALUES // (len(data.known) - data.split)
    indices = np.arange(comparison(s).used(feature_count(s)))[:most]
    parts = [recovery.pick_features(fitted, x, indices) for x, _ in held_out_runs(s)]
    return {"features": np.concatenate(parts)}


def curves(s: Settings) -> dict[str, dict[str, Array]]:
    return comparison(s).curves()


def reservoir_in_users_units(s: Settings) -> Reservoir:
    given, network = series(s).given, copy(reservoir(s))
    network.input_weights_ = network.input_weights_ / given.scale
    network.bias_ = network.bias_ - network.input_weights_ @ given.mean
    return network


def models(s: Settings) -> dict[str, Any]:
    parts = comparison(s).models(feature_count(s))
    return {"model": model(s), "reservoir": reservoir_in_users_units(s), **parts}


def column_maps(s: Settings) -> tuple[ColumnMap, ...]:
    return (ColumnMap(series(s).given.names, series(s).names, Reading.of(s)),)


@stage
def shown_pair(s: Settings) -> tuple[Array, Array]:
    """The start of the held-out stretch, distorted twice: (2, T, D) inputs and their states."""
    data = series(s)
    n_steps = min(3 * data.washout, len(data.known) - data.split)
    steps = slice(data.split - data.washout, data.split + n_steps)
    pair = (
        held_out(s).head(data.washout + n_steps),
        distorted_input(s, steps, "test", is_first=False),
    )
    shown = slice(data.washout, data.washout + n_steps)
    inputs = [u.align(u.values)[shown] for u in pair]
    both = reservoir(s).transform([u.values for u in pair])
    states = [u.align(x)[shown] for u, x in zip(pair, both, strict=True)]
    return np.stack(inputs), np.stack(states)


def measure(s: Settings) -> dict[str, float]:
    return comparison(s).metrics(feature_count(s)) | {"nrmse_input": input_error(s)}


def diagnose(s: Settings) -> tuple[Diagnosis, ...]:
    found, n_features, error = comparison(s), feature_count(s), measure(s)["nrmse"]
    remedy = recovery_checks.Remedy("state_noise", "raise the state noise")
    of_readout = recovery_checks.check_readout(found, n_features, remedy)
    # Varied stretches spread widely, which lowers the training error, so a gap alone says little.
    if not recovery_checks.fewer_features_help(found, n_features):
        of_readout = [check for check in of_readout if check.code != "overfitting"]
    if error > 1 and (shift := series(s).shift):  # fewer features would not help
        of_readout = [shift]
    of_readout = of_readout or _worse_than_input(s)
    return (*series(s).diagnoses, *reservoir_diagnoses(s), *of_readout)


def _worse_than_input(s: Settings) -> list[Diagnosis]:
    errors = measure(s)
    if errors["nrmse"] <= errors["nrmse_input"]:
        return []
    control, advice = "pair" if s.pair else "strength", "keep the input as it is"
    if errors["nrmse_all"] < 0.95 * errors["nrmse"]:
        control, advice = "n_features", f"use more features, or {advice}"
    message = (
        "The input is so close to your signal already that the network loses more than it "
        f"repairs: {advice}."
    )
    return [Diagnosis("worse_than_input", message, control)]


METRICS = {
    **{name: each for name, each in recovery.METRICS.items() if name != "nrmse_linear"},
    "nrmse_input": Metric(
        "Input as it is", "The error of the distorted input, before the network."
    ),
}
EXPERIMENT = Experiment(
    "signal",
    "Distort your own series or recording, then recover it.",
    Settings,
    measure,
    METRICS,
    diagnose=diagnose,
    arrays=arrays,
    features=features,
    curves=curves,
    models=models,
    column_maps=column_maps,
    reservoir=reservoir_in_users_units,
)
