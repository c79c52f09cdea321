"""Recovers the user's own series from a distorted or a recorded version of it.

The first three quarters train and the last is held out. Long series run in chunks.
"""

from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.experiments.column_map import ColumnMap, Reading, usual_interval
from esncore.experiments.drafts import in_draft_mode
from esncore.experiments.experiment import Diagnosis, Experiment, Metric
from esncore.experiments.shared import recovery, recovery_checks
from esncore.experiments.signal import cascade, pairs, paper
from esncore.experiments.signal.data import series
from esncore.experiments.signal.model import aligned_rows
from esncore.experiments.signal.settings import Settings
from esncore.experiments.signal.sources import table
from esncore.experiments.stages import stage
from esncore.metrics import nrmse
from esncore.models.reservoir import Reservoir
from esncore.numerics.parallel import side_by_side

MAX_EXPORTED_VALUES = 50_000_000


def outcome(s: Settings) -> cascade.Outcome:
    """Under the paper's method, this is the linear filter's alone."""
    return cascade.outcome(s, linear=s.is_paper)


def scored_input_and_target(s: Settings) -> tuple[Array, Array]:
    data, (u,), scored = series(s), pairs.held_out(s).inputs, pairs.scored_steps(s)
    given = data.given.unscaled(u.align(u.values)[pairs.run_up(s) + scored])
    return given, data.clean.values[data.split + scored]


@stage
def input_error(s: Settings) -> float:
    given, target = scored_input_and_target(s)
    return nrmse(target, given)


def clean_error(s: Settings) -> float:
    if s.is_paper:
        return float(paper.clean_errors(s)[: paper.feature_count(s)][-1])
    return outcome(s).clean_error


def measure(s: Settings) -> dict[str, float]:
    """A draft leaves out the paper's method, unless that is the chosen one."""
    has_paper = s.is_paper or not in_draft_mode()
    if has_paper:
        pairs.training_stretches(s)
        side_by_side(lambda: outcome(s).errors, lambda: paper.comparison(s).train_errors)
    errors = outcome(s).errors
    metrics = {"nrmse": errors[-1], "nrmse_linear": errors[0]}
    if not s.target:
        metrics["nrmse_input"] = input_error(s)
    if not series(s).second:
        metrics["nrmse_clean"] = clean_error(s)
    if has_paper:
        plain = paper.comparison(s).metrics(paper.feature_count(s))
        metrics |= {"nrmse" if s.is_paper else "nrmse_plain": plain.pop("nrmse")} | plain
    return metrics


def held_out_estimate(s: Settings) -> Array:
    return (
        paper.held_out_estimate(s) if s.is_paper else series(s).clean.unscaled(outcome(s).estimate)
    )


def arrays(s: Settings) -> dict[str, Array]:
    """In the user's units. `step` is each row's place in the series, from 0."""
    data, (u,), scored = series(s), pairs.held_out(s).inputs, pairs.scored_steps(s)
    given, target = scored_input_and_target(s)
    return {
        "input": given,
        "target": target,
        "prediction": held_out_estimate(s)[scored],
        "prediction_linear": data.clean.unscaled(outcome(s).linear[scored]),
        "step": data.split + scored,
        "model_input": data.given.unscaled(u.values),
        "model_rows": aligned_rows(u)[pairs.run_up(s) + scored],
    }


def features(s: Settings) -> dict[str, Array]:
    """Only the most invariant, where all would take hundreds of megabytes."""
    found, data = paper.comparison(s), series(s)
    most = MAX_EXPORTED_VALUES // (len(data.known) - data.split)
    indices = np.arange(found.used(paper.feature_count(s)))[:most]
    parts = [recovery.pick_features(found.features, x, indices) for x, _ in paper.held_out_runs(s)]
    return {"features": np.concatenate(parts)}


def curves(s: Settings) -> dict[str, dict[str, Array]]:
    if s.is_paper:
        return paper.comparison(s).curves()
    names = [name.removeprefix("+ ").lower() for name in cascade.layer_names(s)]
    layers = {"layer": np.array(names), "nrmse": np.array(outcome(s).errors)}
    return {"layers": layers, **paper.comparison(s).curves()}


def models(s: Settings) -> dict[str, Any]:
    return {
        "model": paper.model(s) if s.is_paper else cascade.model(s),
        "reservoir": paper.reservoir_in_users_units(s),
        **paper.comparison(s).models(paper.feature_count(s)),
    }


