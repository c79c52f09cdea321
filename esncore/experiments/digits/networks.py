"""The single and the modular reservoir on digit strips, and their readouts.

A draft is a smaller network of the same kind, which learns from some of the columns of one strip.
"""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import add

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data.distortions import move_down
from esncore.experiments.digits import strips
from esncore.experiments.digits.settings import Settings
from esncore.experiments.drafts import at_most, is_draft
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.parameters import SettingError
from esncore.experiments.shared import recovery, recovery_checks
from esncore.experiments.stages import stage
from esncore.models.modular import ModularReservoir, module_channels
from esncore.models.reservoir import Reservoir
from esncore.numerics import whitening
from esncore.numerics.moments import Moments, Summary, pool, summarise

MAX_MODULAR_UNITS = 2000
DRAFT_UNITS = 200
# As many as the picture of the correlation maps has tiles.
DRAFT_MODULE_UNITS = 18
_RUNNING = "Running the reservoir"


@stage
def reservoir(s: Settings) -> Reservoir:
    return recovery.build_reservoir(s, at_most(s.n_units, DRAFT_UNITS), strips.n_rows(s))


@stage
def modules(s: Settings) -> ModularReservoir:
    """Fitted on the undistorted training digits alone. Being small, modules are dense."""
    n_modules = len(module_channels(strips.n_rows(s), s.window, s.stride))
    if n_modules * s.module_units > MAX_MODULAR_UNITS:
        raise SettingError(
            f"{n_modules} modules of {s.module_units} units are more than {MAX_MODULAR_UNITS} "
            "units in all; lower the module units or raise the stride."
        )
    n_units = at_most(s.module_units, DRAFT_MODULE_UNITS)
    digits = strips.training_digits(s)
    if n_units < s.module_units:
        digits = [digits[0][:100]]
    progress.report("Running the modules")
    return ModularReservoir(
        recovery.build_reservoir(s, n_units, s.window, fan_in=None),
        window=s.window,
        stride=s.stride,
        invariance=s.invariance,
        washout=strips.WASHOUT,
    ).fit([strips.columns(strips.padded(s, each)) for each in digits])


def steps_used(s: Settings) -> slice:
    """All, or every third in a large draft: neighbours are much alike, and 3 does not divide 16."""
    is_large = s.is_modular or s.n_units >= DRAFT_UNITS
    return slice(None, None, 3 if is_large and is_draft() else 1)


def states(s: Settings, u: Array) -> Array:
    """(T, all units) for a strip's columns, past the washout."""
    x = modules(s).states(u) if s.is_modular else reservoir(s).transform(u)
    return np.asarray(x[strips.WASHOUT :])


@stage
def held_out_states(s: Settings) -> Array:
    return states(s, strips.held_out_strip(s).input)


@stage
def comparison(s: Settings) -> recovery.Comparison:
    used = steps_used(s)

    def runs(index: int) -> tuple[Array, Array, Array]:
        first, second = strips.training_pair(s, index)
        x, x_tilde = (states(s, strip.input)[used] for strip in (first, second))
        return x, x_tilde, strips.delayed(s, first.clean)[used]

    def held_out() -> Summary:
        target = strips.delayed(s, strips.held_out_strip(s).clean)
        return summarise([(held_out_states(s)[used], target[used])])

    def joint_summary(index: int) -> Summary:
        *both, target = runs(index)
        return summarise((x, target) for x in both)

    if s.is_modular:
        return _compare_modules(
            modules(s), strips.over_training(s, _RUNNING, joint_summary), held_out
        )
    parts = strips.over_training(s, _RUNNING, lambda index: recovery.Training.of(*runs(index)))
    return reduce(add, parts).compare(held_out)


def _compare_modules(
    network: ModularReservoir, training: Iterable[Summary], held_out: Callable[[], Summary]
) -> recovery.Comparison:
    (joint, links), features, n_modules = pool(training), network.features_, len(network.channels_)
    shared = {
        "invariant": features.components_,
        "pca": whitening.principal_directions(features.moments_),
        "raw": np.eye(features.n_features_in_),
    }
    progress.report("Fitting the readouts")
    return recovery.score(
        features, lambda basis: _in_every_module(shared[basis], joint), links, held_out(), n_modules
    )


def _in_every_module(directions: Array, joint: Moments) -> Array:
    """Feature 1 of all modules, then feature 2, and so on; decorrelated, as modules overlap."""
    n_features, n_units = directions.shape

    def features_of(rows: Array) -> Array:
        found = (rows.reshape(-1, n_units) @ directions.T).reshape(len(rows), -1, n_features)
        return found.swapaxes(1, 2).reshape(len(rows), -1)

    mixing = whitening.decorrelate_in_order(features_of(features_of(joint.covariance).T))
    by_module = mixing.reshape(len(mixing), n_features, -1).swapaxes(1, 2).reshape(-1, n_features)
    return np.reshape(by_module @ directions, (len(mixing), -1))


@stage
def reservoir_diagnoses(s: Settings) -> tuple[Diagnosis, ...]:
    u = strips.training_pair(s, 0)[0].input
    if not s.is_modular:
        return recovery_checks.check_reservoir(reservoir(s), u)
    return recovery_checks.check_reservoir(modules(s).reservoir_, u[:, _middle_rows(s)])


@stage
def correlation_maps(s: Settings, indices: tuple[int, ...]) -> Array:
    """(n, rows seen, 12) on the held-out strip; for modules, the mean over all of them."""
    found, u = comparison(s), strips.held_out_strip(s).input[strips.WASHOUT :]
    x = held_out_states(s).reshape(len(u), found.group, -1)
    channels = modules(s).channels_ if s.is_modular else [np.arange(u.shape[1])]
    maps = [
        recovery.correlation_maps(
            recovery.pick_features(found.features, x[:, module], np.array(indices)), u[:, seen]
        )
        for module, seen in enumerate(channels)
    ]
    return np.asarray(np.mean(maps, axis=0))


def digit_images(s: Settings, place: int) -> Array:
    """The undistorted held-out digit at `place`, after the two before it."""
    return strips.padded(s, strips.held_out_digits(s)[place - 2 : place + 1])


def slid_digit(s: Settings, place: int, shifts: Array) -> tuple[Array, Array]:
    """One held-out digit moved down by each shift, after two that stay put.

    Gives the images (n, rows, 16) and the states (n, 16, units) that the features apply to.
    """
    images = digit_images(s, place)
    moved = move_down(images[[-1] * len(shifts)], shifts)
    u = np.stack([strips.columns(np.stack([*images[:2], image])) for image in moved])
    if not s.is_modular:
        return moved, reservoir(s).transform(u)[:, -strips.SIZE :]
    return moved, modules(s).reservoir_.transform(u[:, :, _middle_rows(s)])[:, -strips.SIZE :]


def _middle_rows(s: Settings) -> Array:
    channels = modules(s).channels_
    return np.asarray(channels[len(channels) // 2])
