"""Pairs of distorted sines. The paper gives no length; we use 3000 steps."""

from dataclasses import dataclass

from esncore.arrays import Array
from esncore.data import signals
from esncore.data.distortions import Distorted, distort
from esncore.experiments.sine.settings import Settings
from esncore.experiments.stages import stage
from esncore.numerics.seeding import stream

N_STEPS = 3000


@dataclass(frozen=True)
class Pair:
    """One (T, 1) driver and two noisy distortions of it."""

    driver: Array
    first: Distorted
    second: Distorted

    def head(self, n_steps: int) -> "Pair":
        return Pair(self.driver[:n_steps], self.first.head(n_steps), self.second.head(n_steps))


def make_pair(
    s: Settings,
    name: str,
    distortion: str,
    strength: float,
    *,
    frequency: float = signals.FREQUENCY,
    n_steps: int = N_STEPS,
) -> Pair:
    driver = signals.sine(n_steps, stream(s.seed, f"{name} driver"), frequency)

    def member(which: str) -> Distorted:
        rng = stream(s.seed, f"{name} {which} distortion")
        made = distort(distortion, driver, rng, strength=strength, speed=s.speed)
        noise = s.noise * stream(s.seed, f"{name} {which} noise").standard_normal(driver.shape)
        return Distorted(made.values + noise, made.source)

    return Pair(driver, member("first"), member("second"))


@stage
def training_pair(s: Settings, index: int) -> Pair:
    return make_pair(s, f"training {index}", s.distortion, s.strength)


@stage
def held_out_pair(s: Settings, name: str = "test") -> Pair:
    """Errors are those of `first`; `second` only shows how far the features agree."""
    distortion = s.distortion if s.test_distortion == "same" else s.test_distortion
    strength, frequency = s.strength * s.test_strength, signals.FREQUENCY * s.test_frequency
    return make_pair(s, name, distortion, strength, frequency=frequency)
