import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.linear_model import Ridge

from esncore.experiments import drafts, sine
from esncore.experiments.sine import EXPERIMENT, Settings, figures, network, online, warp
from esncore.experiments.sine import data as sine_data
from esncore.experiments.sine import network as sine_network
from esncore.figures import signs
from esncore.figures.theme import finished
from esncore.metrics import nrmse

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def medians(preset="paper", **changes):
    runs = [sine.run(EXPERIMENT.settings(preset, seed=seed, **changes)) for seed in range(5)]
    assert not any(run.diagnoses for run in runs)
    return {name: np.median([run.metrics[name] for run in runs]) for name in runs[0].metrics}


def test_four_invariant_features_do_as_well_as_the_whole_reservoir():
    found = medians()
    assert found["nrmse"] <= 1.05 * found["nrmse_all"]
    assert found["nrmse"] <= 0.4 * found["nrmse_pca"]


@pytest.mark.parametrize(
    ("distortion", "target"), [("shift", 0.02), ("scale", 0.04), ("both", 0.06)]
)
def test_the_best_preset_meets_its_target(distortion, target):
    assert EXPERIMENT.settings("best", distortion=distortion).n_features == 4
    assert (
        medians("best", distortion=distortion)["nrmse"]
        <= target
        < medians(distortion=distortion)["nrmse"]
    )


@pytest.mark.parametrize("changes", [{}, {"distortion": "warp"}, {"pair_lag": 2, "n_pairs": 2}])
def test_arrays_and_models_give_the_number_reported(changes):
    result = sine.run(Settings(**changes))
    arrays, models = result.arrays(), result.models()
    assert nrmse(arrays["target"], arrays["prediction"]) == pytest.approx(result.metrics["nrmse"])
    assert result.curves()["errors"]["invariant"][3] == result.metrics["nrmse"]
    assert result.features()["features"].shape == (2900, 4)
    u = sine_data.held_out_pair(result.settings).first
    x = u.align(models["reservoir"].transform(u.values))[sine_network.WASHOUT :]
    np.testing.assert_allclose(models["readout"].predict(x), arrays["prediction"], atol=1e-6)


@pytest.mark.parametrize(
    "changes", [{"test_distortion": "scale"}, {"test_frequency": 3}, {"test_strength": 2}]
)
def test_invariance_ends_outside_the_training_conditions_which_stay_the_same(changes):
    usual, changed = sine.run(Settings()), sine.run(Settings(**changes))
    assert changed.metrics["nrmse"] > 1.5 * usual.metrics["nrmse"]
    np.testing.assert_array_equal(
        *(network.comparison(r.settings).features.components_ for r in (usual, changed))
    )


@pytest.mark.parametrize(
    ("code", "changes"),
    [
        ("saturated", {"input_scale": 10}),
        ("not_forgetting", {"spectral_radius": 2, "input_scale": 0.01}),
        ("rank_deficient", {"noise": 0, "input_scale": 0.01, "n_features": 50}),
        ("worse_than_mean", {"test_distortion": "scale", "n_features": 50}),
    ],
)
def test_each_diagnosis_can_be_provoked(code, changes):
    assert code in [diagnosis.code for diagnosis in sine.run(Settings(**changes)).diagnoses]


def test_failure_on_an_untrained_distortion_is_not_called_overfitting():
    (diagnosis,) = sine.run(Settings(test_distortion="scale")).diagnoses
    assert (diagnosis.code, diagnosis.control) == ("worse_than_mean", "test_distortion")


def test_aligned_pairs_learn_to_ignore_a_warp_and_unaligned_ones_do_not():
    runs = [warp.errors(Settings(seed=seed)) for seed in range(5)]
    error = {name: np.median([run[name][3] for run in runs]) for name in runs[0]}
    assert max(error["known"], error["dtw"]) < 0.5 * error["pca"] < 0.5 * error["unaligned"]


def test_online_features_sharpen_and_forgetting_follows_a_change():
    steady = online.learning(Settings(), None).differences
    assert steady[-1] < 0.2 * steady[0]
    changed = Settings(test_distortion="scale")
    keeping, forgetting = (online.learning(changed, h).differences for h in (None, 300))
    assert forgetting[-1] < 0.5 * keeping[-1]


