import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import esncore
from esncore.experiments.table import Settings, figures, run
from esncore.experiments.table import data as table_data
from esncore.experiments.table.data import groups
from esncore.experiments.table.experiment import ASSOCIATION
from esncore.experiments.user_file import UserFile
from esncore.figures.encoding import encode
from tests.board.client import Client

ROWS = np.arange(400)
X, NOISE = np.random.default_rng(0).uniform(-1, 1, (2, 400))


def csv(columns):
    return UserFile.from_bytes("data.csv", pd.DataFrame(columns).to_csv(index=False).encode())


def codes(result):
    return [diagnosis.code for diagnosis in result.diagnoses]


def test_the_arm_is_learnt_both_ways_far_better_than_linearly():
    result = run(Settings())
    assert codes(result) == []
    for group in "ab":
        assert result.metrics[f"error_{group}"] < result.metrics[f"error_{group}_linear"] / 4
    assert result.features()["hidden_from_a"].shape == (300, 200)


@pytest.mark.parametrize("changes", [{}, {"split": "random", "alpha": 1, "balance": 0.2}], ids=str)
def test_the_saved_model_gives_the_runs_estimates(tmp_path, changes):
    result = run(Settings(**changes))
    esncore.save(result.models(), tmp_path / "models.esn")
    model, arrays = esncore.load(tmp_path / "models.esn")["model"], result.arrays()
    for given, wanted in ("ab", "ba"):
        estimate = model.predict({given: arrays[given]})[wanted]
        assert_array_equal(estimate, arrays[f"{wanted}_estimate"])


def test_the_share_does_not_refit_the_input_weights():
    first, second = (ASSOCIATION.network(Settings(balance=g)) for g in (0.3, 0.6))
    assert first.unit_weights_ is second.unit_weights_
    assert (first.balance_["a"], second.balance_["a"]) == pytest.approx((0.3, 0.6))


def test_each_direction_has_its_own_error_whatever_the_units():
    result = run(Settings(file=csv({"id": ROWS, "x": 1e-6 * X, "square": 1e9 * X**2})))
    assert result.metrics["error_b"] < 0.1  # x gives its square, but the square hides x's sign
    assert result.metrics["error_a"] == pytest.approx(1, abs=0.1)
    errors = [result.metrics["error_a"], result.metrics["error_b"]]
    assert_allclose(result.curves()["columns"]["error"], errors)


def test_a_group_that_is_not_picked_gets_the_other_columns():
    file = csv({"id": ROWS, "p": X, "q": X**3, "r": NOISE})
    assert groups(Settings(file=file)).names == {"a": ["p", "q"], "b": ["r"]}
    assert groups(Settings(file=file, group_a="q")).names == {"a": ["q"], "b": ["p", "r"]}
    assert groups(Settings(file=file, group_b="q")).names == {"a": ["p", "r"], "b": ["q"]}


@pytest.mark.parametrize("split", ["blocks", "last", "random"])
def test_a_quarter_is_held_out(split):
    data = groups(Settings(file=csv({"x": X, "y": NOISE}), split=split))
    assert len(data.test["a"]) == 100
    assert_allclose(np.sort(np.concatenate([data.train["a"], data.test["a"]])[:, 0]), np.sort(X))


def test_rows_that_are_left_out_are_counted(monkeypatch):
    monkeypatch.setattr(table_data, "MAX_ROWS", 200)
    file = csv({"x": X, "y": np.where(ROWS < 7, -99, X**3)})
    assert "unnamed_marker" in codes(run(Settings(file=file)))
    notes = " ".join(figures.notes(Settings(file=file, missing="-99")))
    assert "having a gap: 7 rows" in notes and "200 of the 393" in notes


def test_a_lopsided_share_and_unrelated_columns_are_diagnosed():
    assert "drowned_out" in codes(run(Settings(balance=0.01)))
    unrelated = Settings(file=csv({"x": X[:60], "y": NOISE[:60]}), alpha=0.1, input_scale=10)
    assert "worse_than_mean" in codes(run(unrelated))


REFUSALS = {
    "no column for the other group": {"file": csv({"x": X})},
    "only 20 complete rows": {"file": csv({"x": X[:20], "y": NOISE[:20]})},
    "Both groups have 'x'": {"file": csv({"x": X, "y": NOISE}), "group_a": "x", "group_b": "x"},
    "training rows of 'y' are constant": {
        "file": csv({"x": X, "y": X * (ROWS > 350)}),
        "split": "last",
    },
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_unusable_input_gets_its_cause_and_a_remedy(cause):
    with pytest.raises(ValueError, match=rf"{cause}.*; .+\.$"):
        run(Settings(**REFUSALS[cause]))
    assert "x" in figures.choices(Settings(**REFUSALS[cause]))["group_a"]


@pytest.mark.parametrize(("n_units", "input_scale", "alpha"), [(2, 10, 1000), (300, 0.01, 1e-12)])
def test_extreme_settings_are_finite_and_names_stay_plain(n_units, input_scale, alpha):
    file = csv({"<b>x</b>": X[:40], "y": X[:40] ** 3})
    result = run(Settings(file=file, n_units=n_units, input_scale=input_scale, alpha=alpha))
    assert np.isfinite(list(result.metrics.values())).all()
    view = figures.View(column_a=9)
    drawn = json.dumps(
        [encode(plot.draw(result.settings, view)) for plot in figures.PLOTS.values()]
    )
    assert "&lt;b&gt;" in drawn and "<b>" not in drawn


def test_the_page_shows_the_groups_in_use_and_draws_a_column_by_its_name():
    client = Client("table", "n_units=20")
    controls = client.controls()
    assert controls["group_a"]["inUse"] == ["shoulder (°)", "elbow (°)"]
    assert [name for name, _ in controls["column_b"]["options"]] == ["hand x (cm)", "hand y (cm)"]
    for value in ("hand y (cm)", "2"):
        assert "True hand y" in str(client.set(column_b=value).parts["figure:b_from_a"])
    controls = client.set(group_b=["elbow (°)"]).controls()
    assert len(controls["group_a"]["inUse"]) == 3 and "column_b" not in controls
    assert controls["group_a"]["apartFrom"] == {"group_b": ["elbow (°)"]}
