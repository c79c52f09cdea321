"""USPS digits side by side, read one column a step.

The paper gives no lengths. The first 9000 shipped digits are for training, the next 1000 for
validation and the last 1000 for testing; the seed picks among them, 500 for a held-out strip.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from esncore import progress
from esncore.arrays import Array
from esncore.data.digits import load_usps
from esncore.data.distortions import distort, shift_reach
from esncore.experiments.digits.settings import MAX_TRAIN, Settings
from esncore.experiments.drafts import at_most
from esncore.experiments.stages import stage
from esncore.numerics.parallel import two_at_a_time
from esncore.numerics.seeding import stream

T = TypeVar("T")
SIZE = 16
WASHOUT = SIZE
STRIP_DIGITS = 500
_POOLS = {"training": (0, MAX_TRAIN), "validation": (MAX_TRAIN, 10000), "test": (10000, 11000)}


@dataclass(frozen=True)
class Strip:
    """Distorted and clean columns (T, rows), and any amount (T,) of each column's distortion."""

    input: Array
    clean: Array
    amounts: Array | None


def margin(s: Settings) -> int:
    """Blank rows above and below. A larger shift at test time pushes ink out of the strip."""
    return max(2, shift_reach(s.strength))


def n_rows(s: Settings) -> int:
    return SIZE + 2 * margin(s)


def padded(s: Settings, indices: Array) -> Array:
    return np.pad(load_usps()[0][indices], ((0, 0), (margin(s), margin(s)), (0, 0)))


def columns(images: Array) -> Array:
    """(n, rows, 16) -> (16 n, rows)."""
    return images.swapaxes(1, 2).reshape(-1, images.shape[1])


def delayed(s: Settings, steps: Array) -> Array:
    """What was there `delay` steps before each step past the washout."""
    return steps[WASHOUT - s.delay : len(steps) - s.delay]


def _shuffled(s: Settings, pool: str) -> Array:
    return stream(s.seed, f"{pool} digits").permutation(np.arange(*_POOLS[pool]))


def training_digits(s: Settings) -> list[Array]:
    """Their indices, in strips short enough that no run takes much memory."""
    return np.array_split(_shuffled(s, "training")[: s.n_train], -(-s.n_train // STRIP_DIGITS))


def held_out_digits(s: Settings) -> Array:
    return _shuffled(s, s.held_out)[:STRIP_DIGITS]


def make_strip(s: Settings, indices: Array, draw: str, distortion: str, strength: float) -> Strip:
    clean = padded(s, indices)
    made = distort(distortion, clean, stream(s.seed, draw), strength=strength)
    amounts = None if made.amounts is None else np.repeat(made.amounts, SIZE)
    return Strip(columns(made.values), columns(clean), amounts)


@stage
def training_pair(s: Settings, index: int) -> tuple[Strip, Strip]:
    """The same digits under two draws of the distortion."""
    digits = training_digits(s)[index]
    first, second = (
        make_strip(s, digits, f"strip {index} {which}", s.distortion, s.strength)
        for which in ("first", "second")
    )
    return first, second


def over_training(s: Settings, doing: str, work: Callable[[int], T]) -> Iterator[T]:
    """`work(index)` for each training strip, or in a draft for the first."""
    n_strips = at_most(len(training_digits(s)), 1)

    def reported(index: int) -> T:
        progress.report(doing, index / n_strips)
        return work(index)

    return two_at_a_time(reported, range(n_strips))


@stage
def held_out_strip(s: Settings) -> Strip:
    distortion = s.distortion if s.test_distortion == "same" else s.test_distortion
    return make_strip(s, held_out_digits(s), "held out", distortion, s.strength * s.test_strength)
