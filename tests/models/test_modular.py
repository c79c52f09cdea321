import numpy as np
import pytest
from sklearn.base import clone

from esncore import InvariantFeatures, ModularReservoir, Reservoir

U = np.random.default_rng(0).normal(size=(300, 9))
SMALL = Reservoir(8, input_scale=0.3)


def test_the_papers_layout_has_15_modules_of_50_units():
    u = np.random.default_rng(0).random((200, 20), np.float32)
    model = clone(ModularReservoir(n_components=30)).fit(u)
    assert model.channels_.tolist() == [list(range(i, i + 6)) for i in range(15)]
    assert model.states(u).shape == (200, 750)
    assert model.transform(u).shape == (200, 450) and model.transform(u).dtype == np.float32


@pytest.mark.parametrize(
    ("invariance", "first", "second"),
    [
        ("vertical", np.s_[:-1], np.s_[1:]),
        ("horizontal", np.s_[:, :-1], np.s_[:, 1:]),
        ("diagonal", np.s_[:-1, :-1], np.s_[1:, 1:]),
    ],
)
def test_it_is_the_one_estimator_on_neighbouring_modules(invariance, first, second):
    model = ModularReservoir(SMALL, window=4, stride=2, invariance=invariance, washout=5).fit(U)
    x = clone(SMALL).fit(U[:, :4]).transform(np.stack([U[:, i : i + 4] for i in (0, 2, 4)]))
    y = InvariantFeatures().fit(x[:, 5:][first], x[:, 5:][second]).transform(x)
    np.testing.assert_allclose(model.states(U), np.hstack(x), atol=1e-12)
    np.testing.assert_allclose(model.transform(U), np.hstack(y), atol=1e-7)


def test_sequences_stay_apart():
    parts = [U[:100], U[100:]]
    model = ModularReservoir(SMALL).fit(parts)
    assert model.features_.n_samples_seen_ == 3 * (300 - 2 * 16)
    np.testing.assert_allclose(model.transform(parts)[1], model.transform(parts[1]))
    assert model.transform(U.reshape(3, 100, 9)).shape == (3, 100, 32)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"window": 9}, "need 10 channels"),
        ({"stride": 0}, "stride must be"),
        ({"invariance": "up"}, "one of 'vertical'"),
        ({"washout": 400}, "washout of 400 .* 300 samples"),
    ],
)
def test_bad_settings_name_their_cause(changes, message):
    with pytest.raises(ValueError, match=message):
        ModularReservoir(SMALL, **changes).fit(U)
