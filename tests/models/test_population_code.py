import io

import numpy as np
import pytest

import esncore
from esncore import HiddenStateAssociator
from esncore.models.association.population import fit_code

RNG = np.random.default_rng(0)
# Each square has two roots, and the positive one is three times as common.
ROOTS = RNG.uniform(0.4, 1, 900) * RNG.choice([-1, 1, 1, 1], 900)
DATA = {"root": ROOTS, "square": ROOTS**2}
ASKED = np.linspace(0.5, 0.9, 30)


def fitted(data=DATA, **options):
    options = {"population_code": {"root": 20}, "random_state": 0, **options}
    return HiddenStateAssociator(60, **options).fit(data)


def test_of_two_answers_the_likelier_is_recalled_and_not_their_mean():
    coded, plain = (
        fitted(population_code={"root": cells}).recall({"square": ASKED**2}) for cells in (20, None)
    )
    assert coded.settled
    assert np.median(np.abs(coded.estimates["root"] - ASKED)) < 0.1  # one cell
    assert np.median(np.abs(plain.estimates["root"] - ASKED)) > 0.25


def test_a_coded_modality_can_be_given():
    np.testing.assert_allclose(fitted().predict({"root": -ASKED})["square"], ASKED**2, atol=0.05)


@pytest.mark.parametrize("standardize", [True, False])
def test_each_estimate_is_the_mean_of_its_belief(standardize):
    recall = fitted(standardize=standardize).recall({"square": ASKED**2})
    beliefs, cells = recall.beliefs["root"], np.linspace(ROOTS.min(), ROOTS.max(), 20)
    assert beliefs.min() >= 0
    np.testing.assert_allclose(beliefs.sum(axis=-1), 1)
    np.testing.assert_allclose(beliefs @ cells, recall.path["root"], atol=1e-9)


def test_decoding_undoes_encoding_to_within_a_sixth_of_a_cell():
    values = np.random.default_rng(1).uniform([0, -500, 3], [1, 500, 3], (400, 3))
    code = fit_code("place", values, 11)
    error = np.abs(code.decode(code.encode(values)) - values).max(axis=0)
    assert (error <= np.array([0.1, 100, 1e-9]) / 6).all()
    np.testing.assert_array_equal(code.encode(values[:1] + 1e6), code.encode(values[:1] + 1e7))


def test_sequences_float32_and_a_saved_file_work():
    data = {name: np.split(values.astype(np.float32), 3) for name, values in DATA.items()}
    model, cue = fitted(data, recurrence=0.1), {"square": data["square"][:2]}
    esncore.save(model, file := io.BytesIO())
    recall = model.recall(cue)
    assert recall.estimates["root"][0].dtype == np.float32
    assert recall.beliefs["root"][1].shape[1:] == (300, 20)
    np.testing.assert_array_equal(esncore.load(file).predict(cue)["root"], recall.estimates["root"])


def test_a_grid_too_large_is_refused():
    with pytest.raises(ValueError, match="64 columns of 'root' has over 4096 cells"):
        fitted({"root": np.eye(64), "square": np.arange(64)})
