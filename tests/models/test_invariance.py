import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.exceptions import NotFittedError

from esncore import InvariantFeatures, Reservoir
from esncore.models import invariance
from esncore.numerics import whitening
from esncore.numerics.moments import cross_moments, moments, pair_summary, summarise


def pair(n_steps=400, width=6, seed=0):
    rng = np.random.default_rng(seed)
    shared, mixing = rng.normal(size=(n_steps, width)), rng.normal(size=(width, width))
    noise = rng.normal(size=(2, n_steps, width)) * np.linspace(0.1, 2, width)
    return (shared + noise[0]) @ mixing, (shared + noise[1]) @ mixing


def assert_white(model, x, x_tilde, atol):
    y = model.transform(np.vstack([x, x_tilde])).astype(float)
    np.testing.assert_allclose(y.mean(axis=0), 0, atol=atol)
    np.testing.assert_allclose(y.T @ y / len(y), np.eye(y.shape[1]), atol=atol)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.integers(0, 99), st.integers(1, 12), st.floats(-8, 8), st.floats(-1e4, 1e4))
def test_features_obey_equations_4_to_6_at_any_scale(seed, width, exponent, offset):
    scales = 10 ** np.linspace(-exponent, exponent, width)
    x, x_tilde = ((view + offset) * scales for view in pair(width=width, seed=seed))
    model = InvariantFeatures().fit(x, x_tilde + scales)
    assert model.rank_ == width
    assert_white(model, x, x_tilde + scales, 1e-7)
    differences = model.transform(x) - model.transform(x_tilde)
    np.testing.assert_allclose(differences.var(axis=0), model.scores_, atol=1e-7)
    assert np.all(np.diff(model.scores_) >= 0)


def test_it_equals_the_papers_steps_written_out():
    x, x_tilde = pair()
    both = np.vstack([x, x_tilde])
    U, S, _ = np.linalg.svd(np.cov(both.T, bias=True))
    Z = U.T / np.sqrt(S)[:, None]
    P = np.linalg.svd(np.cov(Z @ (x - x_tilde).T))[0].T[::-1][:3]
    model = InvariantFeatures(3).fit(x, x_tilde)
    np.testing.assert_allclose(np.abs(model.components_), np.abs(P @ Z), atol=1e-9)
    np.testing.assert_allclose(model.projection_ @ model.whitening_, model.components_)


def test_a_planted_invariant_is_found_under_large_nuisance():
    rng = np.random.default_rng(0)
    planted, mixing = rng.normal(size=(500, 1)), rng.normal(size=(9, 9))
    x, x_tilde = (np.hstack([planted, 100 * rng.normal(size=(500, 8))]) @ mixing for _ in "12")
    model = InvariantFeatures(1).fit(x, x_tilde)
    assert abs(np.corrcoef(model.transform(x).T, planted.T)[0, 1]) > 1 - 1e-9
    assert model.scores_[0] < 1e-9 < 1.5 < model.scores_[1]


@pytest.mark.filterwarnings("ignore")
def test_pairs_of_successive_steps_give_sklearn_sfas_slow_features():
    from sksfa import SFA

    t = np.linspace(0, 2 * np.pi, 2000, endpoint=False)
    x = np.sin(np.outer(t, [1, 4, 9, 20])) @ np.random.default_rng(0).normal(size=(4, 4))
    ours = InvariantFeatures(3).fit_transform(x, np.roll(x, 1, axis=0))
    theirs = SFA(3).fit_transform(x)
    np.testing.assert_allclose(np.abs(np.corrcoef(ours.T, theirs.T)[:3, 3:]), np.eye(3), atol=5e-3)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.sets(st.integers(1, 399), max_size=8), st.sampled_from([0, 1e7]), st.booleans())
def test_partial_fit_equals_fit_for_any_chunking(cuts, offset, forgets):
    x, x_tilde = (view + offset for view in pair())
    whole = InvariantFeatures(half_life=80 if forgets else None).fit(x, x_tilde)
    chunked = clone(whole)
    for rows in np.split(np.arange(400), sorted(cuts)):
        chunked.partial_fit(x[rows], x_tilde[rows])
    np.testing.assert_allclose(chunked.transform(x), whole.transform(x), atol=1e-5)
    assert chunked.n_samples_seen_ == 400


def test_partial_fit_solves_only_when_asked(monkeypatch):
    calls, solve = [], invariance._solve
    monkeypatch.setattr(invariance, "_solve", lambda *args: calls.append(1) or solve(*args))
    model = InvariantFeatures()
    for seed in range(5):
        model.partial_fit(*pair(seed=seed))
    before = model.scores_
    model.transform(pair()[0])
    assert len(calls) == 1
    assert not np.allclose(model.partial_fit(*pair()).scores_, before)


