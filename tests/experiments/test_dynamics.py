"""The measures of dynamics against theory, and the experiment and figures built on them."""

import itertools
import json
import math

import numpy as np
import pytest

from esncore import Reservoir, dynamics
from esncore.experiments import drafts
from esncore.experiments.dynamics import EXPERIMENT
from esncore.experiments.dynamics.experiment import eigenvalues, reservoir
from esncore.experiments.dynamics.figures import PLOTS, notes
from esncore.figures.encoding import encode

NOISE = np.random.default_rng(0).normal(size=2000)


def run(preset="paper", **changes):
    return EXPERIMENT.run(EXPERIMENT.settings(preset, **changes))


def codes(result):
    return {diagnosis.code for diagnosis in result.diagnoses}


@pytest.mark.parametrize("radius", [0.1, 0.5, 0.9, 0.99])
def test_with_tiny_input_the_exponent_is_the_log_of_the_radius(radius):
    result = run(spectral_radius=radius, leak_rate=1, input_scale=0.01, input="noise")
    assert result.metrics["lyapunov_exponent"] == pytest.approx(math.log(radius), abs=0.003)


@pytest.mark.parametrize(("radius", "leak"), [(1.5, 1), (0.8, 0.3), (0, 0.5)])
def test_at_rest_the_exponent_is_that_of_the_leaky_matrix(radius, leak):
    settings = {"spectral_radius": radius, "leak_rate": leak}
    result = run(**settings)
    exponent = dynamics.lyapunov_exponent(reservoir(result.settings), np.zeros(2000))
    assert exponent == pytest.approx(
        np.log(np.abs(eigenvalues(result.settings)[1]).max()), abs=0.002
    )


def test_the_exponent_matches_two_nearby_runs_in_chaos():
    network = Reservoir(100, spectral_radius=2, leak_rate=0.8, input_scale=0.1).fit(NOISE)
    states, gap, logs = network.transform(NOISE), np.full(100, 1e-9), []
    for t in range(9, 1990, 10):
        gap = network.transform(NOISE[t + 1 : t + 11], states[t] + gap)[-1] - states[t + 10]
        logs.append(np.log(np.linalg.norm(gap) / 1e-8) / 10)
        gap *= 1e-8 / np.linalg.norm(gap)
    assert np.mean(logs[49:]) > 0.02
    assert dynamics.lyapunov_exponent(network, NOISE) == pytest.approx(np.mean(logs[49:]), abs=1e-3)


def test_with_no_radius_and_no_leak_nothing_is_remembered():
    result = run(spectral_radius=0, leak_rate=1)
    assert result.metrics["lyapunov_exponent"] == pytest.approx(dynamics.LOWEST_EXPONENT)
    assert result.metrics["memory_capacity"] < 0.05
    assert "only the leak remembers" in notes(result.settings)[0]


def test_strong_input_stabilises_a_radius_above_one():
    weak, strong = (run(spectral_radius=1.8, input="noise", input_scale=s) for s in (0.01, 10))
    assert weak.metrics["lyapunov_exponent"] > 0 > strong.metrics["lyapunov_exponent"]
    assert codes(weak) == {"not_forgetting"}
    assert "not_forgetting" not in codes(strong)
    assert "yet the reservoir forgets" in notes(strong.settings)[0]


def test_saturation_is_diagnosed_even_behind_a_slow_leak():
    assert "saturated" in codes(run(input_scale=10, leak_rate=0.01))


def test_a_slow_reservoir_is_not_taken_for_one_that_never_forgets():
    assert not codes(run(leak_rate=0.01, input="pulse"))


def test_a_delay_line_remembers_exactly_its_length():
    network = Reservoir(8, leak_rate=1, input_scale=1).fit(NOISE)
    network.weights_, network.input_weights_ = np.eye(8, k=-1), 1e-3 * np.eye(8, 1)
    np.testing.assert_allclose(dynamics.memory_by_delay(network, 12), np.arange(12) < 7, atol=0.01)


