"""The hidden layer: h(k) = (1 - λ) h(k-1) + λ tanh(drive(k) + (h(k-1) - rest) W0 + bias).

Sequences start from rest = tanh(bias), where the layer stays without drive. From zero, their first
steps would be unlike all others, and badly recalled.
"""

from dataclasses import dataclass

import numpy as np

from esncore.arrays import Array

# The name of modality 0, the previous hidden state.
RECURRENCE = "recurrence"


@dataclass(frozen=True)
class Layer:
    """`bias` (N,) and, for sequences, `recurrent` (N, N), which acts on row vectors."""

    bias: Array
    recurrent: Array | None = None
    leak_rate: float = 1.0

    @property
    def rest(self) -> Array:
        rest: Array = np.tanh(self.bias)
        return rest

    def states(self, drive: Array, lengths: Array) -> Array:
        """(n, N) -> (n, N). Each sequence starts from rest."""
        return self.activate(drive + self.bias, lengths)

    def activate(self, states: Array, lengths: Array) -> Array:
        """Like `states`, but overwrites a drive that already holds the bias."""
        if self.recurrent is None:
            np.tanh(states, out=states)
            return states
        # All sequences advance together, longest first, so each step is one matrix product.
        order = np.argsort(-lengths, kind="stable")
        starts, lengths = first_rows(lengths)[order], lengths[order]
        running = np.searchsorted(-lengths, -np.arange(lengths[0]))
        states -= self.rest @ self.recurrent
        state = np.tile(self.rest, (len(starts), 1))
        for step, count in enumerate(running):
            rows, state = starts[:count] + step, state[:count]
            state += self.leak_rate * (np.tanh(states[rows] + state @ self.recurrent) - state)
            states[rows] = state
        return states


def first_rows(lengths: Array) -> Array:
    starts: Array = np.cumsum(lengths) - lengths
    return starts


def previous(states: Array, lengths: Array) -> Array:
    """The state one step earlier, which is zero where a sequence starts."""
    earlier = np.roll(states, 1, axis=0)
    earlier[first_rows(lengths)] = 0
    return earlier
