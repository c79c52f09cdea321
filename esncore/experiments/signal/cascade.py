"""The default method, and the linear filter that is its first layer."""

from copy import copy
from dataclasses import dataclass, replace

import numpy as np

from esncore.arrays import Array
from esncore.data.distortions import Distorted
from esncore.data.signals import sample_at
from esncore.experiments.drafts import at_most, in_draft_mode, is_draft
from esncore.experiments.signal import pairs
from esncore.experiments.signal.data import series
from esncore.experiments.signal.settings import Settings
from esncore.experiments.stages import stage
from esncore.metrics import nrmse
from esncore.models.cascade import Cascade
from esncore.models.cascade.estimator import default_reservoir
from esncore.models.reservoir import Reservoir

MAX_UNITS = 300
_MEMORY_IN_PERIODS = 5
_ENOUGH_ROWS, _ENOUGH_RECORDED_ROWS = 15_000, 200_000
_DRAFT_UNITS, _DRAFT_SLOW_FILTERS, _DRAFT_ALPHA = 16, 12, 0.5
_DRAFT_STRENGTH_STEP = 0.125


@dataclass(frozen=True)
class Outcome:
    """In standard units, at each held-out step. `errors` has the NRMSE after each layer.

    `of_clean` is the cascade's output for the undistorted signal. It means nothing for the linear
    filter alone, or where the input was recorded.
    """

    linear: Array
    estimate: Array
    of_clean: Array
    errors: tuple[float, ...]
    clean_error: float


def layer_pattern(s: Settings) -> Reservoir:
    made = default_reservoir()
    made.n_units, made.spectral_radius = (
        min(s.n_units or made.n_units, MAX_UNITS),
        s.spectral_radius,
    )
    for name in ("leak_rate", "input_scale", "bias_scale"):
        setattr(made, name, getattr(s, name) or getattr(made, name))
    return made


def layer_count(s: Settings) -> int:
    """A series that is short beside its drift gains nothing by a second, and may lose much."""
    return min(s.n_layers, 1) if pairs.has_few_periods(s) else s.n_layers


def follows_wave(s: Settings) -> bool:
    return not series(s).second and s.distortion in ("shift", "both")


def _unfitted(s: Settings, *, linear: bool) -> Cascade:
    model = Cascade(n_layers=0, channelwise=not s.target, random_state=s.seed)
    if not series(s).second:
        memory = _MEMORY_IN_PERIODS * pairs.time_scale(s)
        model.memory = min(max(memory, 2 * series(s).washout), pairs.stretch_length(s) / 2)
    if is_draft():
        model.n_slow = _DRAFT_SLOW_FILTERS
        # Several channels, or recorded ones, overfit unless they are cross-validated.
        model.alpha = None if series(s).second or len(series(s).names) > 1 else _DRAFT_ALPHA
    if not linear:
        model.reservoir, model.n_layers = layer_pattern(s), layer_count(s)
        model.reservoir.n_units = at_most(model.reservoir.n_units, _DRAFT_UNITS)
        model.period = max(2, pairs.period(s)) if follows_wave(s) else None
    return model


def fitted(s: Settings, *, linear: bool) -> Cascade:
    """For input and output in standard units.

    Drafts at nearby strengths share a model, unless that would make it undo the wrong gain.
    """
    if in_draft_mode() and s.distortion not in pairs.OF_GAIN and s.strength > _DRAFT_STRENGTH_STEP:
        s = replace(s, strength=round(s.strength / _DRAFT_STRENGTH_STEP) * _DRAFT_STRENGTH_STEP)
    return _fitted(s, linear=linear)


@stage
def _fitted(s: Settings, *, linear: bool) -> Cascade:
    stretches = pairs.training_stretches(s)
    n_steps = sum(len(each.target) * len(each.inputs) for each in stretches)
    # Neighbouring steps are so alike that one in four will do, where there are many.
    stride = min(max(n_steps // at_most(_ENOUGH_ROWS, 1000), 1), 4)
    if series(s).second:
        stride = 1 + n_steps // _ENOUGH_RECORDED_ROWS
    inputs, targets, times = list[Array](), [], []
    for stretch in stretches:
        for u in stretch.inputs:
            is_learnt = pairs.learnt_steps(s, stretch, stride, len(inputs))
            targets.append(_on_clock_of(u, stretch.target, is_learnt))
            inputs.append(u.values)
            times.append(stretch.steps.start + np.arange(len(u.values)))
    return _unfitted(s, linear=linear).fit(inputs, targets, times)


def _on_clock_of(u: Distorted, target: Array, is_learnt: Array) -> Array:
    """NaN where nothing is to be learnt. Under a warp, the timing itself is not recovered."""
    if u.source is not None:
        target, is_learnt = sample_at(target, u.source), is_learnt[u.source.round().astype(int)]
    return np.where(is_learnt[:, None], target, np.nan)


@stage
def outcome(s: Settings, *, linear: bool) -> Outcome:
    data, test, scored = series(s), pairs.held_out(s), pairs.scored_steps(s)
    (u,), start = test.inputs, pairs.run_up(s)
    inputs = [u.values] if linear or data.second else [u.values, test.target]
    truth, estimates, errors = data.clean.values[data.split + scored], list[Array](), []

    def error(estimate: Array) -> float:
        return nrmse(truth, data.clean.unscaled(estimate[scored]))

    for outputs in fitted(s, linear=linear).staged_predict(inputs):
        estimates[1:] = [u.align(outputs[0])[start:].astype(np.float32)]
        errors.append(error(estimates[-1]))
    of_clean = outputs[-1][start:].astype(np.float32)
    return Outcome(estimates[0], estimates[-1], of_clean, tuple(errors), error(of_clean))


def layer_names(s: Settings) -> list[str]:
    """One for each of `Outcome.errors`."""
    n_waves = int(follows_wave(s))
    n_reservoirs = len(outcome(s, linear=False).errors) - 1 - n_waves
    reservoirs = [f"+ reservoir {number + 1}" for number in range(n_reservoirs)]
    return ["Linear filter", *reservoirs, *["+ steady wave"] * n_waves]


def model(s: Settings) -> Cascade:
    """As if it had been fitted on the user's own columns."""
    data, made = series(s), copy(fitted(s, linear=False))
    made.input_mean_ = data.given.unscaled(made.input_mean_)
    made.input_scale_ = made.input_scale_ * data.given.scale
    made.target_mean_ = data.clean.unscaled(made.target_mean_)
    made.target_scale_ = made.target_scale_ * data.clean.scale
    made.feature_names_in_, made.target_names_ = np.array(data.given.names), np.array(data.names)
    return made
