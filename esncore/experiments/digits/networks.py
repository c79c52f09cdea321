"""The single and the modular reservoir on digit strips, and their readouts.

A draft is a smaller network of the same kind, which learns from some of the columns of one strip.
"""

from collections.abc import Callable, Iterable
from functools import partial, reduce
from operator import add

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data.distortions import move_down
from esncore.experiments.digits import strips
from esncore.experiments.digits.settings import Settings
from esncore.experiments.drafts import at_most, is_draft
from esncore.experiments.parameters import SettingError
from esncore.experiments.shared import recovery
from esncore.experiments.stages import stage
from esncore.models.invariance import InvariantFeatures
from esncore.models.modular import ModularReservoir, module_channels
from esncore.models.reservoir import Reservoir
from esncore.numerics import whitening
from esncore.numerics.moments import Moments, Summary, pool, summarise
from esncore.numerics.parallel import two_at_a_time

MAX_MODULAR_UNITS = 2000
DRAFT_UNITS = 160
# As many as the picture of the correlation maps has tiles.
DRAFT_MODULE_UNITS = 18
# With no more units or digits than these, even a draft has time for every step.
_QUICK_UNITS, _QUICK_DIGITS = 80, 200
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
    size, stride, digits = s.module_units, s.stride, strips.training_digits(s)
    if is_draft():
        size, stride, digits = min(size, DRAFT_MODULE_UNITS), max(stride, 2), [digits[0][:80]]

    def fit(indices: Array) -> ModularReservoir:
        progress.report("Running the modules")
        return ModularReservoir(
            recovery.build_reservoir(s, size, s.window, fan_in=None),
            window=s.window,
            stride=stride,
            invariance=s.invariance,
            washout=strips.WASHOUT,
        ).fit(strips.columns(strips.padded(s, indices)))

    network, *others = two_at_a_time(fit, digits)
    for other in others:
        network.features_ = network.features_.merged(other.features_)
    return network


def steps_used(s: Settings) -> slice:
    """The steps past the washout that count: all, but for a large network's draft.

    Neighbouring steps are much alike, and an odd stride still meets every column of the digits.
    """
    is_large = (s.is_modular or s.n_units > _QUICK_UNITS) and s.n_train > _QUICK_DIGITS
    if is_large and is_draft():
        return slice(0, 200 * strips.SIZE, 3) if s.is_modular else slice(0, None, 5)
    return slice(None)


def n_units(s: Settings) -> int:
    """Of the reservoir, or of one module. A draft may have fewer."""
    return s.module_units if s.is_modular else s.n_units


def states(s: Settings, u: Array, steps: slice = slice(None)) -> Array:
    """(T, all units) for a strip's columns: these steps of those past the washout."""
    u = u[: steps.stop and strips.WASHOUT + steps.stop]
    x = modules(s).states(u) if s.is_modular else reservoir(s).transform(u)
    return np.asarray(x[strips.WASHOUT :][steps])


@stage
def held_out_states(s: Settings) -> Array:
    """A draft's may end before the strip does."""
    return states(s, strips.held_out_strip(s).input, slice(steps_used(s).stop))


def _paired_runs(s: Settings, index: int) -> tuple[Array, Array, Array]:
    """Both runs on a training strip, and their target."""
    (first, second), used = strips.training_pair(s, index), steps_used(s)
    x, x_tilde = (states(s, strip.input, used) for strip in (first, second))
    return x, x_tilde, strips.delayed(s, first.clean)[used]


@stage
def _training(s: Settings) -> recovery.Training:
    """The single reservoir's. It is apart from the test, which the features do not need."""
    parts = strips.over_training(s, _RUNNING, lambda i: recovery.Training.of(*_paired_runs(s, i)))
    return reduce(add, parts)


def features(s: Settings) -> InvariantFeatures:
    return modules(s).features_ if s.is_modular else _training(s).features


@stage
def comparison(s: Settings) -> recovery.Comparison:
    used = steps_used(s)

    def held_out() -> Summary:
        target = strips.delayed(s, strips.held_out_strip(s).clean)
        return summarise([(held_out_states(s)[used], target[used])])

    def joint_summary(index: int) -> Summary:
        *both, target = _paired_runs(s, index)
        return summarise((x, target) for x in both)

    if not s.is_modular:
        return _training(s).compare(held_out)
    return _compare_modules(modules(s), strips.over_training(s, _RUNNING, joint_summary), held_out)


def _compare_modules(
    network: ModularReservoir, training: Iterable[Summary], held_out: Callable[[], Summary]
) -> recovery.Comparison:
    (joint, links), features, n_modules = pool(training), network.features_, len(network.channels_)
    shared = {
        "invariant": features.components_,
        "pca": whitening.principal_directions(features.moments_),
        "raw": np.eye(features.n_features_in_),
    }
    bases = {name: partial(_in_every_module, rows, joint) for name, rows in shared.items()}
    return recovery.score(features, bases, links, held_out, n_modules)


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
def correlation_maps(s: Settings, indices: tuple[int, ...]) -> Array:
    """(n, rows seen, 12) on the held-out strip; for modules, the mean over all of them."""
    found, x = comparison(s), held_out_states(s)
    x = x[: len(x) // 2] if steps_used(s).step else x
    u = strips.held_out_strip(s).input[strips.WASHOUT :][: len(x)]
    x = x.reshape(len(x), found.group, -1)
    channels = modules(s).channels_ if s.is_modular else [np.arange(u.shape[1])]
    maps = [
        recovery.correlation_maps(
            recovery.pick_features(found.features, x[:, module], np.array(indices)), u[:, seen]
        )
        for module, seen in enumerate(channels)
    ]
    return np.asarray(np.mean(maps, axis=0))


def held_out_states_at(s: Settings, steps: Array) -> Array:
    """At consecutive `steps`, also where those lie beyond the end of a draft's run."""
    if steps[-1] < len(x := held_out_states(s)):
        return np.asarray(x[steps])
    return states(s, strips.held_out_strip(s).input[steps[0] :], slice(len(steps)))


def n_features(s: Settings) -> int:
    """How many features there are. A draft's last ones stand for those of the full network."""
    return features(s).rank_ + n_units(s) - features(s).n_features_in_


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
    return moved, modules(s).reservoir_.transform(u[:, :, middle_rows(s)])[:, -strips.SIZE :]


def middle_rows(s: Settings) -> Array:
    channels = modules(s).channels_
    return np.asarray(channels[len(channels) // 2])
