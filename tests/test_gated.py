import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

from esncore import GatedReadout
from esncore.metrics import nrmse


def flipped(seed):
    """The target is the input times a sign that the states reveal."""
    rng = np.random.default_rng(seed)
    signs, u = rng.choice([-1, 1], 600), rng.normal(size=(600, 2))
    return signs[:, None] + 0.2 * rng.normal(size=(600, 3)), u, signs[:, None] * u, signs


def test_it_undoes_a_product_that_no_linear_readout_can():
    train, (x, u, target, signs) = flipped(0), flipped(1)
    model = GatedReadout().fit(*train)
    linear = LinearRegression().fit(np.hstack(train[:2]), train[2]).predict(np.hstack([x, u]))
    assert nrmse(target, model.predict(x, u)) < 0.02 < 0.95 < nrmse(target, linear)
    np.testing.assert_array_equal(model.classes_[model.predict_proba(x).argmax(axis=1)], signs)


def test_chunks_give_the_same_readout():
    data = flipped(0)
    chunks = [[part[rows] for part in data] for rows in (slice(7), slice(7, None))]
    chunked = GatedReadout().fit_chunks(lambda: chunks, np.array([-1, 1]))
    np.testing.assert_allclose(
        chunked.predict(*data[:2]), GatedReadout().fit(*data).predict(*data[:2]), atol=1e-8
    )


def test_bad_input_names_its_cause():
    x, u, target, signs = flipped(0)
    fitted = GatedReadout().fit(x, u, target, signs)
    for call, message in [
        (lambda: GatedReadout().fit(x, u[1:], target, signs), "one row for every step"),
        (lambda: GatedReadout().fit(x, u, target, x[:, 0]), "round them"),
        (lambda: GatedReadout(-1).fit(x, u, target, signs), "sharpness"),
        (lambda: fitted.predict(u, u), "x has 2 columns but had 3"),
        (lambda: fitted.predict(x, x), "u has 3 columns but had 2"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
