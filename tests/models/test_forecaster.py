"""The forecaster: its loop against the equations, its search, and awkward series."""

import io

import numpy as np
import pandas as pd
import pytest

import esncore
from esncore import Forecaster
from esncore.data import chaos
from esncore.models.forecast.loop import stretches
from esncore.models.forecast.seasons import seasons

PLAIN = {"n_units": 40, "spectral_radius": 0.5, "leak_rate": 0.8, "input_scale": 0.5, "ridge": 1e-4}
LORENZ = chaos.lorenz(3000, seed=7)
STEPS = np.arange(360)
NOISE = np.random.default_rng(0).normal(size=360)
SEASONAL = 50 + 0.1 * STEPS + 4 * np.sin(2 * np.pi * STEPS / 12) + (STEPS % 12 == 3) * 5


@pytest.fixture(scope="module")
def seasonal():
    return Forecaster(20).fit((SEASONAL + 0.3 * NOISE)[:300])


@pytest.mark.parametrize("n_lags", [1, 3])
def test_the_closed_loop_follows_the_equations(n_lags):
    model = Forecaster(**PLAIN, n_lags=n_lags).fit(LORENZ)
    (loop,) = model.loops_
    net, x = loop.network.reservoir, np.zeros(40)
    path = list(model.scaling_.standardized(LORENZ[-200:]))
    for t in range(n_lags, 215):
        u = np.concatenate(path[t - n_lags : t][::-1])
        x += 0.8 * (np.tanh(net.input_weights_ @ u + net.weights_ @ x + net.bias_) - x)
        if t >= 200:
            path.append(loop.readout.predict(np.append(x, u)[None])[0])
    np.testing.assert_allclose(model.forecast(15), model.scaling_.restored(path[200:]), atol=1e-7)


def test_with_no_arguments_it_follows_clean_chaos_for_long():
    model = Forecaster().fit(LORENZ[:1500])
    starts, n_steps = np.arange(1500, 2200, 100), round(12 / chaos.LORENZ_EXPONENT)
    errors = model.backtest(LORENZ, starts, n_steps).values - stretches(LORENZ, starts, n_steps)
    assert np.median(np.abs(errors).max(axis=(1, 2))) < 1
    assert len(model.loops_) == 1


def test_it_continues_a_trend_and_a_season_to_within_the_noise(seasonal):
    assert np.sqrt(np.mean(np.square(seasonal.forecast(60) - SEASONAL[300:]))) < 0.3


def test_a_history_changes_nothing_and_the_future_is_never_read(seasonal):
    series, before = SEASONAL + 0.3 * NOISE, seasonal.forecast(9)
    later = seasonal.forecast(9, history=series[:330])
    np.testing.assert_array_equal(seasonal.forecast(9), before)
    np.testing.assert_allclose(seasonal.forecast(9, history=series[:300]), before)
    series[330:] = 1e6
    np.testing.assert_allclose(seasonal.backtest(series, [330], 9).values[0, :, 0], later)
    assert seasonal.predict(series)[330] == pytest.approx(later[0])


def test_a_short_history_is_warned_of(seasonal):
    with pytest.warns(RuntimeWarning, match="history has 2 steps"):
        assert np.isfinite(seasonal.forecast(5, history=SEASONAL[:2])).all()