@pytest.mark.parametrize("n_units", [2, 3, 10])
def test_capacity_nears_the_size_but_never_exceeds_it(n_units):
    linear = {"n_units": n_units, "leak_rate": 1, "input_scale": 0.01, "spectral_radius": 0.97}
    found = [run(seed=seed, **linear).metrics["memory_capacity"] for seed in range(20)]
    assert 0.85 * n_units < max(found) <= n_units


def test_the_eigenvalues_are_those_of_the_reservoir_that_runs():
    result = run(spectral_radius=1.2, leak_rate=0.4, seed=3, n_units=20)
    leaky = 0.6 * np.eye(20) + 0.4 * result.models()["reservoir"].weights_.toarray()
    expected = np.sort(np.abs(np.linalg.eigvals(leaky)))
    np.testing.assert_allclose(np.sort(np.abs(eigenvalues(result.settings)[1])), expected)


def test_no_preset_is_diagnosed_and_best_remembers_longer():
    for kind in ("pulse", "step", "sine", "noise"):
        usual, best = run(input=kind), run("best", input=kind)
        assert not codes(usual) | codes(best)
        assert best.metrics["memory_capacity"] > 1.5 * usual.metrics["memory_capacity"]


def test_every_corner_of_the_settings_gives_finite_numbers_and_figures():
    names = ("spectral_radius", "leak_rate", "input_scale", "bias_scale", "n_units", "input")
    ends = [(0, 2), (0.01, 1), (0.01, 10), (0, 2), (2, 30), ("pulse", "noise")]
    for corner in itertools.product(*ends):
        result = run(**dict(zip(names, corner, strict=True)))
        json.dumps(result.metrics, allow_nan=False)
        for plot in PLOTS.values():
            figure = plot.draw(result.settings, None)
            assert all(np.isfinite(trace["y"]).all() for trace in figure.get("data", ()))
            json.dumps(encode(figure), allow_nan=False)


def test_a_batch_is_refused():
    with pytest.raises(ValueError, match="2 sequences; give one"):
        dynamics.remaining_distance(Reservoir(5).fit(NOISE), [NOISE, NOISE])


@pytest.mark.parametrize(("scale", "offset"), [(1e-6, 0), (1e4, 0), (1, 1000)])
def test_a_default_reservoirs_memory_ignores_the_units_of_its_data(scale, offset):
    plain, moved = (Reservoir(30).fit(u) for u in (NOISE, scale * NOISE + offset))
    capacity = dynamics.memory_by_delay(plain).sum()
    assert capacity > 4
    assert dynamics.memory_by_delay(moved).sum() == pytest.approx(capacity, rel=1e-6)


@pytest.mark.parametrize("preset", ["paper", "best"])
def test_a_draft_is_close_to_the_exact_result(preset):
    chosen = EXPERIMENT.settings(preset)
    with drafts.computing("draft"):
        draft = EXPERIMENT.measure(chosen)
    assert draft == pytest.approx(EXPERIMENT.measure(chosen), rel=0.15)


@pytest.mark.parametrize("n_units", [101, 170, 420])
def test_a_draft_cuts_a_larger_reservoir_down_to_about_the_same_radius(n_units):
    with drafts.computing("draft"):
        weights = reservoir(EXPERIMENT.settings(n_units=n_units)).weights_.toarray()
    assert weights.shape == (n_units, n_units)
    assert np.abs(np.linalg.eigvals(weights)).max() == pytest.approx(0.9, rel=0.02)


def test_a_draft_has_the_exact_weights_once_they_are_ready():
    with drafts.computing("draft"):
        assert reservoir(EXPERIMENT.settings(n_units=131)).n_units == 160
    reservoir(EXPERIMENT.settings(n_units=131))
    with drafts.computing("draft"):
        assert reservoir(EXPERIMENT.settings(n_units=131, leak_rate=0.5)).n_units == 131
