"""Every path through the compiled kernel gives the plain equation's states."""

import os
import subprocess
import sys
import threading
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import ThreadpoolController, threadpool_limits

from esncore import InvariantFeatures, Reservoir
from esncore.numerics import threads
from esncore.numerics.kernel import loops, run

TOLERANCE = {np.float32: 1e-4, np.float64: 1e-9}
both_types = pytest.mark.parametrize("dtype", TOLERANCE)


def noise(*shape, dtype=np.float64):
    return np.random.default_rng(shape).normal(size=shape).astype(dtype)


def assert_plain(reservoir, u, states):
    x, leak, expected = np.zeros(len(reservoir.bias_)), reservoir.leak_rate, []
    for drive in u.astype(float) @ reservoir.input_weights_.T + reservoir.bias_:
        x = (1 - leak) * x + leak * np.tanh(drive + reservoir.weights_ @ x)
        expected.append(x)
    assert states.dtype == u.dtype
    np.testing.assert_allclose(states, expected, rtol=0, atol=TOLERANCE[u.dtype.type])


@pytest.fixture
def calls(monkeypatch):
    """The loop, spans and thread of each call into compiled code."""
    seen = []
    for name in ("one_by_one", "in_lanes"):

        def spy(*args, name=name, loop=getattr(loops, name)):  # noqa: B008
            seen.append((name, args[2].tolist(), threading.get_ident()))
            loop(*args)

        monkeypatch.setattr(loops, name, spy)
    return seen


@both_types
def test_tanh_is_accurate_at_every_size(dtype):
    sizes = np.concatenate([np.geomspace(1e-25, 1e15, 2000), np.linspace(0, 12, 20_000)])
    u = np.concatenate([sizes, -sizes]).astype(dtype)
    reservoir = Reservoir(1, spectral_radius=0, leak_rate=1, input_scale=1).fit(u)
    reservoir.input_weights_[:] = 1
    states = reservoir.transform(u[:, None, None]).ravel()
    np.testing.assert_allclose(states, np.tanh(u.astype(float)), rtol=4 * np.finfo(dtype).eps)
    assert np.abs(states).max() == 1


@both_types
@pytest.mark.parametrize(
    ("n_units", "fan_in"), [(3, 10), (16, 10), (17, 3), (67, None), (129, 10), (503, 7)]
)
def test_a_ragged_batch_equals_the_equation_and_separate_runs(
    calls, monkeypatch, dtype, n_units, fan_in
):
    monkeypatch.setattr(run, "_SMALL_RUN", 0)
    batch = [noise(length, 3, dtype=dtype) for length in (1, 2, *range(100, 240, 4))]
    reservoir = Reservoir(n_units, fan_in=fan_in, bias_scale=0.5, n_jobs=2).fit(batch)
    states = reservoir.transform(batch)
    assert "in_lanes" in [call[0] for call in calls] or n_units < 16
    for u, x in zip(batch, states, strict=True):
        np.testing.assert_array_equal(x, reservoir.transform(u))
    assert_plain(reservoir, batch[-1], states[-1])


def test_each_lane_starts_from_its_own_state():
    batch = noise(41, 100, 2)
    reservoir = Reservoir(200).fit(batch)
    whole = reservoir.transform(batch)
    np.testing.assert_array_equal(reservoir.transform(batch[:, 9:], whole[:, 8]), whole[:, 9:])


@pytest.mark.parametrize("n_sequences", [1, 20])
def test_float32_keeps_up_with_a_slow_leak(n_sequences):
    # Uncompensated, the state stalls about 3e-4 short of its goal.
    batch = np.ones((n_sequences, 40_000, 1), np.float32)
    reservoir = Reservoir(16, spectral_radius=0.3, leak_rate=1e-4, input_scale=3).fit(batch)
    settled = np.zeros(16)
    for _ in range(100):
        settled = np.tanh(reservoir.input_weights_[:, 0] + reservoir.weights_ @ settled)
    near = reservoir.transform(batch, initial_state=settled - 3e-4)[-1, -1]
    np.testing.assert_allclose(near, settled, rtol=0, atol=5e-5)
    assert_plain(reservoir, batch[0], reservoir.transform(batch)[-1])