@pytest.mark.parametrize(
    ("name", "low", "high"), [("leak_rate", 0.01, 1), ("spectral_radius", 0.3, 2)]
)
def test_no_feature_flips_during_a_drag(name, low, high):
    frame, drawn = [], []
    for value in np.linspace(low, high, 12):
        with signs.following(frame):
            figures.features(Settings(**{name: value}), figures.View())
        drawn.append(frame[0])
    assert (np.array(drawn[1:]) * drawn[:-1]).sum(axis=(2, 3)).min() >= 0
    with signs.following([-frame[0]]):
        assert np.array_equal(signs.steady(frame[0]), -frame[0])


def ends(name):
    parameter = Settings.parameters()[name]
    options = getattr(parameter, "options", None)
    return st.sampled_from(list(options or (parameter.low, parameter.high)))


@settings(max_examples=25, derandomize=True, deadline=None)
@given(
    st.fixed_dictionaries(
        {"n_units": st.sampled_from([2, 30])},
        optional={n: ends(n) for n in Settings.parameters() if n not in ("n_units", "n_pairs")},
    ),
    st.sampled_from(list(figures.method_figures.STEPS)),
)
def test_the_ends_of_every_range_give_finite_numbers_and_figures(changes, step):
    result = sine.run(Settings(**changes))
    assert np.isfinite(list(result.metrics.values())).all()
    for plot in figures.PLOTS.values():
        assert json.dumps(
            finished(plot.draw(result.settings, figures.View(step=step))), allow_nan=False
        )


def test_changing_what_a_result_hands_out_spoils_no_later_run():
    first = sine.run(Settings(seed=77))
    arrays, curve = first.arrays(), first.curves()["errors"]["invariant"]
    prediction, target = arrays["prediction"].copy(), arrays["target"].copy()
    arrays["target"] += 1
    curve *= 2
    first.models()["reservoir"].set_params(leak_rate=0.1)
    second = sine.run(Settings(seed=77))
    assert second.metrics == first.metrics
    np.testing.assert_array_equal(second.arrays()["target"], target)
    np.testing.assert_array_equal(second.arrays()["prediction"], prediction)


@pytest.mark.parametrize("changes", [{}, {"preset": "best", "distortion": "scale"}])
def test_a_draft_is_close_to_the_exact_result(changes):
    chosen = EXPERIMENT.settings(**changes)
    with drafts.computing("draft"):
        draft = EXPERIMENT.measure(chosen)
    exact = EXPERIMENT.measure(chosen)
    assert draft.pop("nrmse_linear") == pytest.approx(exact.pop("nrmse_linear"), rel=0.2, abs=0.05)
    assert draft != exact and draft == pytest.approx(exact, abs=0.05)


def test_features_without_a_score_still_give_a_figure():
    figure = finished(figures.scores(Settings(n_units=150, stride=10), figures.View()))
    assert "Too few" in json.dumps(figure, allow_nan=False)


@pytest.mark.parametrize("n_features", [3, 50])
def test_the_ridge_is_the_textbooks_within_the_chosen_features(n_features):
    s = sine.Settings(ridge=0.5, n_features=n_features)
    result, pair = sine.run(s), sine_data.training_pair(s, 0)
    x = np.vstack(network.states(s, pair.first, pair.second))
    y = np.tile(pair.driver[network.WASHOUT :, 0], 2)
    basis, _ = np.linalg.qr(network.comparison(s).features.components_[:n_features].T)
    fitted = Ridge(alpha=0.5).fit(x @ basis, y)
    np.testing.assert_allclose(
        result.models()["readout"].weights[0], basis @ fitted.coef_, atol=1e-5
    )
    arrays = result.arrays()
    assert result.metrics["nrmse"] == pytest.approx(nrmse(arrays["target"], arrays["prediction"]))
    trained = network.comparison(s).train_errors[n_features - 1]
    assert trained == pytest.approx(nrmse(y, fitted.predict(x @ basis)), rel=1e-4)
