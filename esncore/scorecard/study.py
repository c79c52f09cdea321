"""What a study declares: its claims, and the functions that measure them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from esncore import experiments
from esncore.scorecard.rules import Rule

Numbers = dict[str, float]


@dataclass(frozen=True)
class Trial:
    """One network of a study. `split` picks the held-out one of the shipped voices."""

    preset: str
    seed: int
    split: int = 0
    corpus: Path | None = None

    def settings(self, experiment: str, **changes: Any) -> Any:
        return experiments.get(experiment).settings(self.preset, seed=self.seed, **changes)


Measure = Callable[[Trial], Numbers]


@dataclass(frozen=True)
class Claim:
    """`id` names one of the study's numbers; `tab` and `changes` say where the page shows it.

    With `is_spread`, the claim is about that number's standard deviation over its mean.
    """

    id: str
    source: str
    claim: str
    stated: str
    measure: str
    rule: Rule
    unit: str = ""
    tab: str = ""
    changes: Mapping[str, str] = field(default_factory=dict)
    is_spread: bool = False
    is_extension: bool = False


@dataclass(frozen=True)
class Study:
    """`measures` run in order, so that each finds the stages of those before it in the cache.

    `extensions` gives words for each setting that goes beyond the paper's method.
    """

    paper: str
    title: str
    experiment: str
    measures: tuple[Measure, ...]
    claims: tuple[Claim, ...]
    n_seeds: int
    paper_seeds: int | None = None
    n_splits: int = 1
    paper_splits: int = 1
    extensions: Mapping[str, str] = field(default_factory=dict)
