"""Data augmentation of the training stretches, since one series shows a readout too little."""

from dataclasses import dataclass, field

import numpy as np

from esncore.arrays import Array
from esncore.experiments.signal.data import series
from esncore.experiments.signal.settings import Settings
from esncore.numerics.seeding import stream

_OWN_MOVE = 0.5  # of each channel alone, in standard deviations
_PAIRED_SHARE = 0.2  # of a move: a second recording's level may be the very thing that is wrong


@dataclass(frozen=True)
class Augmentation:
    """Steps in another `order`, channels rotated by `turn`, times `sign`, plus `move`."""

    order: Array | slice = field(default_factory=lambda: slice(None))
    turn: int = 0
    sign: int = 1
    move: Array | float = 0.0

    def apply(self, scaled: Array) -> Array:
        rearranged = np.roll(scaled[self.order], self.turn, axis=1)
        return np.asarray(self.sign * rearranged + self.move, np.float32)


def draw_augmentation(s: Settings, n_units: int, steps: slice, index: int) -> Augmentation:
    """Each stretch moves to another level, so that the readout learns to keep a level.

    It moves farther where the series' own levels did. With about as many units as steps the series
    could be learnt by heart, so it is then also turned over, reversed and rotated.
    """
    data, rng = series(s), stream(s.seed, f"level {index // 2}")
    if data.second and index % 3 == 0:  # varying both alike fits only some ways of recording
        return Augmentation()
    n_steps, n_channels = steps.stop - steps.start, len(data.names)
    move = _OWN_MOVE * rng.standard_normal(n_channels)
    move = move + rng.standard_normal(len(data.levels)) @ data.levels
    move *= (-1) ** index * s.variety  # neighbours cancel, which keeps the mean in its place
    move *= _PAIRED_SHARE if data.second else 1
    rng = stream(s.seed, f"rearrangement {index}")
    if rng.random() >= s.variety * (2 * n_units / data.split) ** 2:
        return Augmentation(move=move)
    order = np.roll(np.arange(n_steps), rng.integers(n_steps))[:: rng.choice([-1, 1])]
    sign = int(rng.choice([-1, 1]))
    return Augmentation(order, int(rng.integers(n_channels)), sign, move)
