"""Recall by output feedback: clamp what is given, feed back the rest, repeat until it settles."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
from sklearn.utils.extmath import randomized_range_finder

from esncore.arrays import Array
from esncore.models.association.layer import Layer, first_rows
from esncore.models.association.modalities import listed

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
    """

    estimates: dict[str, Any]
    first_estimates: dict[str, Any]
    path: dict[str, Any]
    residuals: Array
    settled: bool
    sample_settled: Array
    states: Array | None = None


@dataclass(frozen=True)
class FeedbackReadout:
    """estimate = h @ weights + intercept, with the feedback path from h to the layer's drive.

    That path is the product of the matrices in `loop`, plus `loop_offset`.
    """

    weights: Array
    intercept: Array
    loop: tuple[Array, ...]
    loop_offset: Array

    def __call__(self, states: Array) -> Array:
        estimate: Array = states @ self.weights + self.intercept
        return estimate


def close_loop(
    weights: Array, intercept: Array, input_weights: Array, rank: int
) -> FeedbackReadout:
    """The loop in its quickest form. `rank` is a bound on that of `input_weights` (D, N)."""
    n_units, width = weights.shape
    loop: tuple[Array, ...] = (weights, input_weights)
    if 4 * rank < min(width, n_units):
        # A few spare directions keep the basis exact in spite of rounding.
        basis = randomized_range_finder(input_weights.T, size=rank + 5, n_iter=0, random_state=0)
        loop = (weights @ (input_weights @ basis), np.ascontiguousarray(basis.T))
    elif 2 * width > n_units:
        loop = (weights @ input_weights,)
    return FeedbackReadout(weights, intercept, loop, intercept @ input_weights)


@dataclass(frozen=True)
class Network:
    """The fitted network on encoded values. `spreads` holds each drive's standard deviation.

    `readouts[cue][modality]` is keyed by the `listed` names of a cue (the modalities given) that
    has readouts of its own, or by `ANY_CUE`.
    """

    layer: Layer
    input_weights: dict[str, Array]
    spreads: dict[str, float]
    feedback_gain: float
    readouts: dict[str, dict[str, FeedbackReadout]] = field(default_factory=dict)

    def readouts_for(self, given: Collection[str]) -> dict[str, FeedbackReadout]:
        """The readout of each missing modality."""
        cue = listed([name for name in self.input_weights if name in given])
        readouts = self.readouts.get(cue) or self.readouts.get(ANY_CUE)
        if readouts is None:
            raise ValueError(f"No readouts were fitted for the cue {cue}; call fit first.")
        return {name: readouts[name] for name in self.input_weights if name not in given}

    def drive(self, given: Mapping[str, Array]) -> Array:
        """(n, N). Values are centred, so a missing modality counts as its training mean."""
        drives = (values @ self.input_weights[name] for name, values in given.items())
        return reduce(lambda total, more: np.add(total, more, out=total), drives)

    def feedback(self, states: Array, given: Collection[str]) -> Array:
        loops = self.readouts_for(given).values()
        drives = (reduce(np.matmul, r.loop, states) + r.loop_offset for r in loops)
        return reduce(np.add, drives)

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
        fed_back = np.zeros_like(clamped)
        states, residuals = np.empty_like(clamped), np.empty(len(clamped), clamped.dtype)
        rows = np.arange(len(clamped))
        for _ in range(max_passes):
            states[rows] = current = self.layer.states(clamped + fed_back, lengths)
            new = self.feedback(current, given)
            fed_back -= new
            residuals[rows] = moved = np.sqrt(np.vecdot(fed_back, fed_back)) / size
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
