"""A lesson's goal: a bound on one metric, to be met with the lesson's own controls."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

from esncore.experiments.experiment import Result

_EXAMPLE = 'goal = { metric = "nrmse", below = 0.1 }'


@dataclass(frozen=True)
class Goal:
    """`side` is "below" or "above"."""

    metric: str
    side: str
    bound: float

    @classmethod
    def read(cls, table: Mapping[str, Any]) -> Self:
        if set(table) not in ({"metric", "below"}, {"metric", "above"}):
            raise ValueError(f"a goal has a metric and either below or above, as in {_EXAMPLE}.")
        (side,) = table.keys() - {"metric"}
        if type(table[side]) not in (int, float) or not abs(table[side]) < 1e300:
            raise ValueError(f"the goal's {side!r} must be a number without quotes.")
        return cls(table["metric"], side, table[side])

    def is_met(self, metrics: Mapping[str, float]) -> bool:
        value = metrics.get(self.metric, math.nan)
        return bool(value < self.bound if self.side == "below" else value > self.bound)

    def verdict(
        self, result: Result[Any], other_changes: Sequence[str], *, is_draft: bool
    ) -> dict[str, Any]:
        """`other_changes` names the settings that were changed and have no control here."""
        is_met = self.is_met(result.metrics) and not (is_draft or other_changes)
        label = result.experiment.metrics[self.metric].label
        note = "This page's link proves it." if is_met else ""
        if other_changes:
            note = f"It cannot count, because the link changes {', '.join(other_changes)}."
        return {
            "text": f"{label} {self.side} {self.bound:g}.",
            "isMet": is_met,
            "note": note,
            "reset": dict.fromkeys(other_changes),
        }