@pytest.mark.parametrize("scale", [1e-300, 1e-9, 1e300])
def test_the_scale_does_not_matter(scale):
    expected = Forecaster(**PLAIN).fit(LORENZ).forecast(20)
    found = Forecaster(**PLAIN).fit(LORENZ * scale).forecast(20)
    np.testing.assert_allclose(found / scale, expected, atol=1e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("length", [10, 11, 36])
def test_short_constant_and_straight_series_go_on_as_they_are(length):
    series = np.column_stack([np.full(length, 0.1), 3.0 * np.arange(length)])
    expected = np.column_stack([np.full(50, 0.1), 3.0 * np.arange(length, length + 50)])
    np.testing.assert_allclose(Forecaster().fit(series).forecast(50), expected, rtol=1e-4)
    assert Forecaster().fit(series[:, 0]).forecast(3).tolist() == [0.1] * 3


def test_gaps_are_not_learnt_and_empty_last_rows_are_forecast_through():
    wave = np.sin(STEPS / 5)
    series = wave[:300].copy()
    series[[0, 1, 90, 150, 151, 152, 298, 299]] = np.nan
    np.testing.assert_allclose(Forecaster(10).fit(series).forecast(60), wave[300:], atol=1e-3)


@pytest.mark.parametrize("n_missing", [6, 60])
def test_a_channel_that_ends_early_is_forecast_and_not_held(n_missing):
    waves = np.sin(STEPS[:, None] / [5, 3])
    series = waves[:300].copy()
    series[-n_missing:, 0] = np.nan
    model = Forecaster(10).fit(series)
    for history in (None, series):
        np.testing.assert_allclose(model.forecast(30, history), waves[300:330], atol=0.01)


def test_predictions_beat_the_row_before_soon_after_the_start(seasonal):
    errors = seasonal.predict(SEASONAL + 0.3 * NOISE) - SEASONAL
    assert np.std(errors[40:100]) < 0.5 * np.std(np.diff(SEASONAL))


def test_dates_that_run_backwards_are_refused():
    series = pd.Series(SEASONAL, pd.date_range("2020", periods=len(SEASONAL)))
    with pytest.raises(ValueError, match="sort_index"):
        Forecaster(**PLAIN).fit(series[::-1])


def test_a_table_is_taken_by_its_columns():
    frame = pd.DataFrame(LORENZ, columns=list("xyz"))
    model = Forecaster(**PLAIN).fit(frame)
    np.testing.assert_allclose(model.forecast(4, history=frame), model.forecast(4))
    assert Forecaster(**PLAIN).fit(frame["x"]).forecast(4).shape == (4,)
    with pytest.raises(ValueError, match="same order"):
        model.forecast(4, history=frame[["z", "y", "x"]])


def test_a_runaway_is_held_and_reported():
    model = Forecaster(**PLAIN | {"input_scale": 0.0}).fit(1.05**STEPS)
    with pytest.warns(RuntimeWarning, match="runs away after"):
        path = model.forecast(20_000)
    assert path[0] == pytest.approx(1.05**360, rel=1e-3)
    assert np.ptp(path[100:]) == 0 and path.max() < 3 * 1.05**360


@pytest.mark.parametrize(
    ("series", "words"),
    [
        (np.arange(5.0), "at least 10"),
        (np.where(STEPS % 2, np.nan, 1), "unbroken"),
        (np.full(50, np.nan), "only NaN"),
        (np.append(STEPS, np.inf), "infinite"),
        (np.ones((20, 300)), "time as the first axis"),
        ([STEPS, STEPS[:50]], "several sequences"),
    ],
)
def test_an_unusable_series_gets_a_sentence(series, words):
    with pytest.raises(ValueError, match=words):
        Forecaster().fit(series)


def test_it_is_saved_and_loaded_whole(seasonal):
    esncore.save(seasonal, buffer := io.BytesIO())
    np.testing.assert_array_equal(esncore.load(buffer).forecast(40), seasonal.forecast(40))


def test_seasons_are_found_and_not_imagined():
    hours, rng = np.arange(3000), np.random.default_rng(0)
    demand = np.sin(2 * np.pi * hours / 24) + (hours % 168 > 120) + rng.normal(0, 0.2, 3000)
    cases = [(demand, [24, 168]), (SEASONAL + NOISE, [12]), (NOISE, []), (NOISE.cumsum(), [])]
    for series, expected in cases:
        assert seasons(((series - series.mean()) / series.std())[:, None]) == expected
