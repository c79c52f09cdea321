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
SHORT = {"file": csv(a=WAVE[:160]), "pair": csv(a=(WAVE + 2 * NOISE)[:160]), "variety": 0}
SHORT |= {"state_noise": 0, "noise": 0, "n_units": 200, "n_features": 30, "input_scale": 1}
CHAOTIC = {"spectral_radius": 2, "strength": 0.3}
CASES = [
    ("saturated", {"input_scale": 10}, "lower the input scale", {"input_scale": 1}),
    ("not_forgetting", CHAOTIC, "radius below 1", {"spectral_radius": 0.9}),
    ("rank_deficient", {"n_features": 99}, "lower the feature count", {"n_features": 10}),
    ("overfitting", SHORT, "fewer features", {"n_features": 4}),
    ("worse_than_mean", SHORT, "raise the state noise", {"state_noise": 0.3}),
    ("beyond_training", {"file": TRENDING}, "leave that column out", {"column": ("a",)}),
    ("unnamed_marker", {"file": MARKED}, "as the missing value", {"missing": "-200"}),
    ("outlier", {"file": csv(a=np.where(T == 7, 9999, WAVE))}, "missing", {"missing": "9999"}),
    (
        "worse_than_input",
        {"example": "lorenz", "strength": 0.1},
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
