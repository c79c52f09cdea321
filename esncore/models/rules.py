"""The values that an estimator's parameter may have."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Rule:
    """A test of a value, and the words that complete "it must be ...". `a | b` allows either."""

    holds: Callable[[Any], bool]
    words: str

    def __or__(self, other: "Rule") -> "Rule":
        return Rule(lambda v: self.holds(v) or other.holds(v), f"{self.words}, or {other.words}")

    def check(self, name: str, value: Any) -> None:
        if not self.holds(value):
            raise ValueError(f"{name} must be {self.words}, not {value!r}.")


def number(low: float = 0, high: float = math.inf) -> Rule:
    span = f"of at least {low}" if high == math.inf else f"from {low} to {high}"
    return Rule(
        lambda v: isinstance(v, Real) and math.isfinite(v) and low <= float(v) <= high,
        f"a number {span}",
    )


def positive(high: float = math.inf) -> Rule:
    words = "a number above 0" + ("" if high == math.inf else f" and at most {high}")
    return Rule(lambda v: isinstance(v, Real) and 0 < float(v) <= high, words)


def whole(low: int = 1) -> Rule:
    return Rule(
        lambda v: isinstance(v, Integral) and int(v) >= low, f"a whole number of at least {low}"
    )


def one_of(*options: str | int | None) -> Rule:
    words = "one of " * (len(options) > 1) + ", ".join(map(repr, options))
    return Rule(lambda v: isinstance(v, str | Integral | None) and v in options, words)


def per_modality(rule: Rule) -> Rule:
    """One value for all modalities or a dict of them, where None stands for the default."""
    each = rule | NONE
    return Rule(
        lambda v: all(map(each.holds, v.values() if isinstance(v, Mapping) else [v])),
        f"{each.words}, or a dict of those by modality",
    )


NONE = one_of(None)
FLAG = Rule(lambda v: isinstance(v, bool | np.bool_), "True or False")
GENERATOR = Rule(
    lambda v: isinstance(v, np.random.Generator | np.random.RandomState), "a numpy generator"
)
SEED = whole(0) | GENERATOR | NONE
