import json
import os
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pytest

from esncore import cli, progress
from esncore.experiments import sine
from esncore.scorecard import card, compute, measures, rules
from esncore.scorecard.card import INCONCLUSIVE, NOT_COMPARABLE, NOT_REPRODUCED, REPRODUCED
from esncore.scorecard.study import Claim, Study, Trial, find_studies
from esncore.workers import pool

STUDIES = {study.experiment: study for study in find_studies()}


@pytest.fixture
def compute_with(monkeypatch):
    """Computes these studies in this process. With `value_of(trial)`, no experiment runs."""
    monkeypatch.setattr(pool, "on_processes", lambda work, tasks, _: ([work(t)] for t in tasks))
    monkeypatch.setattr(compute, "clear_cache", lambda: None)

    def made_up(study, value_of):
        return replace(study, measures=(lambda t: {c.id: value_of(t) for c in study.claims},))

    def run(studies, value_of=None, *arguments, **options):
        studies = [made_up(study, value_of) if value_of else study for study in studies]
        monkeypatch.setattr(compute, "find_studies", lambda: studies)
        return compute.compute(*arguments, **options)

    return run


def study_of(*claims, **more):
    names = {"paper": "A paper", "title": "A study", "experiment": "sine"}
    return Study(order=(2000, 1), measures=(), claims=claims, n_seeds=3, **names, **more)


def near_one(name, **more):
    return Claim(name, "Fig. 1", "About 1", "1", "A value.", rules.near(1), **more)


def wording(scorecard):
    return [
        (r.id, r.source, r.claim, r.stated, r.measure, r.rule, r.paper.link, r.best.link)
        for r in scorecard.rows()
    ]


@pytest.mark.parametrize(
    ("rule", "values", "verdict"),
    [
        (rules.near(0.618), [0.6, 0.62, 0.62, 0.63, 5], REPRODUCED),
        (rules.near(0.618), [0.6, 0.62, 0.63, 5, 5], INCONCLUSIVE),
        (rules.near(4), [2], NOT_REPRODUCED),
        (rules.near(10, 35), [4], NOT_REPRODUCED),
        (rules.near(10, 35), [36], REPRODUCED),
        (rules.near(0.618), [0.66], NOT_REPRODUCED),
        (rules.near(0.618), [0.5], NOT_REPRODUCED),
        (rules.near(0.047, std=0.004), [0.054], REPRODUCED),
        (rules.Within(high=4), [4], REPRODUCED),
        (rules.Within(low=80), [70, 75, 78, 79, 99], NOT_REPRODUCED),
        (rules.Within(low=80), [76, 78, 79, 82, 83, 87], INCONCLUSIVE),
        (rules.SignificantlyBelowOne(), [0.9] * 5, REPRODUCED),
        (rules.SignificantlyBelowOne(), [0.9] * 4, INCONCLUSIVE),
        (rules.SignificantlyBelowOne(), [0.9] * 4 + [1.1], INCONCLUSIVE),
        (rules.SignificantlyBelowOne(), [1.1] * 5, NOT_REPRODUCED),
        (rules.Incomparable("No unit."), [1], NOT_COMPARABLE),
    ],
)
def test_rules(rule, values, verdict):
    assert rule.judge(values, "")[0] == verdict


def test_a_reason_owns_up_to_seeds_that_disagree():
    _, reason = rules.ALMOST_NONE.judge([2, 3, 40], "%")
    assert reason == "Needs at most 10%; we get 3%. 2 of 3 seeds meet the rule."


def test_measures_on_planted_answers():
    y, unrelated = np.random.default_rng(0).normal(size=(2, 20000, 1))
    assert measures.mismatch(y, y) == 0
    assert measures.mismatch(y, unrelated) == pytest.approx(100, abs=3)
    assert measures.explained(y, y + 0.5 * unrelated) == pytest.approx(75, abs=1)
    assert measures.optimum(np.array([1, 0.6, 0.52, 0.5, 0.7])) == 3


def test_studies_are_found_in_the_papers_order():
    assert list(STUDIES) == ["sine", "digits", "embedding", "speech"]


def test_the_verdict_follows_the_paper_preset_and_never_the_best(compute_with):
    def value_of(trial):
        return 1 if trial.preset == "best" else 2 + 2 * trial.seed

    steady = Claim("y", "Fig. 1", "Steady", "0", "A spread.", rules.ALMOST_NONE, is_spread=True)
    studies = [study_of(near_one("x"), steady)]
    value, spread = compute_with(studies, value_of).rows()
    assert (value.paper.median, value.paper.low, value.paper.high) == (4, 2, 6)
    assert (value.best.median, spread.paper.median, spread.best.median) == (1, 50, 0)
    assert value.verdict == spread.verdict == NOT_REPRODUCED
    _, spread = compute_with(studies, value_of, 1).rows()
    assert (spread.verdict, spread.paper.median) == (INCONCLUSIVE, None)


