"""Plans the runs, spreads them over the cores, and turns their numbers into a scorecard."""

import os
import warnings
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
from esncore.experiments.speech.data import corpus as read_corpus
from esncore.experiments.stages import clear_cache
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


def _whole_task(task: Task) -> Numbers:
    numbers = measure(task.study.measures, task.trial)
    clear_cache()  # no other task needs these stages
    return numbers


def on_cores(tasks: Sequence[Task]) -> Iterable[Numbers]:
    """A task stays whole, so that its measures share their stages."""
    backend = joblib.parallel_config(
        "loky", inner_max_num_threads=1, initializer=end_with, initargs=(os.getpid(),)
    )
    with backend, warnings.catch_warnings():
        # Between tasks, loky renews a worker that has grown. Nothing is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        n_jobs = min(joblib.cpu_count(), MAX_PROCESSES)
        yield from joblib.Parallel(n_jobs, return_as="generator", batch_size=1)(
            joblib.delayed(_whole_task)(task) for task in tasks
        )


def plan(study: Study, n_seeds: int | None, paper_seeds: bool, corpus: Path | None) -> list[Trial]:
    """The paper's counts apply to the preset `paper` alone, which is what the verdicts judge."""
    counts = dict.fromkeys(PRESETS, (n_seeds or study.n_seeds, study.n_splits))
    if paper_seeds and study.paper_seeds:
        counts["paper"] = study.paper_seeds * study.paper_splits, study.paper_splits
    return [
        Trial(preset, seed, seed % n_splits, corpus)
        for preset, (count, n_splits) in counts.items()
        for seed in range(count)
    ]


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
    tasks = [Task(s, trial) for s in studies for trial in plan(s, n_seeds, paper_seeds, corpus)]
    done = []
    progress.report("Starting", 0)
    for task, numbers in zip(tasks, runner(tasks), strict=True):
        done.append((task, numbers))
        progress.report(f"{task.study.title}, {task.trial.preset}", len(done) / len(tasks))
    sections = [
        _section(study, [(task.trial, numbers) for task, numbers in done if task.study is study])
        for study in studies
    ]
    return Scorecard(version("esncore"), str(corpus or SHIPPED), sections)


def _section(study: Study, done: Sequence[tuple[Trial, Numbers]]) -> Section:
    runs = {name: [found for trial, found in done if trial.preset == name] for name in PRESETS}
    # With a corpus, the seed draws the split as well as the network.
    splits = {t.seed if t.corpus else t.split for t, _ in done if t.preset == "paper"}
    return Section(
        study.paper,
        study.title,
        {preset: len(each) for preset, each in runs.items()},
        len(splits) if study.n_splits > 1 else None,
        _added(study),
        [_row(study, claim, runs) for claim in study.claims],
    )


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
        values = {preset: [] for preset in PRESETS}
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
