import numpy as np
import pandas as pd
import pytest

from esncore.experiments.table import Settings, run
from esncore.experiments.table.data import groups
from esncore.experiments.user_file import UserFile


def csv(columns):
    return UserFile.from_bytes("data.csv", pd.DataFrame(columns).to_csv(index=False).encode())


def codes(result):
    return [diagnosis.code for diagnosis in result.diagnoses]


@pytest.mark.parametrize(("n_rows", "names"), [(2000, "abcdef"), (300, "ab")])
def test_independent_random_walks_are_not_associated(n_rows, names):
    rng, n_found = np.random.default_rng(0), 0
    for _ in range(20):
        result = run(Settings(file=csv({name: rng.normal(size=n_rows).cumsum() for name in names})))
        n_found += min(result.metrics.values()) < 0.9 or "no_evidence" not in codes(result)
    assert n_found <= 1


def test_a_real_association_between_slow_columns_is_found():
    rng = np.random.default_rng(0)
    walk = rng.normal(size=2000).cumsum()
    result = run(Settings(file=csv({"a": walk, "b": 3 * walk + rng.normal(size=2000)})))
    assert result.metrics["error_b"] < 0.5 and codes(result) == []


def test_a_sorted_table_is_judged_against_the_mean():
    rng = np.random.default_rng(0)
    x = np.sort(rng.uniform(size=400))
    result = run(Settings(file=csv({"x": x, "y": x + rng.normal(0, 0.03, 400)})))
    assert max(result.metrics.values()) < 0.2 and codes(result) == []


def test_a_swept_voltage_is_no_clock():
    volts = np.linspace(0, 5, 200)
    result = run(Settings(file=csv({"id": range(200), "voltage": volts, "current": volts / 50})))
    assert groups(result.settings).names == {"a": ["voltage"], "b": ["current"]}
    assert result.metrics["error_b"] < 0.2


@pytest.mark.parametrize("row", [10, 50])
def test_one_outlier_is_named_and_spoils_nothing(row):
    x = np.random.default_rng(0).uniform(-1, 1, 400)
    result = run(Settings(file=csv({"x": np.where(np.arange(400) == row, 9999, x), "y": x**3 + x})))
    assert codes(result) == ["outlier"] and f"9999 in row {row + 1}" in result.diagnoses[0].message
    assert result.metrics["error_b"] < 0.05


def test_dates_may_repeat():
    x, y = np.random.default_rng(0).normal(size=(2, 200))
    days = pd.date_range("2020-01-01", periods=100).repeat(2)
    assert len(groups(Settings(file=csv({"date": days, "x": x, "y": y}))).test["a"]) == 50
