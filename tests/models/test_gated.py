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
        (lambda: GatedReadout().fit(x, u[1:], target, signs), "'x' has 600 rows and 'u' has 599"),
        (lambda: GatedReadout().fit(x, u, target, x[:, 0]), "round them"),
        (lambda: GatedReadout(-1).fit(x, u, target, signs), "sharpness"),
        (lambda: fitted.predict(u, u), "'x' has 2 features, .* expecting 3"),
        (lambda: fitted.predict(x, x), "'u' has 3 features, .* expecting 2"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_units_and_offsets_of_the_columns_do_not_matter():
    (x, u, target, signs), (x_new, u_new, _, _) = flipped(0), flipped(1)
    plain = GatedReadout().fit(x, u, target, signs).predict(x_new, u_new)
    x_units, u_units = np.array([1e-6, 1, 1e6]), np.array([1e4, 1])
    model = GatedReadout().fit(x * x_units + 3, u * u_units + [0, 1e4], target, signs)
    found = model.predict(x_new * x_units + 3, u_new * u_units + [0, 1e4])
    np.testing.assert_allclose(found, plain, atol=1e-6)


def test_it_undoes_an_added_offset():
    (x, clean, _, signs), (x_new, new, _, new_signs) = flipped(0), flipped(1)
    model = GatedReadout().fit(x, clean + 3 * signs[:, None], clean, signs)
    assert nrmse(new, model.predict(x_new, new + 3 * new_signs[:, None])) < 0.03


def test_lists_and_batches_keep_their_form():
    x, u, *_ = data = flipped(0)
    lists = [[part[:7], part[7:]] for part in data]
    model, whole = GatedReadout().fit(*lists), GatedReadout().fit(*data).predict(x, u)
    np.testing.assert_allclose(model.predict(*lists[:2])[1], whole[7:])
    batch = model.predict(x.reshape(6, 100, 3), u.reshape(6, 100, 2))
    np.testing.assert_allclose(batch, whole.reshape(6, 100, 2))


@pytest.mark.parametrize("ridge", [0, 1e-6])
def test_constant_input_gives_the_mean(ridge):
    x, u, target, signs = flipped(0)
    model = GatedReadout(ridge=ridge).fit(0 * x, 0 * u, target, signs)
    np.testing.assert_allclose(model.predict(x[:1], u[:1])[0], target.mean(axis=0), atol=1e-4)