@pytest.mark.parametrize(("printed", "verdict"), [(1.01, REPRODUCED), (1.3, INCONCLUSIVE)])
def test_a_verdict_must_also_hold_without_our_additions(compute_with, printed, verdict):
    study = study_of(near_one("x"), printed={"noise": 0}, paper_adds=("some noise",))
    found = compute_with([study], lambda trial: 1 if trial.settings().noise else printed)
    (row,) = found.rows()
    assert (row.paper.median, row.printed.median, row.verdict) == (1, printed, verdict)
    assert f"printed values alone we get {printed}" in row.reason
    assert row.printed.link == "sine?preset=paper&noise=0"
    assert "some noise" in found.sections[0].caption()


def test_our_extensions_are_not_counted(compute_with):
    found = compute_with([study_of(near_one("x"), near_one("y", is_extension=True))], lambda _: 1)
    assert (len(found.rows()), sum(found.counts().values())) == (2, 1)


def test_paper_seeds_are_the_papers_counts(compute_with):
    found = compute_with([STUDIES["embedding"], STUDIES["speech"]], lambda _: 1, paper_seeds=True)
    counts = [(each.seeds["paper"], each.speaker_splits) for each in found.sections]
    assert counts == [(100, None), (50, 5)]


def test_the_saved_card_is_the_default_output_for_todays_claims(compute_with):
    saved, today = card.load_saved(), compute_with(STUDIES.values(), lambda _: 1)
    assert (saved.version, saved.corpus) == (version("esncore"), compute.SHIPPED)
    assert wording(saved) == wording(today)
    assert [s.caption() for s in saved.sections] == [s.caption() for s in today.sections]
    assert len({row.id for row in saved.rows()}) == len(saved.rows())
    assert saved.to_json() == card.SAVED.read_text(encoding="utf-8")


@pytest.mark.parametrize("name", STUDIES)
def test_a_fresh_run_measures_every_claim_and_lies_in_the_saved_range(name):
    study = STUDIES[name]
    _, numbers = compute.Task("paper", Trial(name, "paper", 0), study.measures).run()
    saved = {row.id: row.paper for row in card.load_saved().rows()}
    assert {claim.id for claim in study.claims} == set(numbers)
    assert np.isfinite(list(numbers.values())).all()
    for claim in study.claims:
        # A diverging recall differs between machines.
        if not claim.is_spread and claim.id != "multi-modal":
            ours = saved[f"{name}-{claim.id}"]
            slack = 0.05 * max(abs(ours.low), abs(ours.high))
            assert ours.low - slack <= numbers[claim.id] <= ours.high + slack, claim.id


QUICK = replace(STUDIES["sine"], measures=STUDIES["sine"].measures[:2], n_seeds=1)
QUICK = replace(QUICK, claims=QUICK.claims[1:5])


def test_the_command_prints_json_or_a_table(compute_with, capsys):
    compute_with([QUICK])
    cli.main(["reproduce", "--json", "--seeds", "1"])
    (section,) = json.loads(capsys.readouterr().out)["sections"]
    error = sine.run(sine.Settings(n_features=5)).metrics["nrmse"]
    assert section["seeds"] == {"paper": 1, "best": 1}
    assert section["rows"][1]["paper"]["median"] == pytest.approx(100 * (1 - error**2), rel=1e-4)
    cli.main(["reproduce", "--seeds", "1"])
    assert section["rows"][1]["claim"] in capsys.readouterr().out


def test_the_table_can_be_redirected_under_a_windows_code_page():
    script = (
        "from esncore import cli; from esncore.scorecard import card, compute; "
        "compute.compute = lambda *_, **__: card.load_saved(); cli.main(['reproduce'])"
    )
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert (
        "Šakėnas"
        in subprocess.check_output([sys.executable, "-c", script], env=environment).decode()
    )


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["--seeds", "0"], "from 1 to 100"), (["--corpus", "no-such-folder"], "no folder")],
)
def test_the_command_refuses_bad_flags_at_once(flags, words):
    with pytest.raises(SystemExit, match=words):
        cli.main(["reproduce", *flags])


def test_the_background_gives_the_same_numbers_and_reports_progress(compute_with):
    fractions = []
    with progress.listening(lambda doing, fraction: doing and fractions.append(fraction)):
        shared = compute_with([QUICK], in_background=True)
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
    expected = [row.paper.median for row in compute_with([QUICK]).rows()]
    assert [row.paper.median for row in shared.rows()] == pytest.approx(expected, rel=1e-3)
