import json
from dataclasses import replace

import numpy as np
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from esncore import Reservoir
from esncore.data.digits import load_usps
from esncore.experiments import digits
from esncore.experiments.digits import (
    EXPERIMENT,
    Settings,
    figures,
    gate,
    networks,
    recognition,
    strips,
)
from esncore.experiments.digits.experiment import plain_prediction
from esncore.experiments.shared import recovery
from esncore.experiments.stages import clear_cache
from esncore.figures.theme import finished
from esncore.metrics import nrmse

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SMALL = Settings(n_units=60, n_features=10, n_train=100, module_units=10)
GATED = replace(SMALL, gated=True)


def medians(**changes):
    runs = [digits.run(EXPERIMENT.settings(seed=seed, **changes)) for seed in range(5)]
    assert not any(run.diagnoses for run in runs)
    return {name: np.median([run.metrics[name] for run in runs]) for name in runs[0].metrics}


def test_the_single_reservoir_meets_the_papers_error():
    found = medians()
    assert found["nrmse"] <= 0.63
    assert found["nrmse"] < found["nrmse_pca"] < found["nrmse_raw"]


def test_the_modules_meet_the_papers_error():
    assert EXPERIMENT.settings(architecture="modular").n_features == 30
    assert medians(architecture="modular")["nrmse"] <= 0.64


def test_the_best_preset_meets_its_target_with_the_plain_result_beside_it():
    result = digits.run(EXPERIMENT.settings("best"))
    assert result.metrics["nrmse"] <= 0.25 < 0.5 < result.metrics["nrmse_plain"]
    assert not result.diagnoses
    assert "our extension" in figures.notes(result.settings)[0]


def test_five_features_from_other_writers_recognise_more_than_pca():
    found = recognition.accuracies(Settings(**recognition.TUNED))
    five = recognition.COUNTS.index(5)
    assert found["other_writer"][five] >= found["pca"][five] + 0.12


def test_each_nested_guess_is_that_of_scikit_learns_discriminant():
    rng = np.random.default_rng(0)
    labels = rng.choice([1, 4, 7], 400, p=[0.6, 0.3, 0.1])
    x = (rng.normal(size=(8, 6))[labels] + rng.normal(size=(400, 6))) @ rng.normal(size=(6, 6)) + 9
    guesses = recognition.nested_guesses(x[:300], labels[:300], x[300:], np.array([2, 6]))
    for width, found in zip((2, 6), guesses, strict=True):
        theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(x[:300, :width], labels[:300])
        np.testing.assert_array_equal(found, theirs.predict(x[300:, :width]))


def test_other_writers_are_other_digits_of_the_same_class():
    (chosen,), labels = strips.training_digits(SMALL), load_usps()[1]
    others = recognition.other_writers(chosen)
    assert np.all(others != chosen) and np.all(labels[others] == labels[chosen])


def test_no_seed_trains_on_another_seeds_held_out_digits():
    train = np.concatenate(strips.training_digits(Settings(n_train=9000)))
    test, validation = (
        np.concatenate([strips.held_out_digits(Settings(seed=k, held_out=pool)) for k in range(3)])
        for pool in ("test", "validation")
    )
    assert len({*train, *test, *validation}) == 9000 + len({*test}) + len({*validation})


@pytest.mark.parametrize("s", [SMALL, GATED, replace(SMALL, architecture="modular", n_features=4)])
def test_arrays_give_the_number_reported(s):
    result = digits.run(s)
    arrays = result.arrays()
    error = nrmse(arrays["target"], arrays["prediction"])
    assert error == pytest.approx(result.metrics["nrmse"], abs=1e-4)
    assert result.features()["features"].shape[1] == (60 if s.is_modular else 10)
    x = result.models()["readout"].predict(networks.held_out_states(s))
    np.testing.assert_allclose(x, plain_prediction(result.settings))


def test_the_target_is_the_unshifted_input_four_steps_ago():
    arrays = digits.run(replace(SMALL, test_strength=0)).arrays()
    assert arrays["input"].shape[1] == 20
    np.testing.assert_array_equal(arrays["target"][4:], arrays["input"][:-4])


