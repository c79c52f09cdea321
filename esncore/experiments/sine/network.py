"""The reservoir's runs on the sines, and the readouts fitted to them."""

from collections.abc import Sequence
from functools import partial, reduce
from operator import add

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data.distortions import Distorted
from esncore.experiments.drafts import at_most, is_draft
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.shared import recovery, recovery_checks
from esncore.experiments.sine.data import N_STEPS, Pair, held_out_pair, training_pair
from esncore.experiments.sine.settings import Settings
from esncore.experiments.stages import stage
from esncore.models.invariance import InvariantFeatures
from esncore.models.reservoir import Reservoir
from esncore.numerics.moments import Summary, cross_moments, summarise
from esncore.numerics.parallel import side_by_side

WASHOUT = 100
SHOWN = 700
_DRAFT_UNITS, _DRAFT_PAIRS, _DRAFT_STEPS, _DRAFT_STRIDE = 100, 12, 1000, 4
_DRAFT_STEPS_OF_FEW = 1400
_VALUES_IN_A_BATCH = 2**20


@stage
def reservoir(s: Settings) -> Reservoir:
    return recovery.build_reservoir(s, at_most(s.n_units, _DRAFT_UNITS), 1)


def states(s: Settings, *inputs: Distorted) -> list[Array]:
    """Each input's states past the washout. Under a time warp, they follow the driver's clock."""
    runs = reservoir(s).transform([u.values for u in inputs])
    return [u.align(x)[WASHOUT:] for u, x in zip(inputs, runs, strict=True)]


def _training_on(s: Settings, pairs: Sequence[Pair], stride: int) -> recovery.Training:
    inputs = [u for pair in pairs for u in (pair.first, pair.second)]
    runs = states(s, *inputs)
    targets = [pair.driver[WASHOUT:] for pair in pairs]
    early, late = slice(0, -s.pair_lag or None, stride), slice(s.pair_lag, None, stride)

    def joined(parts: list[Array], rows: slice) -> Array:
        return np.concatenate([part[rows] for part in parts])

    x, x_tilde = joined(runs[::2], early), joined(runs[1::2], late)
    cross = cross_moments(joined(targets, early), x) + cross_moments(joined(targets, late), x_tilde)
    return recovery.Training(InvariantFeatures().partial_fit(x, x_tilde), cross)


@stage
def _training(s: Settings) -> recovery.Training:
    """Apart from the test, so that other test conditions rerun no training pair."""
    n_pairs, n_steps, stride = s.n_pairs, N_STEPS, s.stride
    if is_draft():
        n_pairs, stride = min(n_pairs, _DRAFT_PAIRS), max(stride, _DRAFT_STRIDE)
        n_steps = _DRAFT_STEPS if n_pairs > 3 else _DRAFT_STEPS_OF_FEW
    pairs = [training_pair(s, index).head(n_steps) for index in range(n_pairs)]
    # Two pairs fill the kernel's lanes.
    size = 2 * max(1, _VALUES_IN_A_BATCH // (4 * n_steps * reservoir(s).n_units))

    def batch(start: int) -> recovery.Training:
        progress.report("Running the reservoir", start / n_pairs)
        return _training_on(s, pairs[start : start + size], stride)

    def over(starts: range) -> recovery.Training:
        return reduce(add, map(batch, starts))

    starts = range(0, n_pairs, size)
    halves = (partial(over, half) for half in (starts[::2], starts[1::2]) if half)
    return reduce(add, side_by_side(*halves))


@stage
def held_out_states(s: Settings) -> list[Array]:
    """All of the held-out pair's first run, and as much of the second as the plots show."""
    pair = held_out_pair(s)
    return states(s, pair.first, pair.second.head(WASHOUT + SHOWN))


@stage
def _held_out_summary(s: Settings) -> Summary:
    return summarise([(held_out_states(s)[0], held_out_pair(s).driver[WASHOUT:])])


@stage
def _least_squares(s: Settings) -> recovery.Comparison:
    return _training(s).compare(lambda: _held_out_summary(s))


@stage
def comparison(s: Settings) -> recovery.Comparison:
    """Each readout minimises the sum of its squared errors + ridge ‖weights‖²."""
    plain = _least_squares(s)
    if not s.ridge:
        return plain
    # The exact run's steps, so that a draft from fewer is penalised no harder.
    penalty = s.ridge / (2 * s.n_pairs * len(range(WASHOUT + s.pair_lag, N_STEPS, s.stride)))
    readouts = {basis: each.with_ridge(penalty) for basis, each in plain.readouts.items()}

    def by_count(basis: str, data: Summary) -> Array:
        curve = readouts[basis].errors(*data)
        return np.pad(curve, (0, len(plain.train_errors) - len(curve)), mode="edge")

    errors = {basis: by_count(basis, _held_out_summary(s)) for basis in readouts}
    train_errors = by_count("invariant", (plain.features.moments_, _training(s).cross))
    return recovery.Comparison(plain.features, readouts, errors, train_errors)


@stage
def reservoir_diagnoses(s: Settings) -> tuple[Diagnosis, ...]:
    return recovery_checks.check_reservoir(reservoir(s), training_pair(s, 0).first.values)


def shown_states(s: Settings) -> Array:
    """(2, SHOWN, N): the start of the held-out pair's runs."""
    return np.stack([x[:SHOWN] for x in held_out_states(s)])


def shown_features(s: Settings, indices: Array) -> Array:
    """(2, SHOWN, n): some features of `shown_states`."""
    fitted = comparison(s).features
    return np.stack([recovery.pick_features(fitted, x, indices) for x in shown_states(s)])
