import json
from dataclasses import replace
from importlib.metadata import version

import numpy as np
import pytest

from esncore import cli
from esncore.experiments import sine
from esncore.scorecard import background, card, compute, measures, rules
from esncore.scorecard.card import NOT_COMPARABLE, NOT_REPRODUCED, REPRODUCED
from esncore.scorecard.studies import STUDIES
from esncore.scorecard.study import Claim, Study, Trial

SINE, _, EMBEDDING, SPEECH = STUDIES


def made_up(value_of):
    """A runner that gives every claim `value_of(trial)`, and runs nothing."""
    return lambda tasks: ({c.id: value_of(t.trial) for c in t.study.claims} for t in tasks)


def wording(scorecard):
    return [
        (r.id, r.source, r.claim, r.stated, r.measure, r.rule, r.paper.link, r.best.link)
        for r in scorecard.rows()
    ]


@pytest.mark.parametrize(
    ("rule", "values", "verdict"),
    [
        (rules.near(0.618), [0.6, 0.62, 5], REPRODUCED),
        (rules.near(0.618), [0.66], NOT_REPRODUCED),
        (rules.near(0.618), [0.5], NOT_REPRODUCED),
        (rules.near(0.047, 0.004), [0.054], REPRODUCED),
        (rules.Within(high=4), [4], REPRODUCED),
        (rules.Within(low=80), [70, 79, 99], NOT_REPRODUCED),
        (rules.SignificantlyBelowOne(), [0.9] * 5, REPRODUCED),
        (rules.SignificantlyBelowOne(), [0.9] * 4, NOT_COMPARABLE),
        (rules.SignificantlyBelowOne(), [0.9] * 4 + [1.1], NOT_REPRODUCED),
        (rules.Incomparable("No unit."), [1], NOT_COMPARABLE),
    ],
)
def test_rules(rule, values, verdict):
    assert rule.judge(values, "")[0] == verdict


def test_a_reason_owns_up_to_seeds_that_disagree():
    _, reason = rules.ALMOST_NONE.judge([2, 3, 40], "%")
    assert reason == "Needs at most 10%; we get 3%. Missed in 1 of 3 seeds."


def test_measures_on_planted_answers():
    y, unrelated = np.random.default_rng(0).normal(size=(2, 20000, 1))
    assert measures.mismatch(y, y) == 0
    assert measures.mismatch(y, unrelated) == pytest.approx(100, abs=3)
    assert measures.explained(y, y + 0.5 * unrelated) == pytest.approx(75, abs=1)
    assert measures.fewest_features(np.array([1, 0.6, 0.52, 0.5, 0.7])) == 3


def test_the_verdict_follows_the_paper_preset_and_never_the_best():
    claims = (
        Claim("x", "Fig. 1", "Small", "1", "A value.", rules.near(1)),
        Claim("y", "Fig. 1", "Steady", "0", "A spread.", rules.ALMOST_NONE, is_spread=True),
    )
    study = Study("A paper", "A study", "sine", (), claims, n_seeds=3)
    runner = made_up(lambda trial: 1 if trial.preset == "best" else 1 + trial.seed)
    value, spread = compute.compute(studies=[study], runner=runner).rows()
    assert (value.paper.median, value.paper.low, value.paper.high) == (2, 1, 3)
    assert (value.best.median, spread.paper.median, spread.best.median) == (1, 50, 0)
    assert value.verdict == spread.verdict == NOT_REPRODUCED
    value, spread = compute.compute(1, studies=[study], runner=runner).rows()
    assert (value.verdict, spread.verdict) == (REPRODUCED, NOT_COMPARABLE)
    assert spread.paper.median is None


def test_paper_seeds_are_the_papers_counts():
    runner = made_up(lambda trial: 1)
    found = compute.compute(paper_seeds=True, studies=[EMBEDDING, SPEECH], runner=runner)
    counts = [(each.seeds["paper"], each.speaker_splits) for each in found.sections]
    assert counts == [(100, None), (50, 5)]


def test_the_saved_card_is_the_default_output_for_todays_claims():
    saved, today = card.load_saved(), compute.compute(runner=made_up(lambda trial: 1))
    assert (saved.version, saved.corpus) == (version("esncore"), compute.SHIPPED)
    assert wording(saved) == wording(today)
    assert [s.caption() for s in saved.sections] == [s.caption() for s in today.sections]
    assert len({row.id for row in saved.rows()}) == len(saved.rows())
    assert saved.to_json() == card.SAVED.read_text(encoding="utf-8")


@pytest.mark.parametrize("study", STUDIES, ids=lambda study: study.experiment)
def test_a_fresh_run_measures_every_claim_and_lies_in_the_saved_range(study):
    numbers = compute.measure(study.measures, Trial("paper", 0))
    saved = {row.id: row.paper for row in card.load_saved().rows()}
    assert {claim.id for claim in study.claims} == set(numbers)
    assert np.isfinite(list(numbers.values())).all()
    for claim in study.claims:
        # A timing, a diverging recall and rounding errors differ between machines.
        if not claim.is_spread and claim.id not in ("cost", "multi-modal", "constraints"):
            ours = saved[f"{study.experiment}-{claim.id}"]
            slack = 0.05 * max(abs(ours.low), abs(ours.high))
            assert ours.low - slack <= numbers[claim.id] <= ours.high + slack, claim.id


@pytest.fixture
def one_quick_study(monkeypatch):
    study = replace(SINE, measures=SINE.measures[:1], claims=SINE.claims[4:6], n_seeds=2)
    monkeypatch.setitem(compute.compute.__kwdefaults__, "studies", [study])
    monkeypatch.setattr(compute, "MAX_PROCESSES", 1)
    monkeypatch.setattr(compute, "clear_cache", lambda: None)


def test_the_command_prints_json_or_a_table(one_quick_study, capsys):
    cli.main(["reproduce", "--json", "--seeds", "1"])
    (section,) = json.loads(capsys.readouterr().out)["sections"]
    error = sine.run(sine.Settings(n_features=5)).metrics["nrmse"]
    assert section["seeds"] == {"paper": 1, "best": 1}
    assert section["rows"][1]["paper"]["median"] == pytest.approx(100 * (1 - error**2), rel=1e-4)
    cli.main(["reproduce", "--seeds", "1"])
    assert section["rows"][1]["claim"] in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "words"),
    [(["--seeds", "0"], "from 1 to 100"), (["--corpus", "no-such-folder"], "no folder")],
)
def test_the_command_refuses_bad_flags_at_once(flags, words):
    with pytest.raises(SystemExit, match=words):
        cli.main(["reproduce", *flags])


def test_the_shared_workers_give_the_same_numbers():
    task = compute.Task(replace(SINE, measures=SINE.measures[:2]), Trial("paper", 1))
    (numbers,) = background.on_shared_workers([task])
    assert numbers == pytest.approx(compute.measure(task.study.measures, task.trial))
