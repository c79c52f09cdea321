"""Plans the runs, spreads them over the cores, and turns their numbers into a scorecard."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import mean, stdev
from urllib.parse import urlencode

import joblib
from threadpoolctl import threadpool_limits

from esncore import experiments, progress
from esncore.experiments.experiment import PRESETS
from esncore.experiments.speech_data import corpus as read_corpus
from esncore.scorecard.card import Ours, Row, Scorecard, Section
from esncore.scorecard.rules import Incomparable
from esncore.scorecard.studies import STUDIES
from esncore.scorecard.study import Claim, Measure, Numbers, Study, Trial
from esncore.sweep.pools import end_with

MAX_SEEDS = 100
MAX_PROCESSES = 4  # each keeps its own cache of stages
SHIPPED = "the shipped voices"


@dataclass(frozen=True)
class Task:
    study: Study
    trial: Trial


Runner = Callable[[Sequence[Task]], Iterable[Numbers]]


def measure(measures: Iterable[Measure], trial: Trial) -> Numbers:
    with threadpool_limits(1):
        return {name: float(value) for each in measures for name, value in each(trial).items()}


def on_cores(tasks: Sequence[Task]) -> Iterable[Numbers]:
    """A task stays whole, so that its measures share their stages."""
    with joblib.parallel_config(
        "loky", inner_max_num_threads=1, initializer=end_with, initargs=(os.getpid(),)
    ):
        n_jobs = min(joblib.cpu_count(), MAX_PROCESSES)
        yield from joblib.Parallel(n_jobs, return_as="generator", batch_size=1)(
            joblib.delayed(measure)(task.study.measures, task.trial) for task in tasks
        )


def plan(
    study: Study, n_seeds: int | None, paper_seeds: bool, corpus: Path | None
) -> tuple[list[Trial], int | None]:
    """The trials, and in how many speaker splits. With a corpus, each seed draws its own split."""
    count, n_splits = n_seeds or study.n_seeds, study.n_splits
    if paper_seeds and study.paper_seeds:
        count, n_splits = study.paper_seeds * (study.paper_splits or 1), study.paper_splits
    trials = [
        Trial(preset, seed, seed % (n_splits or 1), corpus)
        for seed in range(count)
        for preset in PRESETS
    ]
    return trials, n_splits and (count if corpus else min(n_splits, count))


def compute(
    n_seeds: int | None = None,
    *,
    paper_seeds: bool = False,
    corpus: Path | None = None,
    studies: Sequence[Study] = STUDIES,
    runner: Runner = on_cores,
) -> Scorecard:
    """Seeds count from 0. Without `n_seeds`, each study has its own count, or its paper's."""
    if n_seeds is not None and not 1 <= n_seeds <= MAX_SEEDS:
        raise ValueError(f"The number of seeds must be from 1 to {MAX_SEEDS}, not {n_seeds}.")
    if corpus:  # a bad one is refused now, not minutes in
        read_corpus(experiments.get("speech").settings(corpus=corpus))
    plans = [(study, *plan(study, n_seeds, paper_seeds, corpus)) for study in studies]
    tasks = [Task(study, trial) for study, trials, _ in plans for trial in trials]
    found: dict[tuple[str, str], list[Numbers]] = {}
    progress.report("Starting", 0)
    for n_done, (task, numbers) in enumerate(zip(tasks, runner(tasks), strict=True), 1):
        found.setdefault((task.study.title, task.trial.preset), []).append(numbers)
        progress.report(f"{task.study.title}, seed {task.trial.seed}", n_done / len(tasks))
    sections = []
    for study, _, n_splits in plans:
        runs = {preset: found[study.title, preset] for preset in PRESETS}
        rows = [_row(study, claim, runs) for claim in study.claims]
        sections.append(
            Section(study.paper, study.title, len(runs["paper"]), n_splits, _added(study), rows)
        )
    return Scorecard(version("esncore"), str(corpus or SHIPPED), sections)


def _added(study: Study) -> list[str]:
    """The extensions that the preset `best` switches on in any of the study's rows."""
    get = experiments.get(study.experiment)
    known = get.settings_type.parameters()
    tasks = [{n: v for n, v in claim.changes.items() if n in known} for claim in study.claims]
    pairs = [[vars(get.settings(preset, **task)) for preset in PRESETS] for task in tasks]
    return [
        words
        for name, words in study.extensions.items()
        if any(paper[name] != best[name] for paper, best in pairs)
    ]


def _link(study: Study, claim: Claim, preset: str) -> str:
    query = {"preset": preset, **claim.changes} | ({"tab": claim.tab} if claim.tab else {})
    return f"{study.experiment}?{urlencode(query)}"


def _row(study: Study, claim: Claim, runs: Mapping[str, Sequence[Numbers]]) -> Row:
    values = {preset: [numbers[claim.id] for numbers in runs[preset]] for preset in PRESETS}
    rule = claim.rule
    if claim.is_spread and len(values["paper"]) < 2:
        rule = Incomparable("A spread needs at least two seeds.")
        values = {preset: [0.0] for preset in PRESETS}
    elif claim.is_spread:
        values = {preset: [100 * stdev(each) / mean(each)] for preset, each in values.items()}
    paper, best = (Ours.of(values[preset], _link(study, claim, preset)) for preset in PRESETS)
    return Row(
        f"{study.experiment}-{claim.id}",
        claim.source,
        claim.claim,
        claim.stated,
        claim.measure,
        claim.unit,
        paper,
        best,
        claim.rule.text(claim.unit),
        *rule.judge(values["paper"], claim.unit),
        claim.is_extension,
    )