def test_float32_survives_a_large_offset():
    u = (noise(300, 2) + 1e6).astype(np.float32)
    reservoir = Reservoir(30).fit(u)
    assert_plain(reservoir, u, reservoir.transform(u))


def test_weights_of_ones_own_may_have_uneven_rows():
    batch = noise(20, 200, 1)
    reservoir = Reservoir(150).fit(batch)
    reservoir.weights_ = 0.2 * sparse.random(150, 150, 0.02, format="coo", random_state=0)
    assert_plain(reservoir, batch[3], reservoir.transform(batch)[3])
    assert_plain(reservoir, batch[3], reservoir.transform(batch[3]))


@both_types
def test_long_sequences_are_cut_into_lanes_without_a_trace(calls, dtype):
    batch = [noise(length, 1, dtype=dtype) for length in (30, 9001, 6000)]
    reservoir = Reservoir(100, n_jobs=1).fit(batch)
    states = reservoir.transform(batch)
    assert max(stop - first for _, spans, _ in calls for first, stop in spans) < 3000
    threaded = reservoir.set_params(n_jobs=2).transform(batch)
    for u, x, same in zip(batch, states, threaded, strict=True):
        assert_plain(reservoir, u, x)
        np.testing.assert_array_equal(x, same)


@pytest.mark.parametrize("n_lanes", [4, 8, 16])
def test_no_long_sequence_keeps_the_lanes_waiting_at_any_vector_width(n_lanes):
    bounds = np.cumsum([0, 30, 9001, 6000])
    cuts = run._cuts(SimpleNamespace(n_lanes=n_lanes, n_units=100), bounds, warm_up=432)
    assert np.diff(np.sort([*bounds, *cuts])).max() <= bounds[-1] / n_lanes * 1.1


def test_a_reservoir_that_may_not_forget_is_never_cut(calls):
    Reservoir(100, spectral_radius=1.0).fit_transform(noise(20_000))
    assert [call[:2] for call in calls] == [("one_by_one", [[0, 20_000]])]


@both_types
def test_a_seam_that_shows_is_run_again_uncut(calls, dtype):
    # Each unit latches the sign of a pulse for ever, which the radius setting does not reveal.
    u = np.zeros((20_000, 1), dtype)
    u[9000] = 1
    reservoir = Reservoir(64, input_scale=1).fit(u)
    reservoir.weights_ = 2 * sparse.eye_array(64)
    assert_plain(reservoir, u, reservoir.transform(u))
    name, [[first, stop]], _ = calls[-1]
    assert (name, stop) == ("one_by_one", 20_000)
    assert 9000 < first < 13_000


def test_threads_follow_the_blas_limit_unless_told(calls, monkeypatch):
    monkeypatch.setattr(threads, "_machine", lambda real=threads._machine: (real()[0], 2))
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    batch = noise(64, 100, 1)
    for limit, n_jobs, is_threaded in ((1, None, False), (2, None, True), (1, 2, True)):
        calls.clear()
        with threadpool_limits(limit):
            Reservoir(200, n_jobs=n_jobs).fit_transform(batch)
        assert ({call[2] for call in calls} != {threading.get_ident()}) == is_threaded


def test_fitting_leaves_the_blas_limit_alone(monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    changes = []
    with threadpool_limits(2), monkeypatch.context() as patch:
        for library in ThreadpoolController().lib_controllers:
            patch.setattr(type(library), "set_num_threads", lambda _, n: changes.append(n))
        InvariantFeatures().fit(*Reservoir(130).fit_transform(noise(2, 1100, 20)))
    assert changes == []


def test_a_processor_without_wide_vectors_gives_the_same_states(tmp_path):
    code = "Reservoir(150).fit_transform(np.sin(np.arange(6000, dtype='f')).reshape(30, 100, 2))"
    script = f"import sys, numpy as np; from esncore import Reservoir; np.save(sys.argv[1], {code})"
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    path = tmp_path / "states.npy"
    subprocess.run([sys.executable, "-c", script, path], env=os.environ | generic, check=True)
    np.testing.assert_allclose(np.load(path), eval(code), atol=1e-5)
