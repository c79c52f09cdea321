"""From numbers to verdicts. The papers' words are read the same way in every row."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, inf
from statistics import median
from typing import Protocol

from esncore.scorecard.card import INCONCLUSIVE, NOT_COMPARABLE, NOT_REPRODUCED, REPRODUCED, number

# The gap between 0.618 and 0.650, which Šakėnas calls "not drastic" but significant.
TOLERANCE = 0.05
SIGNIFICANCE = 0.05
AGREEMENT = 0.8


class Rule(Protocol):
    def text(self, unit: str) -> str: ...

    def judge(self, values: Sequence[float], unit: str) -> tuple[str, str]:
        """The verdict and its reason, from one value for each seed."""


def _by_agreement(n_met: int, n_seeds: int) -> str:
    """Either verdict needs four seeds in five on its side."""
    if n_met / n_seeds >= AGREEMENT:
        return REPRODUCED
    return NOT_REPRODUCED if (n_seeds - n_met) / n_seeds >= AGREEMENT else INCONCLUSIVE


@dataclass(frozen=True)
class Within:
    """The value lies from `low` to `high`."""

    low: float = -inf
    high: float = inf

    def text(self, unit: str) -> str:
        low, high = number(self.low, unit), number(self.high, unit)
        if self.low == -inf:
            return f"at most {high}"
        return f"at least {low}" if self.high == inf else f"{low} to {high}"

    def judge(self, values: Sequence[float], unit: str) -> tuple[str, str]:
        n_met = sum(self.low <= value <= self.high for value in values)
        reason = f"Needs {self.text(unit)}; we get {number(median(values), unit)}."
        if 0 < n_met < len(values):
            reason += f" {n_met} of {len(values)} seeds meet the rule."
        return _by_agreement(n_met, len(values)), reason


def near(low: float, high: float | None = None, *, std: float = 0) -> Within:
    """Within the tolerance of a printed value or range, or two standard deviations if wider."""
    high = low if high is None else high
    return Within(low - max(TOLERANCE * low, 2 * std), high + max(TOLERANCE * high, 2 * std))


class SignificantlyBelowOne:
    """A one-sided sign test over the seeds."""

    def text(self, unit: str) -> str:
        return f"below 1{unit} by a sign test at p < {SIGNIFICANCE}"

    def judge(self, values: Sequence[float], unit: str) -> tuple[str, str]:
        n, n_below = len(values), sum(value < 1 for value in values)
        reason = f"Needs to be {self.text(unit)}; it is below in {n_below} of {n} seeds."
        verdict = _by_agreement(n_below, n)
        chance = sum(comb(n, k) for k in range(n_below, n + 1)) / 2**n
        return INCONCLUSIVE if verdict == REPRODUCED and chance >= SIGNIFICANCE else verdict, reason


@dataclass(frozen=True)
class Incomparable:
    why: str

    def text(self, unit: str) -> str:
        return "none"

    def judge(self, values: Sequence[float], unit: str) -> tuple[str, str]:
        return NOT_COMPARABLE, self.why


# For shares, in per cent.
ALMOST_NONE = Within(high=10)
MOST = Within(low=50)
A_LOT = Within(low=80)
# For a score from 0 to 1, and for a correlation.
GOOD_SCORE = Within(low=0.8)
ALIKE = Within(low=0.9)
# For ratios.
NO_HIGHER = Within(high=1 + TOLERANCE)
HIGHER = Within(low=1 + TOLERANCE)
LOWER = Within(high=1 - TOLERANCE)
MUCH_HIGHER = Within(low=1 + 2 * TOLERANCE)
MUCH_LOWER = Within(high=1 - 2 * TOLERANCE)
SIMILAR = Within(1 / 1.25, 1.25)
