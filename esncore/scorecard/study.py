"""What an experiment's `claims.py` declares: a paper's claims, and how to measure them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from esncore import experiments
from esncore.scorecard.rules import Rule

SAKENAS = "Šakėnas 2010: distortion-invariant features"
EMMERICH = "Emmerich, Reinhart and Steil 2012: hidden state association"

Numbers = dict[str, float]


@dataclass(frozen=True)
class Trial:
    """One network of a study. `split` picks the held-out one of the shipped voices."""

    experiment: str
    preset: str
    seed: int
    split: int = 0
    corpus: Path | None = None
    changes: Mapping[str, Any] = field(default_factory=dict)

    def settings(self, **changes: Any) -> Any:
        experiment = experiments.get(self.experiment)
        return experiment.settings(self.preset, seed=self.seed, **self.changes, **changes)


Measure = Callable[[Trial], Numbers]


@dataclass(frozen=True)
class Claim:
    """`id` names one of the study's numbers; `tab` and `changes` say where the page shows it.

    With `is_spread`, the claim is about that number's standard deviation over its mean. A row with
    `is_extension` is an experiment of our own, which is shown but not counted.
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


@dataclass(frozen=True, kw_only=True)
class Study:
    """The claims that one experiment tests.

    Parameters
    ----------
    order : the paper's year and the study's place in it, by which the scorecard is sorted.
    measures : these run in order, so that each finds the stages of those before it in the cache.
    n_seeds, n_splits : the default number of networks, and of speaker splits among them.
    paper_seeds, paper_splits : the paper's number of networks for each split, and of splits.
    paper_adds, best_adds : our readings and additions in each preset, in words.
    printed : the changes to the preset `paper` that take our additions back.
    """

    paper: str
    order: tuple[int, int]
    title: str
    experiment: str
    measures: tuple[Measure, ...]
    claims: tuple[Claim, ...]
    n_seeds: int = 5
    n_splits: int = 1
    paper_seeds: int | None = None
    paper_splits: int = 1
    paper_adds: tuple[str, ...] = ()
    best_adds: tuple[str, ...] = ()
    printed: Mapping[str, Any] = field(default_factory=dict)


def find_studies() -> list[Study]:
    """The `STUDY` of every experiment that has a `claims.py`, in the papers' order."""
    modules = [f"{experiments.__name__}.{name}.claims" for name in experiments.NAMES]
    studies = [import_module(module).STUDY for module in modules if find_spec(module)]
    return sorted(studies, key=lambda study: study.order)
