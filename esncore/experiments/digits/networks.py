"""The single and the modular reservoir on digit strips, and their readouts."""

from collections.abc import Iterator

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data.distortions import move_down
from esncore.experiments.digits import strips
from esncore.experiments.digits.settings import Settings
from esncore.experiments.experiment import Diagnosis
from esncore.experiments.parameters import SettingError
from esncore.experiments.shared import recovery, recovery_checks
from esncore.experiments.stages import stage
from esncore.models.modular import ModularReservoir, module_channels
from esncore.models.reservoir import Reservoir
from esncore.numerics import whitening
from esncore.numerics.moments import Moments, summarise

MAX_MODULAR_UNITS = 2000


@stage
def reservoir(s: Settings) -> Reservoir:
    return recovery.build_reservoir(s, s.n_units, strips.n_rows(s))


@stage
def modules(s: Settings) -> ModularReservoir:
    """Fitted on the undistorted training digits alone. Being small, modules are dense."""
    n_modules = len(module_channels(strips.n_rows(s), s.window, s.stride))
    if n_modules * s.module_units > MAX_MODULAR_UNITS:
        raise SettingError(
            f"{n_modules} modules of {s.module_units} units are more than {MAX_MODULAR_UNITS} "
            "units in all; lower the module units or raise the stride."
        )
    progress.report("Running the modules")
    return ModularReservoir(
        recovery.build_reservoir(s, s.module_units, s.window, fan_in=None),
        window=s.window,
        stride=s.stride,
        invariance=s.invariance,
        washout=strips.WASHOUT,
    ).fit([strips.columns(strips.padded(s, digits)) for digits in strips.training_digits(s)])


def states(s: Settings, u: Array) -> Array:
    """(T, all units) for a strip's columns, past the washout."""
    x = modules(s).states(u) if s.is_modular else reservoir(s).transform(u)
    return np.asarray(x[strips.WASHOUT :])


@stage
def held_out_states(s: Settings) -> Array:
    return states(s, strips.held_out_strip(s).input)


@stage
def comparison(s: Settings) -> recovery.Comparison:
    def training_runs() -> Iterator[tuple[Array, Array, Array]]:
        for first, second in strips.training_pairs(s, "Running the reservoir"):
            yield states(s, first.input), states(s, second.input), strips.delayed(s, first.clean)

    test = [(held_out_states(s), strips.delayed(s, strips.held_out_strip(s).clean))]
    if not s.is_modular:
        return recovery.compare(training_runs(), test)
    joint, links = summarise((x, target) for *runs, target in training_runs() for x in runs)
    features, n_modules = modules(s).features_, len(modules(s).channels_)
    shared = {
        "invariant": features.components_,
        "pca": whitening.principal_directions(features.moments_),
        "raw": np.eye(s.module_units),
    }
    progress.report("Fitting the readouts")
    bases = {name: _in_every_module(rows, n_modules, joint) for name, rows in shared.items()}
    return recovery.score(features, bases, links, summarise(test), n_modules)


def _in_every_module(directions: Array, n_modules: int, joint: Moments) -> Array:
    """Feature 1 of all modules, then feature 2, and so on; decorrelated, as modules overlap."""
    spread = np.einsum("kn,ab->kabn", directions, np.eye(n_modules)).reshape(-1, len(joint.mean))
    return np.asarray(whitening.decorrelate_in_order(spread @ joint.covariance @ spread.T) @ spread)


@stage
def reservoir_diagnoses(s: Settings) -> tuple[Diagnosis, ...]:
    u = next(strips.training_pairs(s, "Checking the reservoir"))[0].input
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
