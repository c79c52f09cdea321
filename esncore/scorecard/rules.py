"""From numbers to verdicts. The papers' words are read the same way in every row."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, inf
from statistics import median
from typing import Protocol

from esncore.scorecard.card import NOT_COMPARABLE, NOT_REPRODUCED, REPRODUCED, number

# The gap between 0.618 and 0.650, which Šakėnas calls "not drastic" but significant.
TOLERANCE = 0.05
SIGNIFICANCE = 0.05


class Rule(Protocol):
    def text(self, unit: str) -> str: ...

    def judge(self, values: Sequence[float], unit: str) -> tuple[str, str]:
        """The verdict and its reason, from one value for each seed."""


@dataclass(frozen=True)
class Within:
    """The median lies from `low` to `high`."""

    low: float = -inf
    high: float = inf

    def text(self, unit: str) -> str:
        low, high = number(self.low, unit), number(self.high, unit)
        if self.low == -inf:
            return f"at most {high}"
        if self.high == inf:
            return f"at least {low}"
        return f"exactly {low}" if self.low == self.high else f"{low} to {high}"

    def judge(self, values: Sequence[float], unit: str) -> tuple[str, str]:
        middle = median(values)
        holds = self.low <= middle <= self.high
        reason = f"Needs {self.text(unit)}; we get {number(middle, unit)}."
        if n_others := sum((self.low <= value <= self.high) != holds for value in values):
            reason += f" {'Missed' if holds else 'Met'} in {n_others} of {len(values)} seeds."
        return REPRODUCED if holds else NOT_REPRODUCED, reason


def near(printed: float, std: float = 0) -> Within:
    """Within the tolerance of a printed value, or two of its standard deviations if wider."""
    margin = max(TOLERANCE * printed, 2 * std)
    return Within(printed - margin, printed + margin)


class SignificantlyBelowOne:
    """A one-sided sign test over the seeds."""

    def text(self, unit: str) -> str:
        return f"below 1{unit} by a sign test at p < {SIGNIFICANCE}"

    def judge(self, values: Sequence[float], unit: str) -> tuple[str, str]:
        n, n_below = len(values), sum(value < 1 for value in values)
        reason = f"Needs to be {self.text(unit)}; it is below in {n_below} of {n} seeds."
        if sum(comb(n, k) for k in range(n_below, n + 1)) / 2**n < SIGNIFICANCE:
            return REPRODUCED, reason
        return NOT_COMPARABLE if n_below == n else NOT_REPRODUCED, reason


@dataclass(frozen=True)
class Incomparable:
    why: str

    def text(self, unit: str) -> str:
        return "none"

    def judge(self, values: Sequence[float], unit: str) -> tuple[str, str]:
        return NOT_COMPARABLE, self.why


ALMOST_NONE = Within(high=10)  # per cent
MOSTLY = Within(low=80)  # per cent: "well", "a lot"
NO_HIGHER = Within(high=1 + TOLERANCE)
HIGHER = Within(low=1 + TOLERANCE)
LOWER = Within(high=1 - TOLERANCE)
MUCH_LOWER = Within(high=1 - 2 * TOLERANCE)
SIMILAR = Within(1 / 1.25, 1.25)
