"""The reservoir's runs on the sines, and the readouts fitted to them."""

from collections.abc import Iterator

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data.distortions import Distorted
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.shared import recovery, recovery_checks
from esncore.experiments.sine.data import held_out_pair, training_pair
from esncore.experiments.sine.settings import Settings
from esncore.experiments.stages import stage
from esncore.models.reservoir import Reservoir

WASHOUT = 100
SHOWN = 700


@stage
def reservoir(s: Settings) -> Reservoir:
    return recovery.build_reservoir(s, s.n_units, 1)


def states(s: Settings, *inputs: Distorted) -> list[Array]:
    """Each input's states past the washout. Under a time warp, they follow the driver's clock."""
    runs = reservoir(s).transform([u.values for u in inputs])
    return [u.align(x)[WASHOUT:] for u, x in zip(inputs, runs, strict=True)]


def training_runs(s: Settings) -> Iterator[tuple[Array, Array, Array]]:
    for index in range(s.n_pairs):
        progress.report("Running the reservoir", index / s.n_pairs)
        pair = training_pair(s, index)
        x, x_tilde = states(s, pair.first, pair.second)
        yield x, x_tilde, pair.driver[WASHOUT:]


@stage
def comparison(s: Settings) -> recovery.Comparison:
    test = held_out_pair(s)
    (held_out,) = states(s, test.first)
    return recovery.compare(training_runs(s), [(held_out, test.driver[WASHOUT:])], s.pair_lag)


@stage
def reservoir_diagnoses(s: Settings) -> tuple[Diagnosis, ...]:
    return recovery_checks.check_reservoir(reservoir(s), training_pair(s, 0).first.values)


@stage
def shown_states(s: Settings) -> Array:
    """(2, SHOWN, N): the start of the held-out pair's runs."""
    pair = held_out_pair(s)
    members = [u.head(WASHOUT + SHOWN) for u in (pair.first, pair.second)]
    return np.stack([x[:SHOWN] for x in states(s, *members)])


def shown_features(s: Settings, indices: Array) -> Array:
    """(2, SHOWN, n): some features of `shown_states`."""
    fitted = comparison(s).features
    return np.stack([recovery.pick_features(fitted, x, indices) for x in shown_states(s)])
