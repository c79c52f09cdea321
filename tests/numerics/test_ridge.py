import numpy as np
import pytest
from sklearn.linear_model import Ridge

from esncore import progress
from esncore.numerics.moments import invert_lower, pool, summarise, summarise_quickly
from esncore.numerics.ridge import ALPHAS, cross_validated_alphas, ridge_path, solve_ridge


def folds(noise):
    """Four sets of (states, target), each around its own mean."""
    rng = np.random.default_rng(0)
    weights = rng.normal(size=(12, 2))
    states = rng.normal(size=(4, 15, 12)) + rng.normal(size=(4, 1, 12))
    return [(x, x @ weights + 5 + noise * rng.normal(size=(15, 2))) for x in states]


def fitted(chunks, alpha):
    return Ridge(alpha).fit(*map(np.vstack, zip(*chunks, strict=True)))


def test_pooled_summaries_give_scikit_learns_ridge():
    chunks = folds(1)
    for states, cross in (summarise(chunks), pool(summarise_quickly(*c)[0] for c in chunks)):
        weights = solve_ridge(states.scatter, cross.cross, 3)
        np.testing.assert_allclose(weights.T, fitted(chunks, 3).coef_)


@pytest.mark.parametrize("noise", [0.5, 3, 10])
def test_the_chosen_alpha_is_that_of_plain_cross_validation(noise):
    chunks = folds(noise)

    def error(alpha):
        return sum(
            np.square(fitted(chunks[:k] + chunks[k + 1 :], alpha).predict(x) - y).sum()
            for k, (x, y) in enumerate(chunks)
        )

    summaries = [summarise([chunk]) for chunk in chunks]
    assert cross_validated_alphas(summaries, [slice(2)]) == [min(ALPHAS, key=error)]


@pytest.mark.parametrize("size", [1, 33, 131])
def test_a_triangle_is_inverted(size):
    factor = np.linalg.cholesky(np.cov(np.random.default_rng(0).normal(size=(140, 200))))
    inverse = invert_lower(factor[:size, :size])
    np.testing.assert_allclose(inverse @ factor[:size, :size], np.eye(size), atol=1e-12)
    assert not np.triu(inverse, 1).any()


@pytest.mark.parametrize("ridge", [1.0, 1e-14, 1e-22])
def test_a_ridge_path_is_right_even_where_the_normal_equations_fail(ridge):
    rng = np.random.default_rng(0)
    left, right = (np.linalg.qr(rng.normal(size=(rows, 40)))[0] for rows in (2500, 40))
    sizes = np.logspace(0, -13, 40)
    x = left * sizes @ right.T
    y = x @ right @ np.ones((40, 2))
    (weights,) = ridge_path(x, y, [ridge])
    np.testing.assert_allclose(right.T @ weights[:, 0], sizes**2 / (sizes**2 + ridge), atol=1e-3)


def test_a_long_solve_by_qr_can_be_called_off():
    def call_off(*_):
        raise TimeoutError

    x = np.random.default_rng(0).normal(size=(50, 3))
    with progress.listening(call_off), pytest.raises(TimeoutError):
        ridge_path(x, x, [1e-30])
