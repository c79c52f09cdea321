"""The forecasting experiment: its measures, a user's file, its downloads, and its remedies."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import esncore
from esncore.cli import main
from esncore.experiments.forecast import EXPERIMENT, Settings, run
from esncore.experiments.shared.later_times import as_text, later_times
from esncore.experiments.user_file import UserFile
from esncore.export.applying import apply_models
from esncore.export.files import downloads
from tests.board.client import Client

MONTHS = np.arange(132)
SALES = 100 + 0.5 * MONTHS + 10 * np.sin(2 * np.pi * MONTHS / 12)
NOISY = SALES[:120] + np.random.default_rng(0).normal(0, 1, 120)
DATES = pd.date_range("2001-01-31", periods=132, freq="ME").astype(str)


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    """Newest first, and with a month missing."""
    path = tmp_path_factory.mktemp("forecast") / "sales.csv"
    pd.DataFrame({"month": DATES[:120], "sales": NOISY}).drop(40)[::-1].to_csv(path, index=False)
    return path


def test_the_measures_follow_from_the_exported_forecasts():
    result = run(Settings())
    arrays = result.arrays()
    errors = (arrays["prediction"] - arrays["target"]) / arrays["series"].std(axis=0)
    distances = np.sqrt(np.square(errors).mean(axis=2))
    valid = np.median((distances > 0.4).argmax(axis=1)) * 0.02 * 0.9056
    assert result.metrics["valid_time"] == pytest.approx(valid) and 5 < valid < 9
    assert result.metrics["nrmse"] == pytest.approx(np.sqrt(np.square(errors[:, 83]).mean()))
    assert len(arrays["start"]) == 20 and arrays["start"].min() >= 10_000


@pytest.mark.parametrize("example", ["lorenz", "mackey-glass"])
def test_the_defaults_keep_the_climate_and_beat_a_linear_forecast(example):
    result = run(Settings(example=example))
    assert result.metrics["nrmse"] < result.metrics["nrmse_linear"] / 10
    assert result.metrics["climate_error"] < 0.15 and not result.diagnoses


def test_the_best_settings_reach_their_marks():
    assert run(EXPERIMENT.settings("best")).metrics["valid_time"] > 26
    assert run(EXPERIMENT.settings("best", example="mackey-glass")).metrics["nrmse"] < 10**-4.8


def test_a_file_is_forecast_past_its_end_with_its_dates(sales):
    result = run(Settings(file=sales, horizon=12))
    assert result.metrics["nrmse"] < 0.5 * result.metrics["nrmse_seasonal"]
    files = downloads(result)
    future = pd.read_csv(io.BytesIO(files["forecast.csv"]()))
    assert list(future["month"]) == list(DATES[120:])
    np.testing.assert_allclose(future["sales"], SALES[120:], atol=2)
    saved = esncore.load(io.BytesIO(files["models.esn"]()))["model"]
    np.testing.assert_allclose(saved.forecast(12)[:, 0], future["sales"])


def test_the_held_out_steps_do_not_reach_the_scored_model(tmp_path):
    first = []
    for name, shift in (("a.csv", 0), ("b.csv", 50)):
        pd.DataFrame({"v": NOISY + shift * (MONTHS[:120] >= 90)}).to_csv(
            tmp_path / name, index=False
        )
        arrays = run(Settings(file=tmp_path / name)).arrays()
        first.append(arrays["prediction"][list(arrays["start"]).index(90)])
    np.testing.assert_array_equal(*first)


def test_apply_predicts_each_row_and_the_steps_past_the_end(sales, tmp_path):
    esncore.save(run(Settings(file=sales)).models(), models := tmp_path / "models.esn")
    main(
        [
            "apply",
            str(models),
            str(sales),
            "--out",
            str(out := tmp_path / "out.csv"),
            "--steps",
            "3",
        ]
    )
    found = pd.read_csv(out)
    assert list(found["month"]) == [*pd.read_csv(sales)["month"], *DATES[120:123]]
    np.testing.assert_allclose(found["sales"][:30], SALES[119:89:-1], atol=2.5)
    np.testing.assert_allclose(found["sales"][-3:], SALES[120:123], atol=2)


def test_the_page_draws_every_tab_for_a_file(sales):
    client = Client("forecast").upload(sales.name, sales.read_bytes())
    for tab, plot in {"network": "network", "climate": "peaks", "past-the-end": "future"}.items():
        assert any(plot in name for name in client.set(tab=tab).parts), client.parts.keys()


def test_too_short_a_file_gets_a_sentence(tmp_path):
    pd.DataFrame({"v": NOISY[:20]}).to_csv(tmp_path / "short.csv", index=False)
    with pytest.raises(ValueError, match=r"only 20 steps.*at least 30"):
        run(Settings(file=tmp_path / "short.csv"))


@pytest.mark.parametrize(
    "step",
    [
        *["D", "B", "15min", "W", "MS", "ME", "QS", "YS", "30D", "13W", "BME", "BMS", "SMS"],
        pd.offsets.CDay(weekmask="Mon Fri"),
    ],
)
def test_dates_go_on_at_their_own_step(step):
    dates = pd.date_range("1990-01-01", periods=70, freq=step).to_numpy()
    given = np.where(np.isin(np.arange(60), [7, 57]), np.datetime64("NaT"), dates[:60])
    np.testing.assert_array_equal(later_times(given, 10), dates[60:])


def test_numbers_and_times_of_day_go_on_too():
    assert as_text(later_times(np.array([2001.0, np.nan, 2003]), 2)).tolist() == [2004, 2005]
    assert as_text(later_times(np.array([21, 22, 23], "m8[h]"), 1)).tolist() == ["00:00:00"]


def test_times_that_do_not_rise_cannot_go_on(sales):
    dates = DATES.to_numpy().astype("M8[D]")
    for times in (dates[:1], dates[::-1], np.repeat(dates, 2)):
        assert later_times(times, 2) is None
    assert as_text(later_times(1e-10 * MONTHS, 2)).tolist() == [1.32e-8, 1.33e-8]
    settings = Settings(file=sales, time_order=False, automatic=False, n_units=10)
    assert "steps ahead" in EXPERIMENT.curves(settings)["forecast"]


@pytest.mark.parametrize(
    ("clock", "name"),
    [
        ({"year": 2001 + MONTHS // 12, "month": 1 + MONTHS % 12}, "date"),
        ({"month": 200101 + MONTHS // 12 * 100 + MONTHS % 12}, "month"),
    ],
)
def test_apply_dates_the_rows_past_the_end_of_a_date_in_parts(clock, name):
    frame = pd.DataFrame({**clock, "sales": SALES})
    models = run(Settings(file=frame, automatic=False, n_units=10, ridge=1)).models()
    file = UserFile.from_bytes("new.csv", frame[:120].to_csv(index=False).encode())
    dates = apply_models(models, file, 3).columns[name]
    np.testing.assert_array_equal(dates, pd.date_range("2001", periods=123, freq="MS"))


def test_a_larger_ridge_ends_a_runaway():
    before = run(Settings(example="mackey-glass", leak_rate=1, n_units=100))
    assert [(each.code, each.control) for each in before.diagnoses] == [("runaway", "ridge")]
    after = run(replace(before.settings, ridge=1))
    assert not after.diagnoses and after.metrics["climate_error"] < before.metrics["climate_error"]


def test_automatic_settings_mend_a_network_that_fails_on_a_file(sales):
    before = run(Settings(file=sales, automatic=False))
    assert [each.control for each in before.diagnoses] == ["automatic"]
    after = run(replace(before.settings, automatic=True))
    assert not after.diagnoses and after.metrics["nrmse"] < before.metrics["nrmse"] / 2
