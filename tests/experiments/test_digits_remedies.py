"""Following the advice of each of the digits' diagnoses improves what it complains of."""

from dataclasses import replace

import pytest

from esncore.experiments.digits import Settings, run

SMALL = Settings(n_units=60, n_features=10, n_train=100, module_units=10)
FEW_DIGITS = {"n_train": 20, "n_units": 200, "n_features": 200}
MODULAR = {"architecture": "modular"}
FEW_FOR_MODULES = {**MODULAR, "n_train": 20, "module_units": 30, "n_features": 30}
CHAOTIC = {"spectral_radius": 2, "input_scale": 0.01}
GATED = {"gated": True}
# These complain of something else than the error.
NOT_OF_THE_ERROR = ("rank_deficient", "more_features_than_units")


@pytest.mark.parametrize(
    ("code", "changes", "advice", "remedy"),
    [
        ("saturated", {"input_scale": 10}, "lower the input scale", {"input_scale": 0.2}),
        ("saturated", {**MODULAR, "input_scale": 10}, "input scale", {"input_scale": 0.2}),
        ("not_forgetting", CHAOTIC, "radius below 1", {"spectral_radius": 0.9}),
        ("not_forgetting", MODULAR | CHAOTIC, "radius below 1", {"spectral_radius": 0.9}),
        ("more_features_than_units", {"n_features": 200}, "count to 60", {"n_features": 60}),
        ("more_features_than_units", {"n_features": 100}, "add units", {"n_units": 100}),
        ("more_features_than_units", {**MODULAR, "n_features": 30}, "to 10", {"n_features": 10}),
        (
            "rank_deficient",
            {"n_train": 20, "n_units": 400, "n_features": 400, "strength": 0},
            "lower the feature count",
            {"n_features": 200},
        ),
        ("too_few_steps", FEW_DIGITS, "fewer units", {"n_units": 100}),
        ("overfitting", FEW_DIGITS, "fewer features", {"n_features": 50}),
        ("overfitting", FEW_DIGITS, "more training digits", {"n_train": 80}),
        ("overfitting", FEW_FOR_MODULES, "fewer features", {"n_features": 7}),
        ("worse_than_mean", FEW_FOR_MODULES, "more training digits", {"n_train": 80}),
        ("worse_than_mean", {"leak_rate": 0.01}, "more training digits", {"n_train": 400}),
        ("worse_than_mean", {**GATED, **CHAOTIC, "n_train": 20}, "digits", {"n_train": 80}),
        (
            "worse_than_mean",
            {**GATED, "test_distortion": "noise"},
            "test distortion back",
            {"test_distortion": "same"},
        ),
    ],
)
def test_the_remedy_works(code, changes, advice, remedy):
    before = run(replace(SMALL, **changes))
    (diagnosis,) = (each for each in before.diagnoses if each.code == code)
    assert advice in diagnosis.message
    after = run(replace(before.settings, **remedy))
    assert code not in [each.code for each in after.diagnoses]
    if code not in NOT_OF_THE_ERROR:
        assert after.metrics["nrmse"] < 0.9 * before.metrics["nrmse"]


def test_the_plain_readouts_failure_is_not_blamed_on_a_gate_that_works():
    result = run(replace(SMALL, **FEW_DIGITS, **GATED))
    assert result.metrics["nrmse"] < 1 < result.metrics["nrmse_plain"]
    assert [each.code for each in result.diagnoses] == ["too_few_steps"]