def test_forgetting_follows_a_change():
    old, new = np.random.default_rng(0).normal(size=(2, 2, 2000, 2))
    old[1, :, 0], new[1, :, 1] = old[0, :, 0], new[0, :, 1]
    forgetful, faithful = (
        InvariantFeatures(half_life=h).partial_fit(*old).partial_fit(*new) for h in (100, None)
    )
    assert forgetful.scores_[0] < 1e-4 < 0.8 < faithful.scores_[0]
    np.testing.assert_allclose(forgetful.components_[0], [0, 1], atol=0.1)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_noise_free_states_of_500_units_are_cut_to_their_rank(dtype):
    t = np.arange(4500)
    u = (np.sin(0.1 * t) + 2 * np.sin(0.01 * t + np.array([[0], [1]])))[..., None].astype(dtype)
    x, x_tilde = Reservoir(500, input_scale=0.1).fit(u).transform(u)[:, 300:]
    model = InvariantFeatures(500).fit(x, x_tilde)
    assert 10 < model.n_components_ == model.rank_ < 500
    assert model.transform(x).dtype == dtype
    assert_white(model, x, x_tilde, 1e-2)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_constant_and_repeated_columns_add_no_rank(dtype):
    x, x_tilde = (
        (np.column_stack([v, np.full(400, 0.1), v[:, 0] + v[:, 1]]) + 100).astype(dtype)
        for v in pair()
    )
    model = InvariantFeatures().fit(x, x_tilde)
    assert model.rank_ == 6
    assert_white(model, x, x_tilde, 1e-5)


def test_singular_data_gives_the_same_features_in_any_column_order():
    x, x_tilde = (v @ np.random.default_rng(1).normal(size=(6, 15)) for v in pair())
    new = np.random.default_rng(2).normal(size=(5, 15))
    turned = InvariantFeatures().fit(x[:, ::-1], x_tilde[:, ::-1]).transform(new[:, ::-1])
    np.testing.assert_allclose(
        turned, InvariantFeatures().fit(x, x_tilde).transform(new), atol=1e-8
    )


def test_early_chunks_give_features_but_no_scores():
    x, x_tilde = pair(width=50)
    model = InvariantFeatures(30).partial_fit(x[:10], x_tilde[:10])
    assert model.rank_ == 19
    assert_white(model, x[:10], x_tilde[:10], 1e-8)
    assert np.isnan(model.scores_).all()
    model.partial_fit(x[10:], x_tilde[10:])
    np.testing.assert_allclose(model.scores_, InvariantFeatures().fit(x, x_tilde).scores_)


@pytest.mark.parametrize(
    ("shape", "half_life"), [((200, 500), None), ((60, 50), None), ((2000, 50), 20)]
)
def test_too_little_noise_is_not_called_invariant(shape, half_life):
    model = InvariantFeatures(half_life=half_life)
    with pytest.raises(ValueError, match="invariant by chance"):
        model.fit(*np.random.default_rng(0).normal(size=(2, *shape)))
    with pytest.raises(NotFittedError):
        model.transform(np.zeros(shape))


def test_transposed_states_of_low_rank_are_refused():
    with pytest.raises(ValueError, match="put time first"):
        InvariantFeatures().fit(*(np.tile(view, 10).T for view in pair()))


@pytest.mark.parametrize("n_steps", [200, 500, 5000])
def test_noise_scores_what_chance_predicts(n_steps):
    model = InvariantFeatures().fit(*np.random.default_rng(0).normal(size=(2, n_steps, 100)))
    assert model.scores_[0] == pytest.approx(model.chance_score_, abs=0.06)


@pytest.mark.parametrize("smallest", [1, 3e-2, 1e-2, 3e-3, 1e-5])
def test_float32_moments_are_right_in_every_direction(smallest):
    rng = np.random.default_rng(0)
    rotation = np.linalg.qr(rng.normal(size=(128, 128)))[0]
    x = (rng.normal(size=(5000, 128)) * np.geomspace(1, smallest, 128) @ rotation).astype("f4")
    Z = whitening.whitening_matrix(moments(x))
    np.testing.assert_allclose(Z @ np.cov(x.T, bias=True) @ Z.T, np.eye(128), atol=1e-3)


