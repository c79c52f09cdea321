"""The reservoir's public behaviour: its weights, its forms of input and its refusals."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from reservoirpy import nodes
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from esncore import Reservoir
from esncore.numerics import weights

U = np.random.default_rng(0).normal(size=(200, 3))


def dense(matrix):
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def radius(reservoir):
    return np.abs(np.linalg.eigvals(dense(reservoir.weights_))).max()


@pytest.mark.parametrize("fan_in", [10, None])
def test_states_equal_reservoirpy_on_the_same_weights(fan_in):
    ours = Reservoir(80, leak_rate=0.3, input_scale=0.5, bias_scale=0.4, fan_in=fan_in).fit(U)
    theirs = nodes.Reservoir(W=ours.weights_, Win=ours.input_weights_, bias=ours.bias_, lr=0.3)
    np.testing.assert_allclose(ours.transform(U), theirs.run(U), rtol=0, atol=1e-12)


@pytest.mark.parametrize("fan_in", [1, 2, 10, None])
@pytest.mark.parametrize("n_units", [1, 2, 7, 150, 151, 400])
def test_the_measured_radius_is_the_setting(n_units, fan_in):
    reservoir = Reservoir(n_units, spectral_radius=1.3, fan_in=fan_in).fit(U)
    assert radius(reservoir) == pytest.approx(1.3, abs=1e-9)
    assert sparse.issparse(reservoir.weights_) == (fan_in is not None)
    expected = min(fan_in or n_units, n_units)
    assert set(np.count_nonzero(dense(reservoir.weights_), axis=1)) == {expected}


@pytest.mark.parametrize("fan_in", [10, None])
def test_the_radius_is_exact_at_2000_units(fan_in):
    assert radius(Reservoir(2000, fan_in=fan_in).fit(U)) == pytest.approx(0.9, abs=1e-9)


@pytest.mark.parametrize(("n_units", "fan_in"), [(2, 1), (3, 1), (2, 2), (160, 2)])
def test_the_thinnest_draws_are_sound_for_100_seeds(n_units, fan_in):
    for seed in range(100):
        reservoir = Reservoir(n_units, fan_in=fan_in, random_state=seed).fit(U)
        assert radius(reservoir) == pytest.approx(0.9, abs=1e-9)
        assert np.abs(reservoir.weights_).max() < 20
        assert np.all(reservoir.input_weights_ != 0)


def test_at_radius_zero_only_the_leak_remembers():
    states = Reservoir(5, spectral_radius=0, leak_rate=0.25, input_scale=1).fit_transform([1, 0, 0])
    np.testing.assert_allclose(states[1:], 0.75 * states[:-1])


def test_each_draw_has_its_own_stream():
    first = Reservoir(30, spectral_radius=0.5, input_scale=0.1).fit(U)
    other = Reservoir(30, spectral_radius=1.5, input_scale=0.2, bias_scale=1).fit(U[:, :2])
    np.testing.assert_allclose(dense(other.weights_), 3 * dense(first.weights_))
    np.testing.assert_allclose(other.input_weights_, 2 * first.input_weights_[:, :2])
    reseeded = clone(first).set_params(random_state=1).fit(U)
    assert not np.allclose(dense(reseeded.weights_), dense(first.weights_))


@pytest.mark.parametrize("fan_in", [10, None])
def test_a_refit_reuses_the_draw_but_shares_no_memory(monkeypatch, fan_in):
    first = Reservoir(31, fan_in=fan_in).fit(U)
    expected = dense(first.weights_).copy()
    for part in (first.weights_.data, first.weights_.indices) if fan_in else (first.weights_,):
        part[:] = 0
    monkeypatch.setattr(weights, "spectral_radius", None)
    np.testing.assert_array_equal(dense(Reservoir(31, fan_in=fan_in).fit(U).weights_), expected)


def test_explicit_scales_are_uniform_ranges():
    reservoir = Reservoir(500, input_scale=0.1, bias_scale=2).fit(1000 * U + 5)
    for values, size in ((reservoir.input_weights_, 0.1), (reservoir.bias_, 2)):
        assert 0.98 * size < np.abs(values).max() <= size
        assert values.std() == pytest.approx(size / np.sqrt(3), rel=0.1)
    assert not Reservoir(input_scale=0.1).fit(U + 5).bias_.any()


@pytest.mark.parametrize(
    ("scale", "offset", "dtype"),
    [
        ([1e-6, 1, 1e9], [0, 1e5, -1e12], float),
        (1e200, 0, float),
        (1e-200, 0, float),
        (1e30, 0, np.float32),
        (1e-30, 0, np.float32),
    ],
)
def test_the_defaults_ignore_the_scale_of_the_data(scale, offset, dtype):
    states = Reservoir(40).fit_transform((U * scale + offset).astype(dtype))
    np.testing.assert_allclose(states, Reservoir(40).fit_transform(U), atol=1e-5)
    assert states.dtype == dtype
    assert 0.1 < states.std() < 0.6


@pytest.mark.parametrize("level", [0, 0.1, 1e9])
def test_a_constant_channel_drives_nothing(level):
    states = Reservoir(10).fit_transform(np.full(1000, level))
    np.testing.assert_allclose(states, 0, atol=1e-9)


def test_two_processes_give_the_same_numbers():
    code = "Reservoir(200, bias_scale=1).fit_transform([1.0, 2, 3])[-1, :4].tolist()"
    command = [sys.executable, "-c", f"from esncore import Reservoir; print({code})"]
    assert subprocess.check_output(command, text=True).strip() == str(eval(code))


def test_nothing_leaks_between_calls_and_nothing_is_changed():
    reservoir, u, start = Reservoir(20).fit(U), U.copy(), np.full(20, 0.5)
    u.flags.writeable = start.flags.writeable = False
    first = reservoir.transform(u)
    reservoir.transform(u, initial_state=start)
    np.testing.assert_array_equal(reservoir.transform(u), first)
    np.testing.assert_array_equal(reservoir.transform([u, u])[1], first)


def test_a_run_continues_from_a_given_state():
    batch = U.reshape(2, 100, 3)
    reservoir = Reservoir(20).fit(batch)
    whole = reservoir.transform(batch)
    np.testing.assert_array_equal(reservoir.transform(batch[:, 40:], whole[:, 39]), whole[:, 40:])
    np.testing.assert_array_equal(reservoir.transform(batch[1, 40:], whole[1, 39]), whole[1, 40:])


def test_every_form_of_one_channel_gives_the_same_states():
    series = U[:, 0]
    reservoir = Reservoir(9).fit(series)
    expected = reservoir.transform(series)
    assert expected.shape == (200, 9)
    for form in (U[:, :1], series.tolist(), U[:, :1].tolist(), pd.DataFrame(series)):
        np.testing.assert_array_equal(reservoir.transform(form), expected)
    assert reservoir.transform(series[None, :, None]).shape == (1, 200, 9)
    ragged = reservoir.transform([series[:1], U[:50, :1]])
    assert isinstance(ragged, list)
    np.testing.assert_array_equal(ragged[1], expected[:50])
    assert reservoir.transform(np.arange(4)).dtype == np.float64


def with_gap(value):
    u = U.copy()
    u[17, 2] = value
    return u


@pytest.mark.parametrize(
    ("u", "words"),
    [
        (U[:, :2], "2 features, .* expecting 3"),
        ([U, U[:, :1]], "1 channels in sequence 1 and 3 in sequence 0"),
        (with_gap(np.nan), "NaN at row 17, column 2"),
        (np.ma.masked_equal(with_gap(9), 9), "NaN at row 17, column 2"),
        ([U, with_gap(-np.inf)], "infinite value at sequence 1, row 17, column 2"),
        (U[:0], "at least one step"),
        ([], "at least one step"),
        (U[None, None], "has shape"),
        (["a", "b"], "real numbers"),
        (U * 1j, "real numbers"),
        (U * 1e307, "overflows"),
    ],
)
def test_bad_input_is_refused_with_its_cause(u, words):
    with pytest.raises(ValueError, match=words):
        Reservoir(9, input_scale=10).fit(U).transform(u)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("leak_rate", value) for value in (1.5, 0, np.nan)],
        *[("n_units", value) for value in (0, 2.5)],
        *[("input_scale", value) for value in ("big", np.inf)],
        *[(name, -2) for name in ("spectral_radius", "bias_scale", "random_state", "n_jobs")],
        ("fan_in", 0),
    ],
)
def test_a_bad_parameter_is_refused_by_name(name, value):
    with pytest.raises(ValueError, match=f"{name} must be"):
        Reservoir(**{name: value}).fit(U)


def test_bad_states_and_weights_are_refused():
    with pytest.raises(NotFittedError):
        Reservoir().transform(U)
    reservoir = Reservoir(9).fit(U)
    for state in (np.zeros(8), np.full(9, np.nan)):
        with pytest.raises(ValueError, match="initial_state"):
            reservoir.transform(U, initial_state=state)
    reservoir.weights_ = np.eye(10)
    with pytest.raises(ValueError, match="number of units"):
        reservoir.transform(U)


@pytest.mark.parametrize(("radius", "leak"), [(0.1 + 6 * 0.15, 1), (1 - 1e-15, 0.5), (0.5, 1e-15)])
def test_a_reservoir_that_only_just_forgets_runs(radius, leak):
    reservoir = Reservoir(20, spectral_radius=radius, leak_rate=leak).fit(U)
    first = leak * np.tanh(reservoir.input_weights_ @ U[0] + reservoir.bias_)
    np.testing.assert_allclose(reservoir.transform(U)[0], first)
