import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

from esncore import Cascade
from esncore.metrics import nrmse
from esncore.models.cascade import layer
from esncore.numerics.filters import bank_poles, filter_bank, steady_wave

T = np.arange(3000)
NOISE = np.random.default_rng(0).normal(size=(len(T), 3))


def red_noise(rng):
    return lfilter([0.3], [1, -0.95], rng.normal(size=len(T)))


def wave(rng):
    return 2.5 * np.sin(2 * np.pi / 100 * rng.uniform(0.9, 1.1) * T + rng.uniform(0, 7))


def test_the_filters_are_orthonormal_and_end_with_their_memory():
    poles, pulse = bank_poles(4, 20, 500), np.eye(1, 5001)[..., None]
    responses = filter_bank(pulse, poles, np.zeros((1, 1, 24)))[0]
    assert_allclose(responses.T @ responses, np.eye(24), atol=1e-5)
    assert_allclose(responses[:4, :4], np.eye(4), atol=1e-9)
    assert np.square(responses[750:]).sum() < 0.01


def test_a_steady_wave_is_found_at_any_period_nearby():
    waves = np.stack([wave(np.random.default_rng(seed)) for seed in range(3)])
    assert np.abs(steady_wave(waves + NOISE.T, 100, 8) - waves)[:, 1000:].std() < 0.1


def test_the_linear_filter_finds_a_planted_one_with_a_long_memory():
    y = np.roll(NOISE[:, 0], 2) + lfilter([0.2], [1, -0.99], NOISE[:, 1])
    model = Cascade(n_layers=0, washout=500).fit(NOISE[:2000], y[:2000])
    assert nrmse(y[2000:], model.predict(NOISE)[2000:]) < 0.02


def test_the_layers_learn_a_product_that_the_filter_cannot():
    y = np.tanh(NOISE[:, 0]) * np.tanh(np.roll(NOISE[:, 0], 1)) + NOISE[:, 0] / 3
    model = Cascade().fit(NOISE[:2500, 0], y[:2500])
    errors = [nrmse(y[2500:], each[2500:]) for each in model.staged_predict(NOISE[:, 0])]
    assert len(errors) == 3 and errors[-1] < 0.6 * errors[0]


def test_layers_that_cannot_help_do_no_harm():
    y = NOISE[:, 0] + NOISE[:, 1]
    model = Cascade().fit(NOISE[:400, 0], y[:400])
    first, *_, last = (nrmse(y[400:], each[400:]) for each in model.staged_predict(NOISE[:, 0]))
    assert last < 1.02 * first < 0.75


@pytest.fixture(scope="module")
def of_drift():
    rng = np.random.default_rng(0)
    clean = [red_noise(rng) for _ in range(12)]
    return Cascade(n_layers=1, period=100, washout=100).fit([y + wave(rng) for y in clean], clean)


def test_the_last_layer_follows_a_steady_drift_and_gives_way_to_an_unsteady_one(of_drift):
    rng = np.random.default_rng(1)
    y, (size, pace) = red_noise(rng), (np.interp(T / 300, T, row) for row in NOISE.T[:2])
    unsteady = 2.5 * (1 + 0.2 * size) * np.sin(np.cumsum(2 * np.pi / 100 * (1 + 0.07 * pace)))
    for drift, most in ((wave(rng), 0.75), (unsteady, 1.15)):
        *_, before, last = (nrmse(y[1000:], e[1000:]) for e in of_drift.staged_predict(y + drift))
        assert last < most * before


def test_no_output_depends_on_later_input_other_sequences_or_the_chunks(of_drift, monkeypatch):
    whole = of_drift.predict(NOISE[:, 0])
    monkeypatch.setattr(layer, "_CHUNK_STEPS", 67)
    short, _, long = of_drift.predict([NOISE[:700, 0], NOISE[:700, 1], NOISE[:, 0]])
    assert_allclose(short, whole[:700], atol=1e-4)
    assert_allclose(long, whole, atol=1e-4)


def test_a_model_of_a_short_series_stays_right_on_a_long_one():
    y = np.sin(0.3 * np.arange(30_000))
    u = y + np.random.default_rng(0).normal(0, 0.2, len(y))
    assert nrmse(y[-5000:], Cascade().fit(u[:300], y[:300]).predict(u)[-5000:]) < 0.25


def test_tables_are_read_by_name_at_any_scale_and_with_gaps():
    frame = pd.DataFrame(NOISE[:500, :2] * [1e-9, 1e6] + [0, 1e12], columns=["a", "b"])
    y = pd.Series(NOISE[:500, 0] - NOISE[:500, 1], name="y")
    model = Cascade().fit(frame.assign(a=frame["a"].mask(T[:500] == 9)), y.mask(T[:500] % 7 == 0))
    assert list(model.target_names_) == ["y"] and nrmse(y, model.predict(frame)) < 0.01
    assert_array_equal(model.predict(frame[["b", "a"]].assign(c="text")), model.predict(frame))
    with pytest.raises(ValueError, match="lacks 'b'"):
        model.predict(frame[["a"]])


@pytest.mark.parametrize(
    ("cause", "parameters", "y"),
    [
        ("same steps", {}, NOISE[1:]),
        ("an output channel for each", {"period": 50}, NOISE[:, 0]),
        ("lower the washout", {"washout": 3000}, NOISE),
        ("infinite", {}, NOISE + np.inf),
    ],
)
def test_what_cannot_be_fitted_gets_a_sentence(cause, parameters, y):
    with pytest.raises(ValueError, match=cause):
        Cascade(**parameters).fit(NOISE, y)
