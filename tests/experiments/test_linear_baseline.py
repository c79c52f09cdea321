"""`nrmse_linear` is at least as good as a filter that a user would write."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import lfilter
from sklearn.linear_model import Ridge

from esncore.experiments import digits, drafts, sine
from esncore.experiments.digits import strips
from esncore.experiments.sine.data import held_out_pair, training_pair
from esncore.metrics import nrmse


def plain_filter_error(runs, test, washout, rates):
    def bank(u):
        means = [lfilter([rate], [1, rate - 1], u, axis=0) for rate in rates]
        return np.hstack([*(np.roll(u, lag, axis=0) for lag in range(8)), *means])[washout:]

    x, y = np.vstack([bank(u) for u, _ in runs]), np.vstack([y for _, y in runs])
    estimate = Ridge(1.0).fit(x.astype(float), y).predict(bank(test[0]))
    return nrmse(test[1], estimate.reshape(test[1].shape))


@pytest.mark.parametrize("distortion", ["shift", "scale", "noise"])
def test_on_the_sine(distortion):
    s = sine.Settings(distortion=distortion, n_pairs=4)
    pairs, test = [training_pair(s, index) for index in range(4)], held_out_pair(s)
    runs = [(u.values, p.driver[100:]) for p in pairs for u in (p.first, p.second)]
    rates = np.geomspace(0.5, 0.0005, 24)
    plain = plain_filter_error(runs, (test.first.values, test.driver[100:]), 100, rates)
    assert sine.EXPERIMENT.measure(s)["nrmse_linear"] < 1.1 * plain


def test_on_the_digits():
    s = digits.Settings(n_train=400, n_units=20, n_features=10)
    runs = [(each.input, strips.delayed(s, each.clean)) for each in strips.training_pair(s, 0)]
    test = strips.held_out_strip(s)
    plain = plain_filter_error(runs, (test.input, strips.delayed(s, test.clean)), 16, [0.3, 0.05])
    assert digits.EXPERIMENT.measure(s)["nrmse_linear"] == pytest.approx(plain, rel=0.03)


def test_a_drag_of_the_reservoir_keeps_the_exact_baseline():
    exact = sine.EXPERIMENT.measure(s := sine.Settings())["nrmse_linear"]
    with drafts.computing("draft"):
        assert sine.EXPERIMENT.measure(replace(s, leak_rate=0.31))["nrmse_linear"] == exact
