"""Following the advice of each of signal's diagnoses improves what it complains of."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from esncore.experiments.signal import Settings, run
from esncore.experiments.user_file import UserFile

T = np.arange(1200)
WAVE = np.sin(0.3 * T) + 0.5 * np.sin(0.53 * T)
NOISE = np.random.default_rng(0).normal(size=len(T))


def csv(**columns):
    return UserFile.from_bytes("data.csv", pd.DataFrame(columns).to_csv(index=False).encode())


TRENDING = csv(a=WAVE, b=np.sin(0.41 * T) + 40 * (T > 950))
MARKED = csv(a=np.where(T % 100 == 7, -200, WAVE))
# A short, noisy second recording, and nothing to stop a readout from learning its noise.
SHORT = {"file": csv(a=WAVE[:160]), "pair": csv(a=(WAVE + 2 * NOISE)[:160]), "method": "paper"}
SHORT |= {"noise": 0, "n_units": 200, "n_features": 30, "input_scale": 1}
OVERFITTED = SHORT | {"pair": csv(a=(WAVE + NOISE / 2)[:160]), "n_units": 60}
CHAOTIC = {"spectral_radius": 2, "strength": 0.3, "method": "paper"}
UNRELATED = {"file": csv(a=WAVE, b=NOISE, c=2 * WAVE), "target": "a"}
CASES = [
    ("saturated", {"input_scale": 10}, "lower the input scale", {"input_scale": 1}),
    ("saturated", {"input_scale": 10, "method": "paper"}, "input scale", {"input_scale": 1}),
    ("worse_than_linear", {"distortion": "ramp", "period": 500}, "layers to 0", {"n_layers": 0}),
    ("worse_than_mean", UNRELATED | {"column": "b"}, "pick input columns", {"column": "c"}),
    ("not_forgetting", CHAOTIC, "radius below 1", {"spectral_radius": 0.9}),
    (
        "rank_deficient",
        {"n_features": 99, "method": "paper"},
        "lower the feature count",
        {"n_features": 10},
    ),
    ("overfitting", OVERFITTED, "fewer features", {"n_features": 2}),
    ("worse_than_mean", SHORT, "switch to the cascade", {"method": "cascade"}),
    ("beyond_training", {"file": TRENDING}, "leave that column out", {"column": ("a",)}),
    ("unnamed_marker", {"file": MARKED}, "as the missing value", {"missing": "-200"}),
    ("outlier", {"file": csv(a=np.where(T == 7, 9999, WAVE))}, "missing", {"missing": "9999"}),
    (
        "worse_than_input",
        {"example": "lorenz", "strength": 0.04, "method": "paper"},
        "more features",
        {"n_features": 70},
    ),
]


@pytest.mark.parametrize(("code", "changes", "advice", "remedy"), CASES, ids=[c[0] for c in CASES])
def test_the_remedy_works(code, changes, advice, remedy):
    before = run(Settings(**changes))
    (diagnosis,) = (each for each in before.diagnoses if each.code == code)
    assert advice in diagnosis.message
    after = run(replace(before.settings, **remedy))
    assert code not in [each.code for each in after.diagnoses]
    if code not in ("rank_deficient", "outlier"):  # these concern no error
        assert after.metrics["nrmse"] < 0.9 * before.metrics["nrmse"]


def test_the_slow_reservoir_of_a_smooth_series_is_not_said_never_to_forget():
    steps = np.arange(20_000)
    assert not run(Settings(file=csv(a=np.sin(0.004 * steps) + np.sin(0.0071 * steps)))).diagnoses
