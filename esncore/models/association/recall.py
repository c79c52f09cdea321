"""Recall by output feedback: clamp what is given, feed back the rest, repeat until it settles."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from itertools import starmap
from operator import iadd
from typing import Any

import numpy as np

from esncore.arrays import Array
from esncore.models.association.layer import Layer, first_rows
from esncore.models.association.modalities import listed
from esncore.models.association.population import PopulationCode

ANY_CUE = "any"


@dataclass(frozen=True)
class Recall:
    """What a recall found. For a list of sequences, each estimate and path is a list too.

    estimates : name -> (n, D), for every missing modality.
    first_estimates : the same after the first pass, before any feedback.
    path : name -> (steps, n, D), the estimate after each pass; the last is `estimates`.
    residuals : (steps, n), how far each pass moved the feedback, as a share of its usual size.
    settled : whether every sample's last residual is under the tolerance.
    sample_settled : (n,), the same for each sample.
    states : (steps, n, N), the hidden layer after each pass, if the path is kept.
    beliefs : name -> (steps, n, cells), for a modality with a population code, if the path is
        kept. The cells' weights sum to 1, and reshape to the grid with an axis for each column.
    """

    estimates: dict[str, Any]
    first_estimates: dict[str, Any]
    path: dict[str, Any]
    residuals: Array
    settled: bool
    sample_settled: Array
    states: Array | None = None
    beliefs: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class FeedbackReadout:
    """estimate = h @ weights + intercept, with the feedback path from h to the layer's drive.

    That path is the product of the matrices in `loop`, plus `loop_offset`. A population
    code's path is not linear, so its `loop` is empty.
    """

    weights: Array
    intercept: Array
    loop: tuple[Array, ...]
    loop_offset: Array

    def __call__(self, states: Array) -> Array:
        estimate: Array = states @ self.weights
        estimate += self.intercept
        return estimate


@dataclass(frozen=True)
class Network:
    """The fitted network on encoded values. `spreads` holds each drive's standard deviation.

    `readouts[cue][modality]` is keyed by the `listed` names of a cue (the modalities given) that
    has readouts of its own, or by `ANY_CUE`. `codes` has the modalities that are population codes.
    `factors` has the input weights of low rank as two thin matrices, which are quicker.
    """

    layer: Layer
    input_weights: dict[str, Array]
    spreads: dict[str, float]
    feedback_gain: float
    readouts: dict[str, dict[str, FeedbackReadout]] = field(default_factory=dict)
    codes: dict[str, PopulationCode] = field(default_factory=dict)
    factors: Mapping[str, tuple[Array, ...]] = field(default_factory=dict)

    def readouts_for(self, given: Collection[str]) -> dict[str, FeedbackReadout]:
        """The readout of each missing modality."""
        cue = listed([name for name in self.input_weights if name in given])
        readouts = self.readouts.get(cue) or self.readouts.get(ANY_CUE)
        if readouts is None:
            raise ValueError(f"No readouts were fitted for the cue {cue}; call fit first.")
        return {name: readouts[name] for name in self.input_weights if name not in given}

    def drive(self, given: Mapping[str, Array]) -> Array:
        """(n, N). Values are centred, so a missing modality counts as its training mean."""
        drives = (reduce(np.matmul, self._way_in(name), values) for name, values in given.items())
        return reduce(iadd, drives)

    def feedback(self, states: Array, given: Collection[str]) -> Array:
        """The drive (n, N) from the estimates of what is missing."""

        def drive_from(name: str, readout: FeedbackReadout) -> Array:
            if code := self.codes.get(name):
                # The estimate goes back as one clean peak, as if it had been given.
                peak = code.encode(code.decode(readout(states)))
                peak *= self.feedback_gain
                return self.drive({name: peak})
            drive: Array = reduce(np.matmul, readout.loop, states)
            drive += readout.loop_offset
            return drive

        return reduce(iadd, starmap(drive_from, self.readouts_for(given).items()))

    def close_loop(self, name: str, weights: Array, intercept: Array) -> FeedbackReadout:
        """The readout of `name` with its way back into the layer, in the quickest form."""
        if name in self.codes:
            return FeedbackReadout(weights, intercept, (), np.zeros(0))
        first, *rest = self._way_in(name)
        first = self.feedback_gain * first
        n_units, width = weights.shape
        loop = (weights @ first, *rest) if rest or 2 * width > n_units else (weights, first)
        return FeedbackReadout(weights, intercept, loop, reduce(np.matmul, rest, intercept @ first))

    def _way_in(self, name: str) -> tuple[Array, ...]:
        return self.factors.get(name, (self.input_weights[name],))

    def passes(
        self, given: Mapping[str, Array], lengths: Array, max_passes: int, tol: float
    ) -> Iterator[tuple[Array, Array]]:
        """The states (n, N) and residuals (n,) after each pass; both are then overwritten.

        With recurrence a pass runs through whole sequences. That has the same fixed point as
        settling step by step, and needs no loop in a loop.
        """
        missing = [name for name in self.input_weights if name not in given]
        spread = self.feedback_gain * sum(self.spreads[name] for name in missing)
        size = spread * len(self.layer.bias) ** 0.5 or 1.0
        clamped = self.drive(given)
        clamped += self.layer.bias
        fed_back = np.zeros_like(clamped)
        states, residuals = np.empty_like(clamped), np.empty(len(clamped), clamped.dtype)
        rows, spare = np.arange(len(clamped)), np.empty_like(clamped)
        damping = _Damping(len(rows)) if self.codes.keys() & missing else None
        for _ in range(max_passes):
            # Fresh arrays of this size would cost as much as the sums themselves.
            is_whole = len(rows) == len(states)
            current = np.add(clamped, fed_back, out=states if is_whole else spare[: len(rows)])
            self.layer.activate(current, lengths)
            if not is_whole:
                states[rows] = current
            new = self.feedback(current, given)
            fed_back -= new
            residuals[rows] = moved = np.sqrt(np.vecdot(fed_back, fed_back)) / size
            if damping:
                new += damping.held_back(fed_back)
            fed_back = new
            yield states, residuals
            moving = moved >= tol
            if not moving.any():
                return
            if self.layer.recurrent is not None:
                # A sequence stops as a whole, whatever the others do.
                going = np.logical_or.reduceat(moving, first_rows(lengths))
                moving, lengths = np.repeat(going, lengths), lengths[going]
            if not moving.all():
                rows, clamped, fed_back = rows[moving], clamped[moving], fed_back[moving]
                if damping:
                    damping.keep(moving)


class _Damping:
    """Halves a sample's steps each time that they reverse, which leaves the fixed points alone.

    A decoded estimate could otherwise swing between two peaks for ever.
    """

    def __init__(self, n_rows: int) -> None:
        self.rates = np.ones((n_rows, 1), np.float32)
        self.last: Array | None = None

    def held_back(self, steps: Array) -> Array:
        """The part of each step (n, N) that is not taken."""
        if self.last is not None:
            self.rates[np.vecdot(steps, self.last) < -np.vecdot(self.last, self.last) / 2] /= 2
        self.last = steps
        return steps * (1 - self.rates)

    def keep(self, rows: Array) -> None:
        self.rates, self.last = self.rates[rows], None if self.last is None else self.last[rows]
