"""Following the advice of each of dynamics' diagnoses improves what it complains of."""

from dataclasses import replace

import pytest

from esncore.experiments.dynamics import Settings, run
from esncore.experiments.dynamics.figures import notes

FED_BACK = {"spectral_radius": 2, "bias_scale": 2, "input_scale": 1, "n_units": 3, "seed": 1}


@pytest.mark.parametrize(
    ("changes", "control"),
    [
        ({"input_scale": 10}, "input_scale"),
        (FED_BACK | {"input": "step"}, "spectral_radius"),
    ],
)
def test_lowering_the_named_setting_ends_saturation(changes, control):
    before = run(Settings(**changes))
    assert ("saturated", control) in [(each.code, each.control) for each in before.diagnoses]
    after = run(replace(before.settings, **{control: changes[control] / 4}))
    assert after.metrics["saturation"] < 0.75 * before.metrics["saturation"]


@pytest.mark.parametrize("leak_rate", [0.05, 0.7])
def test_a_radius_below_one_forgets(leak_rate):
    before = run(Settings(spectral_radius=1.9, input_scale=0.01, leak_rate=leak_rate))
    (diagnosis,) = before.diagnoses
    assert diagnosis.code == "not_forgetting" and "radius below 1" in diagnosis.message
    after = run(replace(before.settings, spectral_radius=0.9))
    assert not after.diagnoses
    assert after.curves()["distance"]["distance"][-1] < 0.01


def test_a_negative_exponent_beside_not_forgetting_is_explained():
    result = run(Settings(spectral_radius=1.7))
    assert result.metrics["lyapunov_exponent"] < 0
    assert [each.code for each in result.diagnoses] == ["not_forgetting"]
    assert "have not met" in notes(result.settings)[0]