def test_no_gated_output_depends_on_later_input():
    u = strips.held_out_strip(GATED).input[:600]
    changed = np.vstack([u[:300], 1 - u[300:]])
    before, after = gate.model(GATED).predict([u, changed])
    np.testing.assert_allclose(after[:300], before[:300], atol=1e-4)
    assert np.abs(after[300:] - before[300:]).max() > 0.5


@pytest.mark.parametrize("s", [SMALL, GATED, replace(SMALL, architecture="modular")])
def test_the_model_takes_a_batch_or_one_column_and_refuses_another_height(s):
    model, u = digits.run(s).models()["model"], strips.held_out_strip(s).input[:64]
    expected = model.predict(u)
    np.testing.assert_allclose(model.predict(np.stack([u[::-1], u]))[1], expected, atol=1e-4)
    np.testing.assert_allclose(model.predict(u[:1]), expected[:1], atol=1e-4)
    with pytest.raises(ValueError, match=r"16 .* 20"):
        model.predict(u[:, 2:-2])


def test_the_gate_never_sees_the_test_shifts_or_targets(monkeypatch):
    expected, strip = gate.held_out(GATED).prediction, strips.held_out_strip(GATED)
    blind = strips.Strip(strip.input, strip.clean[::-1], None)
    monkeypatch.setattr(strips, "held_out_strip", lambda s: blind)
    clear_cache()
    found = gate.held_out(GATED).prediction
    clear_cache()
    np.testing.assert_array_equal(found, expected)


def test_the_feature_count_reruns_no_reservoir(monkeypatch):
    before = digits.run(SMALL)
    monkeypatch.delattr(Reservoir, "transform")
    after = digits.run(replace(SMALL, n_features=30))
    for name in ("strips", "errors", "maps", "scores"):
        figures.PLOTS[name].draw(after.settings, figures.View())
    assert after.metrics["nrmse"] < before.metrics["nrmse"]


def test_the_first_feature_holds_still_as_a_digit_slides_and_the_last_jumps():
    _, x = networks.slid_digit(SMALL, 5, np.arange(-2, 3))
    fitted = networks.comparison(SMALL).features
    y = recovery.pick_features(fitted, x.reshape(80, -1), np.array([0, -1])).reshape(5, 16, 2)
    first, last = y.std(axis=0).mean(axis=0)
    assert first < 0.2 * last


def test_too_few_training_digits_are_diagnosed_as_overfitting():
    result = digits.run(Settings(n_train=20, n_features=500))
    assert "overfitting" in [diagnosis.code for diagnosis in result.diagnoses]


def test_too_many_modules_are_refused():
    with pytest.raises(ValueError, match="15 modules of 200 units"):
        digits.run(Settings(architecture="modular", module_units=200))


@pytest.mark.parametrize(
    "changes",
    [
        {"gated": True, "strength": 0, "delay": 0, "sharpness": 0, "middle_gain": 0},
        {"gated": True, "strength": 2, "test_strength": 2, "delay": 12, "sharpness": 30},
        {"gated": True, "test_distortion": "noise", "n_units": 2, "n_train": 20},
        {"gated": True, "distortion": "slant", "test_distortion": "thickness"},
        {"distortion": "scale", "spectral_radius": 2, "input_scale": 10, "bias_scale": 2},
        {"distortion": "noise", "spectral_radius": 0, "leak_rate": 0.01, "input_scale": 0.01},
        {"architecture": "modular", "window": 16, "stride": 4, "module_units": 2},
        {"architecture": "modular", "window": 1, "strength": 0, "invariance": "horizontal"},
    ],
)
def test_the_ends_of_the_ranges_give_finite_numbers_and_figures(changes):
    result = digits.run(replace(SMALL, **changes))
    assert np.isfinite(list(result.metrics.values())).all()
    view = figures.View(tuned=False, digit=481, feature=2000, slide=-2, column=16)
    for plot in figures.PLOTS.values():
        assert json.dumps(finished(plot.draw(result.settings, view)), allow_nan=False)
