import numpy as np
import pytest

from esncore.data import distortions
from esncore.data.alignment import align_steps
from esncore.data.digits import load_usps
from esncore.data.distortions import distort, labels, register
from esncore.experiments import digits, sine

SIGNAL = np.sin(np.outer(np.arange(900), [0.1, 0.07])).astype(np.float32)
IMAGES = np.pad(load_usps()[0][:200], ((0, 0), (2, 2), (0, 0)))
BUILT_IN = [(name, SIGNAL) for name in labels("signal")] + [(n, IMAGES) for n in labels("image")]


def rng(seed=0):
    return np.random.default_rng(seed)


@pytest.fixture
def own_names():
    yield
    for table in (*distortions._functions.values(), *distortions._labels.values()):
        table.pop("mine", None)


@pytest.mark.parametrize(("name", "clean"), BUILT_IN)
def test_strength_scales_every_distortion_from_nothing(name, clean):
    made = [distort(name, clean, rng(), strength=s).values for s in (0, 0.1, 1)]
    none, weak, full = (np.abs(values - clean).mean() for values in made)
    assert none < 1e-6 and weak < full / 2 and full > 0.01
    assert made[2].dtype == np.float32
    assert not np.allclose(made[2], distort(name, clean, rng(1)).values)


@pytest.mark.parametrize("name", labels("signal"))
@pytest.mark.parametrize("n_steps", [1, 2, 3])
def test_signals_of_any_length(name, n_steps):
    made = distort(name, SIGNAL[:n_steps], rng())
    assert made.align(made.values).shape == (n_steps, 2)


def test_the_papers_drifts_have_its_sizes():
    flat = np.ones((5000, 40))
    offset, gain = (distort(name, flat, rng()).values for name in ("shift", "scale"))
    assert np.all(np.abs(np.abs(offset - 1).max(axis=0) - 2.5) <= 0.501)
    assert 2 <= gain.min() < 2.2 and 8.5 < gain.max() <= 9
    assert np.abs(np.diff(offset, axis=0)).max() <= 3 * 0.011


def test_a_shift_moves_each_image_by_its_amount():
    made = distort("shift", IMAGES, rng())
    assert set(made.amounts) == {-2, -1, 0, 1, 2}
    for image, moved, shift in zip(IMAGES, made.values, made.amounts, strict=True):
        np.testing.assert_array_equal(moved, np.roll(image, shift, axis=0))


def test_amounts_say_how_far_each_image_changed():
    rows, columns = np.mgrid[:20, :16] - np.array([9.5, 7.5])[:, None, None]
    for name, weights in (("thickness", 1), ("scale", rows**2), ("slant", -rows * columns)):
        made = distort(name, IMAGES, rng())
        change = ((made.values - IMAGES) * weights).sum(axis=(1, 2))
        assert np.corrcoef(change, made.amounts)[0, 1] > 0.7, name


def test_aligning_undoes_a_warp():
    made = distort("warp", SIGNAL, rng())
    np.testing.assert_allclose(made.align(made.values), SIGNAL, atol=0.01)
    head = made.head(300)
    np.testing.assert_allclose(head.align(head.values)[:300], SIGNAL[:300], atol=0.01)


def test_dtw_finds_the_warp_and_refuses_what_would_not_fit():
    made = distort("warp", SIGNAL, rng())
    i, j = align_steps(made.values, SIGNAL)
    assert np.abs(made.source[i] - j).max() < 2
    with pytest.raises(ValueError, match="cut or thin"):
        align_steps(np.zeros(6000), np.zeros(6000))


def test_a_users_distortion_is_a_setting_and_redefining_it_takes_effect(own_names):
    with pytest.raises(ValueError, match="distortion must be one of"):
        sine.Settings(distortion="mine")
    errors = []
    for size in (0.01, 1):
        register("mine")(lambda u, draw, size=size: u + draw.rng.normal(0, size, u.shape))
        errors.append(sine.run(sine.Settings(distortion="mine")).metrics["nrmse"])
    assert errors[0] < 0.1 < 0.25 < errors[1]
    assert sine.Settings(test_distortion="mine").test_distortion == "mine"


def test_a_users_image_distortion_joins_the_digits_and_a_faulty_one_is_named(own_names):
    settings = {"distortion": "mine", "n_units": 30, "n_train": 50}
    register("mine", "image")(lambda images, draw: images * draw.rng.random((len(images), 1, 1)))
    assert digits.run(digits.Settings(**settings)).metrics["nrmse"] < 1
    register("mine", "image")(lambda images, draw: images[1:])
    with pytest.raises(ValueError, match="'mine' must return"):
        digits.run(digits.Settings(**settings))


def test_the_alignment_is_the_cheapest_path():
    first, second = np.random.default_rng(0).normal(size=(2, 30, 2))
    costs = np.linalg.norm(first[:, None] - second[:20], axis=2)
    totals = np.full((31, 21), np.inf)
    totals[0, 0] = 0
    for (i, j), cost in np.ndenumerate(costs):
        totals[i + 1, j + 1] = cost + min(totals[i, j], totals[i, j + 1], totals[i + 1, j])
    assert costs[align_steps(first, second[:20])].sum() == pytest.approx(totals[-1, -1])