@pytest.mark.parametrize("smallest", [1e-2, 1e-3, 5e-4, 1e-4])
def test_features_for_a_readout_are_white_to_one_percent(smallest):
    rng = np.random.default_rng(0)
    rotation = np.linalg.qr(rng.normal(size=(128, 128)))[0]
    views = (rng.normal(size=(2, 5000, 128)) * np.geomspace(1, smallest, 128) @ rotation).astype(
        "f4"
    )
    assert_white(InvariantFeatures.for_readout(*views), *views, 1e-2)


@pytest.mark.parametrize("half_life", [None, 100])
def test_merged_fits_are_the_fit_of_all_their_steps(half_life):
    x, x_tilde = pair()
    first, later, whole = (
        InvariantFeatures(half_life=half_life).fit(x[rows], x_tilde[rows])
        for rows in (slice(150), slice(150, None), slice(None))
    )
    np.testing.assert_allclose(first.merged(later).components_, whole.components_, atol=1e-9)
    assert first.n_samples_seen_ == 150


def test_batches_and_lists_are_the_same_steps():
    x, x_tilde = pair()
    y = InvariantFeatures(2).fit_transform(x, x_tilde)
    batch = InvariantFeatures(2).fit_transform(x.reshape(4, 100, 6), x_tilde.reshape(4, 100, 6))
    ragged = InvariantFeatures(2).fit_transform(np.split(x, [7]), np.split(x_tilde, [7]))
    np.testing.assert_allclose(batch, y.reshape(4, 100, 2))
    np.testing.assert_allclose(np.vstack(ragged), y)


def test_signs_do_not_depend_on_the_order_of_columns_or_views():
    x, x_tilde = pair()
    turned = InvariantFeatures().fit(x_tilde[:, ::-1], x[:, ::-1]).transform(x[:, ::-1])
    np.testing.assert_allclose(turned, InvariantFeatures().fit_transform(x, x_tilde), atol=1e-9)


def test_bad_input_names_its_cause():
    x, x_tilde = pair()
    gap = x.copy()
    gap[5, 2] = np.nan
    fitted = InvariantFeatures().fit(x, x_tilde)
    for call, message in [
        (lambda: fitted.fit(x, x_tilde[1:]), "same steps"),
        (lambda: fitted.fit(x, None), "x_tilde is missing"),
        (lambda: fitted.fit(gap, x), "row 5, column 2"),
        (lambda: fitted.fit(np.split(x, [7]), np.split(x, [9])), "same sequences"),
        (lambda: fitted.fit(x * 1e200, x), "too large"),
        (lambda: fitted.transform(x[:, :4]), "4 features, .* expecting 6"),
        (lambda: fitted.partial_fit(x[:, :4], x[:, :4]), "4 features, .* expecting 6"),
        (lambda: InvariantFeatures(7).fit(x, x_tilde), "1 to the 6 columns"),
        (lambda: InvariantFeatures(half_life=0).fit(x, x_tilde), "half_life"),
        (lambda: InvariantFeatures().fit(x * 0 + 0.1, x * 0 + 0.1), "constant"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
    with pytest.raises(NotFittedError):
        InvariantFeatures().transform(x)


def test_memory_does_not_grow_with_the_steps_seen():
    x, x_tilde = pair(n_steps=2000, width=20)
    model, peaks = InvariantFeatures(), []
    tracemalloc.start()
    for _ in range(60):
        model.partial_fit(x, x_tilde)
        peaks.append(tracemalloc.get_traced_memory()[1])
    tracemalloc.stop()
    assert peaks[-1] < 1.2 * peaks[2]


@pytest.mark.parametrize("faintest", [1, 1e-4])
def test_one_pass_gives_the_moments_and_the_cross_moments_of_float64(faintest):
    rng = np.random.default_rng(0)
    mixing = np.geomspace(1, faintest, 130)[:, None] * np.linalg.qr(rng.normal(size=(130, 130)))[0]
    a, b = (3 + rng.normal(size=(2, 3000, 130)) @ mixing).astype(np.float32)
    target = 5 + a[:, :2] + rng.normal(size=(3000, 2))
    total, gap, of_both = pair_summary(a, b, target)
    fitted = InvariantFeatures.from_moments(total, gap, a.dtype)
    expected = InvariantFeatures().fit(a.astype(float), b.astype(float))
    np.testing.assert_allclose(fitted.scores_, expected.scores_, rtol=1e-4)
    for found, runs in ((of_both, (a, b)), (summarise([(a, target)])[1], (a,))):
        exact = cross_moments(target, *runs)
        gaps = expected.whitening_ @ (found.cross - exact.cross) / exact.weight
        assert np.abs(gaps).max() < 1e-5
        for name in ("weight", "state_mean", "target_mean", "target_scatter"):
            np.testing.assert_allclose(getattr(found, name), getattr(exact, name), rtol=1e-6)
