"""Plans the studies' runs, spreads them over the cores, and makes a scorecard of their numbers."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from statistics import mean, stdev
from urllib.parse import urlencode

import joblib

from esncore import experiments, progress
from esncore.experiments.experiment import PRESETS
from esncore.experiments.speech.data import corpus as read_corpus
from esncore.experiments.stages import clear_cache
from esncore.scorecard.card import INCONCLUSIVE, Ours, Row, Scorecard, Section, number
from esncore.scorecard.study import Claim, Measure, Numbers, Study, Trial, find_studies
from esncore.workers import pool

MAX_SEEDS = 100
MAX_PROCESSES = 4  # each keeps its own cache of stages
SHIPPED = "the shipped voices"
PRINTED = "printed"  # the preset `paper` without our additions


@dataclass(frozen=True)
class Task:
    """Some of a study's measures on one network. `variant` is a preset's name or `PRINTED`."""

    variant: str
    trial: Trial
    measures: tuple[Measure, ...]

    def run(self) -> tuple["Task", Numbers]:
        found = [measure(self.trial) for measure in self.measures]
        return self, {name: float(value) for each in found for name, value in each.items()}

    def run_and_forget(self) -> tuple["Task", Numbers]:
        found = self.run()
        clear_cache()  # no other network needs these stages
        return found


def compute(
    n_seeds: int | None = None,
    *,
    paper_seeds: bool = False,
    corpus: Path | None = None,
    in_background: bool = False,
) -> Scorecard:
    """Seeds count from 0. Without `n_seeds`, each study has its own count, or its paper's.

    It reports progress, and runs on every core or, `in_background`, on a server's shared workers.
    """
    if n_seeds is not None and not 1 <= n_seeds <= MAX_SEEDS:
        raise ValueError(f"The number of seeds must be from 1 to {MAX_SEEDS}, not {n_seeds}.")
    if corpus:  # a bad one is refused now, not minutes in
        read_corpus(experiments.get("speech").settings(corpus=corpus))
    progress.report("Starting", 0)
    studies = {study.experiment: study for study in find_studies()}
    tasks = [task for s in studies.values() for task in _plan(s, n_seeds, paper_seeds, corpus)]
    if in_background:  # one measure at a time, so that visitors wait less for their turn
        tasks = [replace(task, measures=(each,)) for task in tasks for each in task.measures]
        batches = pool.in_background(Task.run, tasks)
    else:
        n_processes = min(joblib.cpu_count(), MAX_PROCESSES)
        batches = pool.on_processes(Task.run_and_forget, tasks, n_processes)
    done = []
    with closing(batches):
        for batch in batches:
            done += batch
            progress.report(studies[done[-1][0].trial.experiment].title, len(done) / len(tasks))
    sections = [_section(study, done) for study in studies.values()]
    return Scorecard(version("esncore"), str(corpus or SHIPPED), sections)


def _plan(study: Study, n_seeds: int | None, paper_seeds: bool, corpus: Path | None) -> list[Task]:
    """The paper's counts apply to the preset `paper` alone."""
    variants = (*PRESETS, PRINTED) if study.printed else PRESETS
    counts = dict.fromkeys(variants, (n_seeds or study.n_seeds, study.n_splits))
    if paper_seeds and study.paper_seeds:
        counts["paper"] = study.paper_seeds * study.paper_splits, study.paper_splits
    tasks = []
    for variant, (count, n_splits) in counts.items():
        preset, changes = ("paper", study.printed) if variant == PRINTED else (variant, {})
        for seed in range(count):
            trial = Trial(study.experiment, preset, seed, seed % n_splits, corpus, changes)
            tasks.append(Task(variant, trial, study.measures))
    return tasks


def _section(study: Study, done: Sequence[tuple[Task, Numbers]]) -> Section:
    runs: dict[str, dict[int, Numbers]] = defaultdict(dict)  # by variant and seed
    splits = set()
    for task, numbers in done:
        if (trial := task.trial).experiment == study.experiment:
            runs[task.variant].setdefault(trial.seed, {}).update(numbers)
            if task.variant == "paper":  # with a corpus, the seed draws the split as well
                splits.add(trial.seed if trial.corpus else trial.split)
    return Section(
        study.paper,
        study.title,
        {preset: len(runs[preset]) for preset in PRESETS},
        len(splits) if study.n_splits > 1 else None,
        list(study.paper_adds),
        list(study.best_adds),
        [_row(study, claim, runs) for claim in study.claims],
    )


def _row(study: Study, claim: Claim, runs: Mapping[str, Mapping[int, Numbers]]) -> Row:
    def values(variant: str) -> list[float]:
        found = [numbers[claim.id] for numbers in runs.get(variant, {}).values()]
        if claim.is_spread:
            return [100 * stdev(found) / mean(found)] if len(found) > 1 else []
        return found

    def ours(variant: str) -> Ours:
        query = {"preset": "paper", **study.printed} if variant == PRINTED else {"preset": variant}
        query |= {**claim.changes} | ({"tab": claim.tab} if claim.tab else {})
        return Ours.of(values(variant), f"{study.experiment}?{urlencode(query)}")

    verdict, reason = INCONCLUSIVE, "A spread needs at least two seeds."
    if values("paper"):
        verdict, reason = claim.rule.judge(values("paper"), claim.unit)
    printed = ours(PRINTED) if values(PRINTED) else None
    if printed:
        reason += f" With the printed values alone we get {number(printed.median, claim.unit)}"
        if claim.rule.judge(values(PRINTED), claim.unit)[0] != verdict:
            verdict, reason = INCONCLUSIVE, f"{reason}, so the verdict depends on our additions"
        reason += "."
    return Row(
        f"{study.experiment}-{claim.id}",
        claim.source,
        claim.claim,
        claim.stated,
        claim.measure,
        claim.unit,
        ours("paper"),
        ours("best"),
        printed,
        claim.rule.text(claim.unit),
        verdict,
        reason,
        claim.is_extension,
    )
