import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

from esncore.experiments.shared import recovery
from esncore.experiments.shared.recovery_checks import check_readout
from esncore.metrics import nrmse


@pytest.fixture(scope="module")
def data():
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(500, 3))
    x, x_tilde = hidden @ rng.normal(size=(3, 7)) + rng.normal(size=(2, 500, 7)) + 3
    target = hidden[:, :2] + 1000
    return x[:400], x_tilde[:400], target[:400], 1.2 * x[400:], target[400:] + 0.3


@pytest.mark.parametrize("basis", ["invariant", "pca", "raw"])
def test_each_point_of_a_curve_equals_its_own_regression(data, basis):
    x, x_tilde, target, x_test, target_test = data
    found = recovery.compare([(x, x_tilde, target)], [(x_test, target_test)])
    both, targets = np.vstack([x, x_tilde]), np.vstack([target, target])
    transforms = {"invariant": found.features.transform, "pca": PCA().fit(both).transform}
    train, test = map(transforms.get(basis, np.asarray), (both, x_test))
    for k in range(1, 8):
        plain = LinearRegression().fit(train[:, :k], targets)
        expected = plain.predict(test[:, :k])
        np.testing.assert_allclose(found.predict(x_test, k, basis), expected, atol=1e-7)
        assert found.errors[basis][k - 1] == pytest.approx(nrmse(target_test, expected))
        if basis == "invariant":
            train_error = nrmse(targets, plain.predict(train[:, :k]))
            assert found.train_errors[k - 1] == pytest.approx(train_error)


def test_a_long_curve_equals_the_errors_of_its_predictions():
    rng = np.random.default_rng(0)
    x, x_tilde, x_test = rng.normal(size=(3, 400, 110)) @ rng.normal(size=(110, 110))
    target, target_test = x[:, :3], x_test[:, :3] + 2
    found = recovery.compare([(x, x_tilde, target)], [(x_test + 1, target_test)])
    expected = [nrmse(target_test, found.predict(x_test + 1, k)) for k in range(1, 111)]
    np.testing.assert_allclose(found.errors["invariant"], expected)


def test_chunks_give_the_same_curves(data):
    whole = recovery.compare([data[:3]], [data[3:]])
    chunks = [
        [[part[rows] for part in parts] for rows in (slice(30), slice(30, None))]
        for parts in (data[:3], data[3:])
    ]
    for basis, curve in recovery.compare(*chunks).errors.items():
        np.testing.assert_allclose(curve, whole.errors[basis])


def test_repeated_and_constant_units_change_no_error(data):
    def padded(part):
        return (
            np.column_stack([part, part[:, 0], np.ones(len(part))]) if part.shape[1] > 2 else part
        )

    parts = [padded(part) for part in data]
    found, plain = (
        recovery.compare([parts[:3]], [parts[3:]]),
        recovery.compare([data[:3]], [data[3:]]),
    )
    assert list(found.metrics(9).values()) == pytest.approx([plain.metrics(7)["nrmse"]] * 4)


def test_too_few_steps_are_diagnosed(data):
    for n_steps, is_short in ((10, True), (400, False)):
        found = recovery.compare([[part[:n_steps] for part in data[:3]]], [data[3:]])
        assert (
            "too_few_steps" in [each.code for each in check_readout(found, 2, ("", ""))]
        ) == is_short


def test_a_correlation_map_points_at_the_channel_and_lag_that_a_feature_copies():
    u = np.random.default_rng(0).normal(size=(3000, 5))
    maps = recovery.correlation_maps(np.roll(u[:, [3]], 2, axis=0), u, window=12)
    expected = np.zeros((1, 5, 12))
    expected[0, 3, -3] = 1
    np.testing.assert_allclose(maps, expected, atol=0.08)
