"""What a layer of the cascade reads out from. Each kind gives (B, t, F) blocks, span by span."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol, Self

import numpy as np

from esncore.arrays import Array
from esncore.models.reservoir import Reservoir
from esncore.numerics.filters import filter_bank, steady_wave

# In periods: the start that is ignored, the time until a wave is trusted, and its memory.
_WAVE_START, _WAVE_RISE, _WAVE_MEMORY = 0.5, 4, 8


@dataclass(frozen=True)
class Signals:
    """Sequences of one length, standardized, as (B, T, channels).

    `estimate` is the output of the layers so far, and `linear` that of the linear ones.
    """

    u: Array
    linear: Array
    estimate: Array


class Features(Protocol):
    def blocks(self, signals: Signals, spans: Sequence[slice]) -> Iterator[Array]: ...


def _filtered(values: Array, poles: Array, spans: Sequence[slice]) -> Iterator[Array]:
    state = np.zeros((len(values), values.shape[2], len(poles)))
    return (filter_bank(values[:, span], poles, state) for span in spans)


def _spread(parts: Sequence[Array]) -> Array:
    """Each channel's root mean square, or 1 for one that is all but silent."""
    squares = sum(np.einsum("btc,btc->c", part, part, dtype=np.float64) for part in parts)
    spread = np.sqrt(squares / sum(part[..., 0].size for part in parts))
    return np.where(spread > 1e-6, spread, 1).astype(np.float32)


@dataclass(frozen=True)
class FilteredInput:
    """A larger `gain` means a smaller ridge on these features."""

    poles: Array
    gain: float = 1.0

    def blocks(self, signals: Signals, spans: Sequence[slice]) -> Iterator[Array]:
        return _filtered(self.gain * signals.u, self.poles, spans)


@dataclass(frozen=True)
class FilteredCorrection:
    """What earlier reservoirs added. Their hints of a slow drift are noisy until filtered."""

    poles: Array

    def blocks(self, signals: Signals, spans: Sequence[slice]) -> Iterator[Array]:
        return _filtered(signals.estimate - signals.linear, self.poles, spans)


@dataclass(frozen=True)
class GainControl:
    """The estimate times filters of the log size of the input and of its changes.

    A drifting gain shows in those sizes, and undoing it takes a product, which tanh makes badly.
    """

    poles: Array
    scale: Array
    mean: Array

    @classmethod
    def fit(cls, poles: Array, batches: Sequence[Signals]) -> Self:
        both = [cls._with_changes(signals.u) for signals in batches]
        scale = _spread(both)
        means = [cls._log_size(each[:, ::7], scale).mean(axis=(0, 1)) for each in both]
        return cls(poles, scale, np.mean(means, axis=0))

    def blocks(self, signals: Signals, spans: Sequence[slice]) -> Iterator[Array]:
        sizes = self._log_size(self._with_changes(signals.u), self.scale) - self.mean
        for span, block in zip(spans, _filtered(sizes, self.poles, spans), strict=True):
            block *= signals.estimate[:, span]
            yield block

    @staticmethod
    def _with_changes(u: Array) -> Array:
        return np.concatenate([u, np.diff(u, axis=1, prepend=u[:, :1])], axis=2)

    @staticmethod
    def _log_size(values: Array, scale: Array) -> Array:
        return np.asarray(np.log(0.15 + np.abs(values) / scale))


@dataclass(frozen=True)
class States:
    """Of a reservoir that is driven by the estimate and by the input.

    If `of_residual`, the estimate is first subtracted from the input, which leaves the drift.
    """

    reservoir: Reservoir
    scale: Array
    of_residual: bool

    @classmethod
    def fit(cls, reservoir: Reservoir, batches: Sequence[Signals], *, of_residual: bool) -> Self:
        spread = _spread([cls._drive(signals, of_residual) for signals in batches])
        # A unit's drive is then the same size whatever the number of channels. Other sensors
        # get a gentler one than a drift, since their curves are smooth.
        scale = spread * (len(spread) / 2) ** 0.5 * (1 if of_residual else 2)
        return cls(reservoir.fit(np.outer([-1, 1], spread / scale)), scale, of_residual)

    def blocks(self, signals: Signals, spans: Sequence[slice]) -> Iterator[Array]:
        drive, last = self._drive(signals, self.of_residual) / self.scale, None
        for span in spans:
            states = self.reservoir.transform(drive[:, span], initial_state=last)
            last = states[:, -1]
            yield states

    @staticmethod
    def _drive(signals: Signals, of_residual: bool) -> Array:
        other = signals.u - signals.estimate if of_residual else signals.u
        return np.concatenate([signals.estimate, other], axis=2)


@dataclass(frozen=True)
class SteadyDrift:
    """How far the drift that was removed is from a steady wave of about `period` steps.

    That difference is mostly the earlier layers' error, and should have a mean square of about
    `error`. Where it is much larger the drift is not steady, and the feature fades out.

    The wave is fitted to what was removed or, if `in_input`, to the input less its slow level.
    That is noisier, but also has the part of the drift that the earlier layers let through.
    """

    period: float
    error: float
    in_input: bool = False

    def blocks(self, signals: Signals, spans: Sequence[slice]) -> Iterator[Array]:
        start = int(_WAVE_START * self.period)
        drift = (signals.u - signals.estimate)[:, start:, 0]
        source, gap = drift, np.zeros_like(signals.u)
        if self.in_input:
            level = _running_mean(signals.estimate, self.period / 2)
            source = (signals.u - level)[:, start:, 0]
        gap[:, start:, 0] = steady_wave(source, self.period, _WAVE_MEMORY) - drift
        gap[:, start:, 0] *= np.minimum(np.arange(drift.shape[1]) / self.period / _WAVE_RISE, 1)
        excess = np.minimum(_running_mean(np.square(gap), self.period) / (2 * self.error), 1e6)
        gap /= 1 + np.square(excess)
        return (gap[:, span] for span in spans)


def _running_mean(values: Array, n_steps: float) -> Array:
    pole = np.exp([-1 / n_steps])
    (filtered,) = _filtered(values, pole, [slice(None)])
    return filtered * float(np.sqrt((1 - pole[0]) / (1 + pole[0])))
