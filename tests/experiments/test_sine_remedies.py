"""Following the advice of each of sine's diagnoses improves what it complains of."""

from dataclasses import replace

import pytest

from esncore.experiments.sine import EXPERIMENT, run

SLOW = {"leak_rate": 0.01}
FITS_TOO_WELL = {**SLOW, "n_features": 50, "seed": 1}
BEST_WITH_ONE_PAIR = {"preset": "best", "n_pairs": 1}


@pytest.mark.parametrize(
    ("code", "changes", "advice", "remedy"),
    [
        ("saturated", {"input_scale": 10}, "lower the input scale", {"input_scale": 1}),
        (
            "not_forgetting",
            {"spectral_radius": 2, "input_scale": 0.01},
            "radius below 1",
            {"spectral_radius": 0.9},
        ),
        (
            "rank_deficient",
            {"noise": 0, "input_scale": 0.01, "n_features": 50},
            "lower the feature count",
            {"n_features": 4},
        ),
        ("too_few_steps", {"n_units": 150, "stride": 10}, "fewer units", {"n_units": 50}),
        ("overfitting", FITS_TOO_WELL, "fewer features", {"n_features": 4}),
        ("overfitting", FITS_TOO_WELL, "more training pairs", {"n_pairs": 8}),
        ("worse_than_mean", SLOW, "more training pairs", {"n_pairs": 8}),
        ("overfitting", BEST_WITH_ONE_PAIR, "more training pairs", {"n_pairs": 8}),
        (
            "worse_than_mean",
            {"test_distortion": "scale"},
            "test distortion back",
            {"test_distortion": "same"},
        ),
        ("worse_than_mean", {"test_frequency": 4}, "test frequency back", {"test_frequency": 1}),
    ],
)
def test_the_remedy_works(code, changes, advice, remedy):
    before = run(EXPERIMENT.settings(**changes))
    (diagnosis,) = (each for each in before.diagnoses if each.code == code)
    assert advice in diagnosis.message
    after = run(replace(before.settings, **remedy))
    assert code not in [each.code for each in after.diagnoses]
    if code not in ("rank_deficient", "too_few_steps"):  # these do not complain of the error
        assert after.metrics["nrmse"] < 0.9 * before.metrics["nrmse"]


def test_fewer_features_are_not_advised_where_they_only_lead_back_to_the_mean():
    (diagnosis,) = run(EXPERIMENT.settings(**SLOW)).diagnoses
    assert diagnosis.control == "n_pairs" and "features" not in diagnosis.message
