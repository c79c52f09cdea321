"""The paper's plain method: one reservoir, its invariant features, and a readout from those."""

import math
from collections.abc import Iterator
from copy import copy
from typing import Any

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data.distortions import Distorted
from esncore.data.signals import sample_at
from esncore.experiments.drafts import at_most
from esncore.experiments.shared import recovery
from esncore.experiments.signal import pairs
from esncore.experiments.signal.data import series
from esncore.experiments.signal.model import SignalModel, aligned_rows, state_chunks
from esncore.experiments.signal.settings import Settings
from esncore.experiments.stages import stage
from esncore.models.reservoir import Reservoir
from esncore.numerics.moments import summarise

MAX_WORK = 2e11  # steps times units squared
_INPUT_SCALE = 0.03
_ROWS_FOR_A_UNIT = 200
_VALUES_IN_A_BATCH = 2**22
_DRAFT_UNITS = 100


def unit_count(s: Settings) -> int:
    data = series(s)
    most = min(2000, math.isqrt(int(MAX_WORK / len(data.known))))
    if s.n_units > most:
        raise ValueError(
            f"{s.n_units} units on {len(data.known):,} steps would take too long; "
            f"use at most {most} units or a shorter series."
        )
    return s.n_units or min(most, 40 + 10 * len(data.given.names))


def leak_rate(s: Settings) -> float:
    """Unless set: slow units for a slow signal."""
    return s.leak_rate or min(1, max(0.01, round(series(s).frequency, 3)))


@stage
def reservoir(s: Settings) -> Reservoir:
    """For scaled input. A unit's drive is the same size whatever the number of channels."""
    n_channels = len(series(s).given.names)
    return Reservoir(
        at_most(unit_count(s), _DRAFT_UNITS),
        spectral_radius=s.spectral_radius,
        leak_rate=leak_rate(s),
        input_scale=(s.input_scale or _INPUT_SCALE) / math.sqrt(n_channels),
        bias_scale=s.bias_scale,
        random_state=s.seed,
    ).fit(np.zeros((1, n_channels)))


def pair_of(s: Settings, stretch: pairs.Stretch) -> tuple[Distorted, ...]:
    """A second recording is paired with the first. With a target there is no other version of the
    input, so it is paired with itself a step earlier, and the features are the slowest."""
    if not series(s).second:
        return stretch.inputs
    (u,) = stretch.inputs
    return u, Distorted(np.vstack([u.values[:1], u.values[:-1]]) if s.target else stretch.target)


def _runs(s: Settings, target: Array, counts: Array, *inputs: Distorted) -> Iterator[Any]:
    """Chunks of each input's states and of the target, at the steps that count."""
    for chunks in zip(*(state_chunks(reservoir(s), u) for u in inputs), strict=True):
        rows = chunks[0][0]
        progress.report("Running the reservoir", rows.start / len(counts))
        if (kept := counts[rows]).any():
            states = (x[kept] for _, x in chunks)
            yield (*states, series(s).clean.unscaled(target[rows][kept]))


def _training_runs(s: Settings) -> Iterator[Any]:
    stretches, network = pairs.training_stretches(s), reservoir(s)
    length = pairs.stretch_length(s)
    enough = at_most(_ROWS_FOR_A_UNIT, 20) * network.n_units
    stride = min(max(len(stretches) * length // enough, 1), 3)
    size = _VALUES_IN_A_BATCH // (2 * length * network.n_units)
    if size == 0:
        for each in stretches:
            yield from _runs(s, each.target, pairs.learnt_steps(s, each, stride), *pair_of(s, each))
        return
    for start in range(0, len(stretches), size):
        progress.report("Running the reservoir", start / len(stretches))
        batch, chunks = stretches[start : start + size], []
        states = iter(network.transform([u.values for each in batch for u in pair_of(s, each)]))
        for each in batch:
            kept = pairs.learnt_steps(s, each, stride)
            both = [u.align(next(states))[kept] for u in pair_of(s, each)]
            chunks.append([*both, series(s).clean.unscaled(each.target[kept])])
        if any(len(chunk[0]) for chunk in chunks):
            yield tuple(np.concatenate(parts) for parts in zip(*chunks, strict=True))


def held_out_runs(s: Settings, *, clean: bool = False) -> Iterator[Any]:
    test = pairs.held_out(s)
    counts = np.zeros(len(test.target), bool)
    counts[pairs.run_up(s) + pairs.scored_steps(s)] = True
    return _runs(s, test.target, counts, Distorted(test.target) if clean else test.inputs[0])


@stage
def comparison(s: Settings) -> recovery.Comparison:
    return recovery.compare(_training_runs(s), held_out_runs(s))


def feature_count(s: Settings) -> int:
    """Unless set: the fewest features whose training error is near the whole reservoir's."""
    errors = comparison(s).train_errors
    return s.n_features or 1 + int(np.argmax(errors <= 1.1 * errors[-1] + 0.01))


@stage
def clean_errors(s: Settings) -> Array:
    """For undistorted input, at each feature count."""
    return comparison(s).readouts["invariant"].errors(*summarise(held_out_runs(s, clean=True)))


def model(s: Settings) -> SignalModel:
    given, readout = series(s).given, comparison(s).models(feature_count(s))["readout"]
    return SignalModel(given.names, given.mean, given.scale, reservoir(s), readout)


def held_out_estimate(s: Settings) -> Array:
    """The model's output at every held-out step, gaps included."""
    (u,) = pairs.held_out(s).inputs
    estimate = model(s).predict(series(s).given.unscaled(u.values))
    return sample_at(estimate, aligned_rows(u)[pairs.run_up(s) :])


def reservoir_in_users_units(s: Settings) -> Reservoir:
    given, network = series(s).given, copy(reservoir(s))
    network.input_weights_ = network.input_weights_ / given.scale
    network.bias_ = network.bias_ - network.input_weights_ @ given.mean
    return network


@stage
def shown_states(s: Settings, n_steps: int, which: str) -> Array:
    """At the first held-out steps, of a pair's "first" or "second" run, or of the "clean" one."""
    test, start = pairs.held_out(s), pairs.run_up(s)
    u = Distorted(test.target) if which == "clean" else test.inputs[0]
    if which == "second":
        u = pair_of(s, test)[1] if series(s).second else pairs.held_out(s, False).inputs[0]
    chunks = state_chunks(reservoir(s), u.head(start + n_steps))
    shown = [x[max(start - rows.start, 0) :] for rows, x in chunks]
    return np.concatenate(shown)[:n_steps]