def column_maps(s: Settings) -> tuple[ColumnMap, ...]:
    interval = usual_interval(table(s).times)
    return (ColumnMap(series(s).given.names, series(s).names, Reading.of(s), interval),)


def _probed_reservoir(s: Settings) -> Reservoir:
    """For scaled input. One like the cascade's stands for those, which get no input directly."""
    if s.is_paper:
        return paper.reservoir(s)
    n_channels, pattern = len(series(s).given.names), cascade.layer_pattern(s)
    scale = float(pattern.input_scale) * (2 / n_channels) ** 0.5
    pattern.input_scale, pattern.random_state = scale, s.seed
    return pattern.fit(np.zeros((1, n_channels)))


@stage
def reservoir_diagnoses(s: Settings) -> tuple[Diagnosis, ...]:
    data = series(s)
    u = data.given.scaled(slice(min(data.split, 3000)))
    if s.is_paper:
        u = pairs.training_stretches(s)[0].inputs[0].values
    return recovery_checks.check_reservoir(_probed_reservoir(s), u)


def diagnose(s: Settings) -> tuple[Diagnosis, ...]:
    errors = measure(s)
    of_result = _of_papers_readout(s) if s.is_paper else []
    is_poor = errors["nrmse"] > min(1, errors.get("nrmse_input", 1))
    if is_poor and (shift := series(s).shift):  # no other model would help
        of_result = [shift]
    of_result = of_result or _worse_than_baselines(s, errors)
    return (*series(s).diagnoses, *reservoir_diagnoses(s), *of_result)


def _of_papers_readout(s: Settings) -> list[Diagnosis]:
    found, n_features = paper.comparison(s), paper.feature_count(s)
    remedy = recovery_checks.Remedy("method", "switch to the cascade")
    checks = recovery_checks.check_readout(found, n_features, remedy)
    # Varied stretches spread widely, which lowers the training error, so a gap alone says little.
    is_telling = recovery_checks.fewer_features_help(found, n_features)
    return [check for check in checks if is_telling or check.code != "overfitting"]


def _worse_than_baselines(s: Settings, errors: dict[str, float]) -> list[Diagnosis]:
    if errors["nrmse"] > 1.01 * errors.get("nrmse_input", np.inf) + 0.001:
        control, advice = "pair" if s.pair else "strength", "keep the input as it is"
        if s.is_paper and errors["nrmse_all"] < 0.95 * errors["nrmse"]:
            control, advice = "n_features", f"use more features, or {advice}"
        message = (
            "The input is so close to your signal already that the model loses more than it "
            f"repairs: {advice}."
        )
        return [Diagnosis("worse_than_input", message, control)]
    if not s.is_paper and s.n_layers and errors["nrmse"] > 1.1 * errors["nrmse_linear"] + 0.001:
        message = (
            "What the reservoirs learnt does not hold in the held-out stretch, where the linear "
            "filter alone does better: set the layers to 0."
        )
        return [Diagnosis("worse_than_linear", message, "n_layers")]
    if errors["nrmse"] > 0.95 and s.target:
        message = (
            "The estimate is hardly better than guessing the mean of the held-out stretch: pick "
            "input columns that follow the reference."
        )
        return [Diagnosis("worse_than_mean", message, "column")]
    return []


METRICS = {
    **recovery.METRICS,
    "nrmse": Metric(
        "Error (NRMSE)",
        "Of the chosen method, on held-out data: 0 is perfect, 1 is guessing the mean.",
    ),
    "nrmse_input": Metric("Input as it is", "The error of the distorted input, with no model."),
    "nrmse_clean": Metric(
        "Damage to clean data",
        "The error when the model gets your signal undistorted. It expects a distortion, and so "
        "also removes what looks like one.",
    ),
    "nrmse_plain": Metric("Paper's method", "The error of the readout from invariant features."),
}
EXPERIMENT = Experiment(
    "signal",
    "Take a drift out of your own series, or calibrate it against a reference.",
    Settings,
    measure,
    METRICS,
    diagnose=diagnose,
    arrays=arrays,
    features=features,
    curves=curves,
    models=models,
    column_maps=column_maps,
    reservoir=paper.reservoir_in_users_units,
)
